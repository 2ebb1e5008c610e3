"""The registry of wire formats."""

from pathlib import Path

from conformance.formats import flatbuffers, protobuf
from conformance.model.errors import SchemaError
from conformance.model.format import Format

FORMATS = {each.name: each for each in (protobuf.FORMAT, flatbuffers.FORMAT)}
COMPILERS = {each.compiler.name: each.compiler for each in FORMATS.values()}


def format_of(schema: Path) -> Format:
    for each in FORMATS.values():
        if schema.suffix.lower() in each.suffixes or each.generated_among([schema]):
            return each
    known = ", ".join(suffix for each in FORMATS.values() for suffix in each.suffixes)
    raise SchemaError(f"{schema}: not a schema; a schema's name ends in one of {known}")
