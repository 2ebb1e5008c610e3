"""Values, in the shape of flatc's JSON.

A table or a struct is a dict, whose order is the order of the JSON keys. Enums and booleans are numbers.
A vector of scalars is an `array.array`; other vectors, and arrays in structs, are lists. A string keeps bytes
that are not UTF-8 as lone surrogates. A union's tag comes before its value.
"""

from array import array
from collections.abc import Iterator
from dataclasses import dataclass
from dataclasses import field as dataclass_field
from typing import Any, NamedTuple

from conformance.formats.flatbuffers.wire.scalars import same_float
from conformance.formats.flatbuffers.wire.types import (
    Array,
    Field,
    NestedBuffer,
    Record,
    Scalar,
    Struct,
    Table,
    Type,
    Union,
    Vector,
    element_of,
)
from conformance.model.differences import below
from conformance.model.schema import Compiled

Fields = dict[str, Any]


@dataclass(slots=True)
class Value:
    """The content of a buffer."""

    fields: Fields
    size_prefixed: bool = False
    vetted: bool = dataclass_field(default=False, compare=False, repr=False)
    """Whether it is known that flatc can be given it."""
    stored: Fields | None = dataclass_field(default=None, compare=False, repr=False)
    """What a reader finds in its buffer, once that is known: flatc sorts keys and drops defaults."""
    compiled: Compiled | None = dataclass_field(default=None, compare=False, repr=False)
    reading: Any = dataclass_field(default=None, compare=False, repr=False)
    """Of the buffer that last held it. Each runner's answer is set beside that."""


class Nested(bytes):
    """A nested buffer: its root's fields, and its bytes if it was read from some."""

    fields: Fields

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Nested) and self.fields == other.fields

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __repr__(self) -> str:
        return f"Nested.of({self.fields!r})"

    @classmethod
    def of(cls, fields: Fields, data: bytes = b"") -> "Nested":
        nested = cls(data)
        nested.fields = fields
        return nested


class Visit(NamedTuple):
    record: Record
    fields: Fields
    path: str
    depth: int


def text_bytes(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


def empty(type_: Type) -> Any:
    """The empty string or vector."""
    if isinstance(type_, Vector):
        return array(type_.element.code) if isinstance(type_.element, Scalar) else []
    return ""


def is_default(field: Field, value: Any) -> bool:
    if field.default is None:
        return False
    return same_float(value, field.default) if isinstance(value, float) else bool(value == field.default)


def member_type(field: Field, fields: Fields, index: int | None = None) -> Type | None:
    """The type of a field's value, or of one element. For a union, its member's: None if it has none."""
    type_ = field.type if index is None else element_of(field.type)
    if not isinstance(type_, Union):
        return type_
    return type_.members.get(fields.get(field.tag, 0) if index is None else fields[field.tag][index])


def with_item(record: Record, fields: Fields, field: Field, tag: int, item: Any) -> Fields:
    """The fields, in id order, with this one holding the item and nothing else. `tag` counts for a union."""
    if isinstance(field.type, Array):
        item = [item] * field.type.length
    elif isinstance(field.type, Vector):
        element = field.type.element
        item = array(element.code, [item]) if isinstance(element, Scalar) else [item]
    fields = fields | {field.name: item}
    if field.tag:
        fields[field.tag] = array("B", [tag]) if isinstance(field.type, Vector) else tag
    return {member.name: fields[member.name] for member in record.fields if member.name in fields}


def children(field: Field, fields: Fields) -> Iterator[tuple[Record, Fields, int | None]]:
    """The tables and structs directly in a field that is set, each with its index if it has one."""
    value = fields[field.name]
    if isinstance(field.type, NestedBuffer):
        yield field.type.root, value.fields, None
    elif not isinstance(field.type, Vector | Array):
        if isinstance(record := member_type(field, fields), Record):
            yield record, value, None
    elif isinstance(field.type.element, Table | Struct | Union):
        for index, item in enumerate(value):
            if isinstance(record := member_type(field, fields, index), Record):
                yield record, item, index


def walk(record: Record, fields: Fields, path: str = "", depth: int = 1) -> Iterator[Visit]:
    """Every table and struct of a value, parents first."""
    yield Visit(record, fields, path, depth)
    for name, value in fields.items():
        if isinstance(value, dict | list | Nested):
            for child, item, index in children(record.by_name[name], fields):
                step = name if index is None else f"{name}[{index}]"
                yield from walk(child, item, below(path, step), depth + 1)
