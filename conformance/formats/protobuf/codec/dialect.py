"""The choices that a protobuf writer makes. The defaults are protoc's, in deterministic mode."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, Self

from conformance.formats.protobuf.wire.scalars import SCALARS
from conformance.formats.protobuf.wire.types import Field, MessageType, MessageTypes
from conformance.model.schema import Dialect
from conformance.validation import read_keys


@dataclass(frozen=True)
class Layout:
    field_order: Literal["number", "declaration"] = "number"
    oneofs: Literal["in-place", "last", "at-first-member", "at-lowest-number", "at-highest-number"] = (
        "in-place"
    )
    optionals: Literal["fields", "oneofs"] = "fields"
    extensions: Literal["in-place", "first", "last", "last-falling", "unknown"] = "in-place"
    enums: Literal["schema", "closed"] = "schema"
    packing: Literal["schema", "explicit", "always", "never"] = "schema"
    map_order: Literal["sorted", "javascript", "javascript-hashed", "java", "upb", "upb-signed"] = "sorted"
    map_entry_defaults: Literal["written", "omitted", "omitted-with-messages", "omitted-bytes"] = "written"
    negative_zero: Literal["kept", "dropped", "dropped-in-plain-fields"] = "kept"

    @classmethod
    def of(cls, dialect: Dialect, where: str = "dialect") -> Self:
        """Raises ConformanceError for a key or a value that no layout has."""
        keys = read_keys(dialect, {**cls.__annotations__, "chance": list[str]}, where)
        keys.pop("chance", None)
        return cls(**keys)

    def ranks(self, message_type: MessageType) -> dict[int, int]:
        """Each field's place in the output, by its number."""
        declared = {number: place for place, number in enumerate(message_type.fields)}
        members: dict[int | None, list[int]] = {}
        for field in message_type.fields.values():
            members.setdefault(field.oneof, []).append(field.number)

        def key(number: int) -> tuple[int, int]:
            field = message_type.fields[number]
            if field.extension and self.extensions == "last-falling":
                return 2, -number
            if field.extension and self.extensions != "in-place":
                return -1 if self.extensions == "first" else 2, number
            if field.oneof is not None and self.oneofs == "last":
                return 1, field.oneof
            if field.oneof is not None and self.oneofs != "in-place":
                own = members[field.oneof]
                ends = {"at-lowest-number": min(own), "at-highest-number": max(own)}
                number = ends.get(self.oneofs, own[0])
            return 0, number if self.field_order == "number" else declared[number]

        return {number: place for place, number in enumerate(sorted(message_type.fields, key=key))}

    def packs(self, field: Field) -> bool:
        if self.packing == "explicit":
            return bool(field.descriptor.GetOptions().packed)
        return field.packed if self.packing == "schema" else self.packing == "always"

    def key_order(self, kind: str) -> Callable[[bytes], Any]:
        """The sort key for the bodies of a map's keys."""
        read = bytes if kind == "string" else SCALARS[kind].read
        # A 64-bit key that is hashed to eight characters is no array index, so it stays where it came.
        if self.map_order == "javascript" or (self.map_order == "javascript-hashed" and "64" not in kind):
            return lambda body: _property_order(str(SCALARS[kind].read(body)), read(body))
        if self.map_order == "java" and kind == "string":
            return lambda body: body.decode(errors="replace").encode("utf-16-be")
        if self.map_order == "java" and (bits := SCALARS[kind].bits):
            return lambda body: (int(read(body)) + 2 ** (bits - 1)) % 2**bits
        if self.map_order == "upb-signed" and kind != "string":
            return lambda body: -int(read(body))
        if self.map_order in ("upb", "upb-signed"):
            # A string comes after the longer ones that start with it; numbers fall, as if unsigned.
            return (
                (lambda body: (*body, 256)) if kind == "string" else lambda body: -(int(read(body)) % 2**64)
            )
        return read


class View(MessageTypes):
    """The types as one runtime knows them. What it does not know, it keeps as unknown fields."""

    def __init__(self, message_types: MessageTypes, layout: Layout) -> None:
        super().__init__(message_types.pool, message_types.declarations, message_types.proto3_files)
        self._layout = layout

    def __missing__(self, name: str) -> MessageType:
        message_type = super().__missing__(name)
        for field in list(message_type.fields.values()):
            enum, oneof = field.descriptor.enum_type, field.descriptor.containing_oneof
            if field.extension and self._layout.extensions == "unknown":
                del message_type.fields[field.number]
            if enum and self._layout.enums == "closed":
                field.closed_numbers = frozenset(enum.values_by_number)
            if oneof and self._layout.optionals == "oneofs":
                field.oneof = oneof.index
        return message_type


def _property_order(name: str, key: Any) -> tuple[bool, Any]:
    """An object lists the keys that are array indices first, rising; the others stay as they came."""
    is_index = name.isascii() and name.isdigit() and len(name) < 11 and str(int(name)) == name
    return (False, int(name)) if is_index and int(name) < 2**32 - 1 else (True, key)


PROTOC = Layout()
