"""Writes names.json, which has the schema's names for the fields of each message."""

import json
from collections import defaultdict
from pathlib import Path

from google.protobuf.descriptor_pb2 import FileDescriptorSet


def collect(scope, prefix, messages, names):
    for field in scope.extension:
        names[field.extendee[1:]].append(describe(field) | {"scope": prefix})
    for message in messages:
        names[prefix + message.name] += map(describe, message.field)
        collect(message, f"{prefix}{message.name}.", message.nested_type, names)


def describe(field):
    enum = field.type_name[1:] if field.type == field.TYPE_ENUM else None
    return {"name": field.name, "jsonName": field.json_name, "enum": enum}


def main():
    names = defaultdict(list)
    for file in FileDescriptorSet.FromString(Path("schema/schema.binpb").read_bytes()).file:
        collect(file, f"{file.package}." if file.package else "", file.message_type, names)
    Path("names.json").write_text(json.dumps(names))


if __name__ == "__main__":
    main()
