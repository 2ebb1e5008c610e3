"""A schema as plain data and back: its descriptors, without what has no bearing on the data."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from google.protobuf.descriptor_pb2 import FileDescriptorProto

from conformance.formats.protobuf.schema.loading import Descriptors, link_descriptors
from conformance.formats.protobuf.wire.records import LENGTH, record
from conformance.formats.protobuf.wire.types import default_json_name

_VERSIONED = re.compile(r"google/protobuf/(descriptor|type|api|compiler/plugin)\.proto")
"""These come with the compiler, and change with its version."""
_LANGUAGE_FEATURES = re.compile(r"google/protobuf/\w+_features\.proto")
_ENUMS = ("enum_type", "options")
_KEPT = {
    "FileDescriptorProto": {
        "name", "package", "syntax", "edition", "message_type", "extension", "service", *_ENUMS,
    },
    "ServiceDescriptorProto": {"name", "method"},
    "MethodDescriptorProto": {
        "name", "input_type", "output_type", "client_streaming", "server_streaming", "options",
    },
    "MethodOptions": {"idempotency_level"},
    "DescriptorProto": {
        "name", "field", "nested_type", "extension", "extension_range", "oneof_decl", "reserved_range",
        "reserved_name", *_ENUMS,
    },
    "FieldDescriptorProto": {
        "name", "number", "label", "type", "type_name", "extendee", "default_value", "oneof_index",
        "json_name", "proto3_optional", "options",
    },
    "OneofDescriptorProto": {"name"},
    "EnumDescriptorProto": {"name", "value", "reserved_range", "reserved_name", "options"},
    "EnumValueDescriptorProto": {"name", "number"},
    "ExtensionRange": {"start", "end"},
    "ReservedRange": {"start", "end"},
    "EnumReservedRange": {"start", "end"},
    "FileOptions": {"features"},
    "MessageOptions": {
        "map_entry", "message_set_wire_format", "deprecated_legacy_json_field_conflicts", "features",
    },
    "FieldOptions": {"packed", "deprecated", "features"},
    "EnumOptions": {"allow_alias", "features"},
    "FeatureSet": {
        "field_presence", "enum_type", "repeated_field_encoding", "utf8_validation", "message_encoding",
        "json_format",
    },
}  # fmt: skip


def to_record(files: Sequence[FileDescriptorProto], types: Sequence[str], pool: Any) -> dict[str, Any]:
    own = {pool.FindMessageTypeByName(name).file.name for name in types}
    recorded = [
        _file(file)
        for file in sorted(files, key=lambda file: file.name)
        if file.name in own
        or not (_VERSIONED.fullmatch(file.name) or _LANGUAGE_FEATURES.fullmatch(file.name))
    ]
    return {"checked": sorted(own), "files": recorded}


def from_record(document: Mapping[str, Any], today: Sequence[FileDescriptorProto], path: Path) -> Descriptors:
    """The compiler's own files are taken from the schema of `today`, so they never count as a change."""
    files = {file.name: file for file in today if _VERSIONED.fullmatch(file.name)}
    for each in document["files"]:
        _fill(file := FileDescriptorProto(), each)
        files[file.name] = file
    return link_descriptors(files, document["checked"], path)


def _file(file: FileDescriptorProto) -> dict[str, Any]:
    imports = sorted(name for name in file.dependency if not _LANGUAGE_FEATURES.fullmatch(name))
    public = {file.dependency[at] for at in file.public_dependency}
    plain = {
        "name": file.name,
        "syntax": file.syntax or "proto2",
        "dependency": imports,
        "public_dependency": [at for at, name in enumerate(imports) if name in public],
    }
    return {key: value for key, value in plain.items() if value} | _plain(file)


def _plain(message: Any) -> dict[str, Any]:
    kept = _KEPT[message.DESCRIPTOR.name]
    plain: dict[str, Any] = {}
    for field, value in message.ListFields():
        if field.is_extension or field.name not in kept:
            continue
        if field.is_repeated:
            plain[field.name] = [_plain(each) if field.message_type else each for each in value]
        elif field.message_type:
            if inner := _plain(value):
                plain[field.name] = inner
        elif field.enum_type:
            plain[field.name] = field.enum_type.values_by_number[value].name
        else:  # A proto2 default need not be UTF-8.
            plain[field.name] = value.decode(errors="surrogateescape") if isinstance(value, bytes) else value
    if "json_name" in plain and plain["json_name"] == default_json_name(message.name):
        del plain["json_name"]
    return plain


def _fill(message: Any, plain: Mapping[str, Any]) -> None:
    for name, value in plain.items():
        field = message.DESCRIPTOR.fields_by_name[name]
        if field.message_type and field.is_repeated:
            for each in value:
                _fill(getattr(message, name).add(), each)
        elif field.message_type:
            _fill(getattr(message, name), value)
        elif field.is_repeated:
            getattr(message, name).extend(value)
        elif field.enum_type:
            setattr(message, name, field.enum_type.values_by_name[value].number)
        elif name == "default_value":
            message.MergeFromString(record(field.number, LENGTH, value.encode(errors="surrogateescape"))[3])
        else:
            setattr(message, name, value)
