"""Reads a buffer as an engine does: through the lazy accessors."""

from functools import cache

from generated_code import DECLARED, accessor, class_of, enum_names, member_type
from notation import spell, spell_single


def report(name, reader):
    """Gives the notation of what a program sees of a table or a struct."""
    if reader is None:
        return "null"
    return f"{{ {''.join([f'{field} {see(reader)} ' for field, see in _readers(name, type(reader))])}}}"


@cache
def _readers(name, cls):
    """Stale code may give a reader of another class than the schema's."""
    return [
        (field["name"], _reader(cls, field["name"], field["type"], "size" in DECLARED[name]))
        for field in DECLARED[name]["fields"]
        if accessor(cls, field["name"])
    ]


def _reader(cls, name, type_, in_struct):
    get, base = accessor(cls, name), type_["base"]
    if base == "nested" and (root := accessor(cls, f"{name}NestedRoot")):
        return lambda reader: report(type_["name"], root(reader) or None)
    if base in ("vector", "array", "nested"):
        return _list_reader(cls, name, type_.get("element"))
    if base == "union":
        tag = accessor(cls, f"{name}Type")
        return lambda reader: _member(type_["name"], tag(reader), get(reader))
    one = _speller(type_)
    if base == "struct" and in_struct:
        return lambda reader: one(get(reader, class_of(type_["name"])()))
    return lambda reader: one(get(reader))


def _list_reader(cls, name, element):
    get, length, is_none = (accessor(cls, name + suffix) for suffix in ("", "Length", "IsNone"))
    one = _speller(element) if element else spell

    def see(reader):
        if is_none and is_none(reader):
            return "null"
        return " ".join(["[", *[one(get(reader, index)) for index in range(length(reader))], "]"])

    return see


def _speller(type_):
    if type_["base"] == "string":
        return lambda text: "null" if text is None else f"s:{text.hex()}"
    if type_["base"] != "scalar":
        return lambda reader: report(type_["name"], reader)
    if type_["enum"]:
        names = enum_names(type_["enum"])
        return lambda number: "null" if number is None else f"e:{int(number)}:{names.get(number, '')}"
    return spell_single if type_["scalar"] == "float" else spell


def _member(union, tag, table):
    type_, value = union_member(union, tag, table)
    return "null" if value is None else _speller(type_)(value)


def union_member(union, tag, table):
    """Gives its type, and its reader or its text. That is None if the code does not know the tag."""
    member = member_type(union, tag)
    if member is None or table is None:
        return member, None
    if member["base"] == "string":
        length = int.from_bytes(table.Bytes[table.Pos : table.Pos + 4], "little")
        return member, bytes(table.Bytes[table.Pos + 4 : table.Pos + 4 + length])
    reader = class_of(member["name"])()
    reader.Init(table.Bytes, table.Pos)
    return member, reader
