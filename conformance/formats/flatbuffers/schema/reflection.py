"""Turns a compiled schema (.bfbs), itself a FlatBuffer, into definitions."""

import re
from dataclasses import replace
from typing import Any

from conformance.formats.flatbuffers.codec.decode import read
from conformance.formats.flatbuffers.codec.values import Fields, empty, text_bytes
from conformance.formats.flatbuffers.wire.scalars import narrowed
from conformance.formats.flatbuffers.wire.types import (
    SCALARS,
    STRING,
    Array,
    Definitions,
    Enum,
    Field,
    NestedBuffer,
    Record,
    Scalar,
    Struct,
    Table,
    Type,
    Union,
    Vector,
    element_of,
)
from conformance.model.errors import SchemaError
from conformance.model.evolution import Call


def _table(name: str, /, **members: Type | None) -> Table:
    """The members are in id order; None stands for one that we do not read."""
    fields = [
        Field(member, number, type_ or STRING, deprecated=type_ is None)
        for number, (member, type_) in enumerate(members.items())
    ]
    return Table(name, fields)


_BYTE, _SHORT, _INT, _LONG = (SCALARS[name] for name in ("ubyte", "ushort", "int", "long"))
_TYPE = _table("Type", base=_BYTE, element=_BYTE, index=_INT, length=_SHORT)
_ATTRIBUTES = Vector(_table("KeyValue", key=STRING, value=STRING))
_ENUM_VALUE = _table("EnumVal", name=STRING, value=_LONG, object=None, type=_TYPE)
_ENUM = _table(
    "Enum", name=STRING, values=Vector(_ENUM_VALUE), is_union=_BYTE, type=_TYPE, attributes=_ATTRIBUTES
)
_FIELD = _table(
    "Field",
    name=STRING,
    type=_TYPE,
    id=_SHORT,
    offset=_SHORT,
    default_integer=_LONG,
    default_real=SCALARS["double"],
    deprecated=_BYTE,
    required=_BYTE,
    key=_BYTE,
    attributes=_ATTRIBUTES,
    documentation=None,
    optional=_BYTE,
    padding=None,
    offset64=_BYTE,
)
_OBJECT = _table(
    "Object",
    name=STRING,
    fields=Vector(_FIELD),
    is_struct=_BYTE,
    align=_INT,
    size=_INT,
    attributes=_ATTRIBUTES,
    documentation=None,
    file=STRING,
)
_NAMED = _table("Object", name=STRING)
_CALL = _table("RPCCall", name=STRING, request=_NAMED, response=_NAMED, attributes=_ATTRIBUTES)
_SCHEMA = _table(
    "Schema",
    objects=Vector(_OBJECT),
    enums=Vector(_ENUM),
    identifier=STRING,
    extension=None,
    root=_OBJECT,
    services=Vector(_table("Service", name=STRING, calls=Vector(_CALL))),
    features=_LONG,
)
_SCHEMA.identifier = b"BFBS"

# The numbers of BaseType in reflection.fbs. The scalars lie between the first two.
_TAG = 1
_STRING, _VECTOR, _RECORD, _UNION, _ARRAY, _VECTOR64 = range(13, 19)
_BASE_SCALARS = {_TAG: _BYTE} | dict(enumerate(SCALARS.values(), 2))
_HAS_STRING_OR_VECTOR_DEFAULTS = 8
_NAME = re.compile(r"[A-Za-z_]\w*(\.[A-Za-z_]\w*)*", re.ASCII)


