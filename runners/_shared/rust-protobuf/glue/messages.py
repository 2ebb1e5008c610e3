"""Writes src/glue.rs, which reads and builds each message. A runner's glue/main.py finds their fields."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

from google.protobuf.descriptor_pb2 import FileDescriptorSet
from rust_source import ROOT, Code

_INDEX_MODULES = ("crate::generated::conformance_runner", "crate::generated::file_conformance_5findex")
_HEAD = """\
use crate::adapter::*;
use crate::notation::{Made, Make, Node, Plain, Report, Spell};
use crate::walker::{hash_of, Walked};
"""


class Field(NamedTuple):
    """Rust that reports the field of `self`, and Rust that sets it in `message` from `value`, if any can."""

    name: str
    read: str
    write: str | None


def spelled(reference, marker="Plain"):
    return f"Spell::<{marker}>::spell({reference}, report)"


def made(marker="Plain"):
    return f"Make::<{marker}>::make(value)?"


def absent(getter):
    """A getter gives the default of an absent field."""
    return (
        f"Spell::<Plain>::spell_absent(&Self::{getter}(self), report)" if getter else 'report.token("null")'
    )


def public_field(name, field, marker="Plain"):
    return Field(name, spelled(f"&self.{field}", marker), f"message.{field} = {made(marker)}")


def optional_field(name, field, getter, marker="Plain", variant=""):
    """A public `Option`. For a member of a oneof, it holds that variant of an enum."""

    def some(value):
        return f"Some({variant}({value}))" if variant else f"Some({value})"

    read = f"match &self.{field} {{ {some('held')} => {spelled('held', marker)}, _ => {absent(getter)} }}"
    return Field(name, read, f"message.{field} = {some(made(marker))}")


def accessed_field(name, getter, setter, has):
    read = spelled(f"&Self::{getter}(self)")
    if has:
        read = f"if Self::{has}(self) {{ {read} }} else {{ {absent(getter)} }}"
    return Field(name, read, f"Self::{setter}(&mut message, {made()})")


def message_glue(path, fields, extras=""):
    """`extras` are the functions of `Walked` that this message has."""
    settable = [field for field in fields if field.write]
    reads = "".join(f'        report.token("{field.name}"); {field.read};\n' for field in fields)
    names = ", ".join(f'"{field.name}"' for field in settable)
    writes = "".join(f"                {place} => {each.write},\n" for place, each in enumerate(settable))
    return f"""
impl Spell for {path} {{
    fn spell(&self, report: &mut Report) {{
        report.token("{{");
{reads}        report.token("}}");
    }}

    fn spell_absent(&self, report: &mut Report) {{
        report.token("null");
    }}
}}

impl Make for {path} {{
    fn make(node: &Node) -> Made<Self> {{
        let mut message: Self = Default::default();
        for (place, value) in node.fields(&[{names}])? {{
            match place {{
{writes}                _ => {{}}
            }}
        }}
        Ok(message)
    }}
}}

impl Walked for {path} {{ {extras} }}
"""


def generated_code():
    code = Code().load(Path("src/generated/mod.rs"), ROOT)
    for module in _INDEX_MODULES:
        code.structs.pop(f"{module}::Index", None)
    return code


def mentions(code, text):
    """Whether a declaration has a type whose path holds that text."""
    bodies = (each.body or "" for each in (*code.structs.values(), *code.enums.values()))
    constants = (each.header.partition("=")[0] for each in code.constants.values())
    return any(text in each for each in (*bodies, *constants))


@cache
def schema_files():
    """Only to tell how the schema spells a name that a generator has changed."""
    return FileDescriptorSet.FromString(Path("schema/schema.binpb").read_bytes()).file


@cache
def schema_messages():
    found = [message for file in schema_files() for message in file.message_type]
    for message in found:
        found.extend(message.nested_type)
    return found


def write_handlers(types):
    """A project's code has no index, so each type is named by its path."""
    rows = "".join(
        f'    ("{name}", handle::<{path}> as protocol::Handler),\n' for name, path in types.items()
    )
    Path("handlers.rs").write_text(f"[\n{rows}]\n", encoding="utf-8")


def write_glue(parts):
    Path("src/glue.rs").write_text(_HEAD + "".join(parts), encoding="utf-8")
