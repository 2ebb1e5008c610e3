"""Compares two encodings field by field, at any depth, skipping whatever is the same in both."""

from bisect import bisect_left
from collections.abc import Iterator
from itertools import groupby, takewhile
from math import isnan
from typing import Any

from conformance.formats.protobuf import causes
from conformance.formats.protobuf.codec.decode import UNKNOWN, Level, read_field, read_level, unknown_kind
from conformance.formats.protobuf.compare.field_order import order_quirks
from conformance.formats.protobuf.compare.place import ROOT, Place
from conformance.formats.protobuf.wire.records import (
    GROUP,
    LENGTH,
    MAX_DEPTH,
    VARINT,
    WIDTHS,
    WIRE_NAMES,
    WireRecord,
    elements,
    read_varint,
    shortest,
    too_deep,
)
from conformance.formats.protobuf.wire.scalars import NEGATIVE_ZERO, SCALARS, spell
from conformance.formats.protobuf.wire.types import Field, MessageType
from conformance.model import causes as shared
from conformance.model.causes import Cause
from conformance.model.changes import REORDERED, RESIZED, changes_between
from conformance.model.differences import Difference, losses
from conformance.model.errors import MalformedError
from conformance.model.excerpts import common_start, parting

Differences = Iterator[Difference]

# A quirk's kind is coarse: it seldom depends on a field's type, and reports stay short.
_QUIRKS = {
    causes.UNPACKED_REPEATED: ("repeated", "one side writes a record per element"),
    causes.PACKED_REPEATED: ("repeated", "one side packs the elements"),
    causes.SPLIT_PACKED: ("repeated", "one side writes several packed runs"),
    causes.EXPLICIT_DEFAULT: ("scalar", "one side writes the default"),
    causes.OVERLONG_VARINT: ("varint", "a varint is longer or wider than its type needs"),
    causes.DUPLICATE_FIELD: ("scalar", "a value is written and then overridden"),
    causes.SPLIT_MESSAGE: ("message", "one side writes the message in parts"),
    causes.MAP_ORDER: ("map", "the entries are in another order"),
    causes.MAP_ENTRY_DEFAULTS: ("map", "one side leaves out a default key or value"),
    causes.UNKNOWN_ORDER: ("message", "unknown fields are in another order"),
}


def diff(
    message_type: MessageType, first: bytes, second: bytes, at: Place = ROOT, depth: int = 0
) -> list[Difference]:
    if first == second:
        return []
    if depth > MAX_DEPTH:
        raise too_deep()
    left, right = read_level(message_type, first), read_level(message_type, second)
    found = list(_order(message_type, left, right, at)) if left.order != right.order else []
    spanning = [
        _quirk(cause, at.field(message_type.fields[number])) for cause, number in left.quirks + right.quirks
    ]
    if left.quirks != right.quirks:
        found += spanning
    for number in left.records | right.records:
        before, after = left.records.get(number, []), right.records.get(number, [])
        if before == after:
            continue
        if number == UNKNOWN:
            found += _unknowns(message_type, before, after, at, depth)
        elif message_type.name == "google.protobuf.Any" and (
            inner := _any(message_type, left, right, at, depth)
        ):
            found += inner
        else:
            found += _field(message_type, message_type.fields[number], before, after, at, depth)
    return found or spanning or [_unexplained(at, "message")]


def _quirk(cause: Cause, at: Place) -> Difference:
    return at.difference(cause, *_QUIRKS[cause])


def _unexplained(at: Place, kind: str) -> Difference:
    return at.difference(shared.UNEXPLAINED, kind, "no quirk accounts for the bytes")


def _order(message_type: MessageType, left: Level, right: Level, at: Place) -> Differences:
    def label(number: int) -> str:
        return f"{message_type.fields[number].name}={number}" if number else "an unknown field"

    common = left.records.keys() & right.records.keys()
    first, second = (
        [number for number, _ in groupby(number for number in level.order if number in common)]
        for level in (left, right)
    )
    for cause, early, late in order_quirks(message_type, first, second) if first != second else ():
        place = at.field(message_type.fields[late or early]) if late or early else at
        yield place.difference(cause, "message", f"{label(early)} written before {label(late)}")


def _field(
    owner: MessageType, field: Field, before: list[WireRecord], after: list[WireRecord], at: Place, depth: int
) -> Differences:
    at = at if owner.entry else at.field(field)
    if field.repeated and not (field.packable or field.map) and len(before) == len(after):
        found = [
            difference
            for index, (one, other) in enumerate(zip(before, after, strict=True))
            if one != other
            for difference in _records(owner, field, [one], [other], at.element(index), depth)
        ]
        # Two layouts of one value may trade places, as where a map's order is left to chance.
        is_reordered = losses(found) and sorted(before) == sorted(after)
        yield from [_reordered(field, at)] if is_reordered else found
    else:
        yield from _records(owner, field, before, after, at, depth)


