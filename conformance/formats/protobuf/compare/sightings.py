"""Compares what a program reports of a message with what was sent. Both are in the notation."""

from collections.abc import Iterator
from typing import Any

from conformance.formats.protobuf.compare.place import Place
from conformance.formats.protobuf.wire.types import EXTENSION, Field, MessageType
from conformance.model import causes as shared
from conformance.model.causes import Cause
from conformance.model.changes import new_default
from conformance.model.differences import Difference
from conformance.model.notation import (
    ABSENT,
    NULL,
    Entries,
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


def departures(message_type: MessageType, sent: Any, seen: Any, at: Place) -> Differences:
    """Fields that only the program has are no fault: its code may be newer than the schema."""
    if not is_members(seen):
        cause = shared.FIELD_DROPPED if seen == NULL else shared.VALUE_CHANGED
        yield at.difference(cause, "message", sighting(at.path, sent, seen))
        return
    for field in message_type.fields.values():
        if (found := member(seen, field.name)) is None:
            kind = EXTENSION if field.extension else field.kind
            yield at.field(field).difference(shared.FIELD_MISSING, kind, f"it does not know {field.name}")
        elif found != sent[field.name]:
            yield from _field(field, sent[field.name], found, at.field(field))


def _seen(cause: Cause, field: Field, sent: Node | None, seen: Node, at: Place) -> Difference:
    return at.difference(cause, field.kind, sighting(at.path, sent, seen)).changed(*changes_in(sent, seen))


def _field(field: Field, sent: Any, seen: Any, at: Place) -> Differences:
    if field.repeated:
        # Some languages have no list or map until there is something in it.
        yield from _many(field, sent, type(sent)() if seen == NULL else seen, at)
    elif sent == NULL:
        yield _seen(shared.FIELD_ADDED, field, None, seen, at)
    elif field.nested:
        yield from departures(field.message_type, sent, seen, at)
    elif sent.startswith(ABSENT):
        yield from _absent(field, sent.removeprefix(ABSENT), seen, at)
    elif not (seen == NULL or str(seen).startswith(ABSENT)):
        yield from _value(field, sent, seen, at)
    elif not field.implicit or scalar_of(sent) not in (0, b""):
        yield _seen(shared.FIELD_DROPPED, field, sent, seen, at)
    else:  # Without presence, zero and absent are one.
        yield from _value(field, sent, _zero_like(sent) if seen == NULL else seen.removeprefix(ABSENT), at)


def _zero_like(token: str) -> str:
    return "s:" if scalar_of(token) == b"" else "0"


def _absent(field: Field, default: str, seen: Any, at: Place) -> Differences:
    """A language may give no default where the schema declares none, or for a member of a oneof."""
    if seen == NULL and (field.oneof is not None or not field.descriptor.has_default_value):
        return
    if seen != NULL and not str(seen).startswith(ABSENT):
        yield _seen(shared.FIELD_ADDED, field, None, seen, at)
    elif not is_same_scalar(default, given := seen.removeprefix(ABSENT)):
        detail = f"{sighting(at.path, None, given)}, not the default {spell(default)}"
        yield at.difference(shared.DEFAULT_CHANGED, field.kind, detail).changed(new_default(spell(given)))


def _many(field: Field, sent: Any, seen: Any, at: Place) -> Differences:
    if type(seen) is not type(sent) or (len(seen) != len(sent) and not field.map):
        cause = shared.FIELD_DROPPED if len(seen) < len(sent) else shared.VALUE_CHANGED
        is_list = isinstance(sent, list) and isinstance(seen, list)
        place = at.element(first_departure(sent, seen)) if is_list else at
        yield _seen(cause, field, sent, seen, at)._replace(path=place.path)
    elif isinstance(sent, Entries):
        yield from _entries(field, sent, seen, at)
    else:
        for index, (one, other) in enumerate(zip(sent, seen, strict=True)):
            if one != other:
                yield from _value(field, one, other, at.element(index))


def _entries(field: Field, sent: Entries, seen: Entries, at: Place) -> Differences:
    others = {scalar_of(key): key for key in seen}
    for key, value in sent.items():
        if (other := others.pop(scalar_of(key), None)) is None:
            yield _seen(shared.FIELD_DROPPED, field, value, NULL, at.element(spell(key)))
        elif seen[other] != value:
            yield from _value(field.map_value, value, seen[other], at.element(spell(key)))
    for other in others.values():
        yield _seen(shared.VALUE_CHANGED, field, None, seen[other], at.element(spell(other)))


def _value(field: Field, sent: Any, seen: Node, at: Place) -> Differences:
    if field.nested:
        yield from departures(field.message_type, sent, seen, at)
    elif not is_same_scalar(sent, seen):
        cause = shared.NEGATIVE_ZERO if is_zero_of_other_sign(sent, seen) else shared.VALUE_CHANGED
        yield _seen(cause, field, sent, seen, at)
    elif field.kind == "enum" and not _is_named_well(field, sent, enum_name(seen)):
        yield _seen(shared.ENUM_NAME, field, sent, seen, at)


def _is_named_well(field: Field, sent: str, name: str | None) -> bool:
    """Any alias will do. A number that the schema does not name may have a name that the schema lacks."""
    named = field.descriptor.enum_type.values_by_name.get(name or "")
    return name is None or (named.number == scalar_of(sent) if named else not enum_name(sent))
