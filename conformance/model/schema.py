"""What the engine needs from a loaded schema of any format."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from conformance.model.agreement import Explanation
from conformance.model.checks import Skip
from conformance.model.choices import Choices
from conformance.model.differences import Difference, Span
from conformance.model.evolution import Crossing, Outline
from conformance.model.sites import Site
from conformance.model.value_texts import ValueText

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


class Refusal(NamedTuple):
    """The compiler would not encode a value."""

    message: str
    line: int = 0


class Compiled(NamedTuple):
    """A user's own text, and the bytes that a compiler made of it."""

    source: ValueText
    compiler: Compiler
    data: bytes


class Carried(NamedTuple):
    """A value file, rewritten for a later version of its schema."""

    text: str
    dropped: tuple[str, ...] = ()
    """The fields whose values have no place there."""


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

    def parse(self, type_name: str, text: str, suffix: str) -> Any:
        """Like `parse_all`, for one text. `suffix` is empty if its file has none of ours."""

    def parse_all(self, texts: Sequence[ValueText]) -> Sequence[Any]:
        """The values that the compiler makes of the texts, from as few processes as can be.

        Raises ConformanceError, which names the file, if a text gives no valid value.
        """

    def compiled(self, value: Any) -> Compiled | None:
        """None unless a compiler read the value from a user's text."""

    def is_same_encoding(self, value: Any, ours: bytes, compilers: bytes) -> bool:
        """Whether Python's bytes are the compiler's, but for what the user's text itself overrides."""

    def show(self, type_name: str, value: Any) -> str: ...

    def encode(self, type_name: str, value: Any, dialect: Dialect | None = None) -> bytes:
        """Python's bytes, in the reference's layout or a dialect's."""

    def decode(self, type_name: str, data: bytes) -> Any:
        """Raises MalformedError."""

    def reference(
        self, values: Sequence[tuple[str, Any]], compiler: Compiler
    ) -> Sequence[bytes | Skip | Refusal]:
        """The compiler's bytes for each type and value, from as few processes as can be.

        For a value from a user's text, they are its bytes for that very text.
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

    def sweep_length(self, type_name: str, brief: bool = False) -> int:
        """How many generated cases it takes to reach every field, member and edge value.

        The brief sweep does not repeat a type's values wherever else that type is nested.
        """

    def brief_step(self, type_name: str, choices: Choices, index: int) -> bytes:
        """One value of the brief sweep, in the reference's layout."""

    def generate(self, type_name: str, choices: Choices, index: int | None = None) -> Any:
        """A value: step `index` of the sweep while that lasts, otherwise a random one."""

    def fields(self, type_name: str) -> Collection[str]:
        """The full names of the fields that this type's sweep should reach."""

    def fields_in(self, type_name: str, value: Any) -> Collection[str]:
        """The full names of the fields that a value sets, at any depth."""

    def types_in(self, type_name: str, data: bytes) -> Collection[str]:
        """The full names of the types that an encoding holds, its own included, as far as it can be read."""

    def site_of(self, type_name: str, value: Any, difference: Difference) -> Site:
        """The field that a difference's path leads to, and what the value holds there."""

    def lone_values(
        self, type_name: str, value: Any, kind: str
    ) -> Iterator[tuple[Site, Callable[[], bytes]]]:
        """Each of a value's parts of that kind, with a maker of an encoding that holds it alone."""

    def open_orders(self) -> Mapping[str, set[str]]:
        """The fields whose order the format leaves to the writer, under the quirk that this gives."""

    def has_open_order(self, type_name: str, value: Any) -> bool:
        """Whether a value sets such a field, so that a deterministic mode can alter its bytes."""

    def explain(self, cause: str, field: str) -> Explanation:
        """Why a field, given by its full name, has a quirk. Empty where there is nothing to add."""

    def options_of(self, field: str) -> Collection[str]:
        """For a field's full name, its `syntax=proto2` and custom options, as `gogoproto.nullable=false`."""

    def outline(self) -> Outline:
        """What it declares, to set beside another version."""

    def crossing(self, reader: Any, roots: Mapping[str, str], is_older: bool) -> Crossing:
        """This version's data as `reader`, a schema of the same format, takes it. `roots` pairs types."""

    def to_record(self) -> Mapping[str, Any]:
        """All that bears on the data, for JSON. Comments, paths and the compiler's version leave no trace."""

    def from_record(self, record: Mapping[str, Any], path: Path) -> "Schema":
        """Another version, from its record at `path`. It is for Python's use alone."""

    def layout(self, type_name: str) -> Mapping[str, str]:
        """Each field's place and kind, by its name."""

    def carry(self, text: str, suffix: str, type_name: str, heir: Any, renamed: Mapping[str, str]) -> Carried:
        """A value file of this version, for the later one, `heir`. Raises ValueError if it cannot follow."""

    def distinct(self, type_name: str, value: Any) -> Any:
        """A value that sets the same fields, and gives like fields different values."""

    def choice_examples(self, types: Sequence[str]) -> Iterator[tuple[str, str, Any]]:
        """Type, title and value: between them they use every enum value, and tell bool fields apart."""

    def export(self, folder: Path) -> Mapping[str, Any]:
        """Writes the schema for a runner's build, and returns plain data about it for build templates.

        Equal schemas give equal files and data wherever they lie, since builds are cached by both.
        """
