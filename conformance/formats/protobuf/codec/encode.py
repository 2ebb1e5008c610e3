"""Lays out an encoded message again, the way that one writer would."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from conformance.formats.protobuf.codec.decode import UNKNOWN, read_field, read_level, unknown_kind
from conformance.formats.protobuf.codec.dialect import PROTOC, Layout
from conformance.formats.protobuf.wire.records import VARINT, WireRecord, elements, join, record, shortest
from conformance.formats.protobuf.wire.scalars import NEGATIVE_ZERO, SCALARS
from conformance.formats.protobuf.wire.types import Field, MessageType, Reaches

_REAL_WRAPPERS = ("google.protobuf.DoubleValue", "google.protobuf.FloatValue")
_REMEMBERED, _LARGEST_REMEMBERED = 4096, 512


def _unknown(message_type: MessageType, each: WireRecord) -> WireRecord:
    """protoc reads an enum's number as 32 bits before it finds it unknown."""
    if each[1] == VARINT and unknown_kind(message_type, each) == "enum":
        return record(each[0], VARINT, SCALARS["enum"].write(SCALARS["enum"].read(each[2])))
    return shortest(each)


class Writer:
    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._plans: dict[MessageType, tuple[dict[int, int], set[int]]] = {}
        self._affected = Reaches(self._departs)
        # Sweeps nest the same small messages over and over.
        self._remembered = lru_cache(_REMEMBERED)(self._lay_out)

    def write(self, message_type: MessageType, data: bytes, tidy: bool = True) -> bytes:
        """A tidy input has protoc's layout, but for the order of maps and extensions.

        Most of it can then be copied unread.
        """
        if tidy and not self._affected[message_type]:
            return data
        return (self._remembered if len(data) <= _LARGEST_REMEMBERED else self._lay_out)(
            message_type, data, tidy
        )

    def _lay_out(self, message_type: MessageType, data: bytes, tidy: bool) -> bytes:
        records = read_level(message_type, data).records
        ranks, changed = self._plans.get(message_type) or self._plan(message_type)
        unknown = records.pop(UNKNOWN, ())
        parts: list[bytes] = []
        for number in sorted(records, key=ranks.__getitem__):
            if tidy and number not in changed:
                parts.append(join(records[number]))
            elif (content := read_field(message_type.fields[number], records[number], set())) is not None:
                parts += self._field(message_type.fields[number], content, tidy)
        return b"".join(parts) + join(_unknown(message_type, each) for each in unknown)

    def _field(self, field: Field, content: Any, tidy: bool) -> Iterator[bytes]:
        if field.packable:
            if self._layout.packs(field):
                yield field.write_delimited(content)
            else:
                yield from map(field.write, elements(field.wire, content))
        elif field.map:
            copied = tidy and not self._affected[field.message_type]
            for key in sorted(content, key=self._layout.key_order(field.map_key.kind)):
                yield field.write(
                    content[key] if copied else self._entry(field.message_type, content[key], tidy)
                )
        elif field.nested:
            for body in content if field.repeated else [content]:
                yield field.write(self._nested(field.message_type, body, tidy))
        elif field.repeated:
            yield from map(field.write, content)
        elif not (field.implicit and self._is_dropped_zero(field, content)):
            yield field.write(content)

    def _nested(self, message_type: MessageType, body: bytes, tidy: bool) -> bytes:
        is_plain = (
            self._layout.negative_zero != "dropped-in-plain-fields" or message_type.name not in _REAL_WRAPPERS
        )
        return self.write(message_type, body, tidy) if is_plain else body

    def _entry(self, message_type: MessageType, entry: bytes, tidy: bool) -> bytes:
        records = read_level(message_type, entry).records
        defaults = self._layout.map_entry_defaults
        drops_zero = self._layout.negative_zero == "dropped"
        written = b""
        for field in message_type.fields.values():
            body = read_field(field, records[field.number], set()) if field.number in records else field.zero
            if field.nested:
                body = self._nested(field.message_type, body, tidy)
            may_omit = defaults == "omitted-with-messages" or (defaults == "omitted" and not field.nested)
            if defaults == "omitted-bytes" and field.kind == "bytes":
                may_omit = message_type.descriptor.file.name in message_type.message_types.proto3_files
            is_zero = body == field.zero or (drops_zero and self._is_dropped_zero(field, body))
            if not (may_omit and is_zero):
                written += field.write(body)
        return written

    def _is_dropped_zero(self, field: Field, body: bytes) -> bool:
        return self._layout.negative_zero != "kept" and body == NEGATIVE_ZERO.get(field.kind)

    def _plan(self, message_type: MessageType) -> tuple[dict[int, int], set[int]]:
        changed = {
            number
            for number, field in message_type.fields.items()
            if self._changes(field) or (field.nested and self._affected[field.message_type])
        }
        plan = self._plans[message_type] = self._layout.ranks(message_type), changed
        return plan

    def _changes(self, field: Field) -> bool:
        if field.packable:
            return self._layout.packs(field) != field.packed
        return field.map or (
            field.implicit and self._is_dropped_zero(field, NEGATIVE_ZERO.get(field.kind, b""))
        )

    def _departs(self, message_type: MessageType) -> bool:
        if message_type.entry:
            return self._layout.map_entry_defaults != "written"
        if (self._layout.extensions == "unknown" and message_type.descriptor.extension_ranges) or (
            self._layout.enums == "closed" and message_type.has_closed_enums
        ):
            return True
        return self._layout.ranks(message_type) != PROTOC.ranks(message_type) or any(
            field.extension or self._changes(field) for field in message_type.fields.values()
        )
