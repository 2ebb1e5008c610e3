"""The files that a runner is built from."""

import glob
import hashlib
import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from conformance.files import read_bytes, write_atomically
from conformance.model.errors import ConformanceError
from conformance.runtimes.catalog.definition import MANIFEST, RECIPE
from conformance.runtimes.catalog.manifest import Manifest
from conformance.runtimes.catalog.runner import ShippedCode

_LITTER = {".git", ".venv", ".mypy_cache", ".ruff_cache", "__pycache__", "node_modules"}


class Source(NamedTuple):
    data: bytes
    executable: bool

    def write(self, path: Path) -> None:
        """The copy is writable, even if the runner was installed read-only."""
        write_atomically(path, self.data)
        if self.executable:
            path.chmod(0o755)


def read_sources(folder: Path, recipes: Sequence[Path], manifest: Manifest) -> dict[str, Source]:
    """The files of a runner's recipes, those that it includes, and its own, by their place in a build.

    Its runner.toml is not among them: only some of its keys bear on a build.
    """
    sources: dict[str, Source] = {}
    for recipe in recipes:
        sources |= read_tree(recipe)
    for included in _matches(folder, manifest.include, "include"):
        sources |= _read_files(included, included.parent)
    sources |= read_tree(folder)
    return {name: source for name, source in sources.items() if name not in (MANIFEST, RECIPE)}


def read_tree(folder: Path) -> dict[str, Source]:
    return _read_files(folder, folder)


def digest(sources: Mapping[str, Source]) -> dict[str, str]:
    return {name: hashlib.sha256(source.data).hexdigest() for name, source in sources.items()}


def watched_digest(folder: Path, manifest: Manifest) -> dict[str, str]:
    """Of the project's files that the build reads where they lie."""
    hashes: dict[str, str] = {}
    for watched in _matches(folder, manifest.watch, "watch"):
        hashes |= digest(_read_files(watched, Path(watched.anchor)))
    return hashes


def shipped_digest(code: ShippedCode | None) -> dict[str, str]:
    files = (*code.files, *code.inputs) if code and code.files else ()
    return {str(file): hashlib.sha256(read_bytes(file)).hexdigest() for file in dict.fromkeys(files)}


def _matches(folder: Path, patterns: Sequence[str], key: str) -> Iterator[Path]:
    for pattern in patterns:
        # Path.glob takes neither an absolute pattern nor a bare "..".
        if not (found := glob.glob(pattern, root_dir=folder, recursive=True)):  # noqa: PTH207
            raise ConformanceError(f"{folder / MANIFEST}: {key} names {pattern!r}, which matches no file")
        yield from (Path(os.path.normpath(folder / name)) for name in sorted(found))


def _read_files(root: Path, base: Path) -> dict[str, Source]:
    paths = [root]
    for parent, folders, names in os.walk(root):
        # Cargo and other tools mark their output folders with this file.
        folders[:] = [f for f in folders if f not in _LITTER and not Path(parent, f, "CACHEDIR.TAG").exists()]
        paths += [Path(parent, name) for name in names]
    return {
        path.relative_to(base).as_posix(): Source(read_bytes(path), bool(path.stat().st_mode & 0o100))
        for path in paths
        if path.is_file()
    }
