"""Sorts a folder's schemas into groups that can each be compiled as one."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from conformance.formats import format_of
from conformance.model.sources import Role


class Group(NamedTuple):
    place: Path
    """As a target, it gives this group first: a folder, a workspace's file, or a schema."""
    files: Sequence[Path]


def groups_in(folder: Path, schemas: Mapping[Path, Role], import_paths: Sequence[Path]) -> list[Group]:
    """One for each workspace, and as few as can be for the other schemas. All are of one format."""
    by_workspace = defaultdict(list)
    for file, role in schemas.items():
        by_workspace[role.workspace].append(file)
    groups = list(_split(folder, by_workspace.pop(None, []), import_paths))
    return groups + [
        Group(file if file and file.is_relative_to(folder) else folder, files)
        for file, files in by_workspace.items()
    ]


def _split(folder: Path, files: Sequence[Path], import_paths: Sequence[Path]) -> Iterator[Group]:
    """A clash sets its subfolders apart. Only where there are none does it set single files apart."""
    if not files:
        return
    parts = {file: folder / file.relative_to(folder).parts[0] for file in files}
    apart: set[Path] = set()
    for clash in format_of(files[0]).discovery.clashes(files, import_paths) if len(files) > 1 else ():
        sides = {parts[file] for file in clash if file in parts}
        apart |= sides.difference(clash) or sides
    if not apart:
        yield Group(folder, files)
        return
    yield from _split(folder, [file for file in files if parts[file] not in apart], import_paths)
    for part in sorted(apart):
        if part in parts:
            yield Group(part, [part])
        else:
            yield from _split(part, [file for file in files if parts[file] == part], import_paths)


def sources_of(group: Group, schemas: Mapping[Path, Role]) -> tuple[Path, ...]:
    """The widest entries that hold the group's files, and no other of the `schemas`."""
    others = set(schemas).difference(group.files)
    if not group.place.is_dir() and all(schemas[file].workspace != group.place for file in others):
        return (group.place,)
    top = group.place if group.place.is_dir() else group.place.parent
    shared = {folder for file in others for folder in file.parents}
    widest = (
        next(
            each
            for each in (*reversed(file.parents), file)
            if each.is_relative_to(top) and each not in shared
        )
        for file in group.files
    )
    return tuple(dict.fromkeys(widest))
