"""Compares what a program reports of a buffer with what was sent. Both are in the notation."""

from collections.abc import Iterator
from typing import Any

from conformance.formats.flatbuffers import causes
from conformance.formats.flatbuffers.codec.values import Fields, member_type
from conformance.formats.flatbuffers.compare.values import holds_bytes, named_change
from conformance.formats.flatbuffers.wire.types import (
    Array,
    Enum,
    Field,
    NestedBuffer,
    Record,
    Scalar,
    String,
    Type,
    Vector,
)
from conformance.model import causes as shared
from conformance.model.causes import Cause
from conformance.model.changes import new_default
from conformance.model.differences import Difference, below
from conformance.model.excerpts import parting
from conformance.model.notation import (
    NULL,
    Node,
    changes_in,
    enum_name,
    first_departure,
    is_members,
    is_same_scalar,
    is_zero_of_other_sign,
    member,
    scalar_of,
    sighting,
    spell,
)

Differences = Iterator[Difference]


def departures(record: Record, fields: Fields, sent: Any, seen: Any, path: str = "") -> Differences:
    """`fields` is the value behind `sent`. What only the program has is no fault: its code may be newer."""
    if not is_members(seen):
        cause = shared.FIELD_DROPPED if seen == NULL else shared.VALUE_CHANGED
        yield Difference.of(cause, path, "table", sighting(path, sent, seen))
        return
    for field in record.live_fields:
        name, here = field.name, below(path, field.name)
        if (found := member(seen, name)) is None:
            yield Difference.of(shared.FIELD_MISSING, here, field.kind, f"it does not know {name}")
        elif found == sent[name]:
            continue
        elif name not in fields:
            yield from _absent(field, sent[name], found, here)
        elif found == NULL:
            yield _dropped(field, fields[name], sent[name], here)
        elif isinstance(field.type, Vector | Array):
            yield from _many(field, fields, sent[name], found, here)
        else:
            yield from _item(field, member_type(field, fields), fields[name], sent[name], found, here)


def _seen(cause: Cause, field: Field, sent: Node | None, seen: Node, path: str) -> Difference:
    return Difference.of(cause, path, field.kind, sighting(path, sent, seen)).changed(*changes_in(sent, seen))


def _absent(field: Field, default: Any, seen: Node, path: str) -> Differences:
    if isinstance(field.type, Vector | NestedBuffer) and seen in (NULL, [], "b:"):
        return  # Many accessors give an absent vector as one of no elements.
    if default == NULL:
        yield _seen(shared.FIELD_ADDED, field, None, seen, path)
    elif not is_same_scalar(default, seen):
        detail = f"{sighting(path, None, seen)}, not the default {spell(default)}"
        cause = shared.NEGATIVE_ZERO if is_zero_of_other_sign(default, seen) else shared.DEFAULT_CHANGED
        yield Difference.of(cause, path, field.kind, detail).changed(new_default(spell(seen)))
    elif isinstance(field.type, Scalar):
        yield from _item(field, field.type, field.default, default, seen, path)


def _dropped(field: Field, value: Any, sent: Node, path: str) -> Difference:
    difference = _seen(shared.FIELD_DROPPED, field, sent, NULL, path)
    if sent in ("s:", []) and not field.tag:
        return difference._replace(cause=causes.EMPTY_DROPPED, kind="vector" if sent == [] else "string")
    return difference._replace(cause=causes.ZERO_DROPPED) if value == 0 else difference


def _many(field: Field, fields: Fields, sent: Any, seen: Any, path: str) -> Differences:
    value = fields[field.name]
    if holds_bytes(field, value) and scalar_of(seen) == value.tobytes():
        return
    if not isinstance(seen, list) or len(seen) != len(sent):
        if (
            holds_bytes(field, value)
            and (data := _as_bytes(seen))
            and parting(bytes(value), data, is_text=False)
        ):
            sent, seen = f"b:{bytes(value).hex()}", f"b:{data.hex()}"
        is_list = isinstance(sent, list) and isinstance(seen, list)
        place = f"{path}[{first_departure(sent, seen)}]" if is_list else path
        yield _seen(shared.VALUE_CHANGED, field, sent, seen, path)._replace(path=place)
        return
    for index, (one, other) in enumerate(zip(sent, seen, strict=True)):
        if one != other:
            type_ = member_type(field, fields, index)
            yield from _item(field, type_, value[index], one, other, f"{path}[{index}]")


def _as_bytes(seen: Node) -> bytes | None:
    """A program reports a vector of bytes as one token, or as numbers."""
    if not isinstance(seen, list):
        return data if isinstance(data := scalar_of(seen), bytes) else None
    numbers = [number % 256 for number in map(scalar_of, seen) if isinstance(number, int)]
    return bytes(numbers) if len(numbers) == len(seen) else None


def _item(field: Field, type_: Type | None, value: Any, sent: Any, seen: Node, path: str) -> Differences:
    if isinstance(type_, NestedBuffer) and is_members(seen) and is_members(sent):
        yield from departures(type_.root, value.fields, sent, seen, path)
    elif isinstance(type_, NestedBuffer):
        if seen != [*map(str, value)] and scalar_of(seen) != bytes(value):  # It has no accessor for the root.
            yield _seen(shared.VALUE_CHANGED, field, sent, seen, path)
    elif seen == NULL:
        yield _seen(shared.FIELD_DROPPED, field, sent, seen, path)
    elif isinstance(type_, Record):
        yield from departures(type_, value, sent, seen, path)
    elif isinstance(type_, String) and isinstance(text := scalar_of(seen), bytes):
        if text != scalar_of(sent):
            cause, kind = named_change(value, text.decode(errors="surrogateescape"), field.kind)
            yield _seen(cause, field, sent, seen, path)._replace(kind=kind)
    elif not is_same_scalar(sent, seen):
        cause = shared.NEGATIVE_ZERO if is_zero_of_other_sign(sent, seen) else shared.VALUE_CHANGED
        yield _seen(cause, field, sent, seen, path)
    elif isinstance(type_, Scalar) and type_.enum and not _is_named_well(type_.enum, value, enum_name(seen)):
        yield _seen(shared.ENUM_NAME, field, sent, seen, path)


def _is_named_well(enum: Enum, number: int, name: str | None) -> bool:
    """Any alias will do. A number that the schema does not name may have a name that the schema lacks."""
    if name is None:
        return True
    named = member({each.replace(".", "_"): str(value) for each, value in enum.values.items()}, name)
    return number not in enum.names if named is None else named == str(number)
