"""Writes the glue for the code of rust-protobuf 2 or 3: `main.py CARGO_PROJECT`.

The generator's comments say which field of the schema an accessor or a public field is for.
"""

import re
import sys
from collections import defaultdict
from functools import cache

from messages import (
    Field,
    accessed_field,
    generated_code,
    mentions,
    message_glue,
    optional_field,
    public_field,
    schema_files,
    schema_messages,
    spelled,
    write_glue,
    write_handlers,
)
from rust_source import crate_folder, members, resolve
from shipped_crate import Crate
from shipped_files import shipped
from shipped_modules import Modules

_DECLARATION = re.compile(r"^\s*// .* (\w+) = \d+;$", re.MULTILINE)
_INSERTION_POINT = re.compile(r"^\s*// @@protoc_insertion_point\((?:oneof_)?field:.*\.(\w+)\)$", re.MULTILINE)
_OPTION = re.compile(r"::std::option::Option<\s*([^<>]+?)[\s,]*>")
_EXTENSION = re.compile(r"ExtFieldOptional<\s*([\w:]+)\s*,")


def accessors_of(code, struct):
    """By the field's name: its getter, its setter and, if it has presence, the test for that."""
    sections, section = {}, []
    for method in code.methods(struct).values():
        if names := _DECLARATION.findall(method.preamble):
            section = sections[names[-1]] = []
        section.append(method.name)
    return {name: _roles(*methods) for name, methods in sections.items()}


def _roles(getter, *others):
    if getter.startswith("clear_") and not any(each.startswith("clear_") for each in others):
        getter = next((each for each in others if each.startswith("get_")), getter)  # It came last at first.
    return getter, *(
        next((each for each in others if each.startswith(verb)), None) for verb in ("set_", "has_")
    )


def public_fields(code, struct):
    """Yields those of version 3: the name, the struct's field, its type, and its variant in a oneof."""
    for member in members(struct.body):
        if named := _INSERTION_POINT.search(member.preamble):
            yield named[1], member.name, member.type, ""
        elif (held := _OPTION.fullmatch(member.type)) and (
            oneof := code.enums.get(resolve(struct.module, held[1]))
        ):
            for each in members(oneof.body):
                if named := _INSERTION_POINT.search(each.preamble):
                    yield named[1], member.name, each.type, f"{oneof.path}::{each.name}"


def fields_of(code, struct):
    accessors = accessors_of(code, struct)
    fields = {name: accessed_field(name, *roles) for name, roles in accessors.items() if roles[1]}
    for name, field, type_, variant in public_fields(code, struct):
        # An enum's accessors have only the listed numbers. Its public field holds any.
        if name in fields and "EnumOrUnknown<" not in type_:
            continue
        if variant or type_.startswith("::std::option::Option<"):
            getter = accessors[name][0] if name in accessors else None
            fields[name] = optional_field(name, field, getter, variant=variant)
        else:
            fields[name] = public_field(name, field)
    return list(fields.values())


def extensions_of(code):
    """By the message that they extend. None has a setter, and the getter of a repeated one only panics."""
    found = defaultdict(list)
    for constant in code.constants.values():
        if extended := _EXTENSION.search(constant.header):
            number = int(
                re.search(r"(?:::new\(|field_number:)\s*(\d+)", f"{constant.header}{constant.body}")[1]
            )
            read = spelled(f"&{constant.path}.get(self)")
            fields = [Field(f"({name})", read, None) for name in full_names(constant.name, number)]
            found[resolve(constant.module, extended[1])] += fields
    return found


def full_names(identifier, number):
    """The code lacks an extension's package. A name that a message does not have is harmless in a report."""
    alike = {
        (f"{file.package}.{each.name}".lstrip("."), each.number)
        for file in schema_files()
        for each in file.extension
        if each.name in unescaped(identifier, "field_")
    }
    return sorted({name for name, its in alike if its == number} or {name for name, _ in alike})


def unescaped(identifier, prefix):
    """What the schema may call it. Version 2 puts a prefix before a keyword, and 3 an underscore after it."""
    return identifier, identifier.removeprefix(prefix), identifier.removesuffix("_")


@cache
def schema_enums():
    owners = (*schema_files(), *schema_messages())
    return [{value.name for value in enum.value} for owner in owners for enum in owner.enum_type]


def value_names(variants):
    if not any(each.startswith("value_") or each.endswith("_") for each in variants):
        return variants
    choices = [unescaped(each, "value_") for each in variants]
    names = max(
        schema_enums(), key=lambda names: sum(not names.isdisjoint(each) for each in choices), default=()
    )
    return [next((name for name in each if name in names), each[0]) for each in choices]


def embedded_file(code, struct):
    """Lite code has none."""
    module = struct.module
    while module:
        for function, proto in (("file_descriptor", ".proto()"), ("file_descriptor_proto", "")):
            if f"{module}::{function}" in code.functions:
                encoded = f"encode_file({module}::{function}(){proto})"
                return f"fn embedded_file() -> Option<Made<Vec<u8>>> {{ Some({encoded}) }}"
        module = module.rpartition("::")[0]
    return ""


def glue(code):
    extensions = extensions_of(code)
    for struct in code.structs.values():
        fields = fields_of(code, struct) + extensions[struct.path]
        is_runtimes = struct.module.startswith("::")
        yield message_glue(struct.path, fields, "" if is_runtimes else embedded_file(code, struct))
    for enum in code.enums.values():
        variants = members(enum.body)
        if not any(each.type.startswith("(") for each in variants):  # Those are oneofs.
            identifiers = [each.name for each in variants]
            pairs = zip(value_names(identifiers), identifiers, strict=True)
            listed = ", ".join(f'("{name}", {enum.path}::{identifier})' for name, identifier in pairs)
            yield f"enumeration!({enum.path}, [{listed}]);\n"


def main():
    if project := shipped():
        modules = Modules(Crate(project))
        code = modules.code()
        write_handlers(modules.types)
    else:
        code = generated_code()
    for module, file in (("well_known_types", "well_known_types/mod.rs"), ("descriptor", "descriptor.rs")):
        if mentions(code, f"::protobuf::{module}::"):
            code.load(crate_folder(sys.argv[1], "protobuf") / file, f"::protobuf::{module}")
    write_glue(glue(code))


if __name__ == "__main__":
    main()
