"""Builds a buffer as a program does: through the generated `Start`, `Add`, `End` and `Create` functions."""

from functools import cache

from generated_code import DECLARED, class_of, find, folded, member_type, module_of
from notation import Enum, value_of

SCALARS = {
    "bool": "Bool", "byte": "Int8", "ubyte": "Uint8", "short": "Int16", "ushort": "Uint16", "int": "Int32",
    "uint": "Uint32", "long": "Int64", "ulong": "Uint64", "float": "Float32", "double": "Float64",
}  # fmt: skip
_BYTE = {"base": "scalar", "scalar": "ubyte", "enum": None}


@cache
def _function(name, action):
    """flatc writes each with the table's name in front and without, unless it is told to leave out one."""
    return find(module_of(name), DECLARED[name]["short_name"] + action) or find(module_of(name), action)


def is_keyed(element):
    return element["base"] in ("table", "struct") and DECLARED[element["name"]]["key"]


def build_table(builder, name, values):
    """Gives the table's offset. Its children come first, but a struct is written in its turn."""
    fields = [each for each in DECLARED[name]["fields"] if each["name"] in values]
    known = [(field, add) for field in fields if (add := _function(name, f"Add{field['name']}"))]
    children = {
        field["name"]: _child(builder, name, field, values)
        for field, _ in known
        if field["type"]["base"] not in ("scalar", "struct")
    }
    _function(name, "Start")(builder)
    for field, add in known:
        key = field["name"]
        add(builder, children[key] if key in children else _item(builder, field["type"], values[key]))
    return _function(name, "End")(builder)


def _child(builder, owner, field, values):
    type_, value = field["type"], values[field["name"]]
    if type_["base"] == "union":
        tag = _scalar(type_["name"], values[f"{field['name']}_type"])
        if not (member := member_type(type_["name"], tag)):
            raise LookupError(f"the code has no member {tag} of {type_['name']}")
        return _item(builder, member, value)
    if type_["base"] not in ("vector", "nested"):
        return _item(builder, type_, value)
    element = type_.get("element", _BYTE)
    # Python has no helper that sorts rows. They are given with falling keys.
    items = value[::-1] if is_keyed(element) else value
    if element["base"] != "struct":
        items = [_item(builder, element, item) for item in items]
    _function(owner, f"Start{field['name']}Vector")(builder, len(items))
    for item in reversed(items):
        if element["base"] == "struct":
            _item(builder, element, item)
        else:
            getattr(builder, "Prepend" + SCALARS.get(element.get("scalar"), "UOffsetTRelative"))(item)
    # Before 2.0, the builder is told the length again.
    return builder.EndVector() if hasattr(builder, "vectorNumElems") else builder.EndVector(len(items))


def _item(builder, type_, value):
    if type_["base"] == "scalar":
        return _scalar(type_["enum"], value)
    if type_["base"] == "string":
        return builder.CreateString(value_of(value))
    name = type_["name"]
    if type_["base"] == "table":
        return build_table(builder, name, value)
    create = find(module_of(name), "Create" + DECLARED[name]["short_name"])
    leaves, places = _leaves(type_, value), _places(create, name)
    return create(builder, *([leaves[place] for place in places] if places else leaves))


@cache
def _places(create, struct):
    """For each parameter, the place of its leaf. None unless their names pair up.

    Only these names show which inner structs the code has.
    """
    parameters = [folded(each) for each in create.__code__.co_varnames[1 : create.__code__.co_argcount]]
    names = [folded(each) for each in _leaf_names({"base": "struct", "name": struct})]
    return [names.index(each) for each in parameters] if sorted(parameters) == sorted(set(names)) else None


def _leaf_names(type_, path=""):
    type_ = type_.get("element", type_)
    if type_["base"] == "scalar":
        return [path]
    fields = DECLARED[type_["name"]]["fields"]
    return [name for field in fields for name in _leaf_names(field["type"], path + field["name"])]


def _leaves(type_, value):
    """`Create` takes a struct's scalars one by one. For those in an array, it takes a list of each."""
    if type_["base"] == "scalar":
        return [_scalar(type_["enum"], value)]
    if type_["base"] == "array":
        return [
            list(column) for column in zip(*(_leaves(type_["element"], item) for item in value), strict=True)
        ]
    fields = DECLARED[type_["name"]]["fields"]
    return [leaf for field in fields for leaf in _leaves(field["type"], value[field["name"]])]


def _scalar(enum, token):
    value = value_of(token)
    if isinstance(value, Enum):
        named = find(class_of(enum), value.name) if enum and value.name else None
        return int(value) if named is None else named
    return value
