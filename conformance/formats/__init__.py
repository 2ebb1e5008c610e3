"""The wire formats."""

from pathlib import Path

from conformance.formats import flatbuffers, protobuf
from conformance.model.errors import SchemaError
from conformance.model.format import Format

FORMATS = (protobuf.FORMAT, flatbuffers.FORMAT)


def format_of(schema: Path) -> Format:
    for each in FORMATS:
        if schema.suffix.lower() in each.suffixes:
            return each
    known = ", ".join(suffix for each in FORMATS for suffix in each.suffixes)
    raise SchemaError(f"{schema}: not a schema; a schema's name ends in one of {known}")
