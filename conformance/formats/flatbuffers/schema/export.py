"""Hands a schema to runners' builds: its files, and plain data about it for their templates.

docs/reference/runners.md describes the result.
"""

import json
import re
from pathlib import Path
from typing import Any

from conformance.files import write_atomically
from conformance.formats.flatbuffers.schema.plain_copy import PlainCopies, identifier_statement
from conformance.formats.flatbuffers.schema.printing import Printer, flat_symbols
from conformance.formats.flatbuffers.wire.types import (
    Array,
    Definitions,
    Enum,
    Field,
    NestedBuffer,
    Record,
    Scalar,
    String,
    Struct,
    Type,
    Union,
    Vector,
    kind_of,
)

_NEEDS_ESCAPE = re.compile(r'["\\\x00-\x1f\udc80-\udcff]')


def export(schema: Definitions, folder: Path) -> dict[str, Any]:
    symbols = flat_symbols(schema)
    flat = Printer(schema, symbols)
    if schema.is_compiled:
        texts = {"compiled.fbs": Printer(schema).text() + _root_statements(schema)}
    else:
        texts = dict(PlainCopies(schema.files, schema.import_paths).texts())
    describer = _Describer(symbols)
    description = {
        "files": list(texts),
        "tables": [describer.record(table) for table in flat.tables],
        "structs": [describer.record(struct) for struct in flat.structs],
        "unions": [describer.union(union) for union in flat.unions],
        "enums": [describer.enum(enum) for enum in flat.enums],
        "defaults_need_escapes": any(
            isinstance(field.default, str) and _NEEDS_ESCAPE.search(field.default)
            for table in flat.tables
            for field in table.fields
        ),
    }
    for name, text in texts.items():
        write_atomically(folder / "files" / name, text.encode(errors="surrogateescape"))
    write_atomically(folder / "schema.fbs", flat.text().encode())
    write_atomically(folder / "schema.json", json.dumps(description).encode())
    return description


def _root_statements(schema: Definitions) -> str:
    """One file can have only one root type."""
    if len(schema.root_types) != 1:
        return ""
    root = schema.tables[schema.root_types[0]]
    return f"root_type {root.name};\n{identifier_statement(root.identifier)}\n"


class _Describer:
    def __init__(self, symbols: dict[str, str]) -> None:
        self._symbols = symbols

    def record(self, record: Record) -> dict[str, Any]:
        layout = {"size": record.size, "align": record.align} if isinstance(record, Struct) else {}
        fields = [_field(field) for field in record.live_fields]
        return self._named(record.name) | layout | {"fields": fields, "key": record.key and record.key.name}

    def enum(self, enum: Enum) -> dict[str, Any]:
        values = [{"name": name, "number": str(number)} for name, number in enum.values.items()]
        return self._named(enum.name) | {
            "bit_flags": enum.bit_flags,
            "scalar": enum.underlying.name,
            "entries": values,
        }

    def union(self, union: Union) -> dict[str, Any]:
        members = [
            {
                "tag": tag,
                "name": union.tags.names[tag],
                "type": _type(member),
                "symbol": "string" if isinstance(member, String) else self._symbols[member.name],
                "is_struct": isinstance(member, Struct),
            }
            for tag, member in union.members.items()
        ]
        return self._named(union.tags.name) | {"members": members}

    def _named(self, name: str) -> dict[str, Any]:
        *namespace, short_name = name.split(".")
        return {"name": name, "namespace": namespace, "short_name": short_name, "symbol": self._symbols[name]}


def _field(field: Field) -> dict[str, Any]:
    return {
        "name": field.name,
        "id": field.id,
        "type": _type(field.type),
        "required": field.required,
        "optional": isinstance(field.type, Scalar) and field.default is None,
        "has_default": field.default is not None,
        "shared": field.shared,
        "is_tag": field.is_tag,
        "is_string": isinstance(field.type, String),
        "is_vector": isinstance(field.type, Vector | NestedBuffer),
        "is_nested_buffer": isinstance(field.type, NestedBuffer),
        "is_union": bool(field.tag),
        "force_align": field.force_align,
    }


def _type(type_: Type) -> dict[str, Any]:
    match type_:
        case Scalar():
            return {"base": "scalar", "scalar": type_.name, "enum": type_.enum and type_.enum.name}
        case Vector():
            return {"base": "vector", "element": _type(type_.element)}
        case Array():
            return {"base": "array", "element": _type(type_.element), "length": type_.length}
        case NestedBuffer():
            return {"base": "nested", "name": type_.root.name}
        case Union():
            return {"base": "union", "name": type_.tags.name}
        case Record():
            return {"base": kind_of(type_), "name": type_.name}
    return {"base": "string"}
