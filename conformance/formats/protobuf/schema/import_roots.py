"""Works out protoc's import paths from where the schemas lie, what they import, and their packages."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path

from conformance.formats.protobuf.schema.source_text import imports_of, package_of

_WELL_KNOWN = ("google", "protobuf")


def import_roots(
    files: Sequence[Path], given: Sequence[Path], elsewhere: Callable[[str, Path], Path | None] | None = None
) -> list[Path]:
    """`given` comes first, and the others only add what it leaves unresolved. All paths are absolute.

    `elsewhere` is the last resort. It takes an import and its importer, and gives a root.
    """
    # A copy of the well-known types must go by the names under which protoc would bring its own.
    copies = (file.parents[2] for file in files if file.parent.parts[-2:] == _WELL_KNOWN)
    found = [root for root in dict.fromkeys(copies) if root not in given]
    waiting, seen = [(file, name) for file in files for name in imports_of(file)], set(files)
    # A root that a later import reveals may hold an earlier one, so the last resort has its own round.
    for resort in (None, elsewhere):
        for file, name in waiting:
            if not located(name, (*given, *found)):
                root = _root_of_import(name, file, files) or (resort and resort(name, file))
                found += [root] if root and root not in found else []
            if (imported := located(name, (*given, *found))) and imported not in seen:
                seen.add(imported)
                waiting += ((imported, each) for each in imports_of(imported))
    # A file is named after the first root that holds it, so a root inside another must come first.
    roots = [*given, *sorted(found, key=lambda root: -len(root.parts))]
    strays = [file for file in files if not any(root in file.parents for root in roots)]
    if strays:
        common = Path(os.path.commonpath([file.parent for file in strays]))
        by_package = map(_root_of_package, strays)
        roots.append(next((root for root in by_package if root and common.is_relative_to(root)), common))
    return roots


def place_among(roots: Sequence[Path], file: Path) -> tuple[Path, str]:
    """The root that protoc names a file after, and that name."""
    return next((root, file.relative_to(root).as_posix()) for root in roots if root in file.parents)


def is_importable(name: str) -> bool:
    """protoc takes no import that leaves its root."""
    return not (name.startswith("/") or ".." in name.split("/"))


def located(name: str, roots: Sequence[Path]) -> Path | None:
    return next((root / name for root in roots if is_importable(name) and (root / name).is_file()), None)


def root_of(file: Path, name: str) -> Path | None:
    """The folder from which the file has that name."""
    parts = Path(name).parts
    return file.parents[len(parts) - 1] if parts and file.parts[-len(parts) :] == parts else None


def _root_of_import(name: str, importer: Path, files: Sequence[Path]) -> Path | None:
    among_files = filter(None, (root_of(file, name) for file in files))
    return next((root for root in (*importer.parents, *among_files) if located(name, [root])), None)


def _root_of_package(file: Path) -> Path | None:
    package = package_of(file)
    return root_of(file.parent, package.replace(".", "/")) if package else None
