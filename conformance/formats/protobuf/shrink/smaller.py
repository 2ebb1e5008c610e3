"""Simpler versions of an encoding. They keep its layout, since that may be the cause."""

from collections.abc import Iterator
from itertools import count
from typing import TypeVar

from conformance.formats.protobuf.codec.editing import Site, top
from conformance.formats.protobuf.codec.paths import field_of
from conformance.formats.protobuf.wire.records import (
    GROUP,
    LENGTH,
    VARINT,
    WIDTHS,
    WireRecord,
    elements,
    join,
    lengthen,
    record,
    tag,
)
from conformance.formats.protobuf.wire.scalars import SCALARS
from conformance.formats.protobuf.wire.types import Field, MessageType
from conformance.model.errors import MalformedError

T = TypeVar("T")

_ONE_BYTE_NUMBERS = 15


def smaller(message_type: MessageType, data: bytes) -> Iterator[bytes]:
    """First removes records, a level at a time, then simplifies what they hold."""
    root = top(message_type, data)
    # An item of a message set is valid only with its number and its body.
    sites = [site for site in root.walk() if not (site.parent and site.parent.message_type.message_set)]
    for site in sites:
        yield from _fewer_records(site)
    for site in sites:
        for place, each in enumerate(site.records):
            field = field_of(site.message_type, each)
            if field and field.nested and field.message_type is site.message_type:
                yield site.rebuilt(each[2])
            for simpler in _simpler(field, each):
                yield site.replacing(place, place + 1, simpler)
            if each[0] not in site.message_type.fields and each[0] > _ONE_BYTE_NUMBERS:
                lowest = next(number for number in count(1) if number not in site.message_type.fields)
                yield site.replacing(place, place + 1, record(lowest, *each[1:3])[3])


def _fewer_records(site: Site) -> Iterator[bytes]:
    if site.message_type.entry and len(site.records) < 3:
        return
    optional = [
        place
        for place, each in enumerate(site.records)
        if not ((field := field_of(site.message_type, each)) and field.required)
    ]

    def without(places: list[int]) -> bytes:
        gone = set(places)
        return site.rebuilt(join(each for place, each in enumerate(site.records) if place not in gone))

    if optional:
        yield without(optional)
    # Keeping one part is bolder than dropping one, and finds a lone culprit in a few rounds.
    for size in _part_sizes(len(optional)):
        starts = range(0, len(optional), size)
        if len(starts) <= 32:
            yield from (without(optional[:at] + optional[at + size :]) for at in starts)
        if 2 < len(starts) <= 32:
            yield from (without(optional[at : at + size]) for at in starts)
    if len(optional) > 32:
        yield from (without([place]) for place in optional)


def _part_sizes(total: int) -> list[int]:
    sizes = [-(-total // parts) for parts in (8, 2, 4, 16, 32)]
    return list(dict.fromkeys([1, *sizes] if total <= 16 else sizes)) if total > 1 else []


def _simpler(field: Field | None, each: WireRecord) -> Iterator[bytes]:
    number, wire, body, raw = each
    if number == 0:
        yield from (raw[: len(raw) // 2], raw[:-1], raw[:1], raw[:2])
        return
    if (shortest := record(number, wire, body)[3]) != raw:
        yield shortest
        if wire == LENGTH:
            yield tag(number, wire) + lengthen(b"\0")
    if wire == GROUP or (field and field.nested):
        return
    bodies: list[bytes]
    if wire != LENGTH:
        one = SCALARS[field.kind].write(1) if field else b"\1".ljust(WIDTHS.get(wire, 1), b"\0")
        bodies = [bytes(len(one)), one]
        if wire == VARINT:
            scalar = SCALARS[field.kind if field else "uint64"]
            bodies += [scalar.write(scalar.read(each)) for each in (b"\1", b"\2", b"\x7f", body[1:] or body)]
            bodies.append(scalar.write(scalar.read(body) // 2))
            bodies += [b"\x81\0"] if body[-1] == 0 else []
    elif field and field.packable:
        try:
            parts = elements(field.wire, body)
        except MalformedError:
            return
        one = SCALARS[field.kind].write(1)
        bodies = [one, *(b"".join(part) for part in _cuts(parts))]
    else:
        text = body.decode(errors="surrogateescape")
        half = len(text) // 2
        # Cuts fall between characters, so that a valid string stays valid.
        texts = ["", "a", text[:half], text[half:], "a" * len(body)]
        texts += (text[: -(1 << bits)] for bits in reversed(range(half.bit_length())))
        texts += map("".join, _cuts(list(text[:64])))
        bodies = [each.encode(errors="surrogateescape") for each in texts]
    if (
        field
        and (numbers := field.closed_numbers)
        and wire == VARINT
        and SCALARS["enum"].read(body) in numbers
    ):
        bodies = [each for each in bodies if SCALARS["enum"].read(each) in numbers]
    yield from (record(number, wire, simple)[3] for simple in bodies)


def _cuts(items: list[T]) -> list[list[T]]:
    half = len(items) // 2
    return [items[:half], items[half:], items[1:], items[:-1]] if half else []
