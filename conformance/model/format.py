"""A wire format, as its package describes it to the rest of the tool."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, Protocol

from conformance.model import causes as shared_causes
from conformance.model.causes import Cause, causes_in
from conformance.model.checks import Check
from conformance.model.requests import Encoding, Operation
from conformance.model.schema import Compiler, Dialect, Schema
from conformance.model.sources import Discovery, Supplies


class CompilerSpec(NamedTuple):
    """How to get a format's compiler, and to know it."""

    name: str
    versions: tuple[str, ...]
    """Those that the project tests, oldest first. The last is the default."""
    banner: str
    """What `--version` prints before the version."""
    package: Callable[[str], str]
    """Gives the conda-forge package that holds a version, with its C++ headers and libraries."""


class Loader(Protocol):
    def __call__(
        self,
        files: Sequence[Path],
        import_paths: Sequence[Path],
        compiler: Callable[[], Compiler],
        supplies: Supplies | None = None,
        /,
    ) -> Schema:
        """`compiler` is called only if one is needed. Without `supplies`, the files must be all it takes."""


@dataclass(frozen=True)
class Format:
    """Its functions import what they need when they are called, so that listing the formats costs nothing."""

    name: str
    suffixes: tuple[str, ...]
    """Of schema files. The first is that of source text."""
    compiler: CompilerSpec
    control_schema: str
    """A schema that every runtime can take. A runner that fails to build it has a fault of its own."""
    load: Loader
    discovery: Discovery
    list_checks: Callable[[], Sequence[type[Check]]]
    list_causes: Callable[[], Sequence[Cause]]
    check_dialect: Callable[[Dialect, str], object]
    """Takes a dialect and its place. Raises ConformanceError for a key or value that the format lacks."""

    def generated_among(self, files: Iterable[Path]) -> list[Path]:
        """By their names alone."""
        return [file for file in files if file.name.lower().endswith(self.discovery.generated)]

    @cached_property
    def checks(self) -> Sequence[type[Check]]:
        return self.list_checks()

    @cached_property
    def operations(self) -> Mapping[str, Operation]:
        return {check.operation.name: check.operation for check in self.checks}

    @cached_property
    def switches(self) -> Sequence[str]:
        """The names that turn on its optional checks."""
        return list(dict.fromkeys(check.switch for check in self.checks if check.switch))

    @cached_property
    def causes(self) -> Sequence[Cause]:
        """Its own catalogue and that of its checks. All formats also have the shared causes."""
        return [*self.list_causes(), *(cause for check in self.checks for cause in check.causes)]

    @cached_property
    def spellings(self) -> Mapping[str, Cause]:
        """Every cause that a finding can have, by its spelling in output and files."""
        plain = [*causes_in(shared_causes), *self.causes]
        encodings = {
            each for operation in self.operations.values() for each in (operation.takes, operation.gives)
        } - {Encoding.VALUES, Encoding.OTHER}
        found = [cause.through(encoding) for encoding in sorted(encodings) for cause in plain]
        if any(check.controlled for check in self.checks):
            found += [cause.mishandled() for cause in plain]
        return {str(cause): cause for cause in found}
