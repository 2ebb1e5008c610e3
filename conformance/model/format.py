"""What the engine needs from a wire format. A new format implements these protocols."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from conformance.model.cases import Answer, Case, Check, Refusal, Request, Skip
from conformance.model.evolution import Crossing
from conformance.model.verdicts import Difference, Span

Dialect = Mapping[str, Any]
"""How one runtime version writes a value: the `[dialect]` table of its runner.toml.

The keys belong to the format, except `chance`: the quirks whose outcome the runtime leaves to chance.
"""


def left_to_chance(dialect: Dialect | None) -> Collection[str]:
    causes: Collection[str] = (dialect or {}).get("chance", ())
    return causes


class Compiler(NamedTuple):
    path: Path
    version: str


class Choices(Protocol):
    """The source that drives generation: `random.Random`, or Hypothesis. Small draws mean simple values."""

    def random(self) -> float: ...

    def getrandbits(self, bits: int, /) -> int: ...


def pick(choices: Choices, count: int) -> int:
    """A number below `count`."""
    return int(choices.random() * count)


class Probes(Protocol):
    """A format's ways to question a runner, and to find out why an answer was wrong."""

    @property
    def checks(self) -> Sequence[Check]:
        """The checks whose cases are derived from generated ones."""

    def derive(self, check: Check, source: Case, index: int, choices: Choices) -> Case | Skip | None:
        """A case of `check` from a generated case: None if this value offers none.

        `index` counts the type's cases of this check, so that variants can take turns.
        """

    def case(self, check: Check, type_name: str, name: str, data: bytes, argument: bytes = b"") -> Case:
        """The case that these bytes make. Malformed bytes give a case that must be refused."""

    def request(self, case: Case) -> Request: ...

    def compare(self, case: Case, answer: Answer) -> Sequence[Difference]:
        """Every way in which an OK answer to a valid case departs from the expected one."""

    def is_echo(self, case: Case) -> bool:
        """Whether a runner that answers with `case.data` cannot have decoded it."""

    def smaller(self, case: Case) -> Iterator[tuple[bytes, bytes]]:
        """Data and argument of simpler cases in the same layout, boldest cuts first. Lazy."""

    def blame(self, case: Case) -> tuple[str, str, str]:
        """Cause, path and kind: what is wrong with a malformed case, or left in a smallest valid one.

        The kind is empty when nothing is left to blame.
        """

    def without(self, case: Case, cause: str, kind: str) -> tuple[bytes, bytes]:
        """Data and argument of the case with all that `blame` would give this cause and kind taken out."""

    def notes(self, case: Case) -> Collection[str]:
        """What a user should know about a golden, real or sweep case, though it fails nothing."""


class Schema(Protocol):
    """A loaded schema. Values are the format's own objects; types go by their full names."""

    @property
    def format(self) -> str: ...

    @property
    def types(self) -> Sequence[str]:
        """The types of the named files: those that are checked by default."""

    @property
    def all_types(self) -> Sequence[str]:
        """Imported types too."""

    @property
    def root_type(self) -> str | None: ...

    @property
    def value_suffixes(self) -> Sequence[str]:
        """The endings of value files. `show` writes the first."""

    @property
    def probes(self) -> Probes: ...

    def parse(self, type_name: str, text: str, suffix: str) -> Any:
        """The value in a value file; `suffix` is empty if it has none of ours. Raises ConformanceError."""

    def show(self, type_name: str, value: Any) -> str: ...

    def encode(self, type_name: str, value: Any, dialect: Dialect | None = None) -> bytes:
        """Python's bytes, in the reference's layout or a dialect's."""

    def decode(self, type_name: str, data: bytes) -> Any:
        """Raises MalformedError."""

    def reference(
        self, values: Sequence[tuple[str, Any]], compiler: Compiler
    ) -> Sequence[bytes | Skip | Refusal]:
        """The compiler's bytes for each type and value, from as few processes as can be.

        A schema that this compiler refuses gives skips. Raises ConformanceError if the compiler dies.
        """

    def diff(
        self, type_name: str, first: bytes, second: bytes, dialect: Dialect | None = None
    ) -> Sequence[Difference]:
        """How `second` departs from `first`: empty only for equal bytes. Raises MalformedError.

        With a dialect, fields that its runtime does not know count as unknown fields.
        """

    def annotate(self, type_name: str, data: bytes) -> Iterator[Span]:
        """Raises MalformedError."""

    def focus(self, types: Sequence[str]) -> None:
        """Names the types that will be checked, so that their sweeps can share out the others they reach."""

    def sweep_length(self, type_name: str) -> int:
        """How many generated cases it takes to reach every field, member and edge value."""

    def generate(self, type_name: str, choices: Choices, index: int | None = None) -> Any:
        """A value: step `index` of the sweep while that lasts, otherwise a random one."""

    def fields(self, type_name: str) -> Collection[str]:
        """The full names of the fields that this type's sweep should reach."""

    def fields_in(self, type_name: str, value: Any) -> Collection[str]:
        """The full names of the fields that a value sets, at any depth."""

    def crossing(self, reader: Any, roots: Mapping[str, str], is_older: bool) -> Crossing:
        """This version's data as `reader`, a schema of the same format, takes it. `roots` pairs types."""

    def export(self, folder: Path) -> Mapping[str, Any]:
        """Writes the schema for a runner's build, and returns plain data about it for build templates.

        Equal schemas give equal files and data wherever they lie, since builds are cached by both.
        """


class Format(NamedTuple):
    name: str
    compiler: str
    suffixes: tuple[str, ...]
    load: Callable[[Sequence[Path], Sequence[Path], Callable[[], Compiler]], Schema]
    """Takes schema files, import paths, and a way to get the compiler if one is needed."""
    optional_checks: tuple[str, ...] = ()
    """The names that turn on its checks that run on request."""
