"""Single files out of published packages. The ecosystem's own client fetches them, and none is installed."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import textwrap
import zipfile
from collections.abc import Callable, Sequence
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path, PurePosixPath

from conformance import processes
from conformance.model.errors import ConformanceError
from conformance.model.sources import Package
from conformance.runtimes.catalog.manifest import Tool
from conformance.runtimes.install import cache
from conformance.runtimes.install.toolchains import find_tool

_GO = Tool(conda=("go-nocgo",), minimum="1.23", version_arguments=("version",))
_PATIENCE_SECONDS = 600


def package_files(package: Package, suffix: str) -> Path:
    return _unpacked(package, suffix, lambda name: name.suffix == suffix)


def find_program(name: str, minimum: str, package: Package) -> Path:
    with suppress(ConformanceError):
        return find_tool(name, Tool(minimum=minimum))
    try:
        return next(_unpacked(package, name, lambda each: each.name == name).rglob(name))
    except ConformanceError as error:
        raise ConformanceError(f"it needs {name} {minimum} or newer on PATH; {error}") from None


def _unpacked(package: Package, title: str, is_wanted: Callable[[PurePosixPath], bool]) -> Path:
    folder = cache.place("packages", f"{package.name.split('/', 1)[-1]}-{package.version}", [package, title])

    def fill() -> None:
        cache.log.info("Fetching %s %s (first use only)", package.name, package.version)
        with tempfile.TemporaryDirectory() as scratch:
            try:
                archive, top = (_wheel if package.registry == "pypi" else _module)(package, Path(scratch))
                _extract(archive, top, folder, is_wanted)
            except (ConformanceError, subprocess.TimeoutExpired, zipfile.BadZipFile) as error:
                raise ConformanceError(f"cannot fetch {package.name} {package.version}: {error}") from None

    cache.once(folder, fill)
    return folder


def _extract(archive: Path, top: str, folder: Path, is_wanted: Callable[[PurePosixPath], bool]) -> None:
    with zipfile.ZipFile(archive) as members:
        for member in members.infolist():
            name = PurePosixPath(member.filename.removeprefix(top))
            if is_wanted(name) and not (member.is_dir() or name.is_absolute() or ".." in name.parts):
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                with members.open(member) as source, (folder / name).open("wb") as target:
                    shutil.copyfileobj(source, target)
                if not name.suffix:
                    (folder / name).chmod(0o755)


def _wheel(package: Package, scratch: Path) -> tuple[Path, str]:
    python = sys.executable
    if not find_spec("pip"):  # uv and pipx make environments without it.
        _run([python, "-m", "venv", "venv"], scratch)
        python = str(scratch / "venv/bin/python")
    options = ["--quiet", "--disable-pip-version-check", "--no-deps", "--only-binary=:all:", "--dest=."]
    _run([python, "-m", "pip", "download", *options, f"{package.name}=={package.version}"], scratch)
    return next(scratch.glob("*.whl")), ""


def _module(package: Package, scratch: Path) -> tuple[Path, str]:
    module = f"{package.name}@{package.version}"
    (scratch / "go.mod").write_text("module scratch\n")  # Or Go would take any module above for its own.
    command = [str(find_tool("go", _GO)), "mod", "download", "-json", module]
    env = {**os.environ, "GOWORK": "off"}
    _, output = processes.run(command, scratch, env, _PATIENCE_SECONDS)
    answer: dict[str, str] = {}
    with suppress(ValueError):
        answer, _ = json.JSONDecoder().raw_decode(output, output.index("{"))
    if "Zip" not in answer:
        raise ConformanceError(textwrap.shorten(answer.get("Error", output), 400))
    return Path(answer["Zip"]), f"{module}/"


def _run(command: Sequence[str], folder: Path) -> None:
    status, output = processes.run(command, folder, timeout=_PATIENCE_SECONDS)
    if status:
        last = output.rpartition("\n")[2].removeprefix("ERROR: ")
        raise ConformanceError(textwrap.shorten(last, 400) or processes.describe_exit(status))
