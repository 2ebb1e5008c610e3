"""What is to blame in the smallest case that a runtime refuses, and how to take its like out of others."""

from array import array
from collections.abc import Iterator
from typing import Any

from conformance.formats.flatbuffers.definitions import (
    OFFSET_SIZE,
    Field,
    Record,
    Scalar,
    Struct,
    Table,
    Union,
    Vector,
)
from conformance.formats.flatbuffers.reader import Reading
from conformance.formats.flatbuffers.shrink import is_optional
from conformance.formats.flatbuffers.values import Fields, empty, is_default, join, walk

UNALIGNED_EMPTY = "unaligned-empty-vector"
LONE_TAG = "lone-union-tag"
ABSENT_OPTIONAL = "absent-optional"


def culprit(reading: Reading) -> tuple[str, str, str]:
    """Cause, path and kind. A field that is simply there has no cause; nothing at all has no kind."""
    # Another field may be needed to push this one off its alignment.
    for path in unaligned_empty_vectors(reading):
        return UNALIGNED_EMPTY, path, "vector"
    lone = set(lone_tags(reading))
    suspects = []
    for record, fields, table_path, depth in walk(reading.table, reading.value.fields):
        for field in record.live_fields if isinstance(record, Table) else ():
            path = join(table_path, field.name)
            if field.name in fields and _could_go(record, field, fields):
                suspects.append(((depth, 2), ("", path, field.kind)))
            elif path in lone:
                suspects.append(((depth, 1), (LONE_TAG, path, "union")))
            elif _is_absent_optional(field, fields):
                suspects.append(((depth, 0), (ABSENT_OPTIONAL, path, field.kind)))
    # What lies above the deepest suspect is only the way to it.
    return max(suspects, key=lambda suspect: suspect[0], default=((), ("", "", "")))[1]


def unaligned_empty_vectors(reading: Reading) -> Iterator[str]:
    """The paths of empty vectors that would be misaligned if they had elements."""
    for path, part in reading.parts.items():
        start = part.start + OFFSET_SIZE
        if isinstance(part.type, Vector) and start == part.end and start % part.type.element.align:
            yield path


def lone_tags(reading: Reading) -> Iterator[str]:
    """The paths of unions of which only the tag is stored, or only the value."""
    for path, part in reading.parts.items():
        if part.shape and isinstance(part.type, Table):
            stored = {field.name for field, _, _, _ in part.shape.slots}
            for field in part.type.live_fields:
                if field.tag and (field.tag in stored) != (field.name in stored):
                    yield join(path, field.name)


def kind_at(reading: Reading, path: str) -> str:
    """The kind of the field that the path leads to or into; `buffer` if there is none."""
    owner, _, step = path.rpartition(".")
    table = reading.parts[owner].type if owner in reading.parts else None
    field = table.by_name.get(step.partition("[")[0]) if isinstance(table, Table) else None
    return field.kind if field else "buffer"


def _could_go(table: Record, field: Field, fields: Fields) -> bool:
    value = fields[field.name]
    return not is_default(field, value) and (is_optional(table, field, fields) or _can_be_emptied(value))


def _can_be_emptied(value: Any) -> bool:
    return isinstance(value, str | list | array) and bool(value)


def _is_absent_optional(field: Field, fields: Fields) -> bool:
    return isinstance(field.type, Scalar) and field.default is None and field.name not in fields


def fill_optionals(table: Table, fields: Fields) -> None:
    for record, its_fields, _, _ in walk(table, fields):
        its_fields |= {
            field.name: 1 for field in record.live_fields if _is_absent_optional(field, its_fields)
        }


def remove_kind(table: Table, fields: Fields, kind: str) -> None:
    """Takes out the fields of this kind at any depth, or empties them where they are required."""
    for record, its_fields, _, _ in walk(table, fields):
        if isinstance(record, Struct):
            continue
        for field in record.live_fields:
            if field.kind != kind or field.name not in its_fields:
                continue
            owner = record.fields[field.id + 1] if field.is_tag else field
            if not owner.required:
                del its_fields[field.name]
            elif not isinstance(field.type, Union) and _can_be_emptied(its_fields[field.name]):
                its_fields[field.name] = empty(field.type)