class Reflection:
    """One compiled schema. Raises MalformedError or SchemaError."""

    def __init__(self, data: bytes) -> None:
        self.definitions = Definitions()
        self.files: dict[str, str] = {}
        """The file that declares each table, as flatc recorded it."""
        self.doubtful: list[tuple[Table, Field]] = []
        """Fields whose default may be lost: every string's is, and a ulong's from 2^63 reads as 0."""
        self.has_attributes = False
        schema = read(_SCHEMA, data).value.fields
        self._with_defaults = bool(schema.get("features", 0) & _HAS_STRING_OR_VECTOR_DEFAULTS)
        try:
            self._build(schema)
        except (LookupError, ValueError, RecursionError) as error:
            raise SchemaError(f"its declarations do not fit together ({error!r})") from None

    def _build(self, schema: Fields) -> None:
        self._records = [self._record(raw) for raw in schema["objects"]]
        self._enums = [self._enum(raw) for raw in schema["enums"]]
        for record, raw in zip(self._records, schema["objects"], strict=True):
            members = sorted(raw["fields"], key=lambda member: member.get("id", 0))
            record.fields += (self._field(record, number, member) for number, member in enumerate(members))
            _require(len({field.name for field in record.fields}) == len(members), record.name)
            _pair_unions(record)
        for struct in self.definitions.structs.values():
            _check_struct(struct)
        for service in schema.get("services", ()):
            for call in service.get("calls", ()):
                manner = f"streaming {self._attributes(call).get('streaming', 'none')}"
                name = f"{_name(service)}.{_name(call)}"
                self.definitions.calls[name] = Call(_name(call["request"]), _name(call["response"]), manner)
        if "root" in schema:
            root = self.definitions.tables[schema["root"]["name"]]
            root.identifier = text_bytes(schema.get("identifier", ""))
            _require(len(root.identifier) in (0, 4), "the file identifier")
            self.definitions.root_types.append(root.name)

    def _attributes(self, raw: Fields) -> dict[str, str]:
        attributes = {pair["key"]: pair.get("value", "") for pair in raw.get("attributes", ())}
        self.has_attributes |= bool(attributes)
        return attributes

    def _record(self, raw: Fields) -> Struct | Table:
        name, attributes = _name(raw), self._attributes(raw)
        if raw.get("is_struct"):
            return self.definitions.structs.setdefault(name, Struct(name, [], raw["size"], raw["align"]))
        self.files[name] = raw.get("file", "")
        return self.definitions.tables.setdefault(name, Table(name, [], "original_order" in attributes))

    def _enum(self, raw: Fields) -> Enum | Union:
        name, underlying = _name(raw), _BASE_SCALARS[raw["type"]["base"]]
        values = {_name(value): _wrapped(underlying, value.get("value", 0)) for value in raw["values"]}
        ascending = dict(sorted(values.items(), key=lambda item: item[1]))
        enum = Enum(name, ascending, underlying, "bit_flags" in self._attributes(raw))
        if not raw.get("is_union"):
            return self.definitions.enums.setdefault(name, enum)
        if underlying.size > 1:
            raise SchemaError(
                f"{name}: unions with tags wider than a byte are not supported, as in `flatc -b`"
            )
        union = self.definitions.unions[name] = Union(enum)
        for value in raw["values"]:
            if tag := values[value["name"]]:
                is_string = value["type"]["base"] == _STRING
                union.members[tag] = STRING if is_string else self._records[value["type"]["index"]]
        return union

    def _type(self, raw: Fields, base: int) -> Type:
        index = raw.get("index", -1)
        if base in (_VECTOR, _ARRAY):
            _require(raw["element"] not in (_VECTOR, _ARRAY), "a vector of vectors")
            element: Any = self._type(raw, raw["element"])
            return Vector(element) if base == _VECTOR else Array(element, raw["length"])
        if base == _STRING:
            return STRING
        if base == _RECORD:
            return self._records[index]
        if index < 0:
            return _BASE_SCALARS[base]
        named = self._enums[index]
        if isinstance(named, Enum):
            return replace(_BASE_SCALARS[base], enum=named)
        return named if base == _UNION else replace(_BYTE, enum=named.tags)

    def _field(self, record: Record, number: int, raw: Fields) -> Field:
        name, base, attributes = _name(raw), raw["type"]["base"], self._attributes(raw)
        if raw.get("offset64") or base == _VECTOR64:
            raise SchemaError(f"{record.name}.{name}: 64-bit offsets (offset64, vector64) are not supported")
        field = Field(
            name,
            number,
            self._type(raw["type"], base),
            offset=raw.get("offset", 0),
            required=bool(raw.get("required")),
            deprecated=bool(raw.get("deprecated")),
            key=bool(raw.get("key")),
            shared="shared" in attributes,
            flexbuffer="flexbuffer" in attributes,
            hash=attributes.get("hash", ""),
            force_align=int(attributes.get("force_align", "1"), 0),
        )
        _require(raw.get("id", 0) == number and 0 < field.force_align <= 256, name)
        if isinstance(record, Table):
            _require(not isinstance(field.type, Array), name)
            if root := attributes.get("nested_flatbuffer"):
                field.type = NestedBuffer(self._table_named(root, record), root)
            if not raw.get("optional") and not field.required:
                self._set_default(record, field, raw)
        elif isinstance(field.type, Scalar):
            field.default = 0
        return field

    def _set_default(self, table: Table, field: Field, raw: Fields) -> None:
        type_ = field.type
        if isinstance(type_, Scalar) and type_.is_float:
            field.default = narrowed(type_, raw.get("default_real", 0.0))
        elif isinstance(type_, Scalar):
            field.default = _wrapped(type_, raw.get("default_integer", 0))
            if type_.name == "ulong" and not field.default:
                self.doubtful.append((table, field))
        elif self._with_defaults and type_ is STRING:
            self.doubtful.append((table, field))
        elif self._with_defaults and isinstance(type_, Vector):
            field.default = empty(type_)

    def _table_named(self, name: str, user: Record) -> Table:
        scope = user.name.split(".")
        for length in reversed(range(len(scope))):
            if table := self.definitions.tables.get(".".join([*scope[:length], name])):
                return table
        raise SchemaError(f"{user.name}: the root of a nested buffer, {name}, is not a table")


def _name(raw: Fields) -> str:
    """Names end up in the runners' source code, so none may be anything more."""
    name: str = raw["name"]
    _require(bool(_NAME.fullmatch(name)), f"{name[:40]!r} is not a name")
    return name


def _wrapped(scalar: Scalar, number: int) -> int:
    """Reflection holds all integers as signed ones."""
    lowest, highest = scalar.limits
    return (number - lowest) % (highest - lowest + 1) + lowest


def _pair_unions(record: Record) -> None:
    for field in record.fields:
        if isinstance(union := element_of(field.type), Union):
            tag = record.fields[field.id - 1]
            tags = element_of(tag.type)
            _require(isinstance(tags, Scalar) and tags.enum is union.tags and tag.id < field.id, field.name)
            _require(isinstance(tag.type, Vector) == isinstance(field.type, Vector), field.name)
            field.tag, tag.is_tag, tag.deprecated = tag.name, True, field.deprecated
            tag.default = None if isinstance(tag.type, Vector) else 0
            field.default = None


def _check_struct(struct: Struct) -> None:
    end = 0
    for field in struct.fields:
        inner = element_of(field.type)
        _require(isinstance(inner, Scalar | Struct) and not isinstance(field.type, Vector), field.name)
        _require(field.offset >= end, field.name)
        if isinstance(inner, Struct):
            _check_struct(inner)
        end = field.offset + field.type.size
    _require(0 < end <= struct.size < 2**24 and 0 < struct.align <= 256, struct.name)


def _require(condition: bool, subject: str) -> None:
    if not condition:
        raise ValueError(subject)
