"""Message types as the wire sees them, built from descriptors when first asked for."""

import sys
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property
from typing import Any

from google.protobuf import message_factory
from google.protobuf.descriptor_pb2 import DescriptorProto, FieldDescriptorProto
from google.protobuf.message import Message

from conformance.formats.protobuf.wire.records import (
    END_GROUP,
    GROUP,
    LENGTH,
    VARINT,
    WIDTHS,
    record,
    tag,
    varint,
)
from conformance.formats.protobuf.wire.scalars import SCALARS

EXTENSION = "extension"
"""The kind of a finding that concerns extensions as such."""

_KINDS = {number: name.removeprefix("TYPE_").lower() for name, number in FieldDescriptorProto.Type.items()}
_NESTED_WIRES = {"message": LENGTH, "map": LENGTH, "group": GROUP}


class Field:
    def __init__(self, descriptor: Any, owner: "MessageType", real_oneof: int | None) -> None:
        self.descriptor = descriptor
        self._message_types = owner.message_types
        self.number: int = descriptor.number
        self.extension: bool = descriptor.is_extension
        self.name: str = f"({descriptor.full_name})" if self.extension else descriptor.name
        self.oneof = real_oneof
        self.repeated: bool = descriptor.is_repeated
        self.required: bool = descriptor.is_required
        self.nested = descriptor.message_type is not None
        self.map: bool = self.nested and descriptor.message_type.GetOptions().map_entry
        self.kind = "map" if self.map else _KINDS[descriptor.type]
        self.wire = _NESTED_WIRES[self.kind] if self.nested else SCALARS[self.kind].wire
        self.packable = self.repeated and self.wire not in (LENGTH, GROUP)
        self.packed: bool = self.packable and descriptor.is_packed
        self.implicit = not (self.repeated or descriptor.has_presence or owner.entry)
        """Whether zero is the same as absent, and so is not written."""
        self.zero = bytes(WIDTHS.get(self.wire, self.wire == VARINT))
        enum = descriptor.enum_type
        self.closed_numbers = frozenset(enum.values_by_number) if enum and enum.is_closed else None
        self.tag = tag(self.number, self.wire)
        self._length_tag = tag(self.number, LENGTH)
        writers = {
            GROUP: self._write_group,
            LENGTH: self._write_set_item if owner.message_set else self.write_delimited,
        }
        self.write: Callable[[bytes], bytes] = writers.get(self.wire, self.tag.__add__)
        """The record for a body."""

    @cached_property
    def message_type(self) -> "MessageType":
        """Of a message, a group, or a map's entries."""
        return self._message_types[self.descriptor.message_type.full_name]

    @cached_property
    def map_key(self) -> "Field":
        return self.message_type.fields[1]

    @cached_property
    def map_value(self) -> "Field":
        return self.message_type.fields[2]

    def write_delimited(self, run: bytes) -> bytes:
        return self._length_tag + varint(len(run)) + run

    def _write_group(self, body: bytes) -> bytes:
        return self.tag + body + tag(self.number, END_GROUP)

    def _write_set_item(self, body: bytes) -> bytes:
        return record(1, GROUP, tag(2, VARINT) + varint(self.number) + record(3, LENGTH, body)[3])[3]


class MessageType:
    def __init__(self, message_types: "MessageTypes", name: str) -> None:
        self.message_types = message_types
        self.name = name
        declared = message_types.declarations.get(name, DescriptorProto())
        self.entry = declared.options.map_entry
        self.message_set = declared.options.message_set_wire_format
        self.fields: dict[int, Field] = {}
        """By number, in declaration order, extensions last."""
        if name:
            self.descriptor = message_types.pool.FindMessageTypeByName(name)
            for each in declared.field:
                in_oneof = each.HasField("oneof_index") and not each.proto3_optional
                field = self.descriptor.fields_by_number[each.number]
                self.fields[each.number] = Field(field, self, each.oneof_index if in_oneof else None)
            if declared.extension_range:
                for field in sorted(
                    message_types.pool.FindAllExtensions(self.descriptor), key=lambda f: f.number
                ):
                    self.fields[field.number] = Field(field, self, None)

    @cached_property
    def message_class(self) -> type[Message]:
        # The package makes the classes of all the types that this one reaches, two calls deep for each.
        limit = sys.getrecursionlimit()
        sys.setrecursionlimit(limit + 2 * len(self.message_types.declarations))
        try:
            return message_factory.GetMessageClass(self.descriptor)
        finally:
            sys.setrecursionlimit(limit)

    @cached_property
    def has_oneofs(self) -> bool:
        return any(field.oneof is not None for field in self.fields.values())

    @cached_property
    def has_closed_enums(self) -> bool:
        return any((field.map_value if field.map else field).closed_numbers for field in self.fields.values())

    @cached_property
    def proto3(self) -> bool:
        return self.descriptor.file.name in self.message_types.proto3_files

    def children(self) -> Iterator["MessageType"]:
        return (field.message_type for field in self.fields.values() if field.nested)


class MessageTypes(dict[str, MessageType]):
    """By full name. The empty name is a type with no fields, such as an unknown group's."""

    def __init__(self, pool: Any, declarations: Mapping[str, DescriptorProto], proto3_files: set[str]):
        self.pool = pool
        self.declarations = declarations
        self.proto3_files = proto3_files

    def __missing__(self, name: str) -> MessageType:
        message_type = self[name] = MessageType(self, name)
        return message_type


class Reaches(dict[MessageType, bool]):
    """Whether a type, or any below it, passes a test. Each type is tested once, cycles or not."""

    def __init__(self, test: Callable[[MessageType], bool]) -> None:
        self._test = test

    def __missing__(self, root: MessageType) -> bool:
        parents: dict[MessageType, list[MessageType]] = {root: []}
        pending, passing = [root], []
        while pending:
            message_type = pending.pop()
            if self.get(message_type) or (message_type not in self and self._test(message_type)):
                passing.append(message_type)
            for child in () if message_type in self else message_type.children():
                if child not in parents:
                    pending.append(child)
                parents.setdefault(child, []).append(message_type)
        self.update(dict.fromkeys(parents, False))
        while passing:
            message_type = passing.pop()
            self[message_type] = True
            passing += parents.pop(message_type, ())
        return self[root]


def default_json_name(field_name: str) -> str:
    first, *rest = field_name.split("_")
    return first + "".join(word[:1].upper() + word[1:] for word in rest)
