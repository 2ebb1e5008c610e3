"""Writes glue.cc, which reads and builds each message through its generated accessors.

Usage: write_glue.py RUNTIME_INCLUDE_FOLDER PROTO_FILE...

The glue is plain functions with numbered names. Templates or overloads for each class would take several
times as long to compile.
"""

import sys
from pathlib import Path

from headers import Code, header_of


class Glue:
    def __init__(self, code):
        self._code = code
        self._numbers = {cpp: number for number, cpp in enumerate(code.messages)}
        self._fields = {
            cpp: message.fields + code.extensions.get(cpp, []) for cpp, message in code.messages.items()
        }
        types = [field.type for fields in self._fields.values() for field in fields]
        enums = {each.cpp for each in types if each.kind == "named" and not self._is_message(each)}
        self._enums = {cpp: number for number, cpp in enumerate(sorted(enums))}

    def lines(self):
        # These come first, so that nothing of ours can keep them from compiling.
        for header in self._code.headers:
            yield f'#include "{header}"'
        yield '#include "glue.h"'
        # As in generated sources, this sets aside the system's macros, such as `major`.
        yield '#include "google/protobuf/port_def.inc"'
        yield "namespace conformance_runner {"
        for cpp, number in self._enums.items():
            yield from self._enum(cpp, number)
        for number in self._numbers.values():
            yield f"static void Read{number}(Report&, const MessageLite&);"
            yield f"static void Build{number}(MessageLite*, const Value&);"
        for cpp, number in self._numbers.items():
            yield from self._reader(cpp, number)
            yield from self._builder(cpp, number)
        yield "const MessageClass kMessageClasses[] = {"
        for cpp, number in self._numbers.items():
            name = self._code.messages[cpp].full_name
            yield f'  {{"{name}", PrototypeOf<{cpp}>, SwapAs<{cpp}>, Read{number}, Build{number}}},'
        yield "  {},"
        yield "};"
        yield "}  // namespace conformance_runner"
        yield '#include "google/protobuf/port_undef.inc"'

    def _is_message(self, type_):
        return type_.cpp in self._numbers

    def _enum(self, cpp, number):
        yield f"static void ReadEnum{number}(Report& out, {cpp} value) {{"
        yield f"  out.Enum(value, {cpp}_Name(value));"
        yield "}"
        yield f"static {cpp} BuildEnum{number}(const Value& value) {{"
        yield f"  {cpp} named;"
        yield f"  return {cpp}_Parse(value.EnumName(), &named) ? named : {cpp}(value.As<int>());"
        yield "}"

    def _reader(self, cpp, number):
        yield f"static void Read{number}(Report& out, const MessageLite& base) {{"
        yield f"  const auto& message = static_cast<const {cpp}&>(base);"
        yield '  out.Token("{");'
        for field in self._fields[cpp]:
            yield from (f"  {line}" for line in self._read_field(field))
        yield '  out.Token("}");'
        yield "}"

    def _read_field(self, field):
        name, accessor = field.name, field.accessor
        if field.is_extension:
            whole, size = f"message.GetExtension({accessor})", f"message.ExtensionSize({accessor})"
            element = f"message.GetExtension({accessor}, i)"
        else:
            whole, size = f"message.{accessor}()", f"message.{accessor}_size()"
            element = f"message.{accessor}(i)"
        if field.key:
            key, value = self._read(field.key, "entry.first"), self._read(field.type, "entry.second")
            yield f'out.Token("{name} <");'
            yield f"for (const auto& entry : {whole}) {{ {key} {value} }}"
            yield 'out.Token(">");'
        elif field.is_repeated:
            yield f'out.Token("{name} [");'
            yield f"for (int i = 0; i < {size}; ++i) {self._read(field.type, element)}"
            yield 'out.Token("]");'
        elif self._is_message(field.type):
            yield f'out.Token("{name}");'
            yield f'if (message.{field.presence}) {self._read(field.type, whole)} else out.Token("null");'
        elif field.presence:
            yield f'out.Field("{name}", message.{field.presence});'
            yield self._read(field.type, whole)
        else:
            yield f'out.Token("{name}");'
            yield self._read(field.type, whole)

    def _read(self, type_, value):
        if type_.kind == "number":
            return f"out.Number({value});"
        if type_.kind != "named":
            # The accessor may give a string, a view or a Cord.
            return f"out.{'Text' if type_.kind == 'string' else 'Bytes'}(std::string({value}));"
        if self._is_message(type_):
            return f"Read{self._numbers[type_.cpp]}(out, {value});"
        return f"ReadEnum{self._enums[type_.cpp]}(out, {value});"

    def _builder(self, cpp, number):
        yield f"static void Build{number}(MessageLite* base, const Value& values) {{"
        yield f"  auto& message = *static_cast<{cpp}*>(base);"
        yield "  for (const Value& value : values.items) {"
        for field in self._fields[cpp]:
            yield f'    if (value.IsField("{field.name}")) {{ {self._build_field(field)} continue; }}'
        yield "  }"
        yield "}"

    def _build_field(self, field):
        type_, accessor = field.type, field.accessor
        if field.key:
            slot = f"(*message.mutable_{accessor}())[{self._scalar(field.key, 'item.Key()')}]"
            if self._is_message(type_):
                return _for_items(f"Build{self._numbers[type_.cpp]}(&{slot}, item);")
            return _for_items(f"{slot} = {self._scalar(type_, 'item')};")
        if not self._is_message(type_):
            if field.is_repeated:
                return _for_items(f"{_call(field, 'add', self._scalar(type_, 'item'))};")
            return f"{_call(field, 'set', self._scalar(type_, 'value'))};"
        build = f"Build{self._numbers[type_.cpp]}"
        if field.is_repeated:
            return _for_items(f"{build}({_call(field, 'add')}, item);")
        fill = f"{build}({_call(field, 'mutable')}, value);"
        if "_case() ==" in field.presence:
            return f"if (value.IsNull()) message.set_allocated_{accessor}(nullptr); else {fill}"
        return fill

    def _scalar(self, type_, value):
        if type_.kind == "number":
            return f"{value}.As<{type_.cpp}>()"
        if type_.kind == "named":
            return f"BuildEnum{self._enums[type_.cpp]}({value})"
        return f"{value}.Bytes()"


def _call(field, verb, *arguments):
    if field.is_extension:
        return f"message.{verb.title()}Extension({', '.join([field.accessor, *arguments])})"
    return f"message.{verb}_{field.accessor}({', '.join(arguments)})"


def _for_items(statement):
    return f"for (const Value& item : value.items) {statement}"


def main():
    runtime_headers, *files = sys.argv[1:]
    code = Code([Path("generated"), Path(runtime_headers)])
    for name in files:
        code.add(header_of(name))
    # A project's headers may have other paths than the schema's files.
    for header in sorted(Path("generated").rglob("*.pb.h")):
        code.add(header.relative_to("generated").as_posix())
    Path("glue.cc").write_text("".join(f"{line}\n" for line in Glue(code).lines()))


if __name__ == "__main__":
    main()
