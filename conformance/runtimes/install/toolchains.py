"""Finds the programs that a runner's build needs: on PATH if they are new enough, else from conda-forge."""

import re
import shutil
import subprocess
from pathlib import Path

from conformance import processes
from conformance.model.errors import ConformanceError
from conformance.runtimes.catalog.manifest import Tool, version_key
from conformance.runtimes.install import cache, conda

_PATIENCE_SECONDS = 60
_ASIDE = re.compile(r"^.*(?:Picked up \w+:|\bwarn(?:ing)?\b).*", re.IGNORECASE | re.MULTILINE)
"""Before its version, a JVM repeats the options that the environment gives it, and warns of old ones."""


def find_tool(name: str, tool: Tool) -> Path:
    """`tool` is the program's table in runner.toml."""
    if (found := shutil.which(name)) and _is_usable(Path(found).absolute(), tool):
        return Path(found).absolute()
    wanted = f"{name} {tool.minimum} or newer" if tool.minimum else name
    if not tool.conda:
        raise ConformanceError(f"it needs {wanted} on PATH")
    try:
        return conda.install(tool.conda) / tool.bin / name
    except conda.InstallError as error:
        raise ConformanceError(f"it needs {wanted}, which is not on PATH; {error}") from None


def identity(program: Path) -> tuple[str, int]:
    """Changes when the program is upgraded, and takes no process to find out."""
    return str(program.resolve()), program.stat().st_size


def _is_usable(program: Path, tool: Tool) -> bool:
    if not tool.minimum:
        return True
    command = [str(program), *tool.version_arguments]
    folder = cache.place("versions", program.name, [command, identity(program), _ASIDE.pattern])
    version = cache.once(folder, lambda: _ask_version(command, folder), lambda made: isinstance(made, str))
    return version_key(version) >= version_key(tool.minimum)


def _ask_version(command: list[str], folder: Path) -> str:
    """Empty if the program does not work, like a version manager's shim with nothing behind it."""
    try:
        status, output = processes.run(command, folder, timeout=_PATIENCE_SECONDS)
    except (OSError, subprocess.TimeoutExpired):
        return ""
    output = _ASIDE.sub("", output)
    match = re.search(r"[0-9]+(\.[0-9]+)+", output) or re.search(r"[0-9]+", output)
    return match[0] if match and status == 0 else ""
