"""A project's file: conformance.toml, or `[tool.conformance]` in pyproject.toml."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from conformance.config.settings import Settings
from conformance.files import either_case, read_text, read_toml, write_atomically
from conformance.model.errors import ConformanceError

PROJECT_FILE = "conformance.toml"


def find_project_file(start: Path) -> tuple[Path | None, dict[str, Any]]:
    """The nearest file at or above a folder, within its repository, and its settings."""
    for folder in (start, *start.parents):
        if (own := either_case(folder / PROJECT_FILE)).is_file():
            return own, read_toml(own)
        if (pyproject := folder / "pyproject.toml").is_file():
            match read_toml(pyproject):
                case {"tool": {"conformance": dict(table)}}:
                    return pyproject, table
                case {"tool": {"conformance": _}}:
                    raise ConformanceError(f"{pyproject}: tool.conformance must be a table")
        if (folder / ".git").exists():
            break
    return None, {}


def project_root(settings: Settings) -> Path:
    """The folder of the project's file; without one, the git root, or else the working folder."""
    return settings.project if settings.file else repository_root(settings.folder)


def repository_root(folder: Path) -> Path:
    """The git root, or else the folder itself."""
    return next((each for each in (folder, *folder.parents) if (each / ".git").exists()), folder)


def place_in_project(settings: Settings) -> str:
    """The working folder as seen from the project's root; empty if it lies outside."""
    root = project_root(settings)
    return settings.folder.relative_to(root).as_posix() if settings.folder.is_relative_to(root) else ""


def folder_at(place: str, settings: Settings) -> Path:
    """The reverse of `place_in_project`, from any folder of the project."""
    if not place:
        return settings.folder
    root = project_root(settings)
    if Path(place).is_absolute() or ".." in Path(place).parts or not os.path.isdir(root / place):  # noqa: PTH112 (it never raises)
        raise ConformanceError(
            f"{place}: the finding was made in this folder, which the project at {root} lacks"
        )
    return root / place


def add_to_settings(settings: Settings, values: Mapping[str, str], **lists: Sequence[str]) -> Path:
    """Sets values and adds to lists in the project's file, which is made if there is none. Comments stay."""
    import tomlkit

    file = settings.file or settings.project / PROJECT_FILE
    document: Any = tomlkit.parse(read_text(file) if settings.file else "")
    table = document if file.name.lower() == PROJECT_FILE else document["tool"]["conformance"]
    table.update(values)
    for key, entries in lists.items():
        for entry in entries:
            if entry not in table.setdefault(key, []):
                table[key].append(entry)
    write_atomically(file, tomlkit.dumps(document).encode())
    return file
