"""What a vtable says about a table, worked out once for each vtable and reused."""

import struct
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from conformance.formats.flatbuffers.definitions import OFFSET_SIZE, Field, Scalar, Table


@dataclass(eq=False, slots=True)
class Shape:
    vtable: bytes
    slots: list[tuple[Field, int, int, Callable[[bytes, int], tuple[Any, ...]] | None]]
    """The stored fields in id order: each with its offset, its alignment, and for a scalar how to read it."""
    unknown: list[int]
    """The offsets of stored fields that the schema lacks or has deprecated."""
    missing: Field | None
    """A required field that is not stored."""
    unions: list[Field]
    """The unions whose tag is stored without a value."""
    extent: int
    """Where the last known field ends. The size in the vtable is not to be trusted: no reader uses it."""
    content: int
    """The bytes of the table that are not padding."""
    widest: int


_READERS = {code: struct.Struct("<" + code).unpack_from for code in "bBhHiIqQfd"}


@lru_cache(maxsize=16384)
def shape_of(table: Table, vtable: bytes) -> Shape:
    shape = Shape(vtable, [], [], None, [], OFFSET_SIZE, OFFSET_SIZE, OFFSET_SIZE)
    offsets = memoryview(vtable).cast("H")[2:].tolist()
    offsets += [0] * (len(table.fields) - len(offsets))
    shape.unknown += filter(None, offsets[len(table.fields) :])
    for field, offset in zip(table.fields, offsets, strict=False):
        if field.deprecated:
            if offset:
                shape.unknown.append(offset)
        elif offset:
            type_ = field.type
            reader = _READERS[type_.code] if type(type_) is Scalar else None
            shape.slots.append((field, offset, type_.align, reader))
            shape.extent = max(shape.extent, offset + type_.size)
            shape.content += type_.size
            shape.widest = max(shape.widest, type_.align)
        elif field.required:
            shape.missing = field
        elif field.tag and offsets[field.id - 1]:
            shape.unions.append(field)
    return shape
