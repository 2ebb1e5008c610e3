"""Hands a schema to runners' builds: a descriptor set, and plain data for their templates."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from google.protobuf.descriptor_pb2 import (
    DESCRIPTOR,
    DescriptorProto,
    Edition,
    FieldDescriptorProto,
    FileDescriptorProto,
    FileDescriptorSet,
    FileOptions,
)

from conformance.files import write_atomically
from conformance.formats.protobuf.wire.well_known import WELL_KNOWN_FILES

_OPTIONS = ("go_package", "java_package", "java_outer_classname", "java_multiple_files", "csharp_namespace")
_DESCRIPTOR_TYPES = tuple(f".{message.full_name}" for message in DESCRIPTOR.message_types_by_name.values())
_PLAIN_FILE = re.compile(r"(\w[\w.-]*/)*\w[\w.-]*\.proto", re.ASCII)
_PLAIN_OPTION = re.compile(r"(?!/|.*\.\.)[\w./\\:;~+-]*")

Nested = tuple[list[str], DescriptorProto]


def export(files: FileDescriptorSet, folder: Path) -> dict[str, Any]:
    """`files` holds the imports too, each before its users. docs/reference/runners.md has the result."""
    bare = FileDescriptorSet(file=files.file)
    _make_plain(bare)
    write_atomically(folder / "schema.binpb", bare.SerializeToString(deterministic=True))
    described = [_describe(file) for file in bare.file]
    own = [file for file in described if not file["well_known"]]
    return {
        "files": described,
        "generate": [file["name"] for file in own],
        "messages": [message for file in described for message in file["messages"]],
        "features": sorted({feature for file in own for feature in file["features"]}),
    }


def _make_plain(files: FileDescriptorSet) -> None:
    """File names and options become paths, arguments and source text in a build, and never reach the wire."""
    names = {file.name for file in files.file}
    renamed = {}
    for number, file in enumerate(files.file):
        if not _PLAIN_FILE.fullmatch(file.name):
            name = f"renamed{number}.proto"
            while name in names:
                name = f"re{name}"
            renamed[file.name] = file.name = name
        file.dependency[:] = [renamed.get(name, name) for name in file.dependency]
        for option, value in file.options.ListFields():
            if isinstance(value, str | bytes) and not (
                option.is_extension or _PLAIN_OPTION.fullmatch(str(value))
            ):
                file.options.ClearField(option.name)  # type: ignore[arg-type]


def _describe(file: FileDescriptorProto) -> dict[str, Any]:
    well_known = file.name in WELL_KNOWN_FILES
    messages = list(_messages(file.message_type, []))
    scope = [file.package] if file.package else []
    return {
        "name": file.name,
        "package": file.package,
        "syntax": file.syntax or "proto2",
        "edition": _edition(file),
        "well_known": well_known,
        "imports": list(file.dependency),
        "options": {
            name: getattr(file.options, name) if file.options.HasField(name) else None  # type: ignore[arg-type]
            for name in _OPTIONS
        },
        "features": sorted(_features(file, [message for _, message in messages])),
        "messages": [
            {
                "full_name": ".".join(scope + path),
                "file": file.name,
                "package": file.package,
                "path": path,
                "well_known": well_known,
            }
            for path, message in messages
        ],
        "enums": [[enum.name] for enum in file.enum_type]
        + [[*path, enum.name] for path, message in messages for enum in message.enum_type],
        "services": [service.name for service in file.service],
        "extensions": [[field.name] for field in file.extension]
        + [[*path, field.name] for path, message in messages for field in message.extension],
    }


def _messages(messages: Iterable[DescriptorProto], outer: list[str]) -> Iterator[Nested]:
    for message in messages:
        if not message.options.map_entry:
            path = [*outer, message.name]
            yield path, message
            yield from _messages(message.nested_type, path)


def _edition(file: FileDescriptorProto) -> str:
    return Edition.Name(file.edition).removeprefix("EDITION_") if file.syntax == "editions" else ""


def _features(file: FileDescriptorProto, messages: list[DescriptorProto]) -> list[str]:
    extensions = [*file.extension, *(field for message in messages for field in message.extension)]
    fields = [*extensions, *(field for message in messages for field in message.field)]
    used = {
        file.syntax or "proto2": True,
        f"edition-{_edition(file)}": file.syntax == "editions",
        "proto3-optional": any(field.proto3_optional for field in fields),
        "groups": any(field.type == FieldDescriptorProto.TYPE_GROUP for field in fields),
        "required": any(field.label == FieldDescriptorProto.LABEL_REQUIRED for field in fields),
        "extensions": bool(extensions),
        "message-set": any(message.options.message_set_wire_format for message in messages),
        "descriptor-fields": any(field.type_name.startswith(_DESCRIPTOR_TYPES) for field in fields),
        "descriptor-messages": any(
            field.type_name.startswith(_DESCRIPTOR_TYPES) and field.type != FieldDescriptorProto.TYPE_ENUM
            for field in fields
        ),
        "lite": file.options.optimize_for == FileOptions.LITE_RUNTIME,
    }
    return [feature for feature, present in used.items() if present]