def _records(
    owner: MessageType, field: Field, before: list[WireRecord], after: list[WireRecord], at: Place, depth: int
) -> Differences:
    quirks: tuple[set[Cause], set[Cause]] = set(), set()
    absent = field.zero if owner.entry else None
    first = read_field(field, before, quirks[0]) if before else absent
    second = read_field(field, after, quirks[1]) if after else absent
    found = list(_contents(field, first, second, at, depth))
    if owner.entry and not (before and after) and first == second:
        found.append(_quirk(causes.MAP_ENTRY_DEFAULTS, at))
    # A quirk that both sides have is the cause only if nothing else is.
    named = quirks[0] ^ quirks[1] or (() if found else quirks[0])
    yield from (_quirk(cause, at) for cause in sorted(named))
    yield from found
    if not (found or named):
        yield _unexplained(at, field.kind)


def _contents(field: Field, first: Any, second: Any, at: Place, depth: int) -> Differences:
    if field.map:
        yield from _entries(field, first or {}, second or {}, at, depth)
    elif first == second:
        return
    elif field.packable:
        yield from _runs(field, first or b"", second or b"", at)
    elif not field.repeated:
        yield from _values(field, first, second, at, depth)
    elif first and second and len(first) == len(second):
        yield from _values(field, first[0], second[0], at, depth)
    else:
        first, second = first or [], second or []
        kept = (
            one == other or (field.nested and not losses(diff(field.message_type, one, other, at, depth + 1)))
            for one, other in zip(first, second, strict=False)
        )
        yield _count_changed(field, len(first), len(second), at.element(sum(takewhile(bool, kept))))


def _values(field: Field, first: bytes | None, second: bytes | None, at: Place, depth: int) -> Differences:
    def show(body: bytes | None) -> str:
        if body is None:
            return "nothing"
        return f"a {field.kind}" if field.nested else spell(field.kind, body)

    # Where a time comes from nothing, it matters which.
    is_new_time = first is None and field.nested and field.message_type.name == "google.protobuf.Timestamp"
    if is_new_time and (made_up := losses(diff(field.message_type, b"", second or b"", at, depth + 1))):
        yield from made_up
        return
    if first is not None and second is not None:
        if field.nested:
            yield from diff(field.message_type, first, second, at, depth + 1)
            return
        if field.kind in NEGATIVE_ZERO and all(
            isnan(SCALARS[field.kind].read(body)) for body in (first, second)
        ):
            yield at.difference(shared.NAN_PAYLOAD, field.kind, "the NaN has other bits")
            return
    cause = shared.FIELD_DROPPED if second is None else shared.VALUE_CHANGED
    if {first, second} - {None, field.zero} == {NEGATIVE_ZERO.get(field.kind)} and (
        field.implicit or None not in (first, second)
    ):
        cause = shared.NEGATIVE_ZERO
    parted = None if first is None or second is None else parting(first, second, field.kind == "string")
    detail = parted.told() if parted else f"{show(first)} became {show(second)}"
    changes = changes_between(_scalar(field, first), _scalar(field, second))
    yield at.difference(cause, field.kind, detail).changed(*changes)


def _scalar(field: Field, body: bytes | None) -> object:
    if body is None or field.wire in (LENGTH, GROUP):
        return body
    return SCALARS[field.kind].read(body)


def _reordered(field: Field, at: Place) -> Difference:
    return at.difference(shared.VALUE_CHANGED, field.kind, "the elements are in another order").changed(
        REORDERED
    )


def _count_changed(field: Field, first: int, second: int, at: Place) -> Difference:
    cause = shared.FIELD_DROPPED if second < first else shared.VALUE_CHANGED
    detail = f"the number of elements went from {first} to {second}"
    return at.difference(cause, field.kind, detail).changed(RESIZED)


