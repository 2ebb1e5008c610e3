"""The same value in another legal encoding. Each way shows one quirk, so a failure names its cause."""

from collections.abc import Callable
from itertools import groupby
from math import isnan

from conformance.formats.protobuf.codec.editing import rewrite, top
from conformance.formats.protobuf.codec.paths import field_of
from conformance.formats.protobuf.generate.edges import edges
from conformance.formats.protobuf.generate.random_values import Generator
from conformance.formats.protobuf.wire.records import (
    LENGTH,
    VARINT,
    WireRecord,
    elements,
    join,
    lengthen,
    record,
    split,
    varint,
)
from conformance.formats.protobuf.wire.scalars import NEGATIVE_ZERO, SCALARS
from conformance.formats.protobuf.wire.types import Field, MessageType
from conformance.model.choices import Choices

Way = Callable[[MessageType, list[WireRecord]], list[WireRecord]]

_OTHER_NANS = {"float": bytes.fromhex("0100c0ff"), "double": bytes.fromhex("010000000000f8ff")}


class Scrambler:
    def __init__(self, generator: Generator, choices: Choices) -> None:
        self._generator = generator
        self._random = choices.random

    def scramble(self, message_type: MessageType, data: bytes, turn: int) -> bytes | None:
        """Tries the ways from this turn's on, until one changes something."""
        # The first turns fall on a sweep's first steps: the empty message, then the fullest ones.
        ways: list[Way] = [
            self._write_defaults,
            self._split_messages,
            self._reverse_maps,
            self._drop_entry_defaults,
            self._repeat_scalars,
            self._flip_packing,
            self._split_runs,
            self._change_nans,
            self._lengthen_varints,
            self._override_members,
            self._shuffle,
            self._repeat_keys,
        ]
        start, site = turn % len(ways), top(message_type, data)
        for way in ways[start:] + ways[:start]:
            if (scrambled := rewrite(site, way)) != data:
                return scrambled
        return None

    def _lengthen_varints(self, message_type: MessageType, records: list[WireRecord]) -> list[WireRecord]:
        def longer(_field: Field, each: WireRecord) -> list[WireRecord]:
            number, wire, body, raw = each
            if wire == VARINT and len(body) < 5:
                return [record(number, wire, lengthen(body))]
            if wire == LENGTH and len(length := varint(len(body))) < 5:
                return [(number, wire, body, raw[: -len(length + body)] + lengthen(length) + body)]
            return [each]

        return _replace(message_type, records, longer)

    def _shuffle(self, _shape: MessageType, records: list[WireRecord]) -> list[WireRecord]:
        """Fields mingle, but each one's records keep their order."""
        queues: dict[int, list[WireRecord]] = {}
        for each in reversed(records):
            queues.setdefault(each[0], []).append(each)
        numbers = sorted((each[0] for each in reversed(records)), key=lambda _: self._random())
        return [queues[number].pop() for number in numbers]

    def _flip_packing(self, message_type: MessageType, records: list[WireRecord]) -> list[WireRecord]:
        flipped = []
        for (number, wire), run in groupby(records, key=lambda each: each[:2]):
            field = message_type.fields.get(number)
            if not (field and field.packable):
                flipped += list(run)
            elif wire == LENGTH:
                flipped += [
                    record(number, field.wire, body) for each in run for body in elements(field.wire, each[2])
                ]
            else:
                flipped.append(record(number, LENGTH, b"".join(each[2] for each in run)))
        return flipped

    def _split_runs(self, message_type: MessageType, records: list[WireRecord]) -> list[WireRecord]:
        def halves(field: Field, each: WireRecord) -> list[WireRecord]:
            if not (field.packed and len(bodies := elements(field.wire, each[2])) > 1):
                return [each]
            return [record(field.number, LENGTH, b"".join(part)) for part in (bodies[:1], bodies[1:])]

        return _replace(message_type, records, halves)

    def _split_messages(self, message_type: MessageType, records: list[WireRecord]) -> list[WireRecord]:
        return records if message_type.entry else _replace(message_type, records, _in_halves)

    def _repeat_scalars(self, message_type: MessageType, records: list[WireRecord]) -> list[WireRecord]:
        def twice(field: Field, each: WireRecord) -> list[WireRecord]:
            return [each] if field.repeated or field.nested else [self._some_record(field), each]

        return _replace(message_type, records, twice)

    def _override_members(self, message_type: MessageType, records: list[WireRecord]) -> list[WireRecord]:
        def after_another(field: Field, each: WireRecord) -> list[WireRecord]:
            others = [
                one for one in message_type.fields.values() if one.oneof == field.oneof and one is not field
            ]
            if field.oneof is None or not others:
                return [each]
            return [self._some_record(others[int(self._random() * len(others))]), each]

        return _replace(message_type, records, after_another) if message_type.has_oneofs else records

    def _reverse_maps(self, message_type: MessageType, records: list[WireRecord]) -> list[WireRecord]:
        runs = (list(run) for _, run in groupby(records, key=lambda each: each[0]))
        return [each for run in runs for each in (run[::-1] if _is_map(message_type, run[0]) else run)]

    def _repeat_keys(self, message_type: MessageType, records: list[WireRecord]) -> list[WireRecord]:
        def twice(field: Field, each: WireRecord) -> list[WireRecord]:
            if not field.map:
                return [each]
            overridden = split(each[2])[0][3] + self._some_record(field.map_value)[3]
            return [record(field.number, LENGTH, overridden), each]

        return _replace(message_type, records, twice)

    def _drop_entry_defaults(self, message_type: MessageType, records: list[WireRecord]) -> list[WireRecord]:
        return [
            each
            for each in records
            if not (message_type.entry and each[2] == message_type.fields[each[0]].zero)
        ]

    def _write_defaults(self, message_type: MessageType, records: list[WireRecord]) -> list[WireRecord]:
        present = {each[0] for each in records}
        absent = [
            field for field in message_type.fields.values() if field.implicit and field.number not in present
        ]
        zeros = [record(field.number, field.wire, field.zero) for field in absent[:8]]
        return sorted(records + zeros, key=lambda each: each[0])

    def _change_nans(self, message_type: MessageType, records: list[WireRecord]) -> list[WireRecord]:
        def other_nan(field: Field, each: WireRecord) -> list[WireRecord]:
            is_real = field.kind in NEGATIVE_ZERO and each[1] == field.wire
            is_nan = is_real and isnan(SCALARS[field.kind].read(each[2]))
            return [record(field.number, field.wire, _OTHER_NANS[field.kind]) if is_nan else each]

        return _replace(message_type, records, other_nan)

    def _some_record(self, field: Field) -> WireRecord:
        bodies = [self._generator.smallest(field.message_type)] if field.nested else edges(field)[:4]
        return record(field.number, field.wire, bodies[int(self._random() * len(bodies))])


