"""Works out protoc's import paths from where the schemas lie, what they import, and their packages."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from conformance.files import read_bytes

_COMMENT = re.compile(rb"""("[^"\n]*"|'[^'\n]*')|//[^\n]*|/\*.*?(?:\*/|\Z)""", re.DOTALL)
_IMPORT = re.compile(rb"""\bimport\s*(?:public|weak|option)?\s*["']([^"'\n]+)["']""")
_PACKAGE = re.compile(rb"\bpackage\s+([\w.]+)\s*;")


def import_roots(files: Sequence[Path], given: Sequence[Path]) -> list[Path]:
    """`given` comes first, and the others only add what it leaves unresolved. All paths are absolute."""
    texts = {file: _COMMENT.sub(rb"\1", read_bytes(file)) for file in files}
    found: list[Path] = []
    for file, text in texts.items():
        for name in map(os.fsdecode, _IMPORT.findall(text)):
            if not any((root / name).is_file() for root in (*given, *found)):
                found += _root_of_import(name, file, files)
    # A file is named after the first root that holds it, so a root inside another must come first.
    roots = [*given, *sorted(found, key=lambda root: -len(root.parts))]
    strays = [file for file in files if not any(root in file.parents for root in roots)]
    if strays:
        common = Path(os.path.commonpath([file.parent for file in strays]))
        by_package = (_root_of_package(file, texts[file]) for file in strays)
        roots.append(next((root for root in by_package if root and common.is_relative_to(root)), common))
    return roots


def _root_of_import(name: str, importer: Path, files: Sequence[Path]) -> list[Path]:
    parts = Path(name).parts
    among_files = [file.parents[len(parts) - 1] for file in files if file.parts[-len(parts) :] == parts]
    return [*(folder for folder in importer.parents if (folder / name).is_file()), *among_files][:1]


def _root_of_package(file: Path, text: bytes) -> Path | None:
    package = _PACKAGE.search(text)
    parts = tuple(package[1].decode().split(".")) if package else ()
    return file.parents[len(parts)] if parts and file.parent.parts[-len(parts) :] == parts else None
