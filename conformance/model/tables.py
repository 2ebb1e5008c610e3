"""Checks a TOML table that a person wrote against the keys that it may have."""

from collections.abc import Iterable, Mapping
from types import GenericAlias
from typing import Any, get_args, get_origin

from conformance.model.errors import ConformanceError, nearest_or_all

_NAMES = {str: "string", int: "whole number", bool: "boolean", dict: "table", list: "list"}


def check_table(
    table: Mapping[str, Any],
    keys: Mapping[str, type | GenericAlias],
    where: object,
    required: Iterable[str] = (),
) -> None:
    """`keys` gives each key's type: a plain one, or `list[...]` of one."""
    for key, value in table.items():
        if key not in keys:
            hint = nearest_or_all(key, keys, "the keys are")
            raise ConformanceError(f"{where}: unknown key {key!r}{hint}")
        outer: Any = get_origin(keys[key]) or keys[key]
        inner = get_args(keys[key])
        if type(value) is not outer or (inner and any(type(item) is not inner[0] for item in value)):
            wanted = _NAMES[outer] + (f" of {_NAMES[inner[0]]}s" if inner else "")
            raise ConformanceError(f"{where}: {key} must be a {wanted}, not {value!r}")
    for key in required:
        if key not in table:
            raise ConformanceError(f"{where}: {key} is missing")


def check_values(table: Mapping[str, Any], kind: type, where: object) -> None:
    """For a table whose keys are the user's own names."""
    check_table(table, dict.fromkeys(table, kind), where)


def check_format(table: Mapping[str, Any], where: object) -> None:
    if table.get("format", 1) != 1:
        raise ConformanceError(f"{where}: format {table['format']} needs a newer conformance")
