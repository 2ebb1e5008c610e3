"""Writes the schema as .proto files into protos/, since pbjs reads no descriptors."""

import json
from pathlib import Path

from google.protobuf.descriptor_pb2 import Edition, FileDescriptorSet
from google.protobuf.descriptor_pb2 import FieldDescriptorProto as Field

LAST_NUMBER = 2**29 - 1
OPTIONS = ("packed", "allow_alias")
"""With the features, those that bear on the code."""


def options(declaration):
    for option, value in declaration.options.ListFields():
        if option.name in OPTIONS:
            yield f"{option.name} = {json.dumps(value)}"
        elif option.name == "features":
            for feature, number in value.ListFields():
                if feature.enum_type:
                    yield f"features.{feature.name} = {feature.enum_type.values_by_number[number].name}"


def option_lines(declaration):
    return (f"option {each};" for each in options(declaration))


def default(field):
    if field.type == Field.TYPE_STRING:
        escapes = {"\\": r"\\", '"': r"\"", "\n": r"\n", "\r": r"\r", "\t": r"\t", "\0": r"\0"}
        return f'"{field.default_value.translate(str.maketrans(escapes))}"'
    return f'"{field.default_value}"' if field.type == Field.TYPE_BYTES else field.default_value


def type_of(field):
    return field.type_name or Field.Type.Name(field.type).removeprefix("TYPE_").lower()


def enum_lines(enum):
    yield f"enum {enum.name} {{"
    yield from option_lines(enum)
    yield from (f"{value.name} = {value.number};" for value in enum.value)
    yield "}"


class Scope:
    """A file or a message."""

    def __init__(self, declaration, prefix, messages, syntax):
        self.declaration, self.prefix, self.syntax = declaration, prefix, syntax
        self.messages = {prefix + each.name: each for each in messages}

    def lines(self, fields=(), oneofs=()):
        yield from option_lines(self.declaration)
        for field in fields:
            yield from self.member_lines(field, fields, oneofs)
        for field in self.declaration.extension:
            yield from (f"extend {field.extendee} {{", *self.field_lines(field), "}")
        for enum in self.declaration.enum_type:
            yield from enum_lines(enum)
        groups = {each.type_name for each in (*fields, *self.declaration.extension) if self.is_group(each)}
        for name, message in self.messages.items():
            if not (message.options.map_entry or name in groups):
                yield from (f"message {message.name} {{", *self.body(message), "}")

    def body(self, message):
        scope = Scope(message, f"{self.prefix}{message.name}.", message.nested_type, self.syntax)
        yield from scope.lines(message.field, message.oneof_decl)
        for span in message.extension_range:
            yield f"extensions {span.start} to {span.end - 1 if span.end <= LAST_NUMBER else 'max'};"

    def member_lines(self, field, fields, oneofs):
        if not field.HasField("oneof_index") or field.proto3_optional:
            yield from self.field_lines(field)
            return
        members = [each for each in fields if each.HasField("oneof_index")]
        members = [each for each in members if each.oneof_index == field.oneof_index]
        if field == members[0]:
            yield f"oneof {oneofs[field.oneof_index].name} {{"
            for member in members:
                yield from self.field_lines(member)
            yield "}"

    def field_lines(self, field):
        message = self.messages.get(field.type_name)
        if self.is_group(field):
            yield f"{self.label(field)}group {message.name} = {field.number} {{"
            yield from (*self.body(message), "}")
            return
        if message and message.options.map_entry:
            declared = f"map<{', '.join(map(type_of, message.field))}>"
        else:
            declared = self.label(field) + type_of(field)
        settings = [*options(field)]
        if field.HasField("default_value"):
            settings.append(f"default = {default(field)}")
        brackets = f" [{', '.join(settings)}]" if settings else ""
        yield f"{declared} {field.name} = {field.number}{brackets};"

    def is_group(self, field):
        return field.type == Field.TYPE_GROUP and self.syntax == "proto2"

    def label(self, field):
        is_labelled = self.syntax == "proto2" and not field.HasField("oneof_index")
        if is_labelled or field.proto3_optional or field.label == Field.LABEL_REPEATED:
            return f"{Field.Label.Name(field.label).removeprefix('LABEL_').lower()} "
        return ""


def file_lines(file):
    syntax = file.syntax or "proto2"
    if syntax == "editions":
        yield f'edition = "{Edition.Name(file.edition).removeprefix("EDITION_")}";'
    else:
        yield f'syntax = "{syntax}";'
    if file.package:
        yield f"package {file.package};"
    yield from (f'import "{name}";' for name in file.dependency)
    yield from Scope(file, f".{file.package}." if file.package else ".", file.message_type, syntax).lines()


def main():
    for file in FileDescriptorSet.FromString(Path("schema/schema.binpb").read_bytes()).file:
        path = Path("protos", file.name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("".join(f"{line}\n" for line in file_lines(file)), encoding="utf-8")


if __name__ == "__main__":
    main()
