"""A schema as plain data and back. Unlike a .bfbs file, that holds string defaults and every ulong."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Any

from conformance.formats.flatbuffers.codec.values import empty
from conformance.formats.flatbuffers.wire.types import (
    SCALARS,
    STRING,
    Array,
    Definitions,
    Enum,
    Field,
    NestedBuffer,
    Scalar,
    Struct,
    Table,
    Type,
    Union,
    Vector,
)
from conformance.model.evolution import Call

_ATTRIBUTES = {
    "tag": "", "is_tag": False, "required": False, "deprecated": False, "key": False, "shared": False,
    "flexbuffer": False, "hash": "", "force_align": 1,
}  # fmt: skip
"""Each is recorded only if it has another value than this."""


def to_record(definitions: Definitions) -> dict[str, Any]:
    writer = _Writer()
    tables = {name: writer.table(definitions.tables[name]) for name in sorted(definitions.tables)}
    for declared in (definitions.structs, definitions.enums, definitions.unions):
        for name in sorted(declared):  # Also those that no table uses.
            writer.key(declared[name])
    calls = {name: call._asdict() for name, call in sorted(definitions.calls.items())}
    return ({"calls": calls} if calls else {}) | {
        "checked": sorted(definitions.own_tables),
        "root_types": sorted(definitions.root_types),
        "tables": tables,
        "types": dict(sorted(writer.types.items())),
    }


def from_record(document: Mapping[str, Any]) -> Definitions:
    reader = _Reader(document)
    definitions = reader.definitions
    for name, plain in document["tables"].items():
        definitions.tables[name].fields += (reader.field(*each) for each in enumerate(plain["fields"]))
    definitions.own_tables += (definitions.tables[name].name for name in document["checked"])
    definitions.root_types += (definitions.tables[name].name for name in document["root_types"])
    for key, plain in document["types"].items():
        reader.declare(key, plain)
    definitions.calls = {name: Call(**call) for name, call in document.get("calls", {}).items()}
    definitions.sources = dict.fromkeys(definitions.tables, Path("recorded.fbs"))
    # A union's tags are no enum of their own, and the union has their name.
    definitions.unions = {union.tags.name: union for union in definitions.unions.values()}
    definitions.enums = {
        key: each for key, each in definitions.enums.items() if each.name not in definitions.unions
    }
    return definitions


class _Writer:
    def __init__(self) -> None:
        self.types: dict[str, Any] = {}
        """The structs, enums and unions."""
        self._keys: dict[Struct | Enum | Union, str] = {}

    def table(self, table: Table) -> dict[str, Any]:
        extras = {"original_order": table.original_order, "identifier": table.identifier.decode("latin-1")}
        fields = [self._field(field) for field in table.fields]
        return {key: value for key, value in extras.items() if value} | {"fields": fields}

    def _field(self, field: Field) -> dict[str, Any]:
        plain = {"name": field.name, "type": self._type(field.type)}
        if isinstance(field.type, Scalar) and field.type.is_float and field.default is not None:
            plain["default"] = repr(float(field.default))  # JSON has no NaN.
        elif field.default is not None:
            plain["default"] = [] if isinstance(field.type, Vector) else field.default
        values = {name: getattr(field, name) for name in _ATTRIBUTES}
        return plain | {name: value for name, value in values.items() if value != _ATTRIBUTES[name]}

    def _type(self, type_: Type) -> Any:
        match type_:
            case Scalar():
                return {"enum": self.key(type_.enum)} if type_.enum else type_.name
            case Vector():
                return {"vector": self._type(type_.element)}
            case Array():
                return {"array": self._type(type_.element), "length": type_.length}
            case NestedBuffer():
                return {"nested": type_.root.name}
            case Table():
                return {"table": type_.name}
            case Struct():
                return {"struct": self.key(type_)}
            case Union():
                return {"union": self.key(type_)}
            case _:
                return "string"

    def key(self, named: Struct | Enum | Union) -> str:
        """Its name; with a number if that is taken, as by a union's tags or in a file that stands apart."""
        if named not in self._keys:
            plain, name = self._declaration(named), (named.tags if isinstance(named, Union) else named).name
            keys = (f"{name}#{number}" if number > 1 else name for number in count(1))
            self._keys[named] = next(key for key in keys if self.types.setdefault(key, plain) == plain)
        return self._keys[named]

    def _declaration(self, named: Struct | Enum | Union) -> dict[str, Any]:
        if isinstance(named, Enum):
            return {"underlying": named.underlying.name, "bit_flags": named.bit_flags, "values": named.values}
        if isinstance(named, Union):
            members = [{"tag": tag, "type": self._type(each)} for tag, each in sorted(named.members.items())]
            return {"tags": self.key(named.tags), "members": members}
        fields = [self._field(field) | {"offset": field.offset} for field in named.fields]
        return {"size": named.size, "align": named.align, "fields": fields}


class _Reader:
    def __init__(self, document: Mapping[str, Any]) -> None:
        self._types = document["types"]
        tables = {
            name: Table(
                name, [], plain.get("original_order", False), plain.get("identifier", "").encode("latin-1")
            )
            for name, plain in document["tables"].items()
        }
        self.definitions = Definitions(tables)

    def field(self, number: int, plain: Mapping[str, Any]) -> Field:
        type_, default = self._type(plain["type"]), plain.get("default")
        if default is not None and isinstance(type_, Scalar):
            default = float(default) if type_.is_float else int(default)
        elif default is not None and isinstance(type_, Vector):
            default = empty(type_)
        attributes = {name: plain[name] for name in (*_ATTRIBUTES, "offset") if name in plain}
        return Field(plain["name"], number, type_, default, **attributes)

    def declare(self, key: str, plain: Mapping[str, Any]) -> None:
        (self._enum if "values" in plain else self._union if "members" in plain else self._struct)(key)

    def _type(self, plain: Any) -> Any:
        match plain:
            case {"enum": key}:
                return replace(self._enum(key).underlying, enum=self._enum(key))
            case {"vector": element}:
                return Vector(self._type(element))
            case {"array": element, "length": length}:
                return Array(self._type(element), length)
            case {"nested": name}:
                return NestedBuffer(self.definitions.tables[name])
            case {"table": name}:
                return self.definitions.tables[name]
            case {"struct": key}:
                return self._struct(key)
            case {"union": key}:
                return self._union(key)
            case _:
                return STRING if plain == "string" else SCALARS[plain]

    def _enum(self, key: str) -> Enum:
        if key not in (enums := self.definitions.enums):
            plain = self._types[key]
            values = dict(sorted(plain["values"].items(), key=lambda item: item[1]))
            enums[key] = Enum(key.partition("#")[0], values, SCALARS[plain["underlying"]], plain["bit_flags"])
        return enums[key]

    def _struct(self, key: str) -> Struct:
        if key not in (structs := self.definitions.structs):
            plain = self._types[key]
            fields = [self.field(*each) for each in enumerate(plain["fields"])]
            structs[key] = Struct(key.partition("#")[0], fields, plain["size"], plain["align"])
        return structs[key]

    def _union(self, key: str) -> Union:
        if key not in (unions := self.definitions.unions):
            plain = self._types[key]
            members = {each["tag"]: self._type(each["type"]) for each in plain["members"]}
            unions[key] = Union(self._enum(plain["tags"]), members)
        return unions[key]
