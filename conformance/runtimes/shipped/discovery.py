"""Finds generated code in a repository, and the projects that it belongs to. This only reads."""

import os
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

from conformance.repository import own_files
from conformance.runtimes.catalog.definition import MANIFEST, Definition
from conformance.runtimes.catalog.manifest import Shipped
from conformance.runtimes.shipped.buf_plugins import TEMPLATES, Plugin, read_plugins
from conformance.runtimes.shipped.foreign import FOREIGN
from conformance.runtimes.shipped.locks import find_ecosystem
from conformance.runtimes.shipped.locks.ecosystem import Ecosystem
from conformance.runtimes.shipped.signs import Headers, named

_BUILD_FILE_BYTES = 2**20
"""A POM names its plugins last."""


class Found(NamedTuple):
    """One project's code for one runner."""

    folder: Path
    root: Path
    files: tuple[Path, ...] = ()
    generated_by: Path | None = None
    """Where there are no files: the one that has them generated at build time."""
    plugins: tuple[Plugin, ...] = ()


class Repository:
    def __init__(self, top: Path) -> None:
        self.top = top
        self._headers = Headers()
        self._holds = cache(_holds)

    @cached_property
    def files(self) -> list[Path]:
        return list(own_files(self.top))

    def discover(self, definitions: Mapping[str, Definition]) -> Iterator[tuple[str, Found]]:
        """Each runner's name, with each project that has code for it."""
        for name, definition in definitions.items():
            if definition.manifest.shipped and definition.manifest.shipped.discover:
                held = self._held(definition, self.files)
                built = [
                    each for each in self._built(definition) if each.root not in {one.root for one in held}
                ]
                yield from ((name, each) for each in (*held, *built))

    def within(self, folder: Path, definition: Definition) -> list[Found]:
        """Where all its code is ignored, that counts. So does code that is yet to be generated."""
        if held := self._held(definition, [file for file in self.files if file.is_relative_to(folder)]):
            return held
        built = [each for each in self._built(definition) if each.folder.is_relative_to(folder)]
        # What an earlier build left in obj/ or target/ is replaced by the next one.
        outputs = {each.root for each in built if not each.plugins}
        files = list(own_files(folder, with_ignored=True)) if folder.is_dir() else []
        return [each for each in self._held(definition, files) if each.root not in outputs] or built

    def foreign(self) -> list[tuple[str, Path]]:
        """The generators that no runner is for, each with the folder of its code."""
        found = {title: self._headers.matching(sign, self.files) for title, sign in FOREIGN.items()}
        return [(title, _common_folder(files)) for title, files in found.items() if files]

    def _held(self, definition: Definition, files: list[Path]) -> list[Found]:
        by_root = defaultdict(list)
        for file in self._headers.matching(shipped_table(definition).code, files):
            by_root[self._root(file.parent, definition)].append(file)
        return [
            Found(_common_folder(own), root or self._outermost(_common_folder(own)), tuple(own))
            for root, own in by_root.items()
        ]

    def _built(self, definition: Definition) -> list[Found]:
        shipped = shipped_table(definition)
        found: dict[Path, Found] = {}
        for file in named(TEMPLATES, self.files) if shipped.plugins else ():
            plugins = tuple(read_plugins(file))
            for out in (each.out for each in plugins if each.name in shipped.plugins):
                root = self._root(out, definition) or self._outermost(out)
                found.setdefault(root, Found(out, root, (), file, plugins))
        for file in Headers(_BUILD_FILE_BYTES).matching(shipped.generated_by, self.files):
            root = self._root(file.parent, definition) or file.parent
            found.setdefault(root, Found(root, root, (), file))
        return list(found.values())

    def _root(self, folder: Path, definition: Definition) -> Path | None:
        patterns = ecosystem_of(definition).project_files
        for each in (folder, *folder.parents):
            if self._holds(each, patterns):
                return each
            if each == self.top:
                break
        return None

    def _outermost(self, folder: Path) -> Path:
        return self.top if folder.is_relative_to(self.top) else folder


def shipped_table(definition: Definition) -> Shipped:
    assert definition.manifest.shipped
    return definition.manifest.shipped


def ecosystem_of(definition: Definition) -> Ecosystem:
    return find_ecosystem(shipped_table(definition).ecosystem, definition.folder / MANIFEST)


def _holds(folder: Path, patterns: tuple[str, ...]) -> bool:
    return any(any(folder.glob(pattern)) for pattern in patterns)


def _common_folder(files: list[Path]) -> Path:
    return Path(os.path.commonpath([file.parent for file in files]))
