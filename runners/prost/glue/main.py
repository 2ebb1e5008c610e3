"""Writes the glue for prost's structs, by their `#[prost]` attributes: `main.py CARGO_PROJECT`."""

import re
import sys
from collections import Counter

from messages import (
    generated_code,
    mentions,
    message_glue,
    optional_field,
    public_field,
    schema_messages,
    write_glue,
    write_handlers,
)
from rust_source import crate_folder, folded, members, resolve
from shipped_crate import Crate
from shipped_files import shipped
from shipped_modules import Packages

_ENUM = re.compile(r'enumeration\s*(?:=\s*"|\()([\w:#]+)')
_ONEOF = re.compile(r'oneof\s*=\s*"([\w:#]+)"')
_TAG = re.compile(r'\btag\s*=\s*"(\d+)"')
_WRAPPED = re.compile(r"[<(,]\s*(?:bool|[iuf](?:32|64)|u8|::prost::alloc::string::String)[\s,>)]*$")


def attribute(member):
    """Without the default, which comes last and may hold any text."""
    text = re.search(r"^\s*#\[prost\((.*)", member.preamble, re.DOTALL | re.MULTILINE)[1]
    return re.split(r"\bdefault\s*=|\)\]", text)[0]


def words(member):
    return set(
        re.findall(r"\w+", re.sub(r'(?:enumeration|oneof)\s*(?:=\s*"|\()[\w:#]+', "", attribute(member)))
    )


def marker(code, owner, member):
    """prost holds an enum as an `i32`, and a well-known wrapper as the scalar in it."""
    if enum := _ENUM.search(attribute(member)):
        path = resolve(owner.module, enum[1])
        return f"Enum<{code.aliases.get(path, path)}>"
    return "Wrapped" if "message" in words(member) and _WRAPPED.search(f"<{member.type}") else "Plain"


def fields_of(code, struct):
    """Yields each field with the member that declares it."""
    for member in members(struct.body):
        name = member.name.removeprefix("r#")
        if oneof := _ONEOF.search(attribute(member)):
            enum = code.enums[resolve(struct.module, oneof[1])]
            for each in members(enum.body):
                variant = f"{enum.path}::{each.name}"
                yield optional_field(each.name, member.name, None, marker(code, enum, each), variant), each
        elif "optional" in words(member):
            getter = None if words(member) & {"message", "group"} else member.name
            yield optional_field(name, member.name, getter, marker(code, struct, member)), member
        else:
            yield public_field(name, member.name, marker(code, struct, member)), member


def told_apart(declared):
    """Where names differ only in case and underscores, the numbers tell which of the schema's is which."""
    counts = Counter(folded(field.name) for field, _ in declared)
    keys = [(folded(field.name), int(_TAG.search(attribute(member))[1])) for field, member in declared]
    doubtful = {key for key in keys if counts[key[0]] > 1}
    spellings = {}
    for message in schema_messages() if doubtful else ():
        names = {(folded(field.name), field.number): field.name for field in message.field}
        if doubtful <= names.keys() and len(names.keys() & keys) > len(spellings.keys() & keys):
            spellings = names
    pairs = zip(declared, keys, strict=True)
    return [field._replace(name=spellings.get(key, field.name)) for (field, _), key in pairs]


def derives(item):
    found = re.findall(r"^\s*#\[derive\(([^)]*)\)", item.preamble, re.MULTILINE)
    return set(re.findall(r"\w+", " ".join(found)))


def glue(code):
    for struct in code.structs.values():
        hashed = "fn hash_code(&self) -> Option<u64> { Some(hash_of(self)) }"
        fields = told_apart(list(fields_of(code, struct)))
        yield message_glue(struct.path, fields, hashed if "Hash" in derives(struct) else "")
    for enum in code.enums.values():
        if "Enumeration" in derives(enum):
            yield f"enumeration!({enum.path}, [{', '.join(each.name for each in members(enum.body))}]);\n"


def main():
    if project := shipped():
        packages = Packages(Crate(project))
        code = packages.code()
        write_handlers(packages.types)
    else:
        code = generated_code()
    if mentions(code, "prost_types::"):
        folder = crate_folder(sys.argv[1], "prost-types")
        code.load(folder / "protobuf.rs", "::prost_types")
        code.load(folder / "compiler.rs", "::prost_types::compiler")
    write_glue(glue(code))


if __name__ == "__main__":
    main()
