"""Finds names in the code that flatc wrote. The description of the schema says only where to look."""

import json
import sys
from functools import cache
from importlib import import_module

with open("schema/schema.json", "rb") as file:  # noqa: PTH123 (pathlib is slow to import)
    SCHEMA = json.load(file)
DECLARED = {each["name"]: each for kind in ("tables", "structs", "unions", "enums") for each in SCHEMA[kind]}


def use_generated_names():
    """A schema's namespace may have the name of one of this runner's modules, which are loaded by now."""
    for name in ("generated_code", "notation", "protocol", "reading", "building", "runner"):
        sys.modules.pop(name, None)
    sys.path[0] = "generated"


@cache
def module_of(name):
    """flatc puts an underscore after a type's name if that is a keyword."""
    if module := DECLARED[name].get("module"):  # That of a project's own code.
        return module
    try:
        return import_module(name)
    except ModuleNotFoundError as error:
        if error.name != name:
            raise
        return import_module(f"{name}_")


def class_of(name, suffix=""):
    return find(module_of(name), DECLARED[name]["short_name"] + suffix)


def member_type(union, tag):
    return next((each["type"] for each in DECLARED[union]["members"] if each["tag"] == tag), None)


def find(owner, name):
    """The attribute of that name in flatc's spelling for Python; None if the code has none."""
    return getattr(owner, name) if name in vars(owner) else _attributes(owner).get(folded(name))


def accessor(cls, name):
    """The method for a field, which is never spelled as the schema has it."""
    return _attributes(cls).get(folded(name))


@cache
def _attributes(owner):
    return {
        folded(name): getattr(owner, name)
        for name in vars(owner)
        if not name.startswith("__") and name != "_tab"
    }


def folded(name):
    return name.replace("_", "").replace(".", "").lower()


@cache
def enum_names(name):
    constants = vars(class_of(name)).items()
    return {
        number: each for each, number in constants if isinstance(number, int) and not each.startswith("__")
    }
