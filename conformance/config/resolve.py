"""Makes `Settings` from the defaults, the project's file and options. Only this reads the working folder."""

import os
import shutil
from collections.abc import Iterable, Mapping
from dataclasses import fields
from pathlib import Path
from typing import Any, get_origin

from conformance.config.project import find_project_file
from conformance.config.settings import MAX_CASES, Settings
from conformance.formats import COMPILERS
from conformance.model.errors import ConformanceError
from conformance.model.labels import Label
from conformance.validation import read_keys

_SETTINGS = [each for each in fields(Settings) if each.metadata]
_COMPILER_KEYS = dict.fromkeys(COMPILERS, str)

OPTION_KEYS = {each.name: each.type for each in _SETTINGS} | _COMPILER_KEYS
FILE_KEYS = {each.name: each.type for each in _SETTINGS if each.metadata["in_file"]} | _COMPILER_KEYS


def resolve_settings(
    options: Mapping[str, Any], folder: Path | None = None, start: Path | None = None
) -> Settings:
    """Paths in `options` hold from `folder`: by default, the working folder.

    The project's file is looked for from there upwards, or from `start`.
    """
    folder = folder or Path.cwd()
    file, table = find_project_file(start or folder)
    project = file.parent if file else folder
    stored = _read(table, FILE_KEYS, project, file)
    if stored.get("suites") == ():
        raise ConformanceError(f"{file}: suites is empty, so there is nothing to check")
    given = _read(_as_table(options), OPTION_KEYS, folder, "options")
    if "runners" in given and folder != project:
        given["runners"] = tuple(_seen_from(project, Label.parse(each), folder) for each in given["runners"])
    # What is asked for by name is meant, though the file skips it.
    stored["skip"] = tuple(name for name in stored.get("skip", ()) if name not in given.get("only", ()))
    values = stored | given
    for key in (each.name for each in _SETTINGS if each.metadata["adds"]):
        if key in stored and key in given:
            values[key] = (
                stored[key] | given[key] if isinstance(given[key], dict) else given[key] + stored[key]
            )
    compilers = {name: values.pop(name) for name in COMPILERS if name in values}
    testees = (f"testees.{name}" for name in given.get("testees", ()))
    if "cases" in stored and not 0 <= stored["cases"] <= MAX_CASES:
        raise ConformanceError(f"{file}: cases cannot be {stored['cases']}; it is from 0 to {MAX_CASES:,}")
    return Settings(folder, project, file, frozenset([*given, *testees]), compilers, **values)


def _seen_from(project: Path, label: Label, folder: Path) -> str:
    """A baseline and a replay know a runner by its label, so that holds in every folder of the project."""
    if not label.folder or Path(label.folder).expanduser().is_absolute():
        return str(label)
    return str(label._replace(folder=Path(os.path.relpath(folder / label.folder, project)).as_posix()))


def _read(table: Any, keys: Mapping[str, Any], base: Path, where: object) -> dict[str, Any]:
    def absolute(_kind: type, path: Any) -> Path:
        if not isinstance(path, str):
            raise TypeError(f"Expected `str`, got `{type(path).__name__}`")
        return base / path

    values = read_keys(table, keys, where, absolute) if table != {} else {}
    return values | {name: _compiler(values[name], base) for name in COMPILERS if name in values}


def _compiler(choice: str, base: Path) -> str:
    """A version, or a program on PATH, stays as it is."""
    is_path = "/" in choice or (not shutil.which(choice) and (base / choice).is_file())
    return str(base / Path(choice).expanduser()) if is_path else choice


def _as_table(options: Mapping[str, Any]) -> dict[str, Any]:
    """Python's values as a file would have them, less the options that were left out."""
    table = {}
    for key, value in options.items():
        if key in ("runners", "only", "skip") and isinstance(value, str):
            value = [name.strip() for name in value.split(",")]
        elif isinstance(value, str | os.PathLike) and get_origin(OPTION_KEYS.get(key)) is tuple:
            value = [value]  # One item may be given without a list around it.
        value = _plain(value)
        is_left_out = (
            value is None or value is False or value in ("", {}) or (value == [] and key != "runners")
        )
        if not is_left_out or key not in OPTION_KEYS:
            table[key] = value
    return table


def _plain(value: Any) -> Any:
    if isinstance(value, str | os.PathLike):
        return os.fspath(value)
    if isinstance(value, Mapping):
        return dict(value)
    return [*map(_plain, value)] if isinstance(value, Iterable) else value
