"""What an ecosystem is asked about a project, and what it answers."""

import hashlib
import subprocess
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from conformance import processes
from conformance.files import read_bytes
from conformance.model.errors import ConformanceError
from conformance.runtimes.catalog.manifest import Tool
from conformance.runtimes.install import cache, toolchains
from conformance.runtimes.protocol.launch import environment

_TOOL_TIMEOUTS = 60


class UnknownVersionError(ConformanceError):
    """The project's files do not tell which version it runs on. The message says why."""


class Question(NamedTuple):
    root: Path
    """The nearest folder at or above the code that has one of the ecosystem's project files."""
    top: Path
    """The repository's root. A lock file may lie anywhere up to there."""
    files: Sequence[Path]
    """The generated ones. There are none if the project generates them at build time."""
    runtime: Sequence[str]
    """The names that the runtime may have, the most telling first."""
    tools: Mapping[str, Tool]
    """Those of the runner."""

    def upwards(self) -> list[Path]:
        """The project's root and the folders above it, within the repository."""
        return [self.root, *(each for each in self.root.parents if each.is_relative_to(self.top))]

    def ask(
        self, command: Sequence[str], inputs: Iterable[Path], env: Mapping[str, str] | None = None
    ) -> str:
        """Runs one of the runner's tools in the project's root, and gives its standard output.

        The command must write nothing there. Its answer is kept for as long as the `inputs` stay the same.
        """
        program = toolchains.find_tool(command[0], self.tools.get(command[0], Tool()))
        digests = {str(file): hashlib.sha256(read_bytes(file)).hexdigest() for file in inputs}
        folder = cache.place("locks", self.root.name, [command, self.root, digests, env])
        variables = environment(env or {}, [str(program.parent)])
        return str(cache.once(folder, lambda: self._run([program, *command[1:]], variables), _is_text))

    def _run(self, command: Sequence[str | Path], env: Mapping[str, str]) -> str:
        name, seconds = Path(command[0]).name, _TOOL_TIMEOUTS * processes.timeout_seconds()
        streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        with processes.spawn(command, cwd=self.root, env=env, **streams) as process:
            try:
                output, errors = process.communicate(timeout=seconds)
            except subprocess.TimeoutExpired:
                raise processes.too_slow(name, seconds) from None
        if process.returncode:
            said = " ".join((errors or output).decode(errors="replace").split())[:400]
            raise UnknownVersionError(f"{name} {processes.describe_exit(process.returncode)}: {said}")
        return output.decode(errors="replace")


def _is_text(made: Any) -> bool:
    return isinstance(made, str)


@dataclass(frozen=True)
class Lock:
    version: str
    """In full, as its registry spells it, without a leading `v`."""
    file: Path
    """The one that says so."""
    inputs: Sequence[Path] = ()
    """The other files that bear on a build."""
    facts: Mapping[str, Any] = field(default_factory=dict)
    """Plain data for the runner's templates, as `shipped.lock`."""


def _no_stamp(_question: Question) -> str:
    return ""


class Ecosystem(NamedTuple):
    project_files: tuple[str, ...]
    """Patterns for the names of the files that make a folder a project's root."""
    lock: Callable[[Question], Lock]
    """Raises UnknownVersionError. It never guesses: a range is no version."""
    stamp: Callable[[Question], str] = _no_stamp
    """The runtime version that the code says it was generated for, if any. It is only ever a suggestion."""
