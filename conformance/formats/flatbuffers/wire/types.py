"""What a schema declares. Every type has the `size` and `align` that it takes in a table or a vector."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from conformance.model.evolution import Call

OFFSET_SIZE = 4


@dataclass(eq=False)
class Enum:
    name: str
    values: dict[str, int]
    """In ascending order. Bit flags hold their masks."""
    underlying: "Scalar"
    bit_flags: bool = False

    @cached_property
    def names(self) -> dict[int, str]:
        return {number: name for name, number in reversed(self.values.items())}


@dataclass(frozen=True, slots=True)
class Scalar:
    name: str
    code: str
    """For the `struct` and `array` modules."""
    size: int
    enum: Enum | None = None

    @property
    def align(self) -> int:
        return self.size

    @property
    def is_float(self) -> bool:
        return self.code in "fd"

    @property
    def limits(self) -> tuple[int, int]:
        bits = 8 * self.size
        return (0, 2**bits - 1) if self.code.isupper() else (-(2 ** (bits - 1)), 2 ** (bits - 1) - 1)


SCALARS = {
    scalar.name: scalar
    for scalar in (
        Scalar("bool", "B", 1),
        Scalar("byte", "b", 1),
        Scalar("ubyte", "B", 1),
        Scalar("short", "h", 2),
        Scalar("ushort", "H", 2),
        Scalar("int", "i", 4),
        Scalar("uint", "I", 4),
        Scalar("long", "q", 8),
        Scalar("ulong", "Q", 8),
        Scalar("float", "f", 4),
        Scalar("double", "d", 8),
    )
}


class Indirect:
    """A type that is reached through an offset."""

    size = align = OFFSET_SIZE


class String(Indirect):
    pass


@dataclass(eq=False)
class Vector(Indirect):
    element: "Type"


@dataclass(eq=False)
class NestedBuffer(Indirect):
    root: "Table"
    spelling: str = ""
    """The root's name as the schema wrote it, if that is known. flatc pastes it into generated code."""


@dataclass(eq=False)
class Union(Indirect):
    tags: Enum
    members: dict[int, "Table | Struct | String"] = field(default_factory=dict, repr=False)
    """By tag, without NONE."""


@dataclass(eq=False)
class Array:
    element: "Type"
    length: int

    @property
    def size(self) -> int:
        return self.element.size * self.length

    @property
    def align(self) -> int:
        return self.element.align


@dataclass(eq=False, slots=True)
class Field:
    """A union is two fields, as in a buffer: `x_type`, an enum or a vector of them, and then `x`."""

    name: str
    id: int
    type: "Type"
    default: Any = None
    """None for an optional scalar, and for other types unless the schema gives a default."""
    offset: int = 0
    """Within a struct."""
    tag: str = ""
    """For a union or a vector of them, the name of the field with the tags."""
    is_tag: bool = False
    required: bool = False
    deprecated: bool = False
    key: bool = False
    shared: bool = False
    flexbuffer: bool = False
    hash: str = ""
    """The algorithm that turns a string in JSON into its number."""
    force_align: int = 1

    @property
    def kind(self) -> str:
        """The word for this field in findings and baselines."""
        if self.is_tag:
            return "union vector" if isinstance(self.type, Vector) else "union"
        if isinstance(self.type, Scalar) and self.default is None:
            return "optional scalar"
        return kind_of(self.type)


@dataclass(eq=False)
class Record:
    name: str
    fields: list[Field] = field(default_factory=list, repr=False)
    """In id order, deprecated ones included."""

    @cached_property
    def by_name(self) -> dict[str, Field]:
        return {member.name: member for member in self.fields}

    @cached_property
    def live_fields(self) -> list[Field]:
        return [member for member in self.fields if not member.deprecated]

    @cached_property
    def key(self) -> Field | None:
        return next((member for member in self.fields if member.key), None)

    def union_of(self, tag: Field) -> Field:
        """The field that holds the members for a field of tags."""
        return self.fields[tag.id + 1]


@dataclass(eq=False)
class Struct(Record):
    size: int = 0
    align: int = 1


@dataclass(eq=False)
class Table(Record, Indirect):
    original_order: bool = False
    identifier: bytes = b""
    """The file identifier, if this is the root type of a schema file that has one."""
    home_identifier: bytes | None = None
    """That of the file that declares it, if it is the root type of another. Empty if that file has none."""

    @cached_property
    def widest(self) -> int:
        """The largest alignment that the table or any of its fields needs."""
        return max([OFFSET_SIZE, *(member.type.align for member in self.fields)])


Type = Scalar | String | Vector | NestedBuffer | Union | Array | Struct | Table
STRING = String()
_KINDS = {
    String: "string",
    NestedBuffer: "nested buffer",
    Union: "union",
    Array: "array",
    Struct: "struct",
    Table: "table",
}


def kind_of(type_: Type) -> str:
    if isinstance(type_, Scalar):
        return "enum" if type_.enum else type_.name
    if isinstance(type_, Vector):
        plain = isinstance(type_.element, Scalar) and not type_.element.enum
        return f"{'scalar' if plain else kind_of(type_.element)} vector"
    return _KINDS[type(type_)]


def element_of(type_: Type) -> Type:
    """What a vector or an array holds; any other type itself."""
    return type_.element if isinstance(type_, Vector | Array) else type_


def records_in(field: Field) -> dict[int, Record]:
    """The tables and structs that a field can hold: a union's by their tags, any other under 0."""
    element = element_of(field.type)
    if isinstance(element, NestedBuffer):
        return {0: element.root}
    members = element.members if isinstance(element, Union) else {0: element}
    return {tag: member for tag, member in members.items() if isinstance(member, Record)}


def inline_fields(record: Record) -> Iterator[tuple[Record, Field]]:
    """The fields of a table or struct, and those of the structs in it."""
    for member in record.live_fields:
        yield record, member
        if isinstance(inner := element_of(member.type), Struct):
            yield from inline_fields(inner)


@dataclass
class Definitions:
    """All that some schema files declare or include, by full name."""

    tables: dict[str, Table] = field(default_factory=dict)
    structs: dict[str, Struct] = field(default_factory=dict)
    enums: dict[str, Enum] = field(default_factory=dict)
    unions: dict[str, Union] = field(default_factory=dict)
    calls: dict[str, Call] = field(default_factory=dict)
    own_tables: list[str] = field(default_factory=list)
    """Those that the named files declare themselves."""
    root_types: list[str] = field(default_factory=list)
    sources: dict[str, Path] = field(default_factory=dict)
    """For each table, a named file from which flatc learns of it."""
    files: list[Path] = field(default_factory=list)
    """Those that were named."""
    import_paths: list[Path] = field(default_factory=list)
    caveats: list[str] = field(default_factory=list)
    """What a compiled schema may have lost."""

    @property
    def is_compiled(self) -> bool:
        return any(path.suffix.lower() == ".bfbs" for path in self.files)
