"""buf's workspaces: which modules they have, and which files belong to those."""

import os
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from conformance.files import read_yaml
from conformance.formats.protobuf.schema import MODULE_FILE, WORK_FILE
from conformance.model.errors import SchemaError


class Module(NamedTuple):
    root: Path
    includes: tuple[Path, ...] = ()
    excludes: tuple[Path, ...] = ()

    def holds(self, file: Path) -> bool:
        is_included = any(map(file.is_relative_to, self.includes or [self.root]))
        return is_included and not any(map(file.is_relative_to, self.excludes))


class Workspace(NamedTuple):
    file: Path
    modules: tuple[Module, ...]
    deps: tuple[str, ...]
    is_single_module: bool = False
    """A buf.yaml of version v1 may be part of a workspace further up."""

    def name_of(self, file: Path) -> str | None:
        """None if no module holds it."""
        return next((file.relative_to(m.root).as_posix() for m in self.modules if m.holds(file)), None)

    def find(self, name: str) -> list[Path]:
        files = (module.root / name for module in self.modules if module.holds(module.root / name))
        return [file for file in files if file.is_file()]


class Workspaces:
    """Reads each configuration once."""

    def __init__(self) -> None:
        self._read = cache(_read)
        self.around = cache(self._around)

    def _around(self, folder: Path) -> Workspace | None:
        """The nearest one with a module at or above the folder."""
        covering = (
            each
            for each in map(self._read, _up_to_repository(folder))
            if each and any(folder.is_relative_to(module.root) for module in each.modules)
        )
        nearest = next(covering, None)
        if nearest and nearest.is_single_module:
            roots = {module.root for module in nearest.modules}
            return next((each for each in covering if roots & {m.root for m in each.modules}), nearest)
        return nearest


def _up_to_repository(folder: Path) -> Iterator[Path]:
    for each in (folder, *folder.parents):
        yield each
        if (each / ".git").exists():
            return


def _read(folder: Path) -> Workspace | None:
    if not (file := folder / WORK_FILE).is_file():
        return _read_module_file(folder / MODULE_FILE) if (folder / MODULE_FILE).is_file() else None
    parts = [
        _read_module_file(each / MODULE_FILE)
        if (each / MODULE_FILE).is_file()
        else Workspace(file, (Module(each),), ())
        for each in _folders(_table(read_yaml(file), file), "directories", file)
    ]
    if not parts:
        raise SchemaError(f"{file}: directories names no folder")
    modules = tuple(module for part in parts for module in part.modules)
    return Workspace(file, modules, tuple(dep for part in parts for dep in part.deps))


def _read_module_file(file: Path) -> Workspace:
    table = _table(read_yaml(file), file)
    deps, version = _strings(table, "deps", file), table.get("version", "v1beta1")
    if version in ("v1", "v1beta1"):
        build = _table(table.get("build"), file, "build")
        roots = _folders(build, "roots", file) or (file.parent,)
        excludes = _folders(build, "excludes", file)
        modules = [Module(r, (), tuple(each for each in excludes if each.is_relative_to(r))) for r in roots]
        return Workspace(file, tuple(modules), deps, is_single_module=True)
    if version != "v2":
        raise SchemaError(f"{file}: there is no version {version!r}; there are v1beta1, v1 and v2")
    if not isinstance(entries := table.get("modules") or [{}], list):
        raise SchemaError(f"{file}: modules must be a list")
    modules = [
        Module(
            _folder(str(entry.get("path", ".")), file),
            _folders(entry, "includes", file),
            _folders(entry, "excludes", file),
        )
        for entry in (_table(each, file, "each of modules") for each in entries)
    ]
    return Workspace(file, tuple(modules), deps)


def _table(value: Any, file: Path, title: str = "it") -> dict[str, Any]:
    if not isinstance(value, dict | None):
        raise SchemaError(f"{file}: {title} must be a mapping")
    return value or {}


def _strings(table: dict[str, Any], key: str, file: Path) -> tuple[str, ...]:
    values = table.get(key) or []
    if not isinstance(values, list) or not all(isinstance(each, str | int) for each in values):
        raise SchemaError(f"{file}: {key} must be a list of strings")
    return tuple(map(str, values))


def _folders(table: dict[str, Any], key: str, file: Path) -> tuple[Path, ...]:
    return tuple(_folder(name, file) for name in _strings(table, key, file))


def _folder(name: str, file: Path) -> Path:
    folder = Path(os.path.normpath(file.parent / name))
    if not folder.is_relative_to(file.parent):
        raise SchemaError(f"{file}: {name} lies outside its folder, which buf does not allow")
    return folder