def _runs(field: Field, first: bytes, second: bytes, at: Place) -> Differences:
    """Only the part between the common start and the common end is taken apart."""
    size = min(len(first), len(second))
    start = common_start(first, second)
    end = bisect_left(
        range(size - start), True, key=lambda n: not second.endswith(memoryview(first)[-n - 1 :])
    )
    if field.wire == VARINT:
        continued = bytes(range(128, 256))
        start = len(first[:start].rstrip(continued))
        end = max(len(first[len(first) - end :].lstrip(continued)) - 1, 0)
        skipped, total = (len(run.translate(None, continued)) for run in (first[:start], first))
    else:
        width = WIDTHS[field.wire]
        start, end = start - start % width, end - end % width
        skipped, total = start // width, len(first) // width
    before, after = (elements(field.wire, run[start : len(run) - end]) for run in (first, second))
    if len(before) != len(after):
        yield _count_changed(field, total, total + len(after) - len(before), at.element(skipped))
        return
    if sorted(before) == sorted(after):
        yield _reordered(field, at)
        return
    for index, (one, other) in enumerate(zip(before, after, strict=True), skipped):
        if one != other:
            yield from _values(field, one, other, at.element(index), 0)


def _entries(
    field: Field, first: dict[bytes, bytes], second: dict[bytes, bytes], at: Place, depth: int
) -> Differences:
    if [key for key in first if key in second] != [key for key in second if key in first]:
        yield _quirk(causes.MAP_ORDER, at)
    if first == second:
        return
    for key in first | second:
        if first.get(key) == second.get(key):
            continue
        place = at.element(spell(field.map_key.kind, key))
        if key not in second:
            yield place.difference(shared.FIELD_DROPPED, "map", "the entry is gone")
        elif key not in first:
            yield place.difference(shared.VALUE_CHANGED, "map", "the entry is new").changed(RESIZED)
        else:
            yield from diff(field.message_type, first[key], second[key], place, depth + 1)


def _any(message_type: MessageType, left: Level, right: Level, at: Place, depth: int) -> list[Difference]:
    """The differences inside an Any, if both hold one type of the schema, and hold it well."""
    urls, values = left.records.get(1), [level.records.get(2, []) for level in (left, right)]
    if not urls or urls != right.records.get(1) or max(map(len, values)) > 1:
        return []
    name = urls[-1][2].rpartition(b"/")[2].decode(errors="replace")
    if name not in message_type.message_types.declarations:
        return []
    first, second = (records[0][2] if records else b"" for records in values)
    try:
        return diff(message_type.message_types[name], first, second, at.any_content(), depth + 1)
    except MalformedError:
        return []


def _unknowns(
    message_type: MessageType, before: list[WireRecord], after: list[WireRecord], at: Place, depth: int
) -> Differences:
    """Order is part of the value only among records of one number and wire type."""
    sides: tuple[dict[tuple[int, int], list[WireRecord]], ...] = {}, {}
    for side, records in zip(sides, (before, after), strict=True):
        for each in records:
            side.setdefault(each[:2], []).append(each)
    alike = {key for key in sides[0] if len(sides[0][key]) == len(sides[1].get(key, ()))}
    old_order, new_order = ([each[:2] for each in side if each[:2] in alike] for side in (before, after))
    if old_order != new_order:
        yield _quirk(causes.UNKNOWN_ORDER, at)
    for key in sides[0] | sides[1]:
        first, second = sides[0].get(key, []), sides[1].get(key, [])
        place = at.unknown(key[0])
        kind = unknown_kind(message_type, (first or second)[0]) or WIRE_NAMES[key[1]]
        if len(second) < len(first):
            yield place.difference(causes.UNKNOWN_DROPPED, kind, f"unknown field {key[0]} is gone")
        elif len(second) > len(first):
            yield place.difference(causes.UNKNOWN_CHANGED, kind, f"unknown field {key[0]} is new")
        else:
            for one, other in zip(first, second, strict=True):
                if one != other:
                    yield from _unknown_pair(message_type, one, other, place, kind, depth)


def _unknown_pair(
    message_type: MessageType, one: WireRecord, other: WireRecord, place: Place, kind: str, depth: int
) -> Differences:
    number, wire = one[:2]
    if shortest(one) == shortest(other):
        yield _quirk(causes.OVERLONG_VARINT, place)
    elif wire == GROUP:
        yield from diff(message_type.message_types[""], one[2], other[2], place, depth + 1)
    elif kind == "enum" and wire == LENGTH:
        yield from diff(message_type.fields[number].message_type, one[2], other[2], place, depth + 1)
    elif kind == "enum" and not (read_varint(one[2])[0] ^ read_varint(other[2])[0]) % 2**32:
        yield _quirk(causes.OVERLONG_VARINT, place)
    else:
        parted = parting(one[2], other[2], is_text=False)
        detail = f"unknown field {number} has another value" + (f": {parted.told()}" if parted else "")
        yield place.difference(causes.UNKNOWN_CHANGED, kind, detail)
