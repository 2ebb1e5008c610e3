"""The schemas that a folder, or a workspace's file, stands for."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from conformance.formats import FORMATS
from conformance.model.format import Format
from conformance.model.sources import Role
from conformance.repository import BORROWED, unignored_files


class Listing(NamedTuple):
    schemas: Mapping[Path, Role]
    left_out: Mapping[str, list[Path]]
    """By the reason."""


def list_entry(path: Path, formats: Sequence[Format]) -> Listing:
    """`path` is a folder, a workspace's file, or a schema."""
    if path.is_dir():
        path = normal(path)
        return list_folder(path, list(unignored_files(path)), formats)
    owner = [each for each in FORMATS.values() if path.name in each.discovery.workspaces]
    if not (owner and path.is_file()):
        return Listing({path: Role()}, {})
    path = normal(path)
    sources = _roles(owner, _sources(unignored_files(path.parent)))
    # A module's own file stands for its part of the workspace further up.
    members = {
        file: role
        for file, role in sources.items()
        if role.workspace and path.is_relative_to(role.workspace.parent)
    }
    own, left_out = _sorted_out(members, path.parent)
    if not own:
        return Listing({file: role for file, role in members.items() if not role.is_excluded}, {})
    return Listing(own, left_out)


def list_folder(folder: Path, files: Sequence[Path], formats: Sequence[Format]) -> Listing:
    """Its own sources, or else its generated code. What would be left out counts if there is nothing else."""
    near = [file for file in files if not _borrowed(file, folder)]
    # A broken workspace among borrowed files must not stop the project's own.
    sources = {file: Role() for each in formats for file in _sources(files)(each)}
    sources |= _roles(formats, _sources(near))
    own, left_out = _sorted_out(sources, folder)
    if own:
        return Listing(own, left_out)
    if sources and all(role.is_excluded for role in sources.values()):
        return Listing(dict.fromkeys(sources, Role()), {})
    generated = _roles(formats, lambda each: each.discovery.embedding(each.generated_among(near)))
    own, copies = _sorted_out(generated, folder)
    if own:
        return Listing(own, {**copies, **left_out})
    return Listing(_roles(formats, _sources(files)) or generated, {})


def normal(path: Path) -> Path:
    """`..` after a link leads elsewhere than it seems to."""
    plain = Path(os.path.normpath(path))
    return plain if plain.resolve() == path.resolve() else path.resolve()


def _sources(files: Iterable[Path]) -> Callable[[Format], Sequence[Path]]:
    listed = list(files)
    return lambda each: [file for file in listed if file.suffix.lower() == each.suffixes[0]]


def _roles(formats: Sequence[Format], files_of: Callable[[Format], Sequence[Path]]) -> dict[Path, Role]:
    found: dict[Path, Role] = {}
    for each in formats:
        if files := files_of(each):
            roles = each.discovery.roles(files)
            found |= {file: roles.get(file, Role()) for file in files}
    return found


def _sorted_out(roles: Mapping[Path, Role], folder: Path) -> Listing:
    own, left_out = {}, defaultdict(list)
    for file, role in roles.items():
        if role.workspace and role.is_excluded:
            left_out["excluded from the workspace"].append(file)
        elif name := _borrowed(file, folder):
            left_out[f"in a folder named {name}"].append(file)
        elif role.is_copy:
            left_out["copied from a common import"].append(file)
        else:
            own[file] = role
    return Listing(own, left_out)


def _borrowed(file: Path, folder: Path) -> str | None:
    return next((name for name in file.parts[len(folder.parts) : -1] if name in BORROWED), None)
