"""Valid input that the schema does not describe: unknown fields, enum numbers and wire types."""

from collections.abc import Callable, Iterator
from functools import lru_cache, partial

from conformance.formats.protobuf.codec.editing import descend, rewrite, top
from conformance.formats.protobuf.codec.paths import field_of
from conformance.formats.protobuf.generate.edges import edges, unknown_enum_numbers
from conformance.formats.protobuf.generate.random_values import Generator, entries, repeated
from conformance.formats.protobuf.wire.records import (
    FIXED32,
    FIXED64,
    GROUP,
    LENGTH,
    MAX_NUMBER,
    VARINT,
    WireRecord,
    record,
    varint,
)
from conformance.formats.protobuf.wire.types import Field, MessageType

Pick = Callable[[int], int]
"""Draws a number below its argument."""

_BODIES = {
    VARINT: [varint(number) for number in (1, 0, 300, 2**32, 2**64 - 1)],
    LENGTH: [b"a", b"", b"\x08\x01", b"\xff\xfe", b"x" * 128],
    FIXED32: [bytes.fromhex(body) for body in ("01020304", "00000000", "0100807f")],
    FIXED64: [bytes.fromhex(body) for body in ("0102030405060708", "00" * 8, "ff" * 8)],
    GROUP: [bytes.fromhex(body) for body in ("0801", "", "0b1201610c", "10010801")],
}
_WIRES = list(_BODIES)
_FULLEST_TURNS = (0, 1, 3)
"""These fall on a sweep's fullest steps, and put every wire type into every message of them."""


def with_unknown_fields(message_type: MessageType, data: bytes, turn: int, pick: Pick) -> bytes | None:
    """Wire types take turns, as do depth and place; every other case has a mixed handful."""
    if turn in _FULLEST_TURNS:
        return rewrite(top(message_type, data), partial(_with_every_wire_type, turn))
    site = descend(top(message_type, data), turn % 4, pick)
    if site.message_type.message_set:
        return None
    numbers = _free_numbers(site.message_type)
    raws = [each[3] for each in site.records]
    for extra in range(1 + turn // 5 % 2 * (2 + pick(3))):
        wire = _WIRES[pick(5) if extra else turn % 5]
        number = numbers[pick(len(numbers) if extra else min(3, len(numbers)))]
        place = pick(len(raws) + 1) if extra or turn % 3 == 1 else turn % 3 * len(raws)
        raws.insert(place, record(number, wire, _BODIES[wire][pick(len(_BODIES[wire]))])[3])
    return site.rebuilt(b"".join(raws))


def unknown_again(message_type: MessageType, data: bytes) -> bytes:
    """Moves the records of a smallest case to a free number, if the schema has since taken theirs."""

    def edit(owner: MessageType, records: list[WireRecord]) -> list[WireRecord]:
        def stays(each: WireRecord) -> bool:
            field = field_of(owner, each)
            return (
                owner.entry
                or not owner.name
                or bool(field and (field.required or (field.nested and each[2])))
            )

        return [each if stays(each) else record(_free_numbers(owner)[0], *each[1:3]) for each in records]

    root = top(message_type, data)
    sites = (site for site in root.walk() if site.message_type.name)  # An unknown group has no type.
    is_unknown = any(each[0] not in site.message_type.fields for site in sites for each in site.records)
    return data if is_unknown else rewrite(root, edit)


def _with_every_wire_type(
    turn: int, message_type: MessageType, records: list[WireRecord]
) -> list[WireRecord]:
    if message_type.entry or message_type.message_set:
        return records
    numbers = _free_numbers(message_type)
    added = [record(numbers[at % len(numbers)], wire, _BODIES[wire][0]) for at, wire in enumerate(_WIRES)]
    return records + added if turn % 2 else added + records


@lru_cache(maxsize=4096)
def _free_numbers(message_type: MessageType) -> list[int]:
    taken = message_type.fields
    above = max((number for number in taken if number < 2**20), default=0)
    lowest = next(number for number in range(1, len(taken) + 2) if number not in taken)
    return [number for number in (lowest, above + 1, above + 2, 2_047, MAX_NUMBER) if number not in taken]


def with_unknown_enum(generator: Generator, message_type: MessageType, turn: int, pick: Pick) -> bytes | None:
    return _only(generator, message_type, _holds_enum, partial(_unknown_enum, pick), turn, pick)


def each_unknown_enum(generator: Generator, message_type: MessageType) -> Iterator[bytes]:
    """Yields the message with an unknown number in each of its own enum fields, one at a time."""
    if not (message_type.entry or message_type.name == "google.protobuf.Value"):
        for field in filter(_holds_enum, message_type.fields.values()):
            yield generator.with_fields(message_type, {field.number: _unknown_enum(lambda _: 0, field)})


def _holds_enum(field: Field) -> bool:
    enum = field.map_value if field.map else field
    return enum.kind == "enum" and not field.required and bool(unknown_enum_numbers(enum))


def _unknown_enum(pick: Pick, field: Field) -> bytes:
    enum = field.map_value if field.map else field
    numbers = unknown_enum_numbers(enum)
    known, unknown = edges(enum)[0], varint(numbers[pick(len(numbers))])
    if field.map:
        return entries(field, dict(zip(edges(field.map_key), (unknown, known), strict=False)))
    return repeated(field, [known, unknown, known] if field.repeated else [unknown])


def with_wrong_wire_type(
    generator: Generator, message_type: MessageType, turn: int, pick: Pick
) -> bytes | None:
    def alone(field: Field) -> bytes:
        right = (field.wire, LENGTH) if field.packable else (field.wire,)
        wires = [wire for wire in _WIRES if wire not in (*right, GROUP)]
        wire = wires[turn % len(wires)]
        return record(field.number, wire, _BODIES[wire][pick(3)])[3]

    return _only(generator, message_type, lambda field: not field.required, alone, turn, pick)


def _only(
    generator: Generator,
    message_type: MessageType,
    suits: Callable[[Field], bool],
    write: Callable[[Field], bytes],
    turn: int,
    pick: Pick,
    depth: int = 0,
) -> bytes | None:
    """A message with nothing but one suitable field, so that no other fault is taken for this one."""
    if (
        message_type.message_set
        or generator.ready_made(message_type)
        or message_type.name == "google.protobuf.Value"
    ):
        return None
    fields = [field for field in message_type.fields.values() if suits(field)]
    nested = [field for field in message_type.fields.values() if field.nested and not field.map]
    if nested and depth < 3 and (not fields or pick(3) == 2):
        field = nested[pick(len(nested))]
        if inner := _only(generator, field.message_type, suits, write, turn, pick, depth + 1):
            return generator.with_fields(message_type, {field.number: field.write(inner)})
    if not fields:
        return None
    field = fields[turn % len(fields) if turn < len(fields) <= 16 else pick(len(fields))]
    return generator.with_fields(message_type, {field.number: write(field)})
