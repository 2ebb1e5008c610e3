"""Finds a format's compiler: a version from conda-forge, or the user's own program."""

import re
import shutil
import subprocess
import textwrap
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from conformance import processes
from conformance.formats import COMPILERS
from conformance.model.errors import ConformanceError, SchemaError
from conformance.model.format import Format
from conformance.model.schema import Compiler, Schema
from conformance.model.sources import Package
from conformance.runtimes.catalog.manifest import without_v
from conformance.runtimes.install import cache, conda

_VERSION = r"[0-9]+(?:\.[0-9]+)*"
_PATIENCE_SECONDS = 30


class Compilers:
    """The user's choice of compilers, by name. Each is installed when first needed."""

    def __init__(self, choices: Mapping[str, str]) -> None:
        self.choices = choices
        self._found: dict[str, Compiler] = {}

    def __getitem__(self, name: str) -> Compiler:
        if name not in self._found:
            self._found[name] = find_compiler(name, self.choices.get(name))
        return self._found[name]

    def load(
        self,
        wire_format: Format,
        paths: Sequence[Path],
        import_paths: Sequence[Path],
        project: Path | None = None,
    ) -> Schema:
        """Missing imports are looked for in `project`."""
        name, supplies = wire_format.compiler.name, _Supplies(project)
        try:
            return wire_format.load(paths, import_paths, lambda: self[name], supplies)
        except SchemaError as refusal:
            if name not in self.choices:
                raise
            # If only the chosen compiler refuses the schema, its share of the check is a counted skip.
            try:
                return wire_format.load(paths, import_paths, lambda: find_compiler(name), supplies)
            except ConformanceError:
                raise refusal from None


class _Supplies(NamedTuple):
    """Most schemas need no package, so the code for those is imported late."""

    project: Path | None

    def files(self, package: Package, suffix: str) -> Path:
        from conformance.runtimes.install.packages import package_files

        return package_files(package, suffix)

    def program(self, name: str, minimum: str, package: Package) -> Path:
        from conformance.runtimes.install.packages import find_program

        return find_program(name, minimum, package)


def find_compiler(name: str, choice: str | None = None) -> Compiler:
    """`choice` is a version, the start of one (`3.21`), a path, or a program on PATH."""
    versions = COMPILERS[name].versions
    choice = choice or versions[-1]
    if not is_version(choice):
        path = Path(shutil.which(choice) or choice)
        return Compiler(path, _ask_version(name, path))
    try:
        return install_compiler(name, choice)
    except conda.InstallError as error:
        raise ConformanceError(
            f"{error}. --{name} takes the path of a compiler that you have, "
            f"or another version ({', '.join(versions)}, ...)"
        ) from None


def is_version(choice: str) -> bool:
    return bool(re.fullmatch(_VERSION, without_v(choice)))


def install_compiler(name: str, version: str) -> Compiler:
    path = conda.install([COMPILERS[name].package(without_v(version))]) / "bin" / name
    folder = cache.place("versions", name, path)
    return Compiler(
        path, cache.once(folder, lambda: _ask_version(name, path), lambda made: isinstance(made, str))
    )


def _ask_version(name: str, path: Path) -> str:
    try:
        status, output = processes.run([str(path), "--version"], timeout=_PATIENCE_SECONDS)
    except OSError as error:
        raise ConformanceError(f"{path}: cannot run it as {name}: {error.strerror}") from None
    except subprocess.TimeoutExpired:
        raise ConformanceError(f"{path}: no answer to --version in {_PATIENCE_SECONDS} s") from None
    said = textwrap.shorten(output, 200)
    if status:
        raise ConformanceError(f"{path} --version {processes.describe_exit(status)}: {said or 'no message'}")
    if not (match := re.search(rf"^{COMPILERS[name].banner} ({_VERSION}\S*)", output, re.MULTILINE)):
        raise ConformanceError(f"{path} is not {name}: --version printed {said!r}")
    return match[1]