def split_members(message_type: MessageType, data: bytes) -> bytes | None:
    """With the messages in its oneofs written in two parts; None if it has none."""
    records = _replace(
        message_type,
        split(data),
        lambda field, each: [each] if field.oneof is None else _in_halves(field, each),
    )
    return None if (scrambled := join(records)) == data else scrambled


def at_edge(
    message_type: MessageType, data: bytes, edge: int, inner: Callable[[MessageType], bytes] | None = None
) -> bytes:
    """Another value: the same fields, with each lone scalar at zero (edge 0) or one (edge 1).

    `inner` gives the body of each lone message, if that is not to stay.
    """

    def change(field: Field, each: WireRecord) -> list[WireRecord]:
        if inner and field.nested and not field.repeated:
            return [record(field.number, field.wire, inner(field.message_type))]
        if field.repeated or field.nested:
            return [each]
        return [record(field.number, field.wire, edges(field)[: edge + 1][-1])]

    return join(_replace(message_type, split(data), change))


def _in_halves(field: Field, each: WireRecord) -> list[WireRecord]:
    if not field.nested or field.repeated:
        return [each]
    parts = split(each[2])
    cut = (len(parts) + 1) // 2
    return [record(field.number, field.wire, join(part)) for part in (parts[:cut], parts[cut:])]


def _replace(
    message_type: MessageType,
    records: list[WireRecord],
    change: Callable[[Field, WireRecord], list[WireRecord]],
) -> list[WireRecord]:
    fields = ((field_of(message_type, each), each) for each in records)
    return [new for field, each in fields for new in (change(field, each) if field else [each])]


def _is_map(message_type: MessageType, each: WireRecord) -> bool:
    field = field_of(message_type, each)
    return field is not None and field.map
