"""Where a format's schemas come from: a project's files, and the packages that make up for what it lacks."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Literal, NamedTuple, Protocol


class Package(NamedTuple):
    registry: Literal["pypi", "go"]
    name: str
    version: str


class Supplies(Protocol):
    """What loading a schema may need beyond its files. The methods raise ConformanceError."""

    @property
    def project(self) -> Path | None:
        """The folder in which a missing import is looked for."""

    def files(self, package: Package, suffix: str) -> Path:
        """A folder with the package's files of that ending, laid out as they are there."""

    def program(self, name: str, minimum: str, package: Package) -> Path:
        """The one on PATH if it is new enough, else the package's."""


class Role(NamedTuple):
    """What a schema file is to its project."""

    workspace: Path | None = None
    """The file that configures the workspace that it lies in."""
    is_excluded: bool = False
    """By that workspace."""
    is_copy: bool = False
    """Of a commonly imported file, which is other people's."""


Clash = tuple[Path, Path]
"""Two files that cannot be compiled together."""


class Discovery(NamedTuple):
    """How a format's schemas are found in a folder. None of this needs a compiler."""

    clashes: Callable[[Sequence[Path], Sequence[Path]], Iterable[Clash]]
    """Takes schema files and import paths."""
    roles: Callable[[Sequence[Path]], Mapping[Path, Role]] = lambda _: {}
    workspaces: tuple[str, ...] = ()
    """The names of the files that configure a workspace."""
    generated: tuple[str, ...] = ()
    """The endings of generated code that may embed its schema."""
    embedding: Callable[[Sequence[Path]], Sequence[Path]] = lambda _: ()
    """Of such files, those that do, and only one language's for each schema."""
    locks: tuple[str, ...] = ()
    """The names of the files that pin what a workspace depends on."""

    @property
    def configurations(self) -> tuple[str, ...]:
        return (*self.workspaces, *self.locks)
