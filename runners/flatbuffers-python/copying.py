"""For code without an object API: reads a table through its accessors, as `build_table` wants it."""

from building import is_keyed
from generated_code import DECLARED, accessor, class_of
from notation import spell
from reading import union_member


def values_of(name, reader):
    cls = class_of(name)
    values = {
        field["name"]: _value(cls, field, reader, "size" in DECLARED[name])
        for field in DECLARED[name]["fields"]
    }
    return {key: value for key, value in values.items() if value is not None}


def _value(cls, field, reader, in_struct):
    name, type_ = field["name"], field["type"]
    get, base = accessor(cls, name), type_["base"]
    if base in ("vector", "array", "nested"):
        length, is_none = accessor(cls, f"{name}Length")(reader), accessor(cls, f"{name}IsNone")
        # Older code cannot tell an empty vector from an absent one.
        if is_none(reader) if is_none else not (length or field["required"]):
            return None
        element = type_.get("element", {"base": "scalar"})
        items = [_item(element, get(reader, index)) for index in range(length)]
        return items[::-1] if base == "vector" and is_keyed(element) else items
    if base == "union":
        return _item(*union_member(type_["name"], accessor(cls, f"{name}Type")(reader), get(reader)))
    if base == "struct" and in_struct:
        return _item(type_, get(reader, class_of(type_["name"])()))
    return _item(type_, get(reader))


def _item(type_, value):
    if value is None:
        return None
    return values_of(type_["name"], value) if type_["base"] in ("table", "struct") else spell(value)
