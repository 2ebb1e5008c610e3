"""Compares the descriptor that generated code embeds with the schema's."""

from collections.abc import Iterator, Sequence
from typing import Any

from google.protobuf.descriptor_pb2 import DescriptorProto, FieldDescriptorProto, FileDescriptorProto

from conformance.formats.protobuf.wire.types import default_json_name
from conformance.model.differences import below

Disagreement = tuple[str, str, str]
"""The declaration's path in its file, its kind, and what differs."""

_Field = FieldDescriptorProto


def disagreements(ours: FileDescriptorProto, theirs: FileDescriptorProto) -> Iterator[Disagreement]:
    """What only `theirs` declares is no fault. Defaults are left to `read`, since their spellings vary."""
    yield from _messages(ours.message_type, theirs.message_type, "")
    yield from _enums(ours.enum_type, theirs.enum_type, "")


def _pairs(ours: Sequence[Any], theirs: Sequence[Any], path: str) -> Iterator[tuple[Any, Any, str]]:
    """Each of our declarations, with theirs of that name or None, and its path."""
    by_name = {each.name: each for each in theirs}
    return ((each, by_name.get(each.name), below(path, each.name)) for each in ours)


def _lacking(path: str, kind: str) -> Disagreement:
    return path, kind, f"the embedded descriptor lacks this {kind}"


def _messages(ours: Sequence[Any], theirs: Sequence[Any], outer: str) -> Iterator[Disagreement]:
    for message, other, path in _pairs(ours, theirs, outer):
        if other is None:
            yield _lacking(path, "message")
            continue
        for field, their_field, field_path in _pairs(message.field, other.field, path):
            if their_field is None:
                yield _lacking(field_path, "field")
            else:
                yield from _unlike(_facts(field, message), _facts(their_field, other), field_path, "field")
        yield from _messages(message.nested_type, other.nested_type, path)
        yield from _enums(message.enum_type, other.enum_type, path)


def _enums(ours: Sequence[Any], theirs: Sequence[Any], outer: str) -> Iterator[Disagreement]:
    for enum, other, path in _pairs(ours, theirs, outer):
        if other is None:
            yield _lacking(path, "enum")
            continue
        for value, their_value, value_path in _pairs(enum.value, other.value, path):
            if their_value is None:
                yield _lacking(value_path, "enum value")
            else:
                facts = {"number": value.number}, {"number": their_value.number}
                yield from _unlike(*facts, value_path, "enum value")


def _unlike(ours: dict[str, Any], theirs: dict[str, Any], path: str, kind: str) -> Iterator[Disagreement]:
    for fact, wanted in ours.items():
        if theirs[fact] != wanted:
            yield path, kind, f"its {fact} is {wanted} in the schema, and {theirs[fact]} in the code"


def _facts(field: FieldDescriptorProto, owner: DescriptorProto) -> dict[str, Any]:
    """In editions, runtimes differ on whether a group or a required field is marked here, or by a feature."""
    in_oneof = field.HasField("oneof_index") and not field.proto3_optional
    oneofs = [each.name for each in owner.oneof_decl[field.oneof_index :]] if in_oneof else []
    return {
        "number": field.number,
        "type": field.type_name.lstrip(".") or _Field.Type.Name(field.type).removeprefix("TYPE_").lower(),
        "label": "repeated" if field.label == _Field.LABEL_REPEATED else "singular",
        "oneof": next(iter(oneofs), "none"),
        "JSON name": field.json_name or default_json_name(field.name),
    }
