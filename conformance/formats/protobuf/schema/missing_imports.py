"""Finds the imports that lie under no import root: elsewhere in the project, or in their makers' packages."""

import os
import shutil
from functools import cached_property
from pathlib import Path

from conformance.files import read_bytes
from conformance.formats.protobuf.schema.common_imports import common_name, missing_import, published
from conformance.formats.protobuf.schema.import_roots import is_importable, root_of
from conformance.model.errors import SchemaError
from conformance.model.sources import Supplies
from conformance.repository import files_ending_in


def comes_with_compiler(name: str) -> bool:
    return name.startswith("google/protobuf/")


class MissingImports:
    def __init__(self, supplies: Supplies | None) -> None:
        self.supplies = supplies

    @cached_property
    def _sources(self) -> list[Path]:
        project = self.supplies and self.supplies.project
        return files_ending_in(project, (".proto",)) if project else []

    def root(self, name: str, importer: Path, scratch: Path) -> Path | None:
        """None leaves it to the compiler. A package's file is put under its name in `scratch`."""
        if comes_with_compiler(name) or not is_importable(name):
            return None
        if own := self._own(name, importer):
            return root_of(own, name)
        if not (file := self.common(name, importer)):
            raise missing_import(name, importer)
        copy_to(scratch / name, file)
        return scratch

    def common(self, name: str, importer: Path) -> Path | None:
        """The project's own copy wins."""
        if not self.supplies or common_name(name) != name:
            return None
        return self._own(name, importer) or published(name, importer, self.supplies)

    def _own(self, name: str, importer: Path) -> Path | None:
        files = [file for file in self._sources if root_of(file, name)]
        if common_name(name) == name:
            # buf/validate/validate.proto is no copy of validate/validate.proto.
            copies = [file for file in files if common_name(file.as_posix()) != f"buf/{name}"]
            return next(iter(nearest(copies, importer)), None)
        if not files:
            return None
        first, *others = nearest(files, importer)
        if other := next((each for each in others if read_bytes(each) != read_bytes(first)), None):
            raise SchemaError(
                f"{importer}: its import {name} may be {first} or {other}; name its folder with -I"
            )
        return first


def nearest(files: list[Path], to: Path) -> list[Path]:
    shared = {file: len(Path(os.path.commonpath([file, to])).parts) for file in files}
    return [file for file in files if shared[file] == max(shared.values())]


def copy_to(target: Path, file: Path) -> None:
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, target)
    except OSError as error:
        raise SchemaError(f"{error.filename}: {error.strerror}") from None
