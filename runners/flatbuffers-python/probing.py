"""Describes a project's code in the terms of schema.json, so that stale code is walked as what it is.

Each accessor is called on a stand-in for the buffer, which shows how it reads. The schema adds only what the
code does not say, and a program's author takes from it too: which enum, union or inner struct a field has.
"""

from inspect import isfunction
from types import ModuleType

from building import SCALARS
from generated_code import DECLARED, class_of, find, folded

_HELPERS = ("Length", "IsNone", "AsNumpy", "NestedRoot")
_BY_FLAGS = {f"{name}Flags": scalar for scalar, name in SCALARS.items()}
_IN_SCHEMA = {name: dict(each) for name, each in DECLARED.items() if "fields" in each}


def describe_code(modules):
    """Rewrites `DECLARED`. `modules` has the module of each type that the code has."""
    for name, declared in DECLARED.items():
        declared["module"] = modules.get(name) or _module_with_empty_class(declared["short_name"])
    describer = _Describer({class_of(name): name for name in modules})
    for declared in list(DECLARED.values()):
        if "fields" in declared:
            describer.describe(declared)
        elif "members" in declared:
            declared["members"] = list(_members(declared, modules))


def is_table(cls):
    return any(name.startswith("GetRootAs") for name in vars(cls))


def _module_with_empty_class(name):
    module = ModuleType(name)
    setattr(module, name, type(name, (), {}))
    return module


def _members(union, modules):
    for member in union["members"]:
        tag = find(class_of(union["name"]), member["name"])
        if tag and (member["type"]["base"] == "string" or member["type"]["name"] in modules):
            yield {**member, "tag": tag}


class _Probe:
    """Stands for a `flatbuffers.table.Table` in which every field is present."""

    Bytes, Pos = b"", 0

    def __init__(self):
        self.type, self.is_vector = None, False

    def Offset(self, _slot):
        return 4

    def Indirect(self, offset):
        return offset

    def Vector(self, offset):
        self.is_vector = True
        return offset

    def Get(self, flags, _offset):
        self.type = {"base": "scalar", "scalar": _BY_FLAGS[flags.__name__], "enum": None}

    def String(self, _offset):
        self.type = {"base": "string"}

    def Union(self, _table, _offset):
        self.type = {"base": "union"}


class _Describer:
    def __init__(self, names):
        self._names = names

    def describe(self, declared):
        cls = class_of(declared["name"])
        expected = {folded(field["name"]): field for field in declared["fields"]}
        declared["fields"] = []
        if is_table(cls):
            declared.pop("size", None)
        else:
            declared.setdefault("size", 0)
        for name, method in _accessors(cls).items():
            field = expected.get(folded(name), {"name": name, "required": False, "type": {"base": None}})
            if type_ := self._type(cls, name, method, field["type"]):
                declared["fields"].append({**field, "type": type_})

    def _type(self, cls, name, method, expected):
        """None for a field that no program could use without its own schema."""
        parameters = method.__code__.co_varnames[1 : method.__code__.co_argcount]
        if "obj" in parameters:  # The program passes an inner struct's reader.
            return expected if expected.get("element", expected)["base"] == "struct" else None
        reader = cls()
        reader._tab = probe = _Probe()
        try:
            result = method(reader, *[0] * len(parameters))
        except Exception:  # It will fail on a real buffer too, or be read as the schema says.
            return expected if expected["base"] else None
        item = expected.get("element", expected)
        if not (type_ := self._item(probe.type, result, item)):
            return None
        if probe.is_vector:
            if expected["base"] == "nested" and type_.get("scalar") == "ubyte":
                return expected
            return {"base": "vector", "element": type_}
        is_array = parameters or isinstance(result, list)
        return {"base": "array", "element": type_} if is_array else type_

    def _item(self, probed, result, expected):
        if hasattr(result, "_tab"):
            base = "table" if is_table(type(result)) else "struct"
            return {"base": base, "name": self._name_of(type(result), expected)}
        match probed:
            case {"base": "union"}:
                return expected if expected["base"] == "union" else None
            case {"scalar": scalar} if scalar not in ("bool", "float", "double"):
                return {**probed, "enum": expected.get("enum")}
        return probed

    def _name_of(self, cls, expected):
        """A class that the schema lacks, as after a renaming, is described beside the type in its place."""
        if cls not in self._names:
            name = self._names[cls] = f"{cls.__name__} {len(DECLARED)}"
            module = ModuleType(cls.__name__)
            vars(module).update(cls.Init.__globals__)
            like = _IN_SCHEMA.get(expected.get("name"), {"key": None, "fields": []})
            DECLARED[name] = {**like, "name": name, "short_name": cls.__name__, "module": module}
            self.describe(DECLARED[name])
        return self._names[cls]


def _is_of_list(code):
    """It takes an index; or, for an array in older code, gives all the elements."""
    return bool({"i", "j"} & set(code.co_varnames)) or "range" in code.co_names


def _accessors(cls):
    """In the order of the fields."""
    methods = {name: each for name, each in vars(cls).items() if isfunction(each) and name != "Init"}
    lists = [name for name, each in methods.items() if _is_of_list(each.__code__)]
    helpers = {name + suffix for name in lists for suffix in _HELPERS}
    return {name: each for name, each in methods.items() if name not in helpers}
