"""Generated code in the place of schemas: which files to take, and where their imports are."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from google.protobuf.descriptor_pb2 import FileDescriptorProto

from conformance.formats.protobuf.schema import GENERATED
from conformance.formats.protobuf.schema.embedded import embedded_descriptor
from conformance.formats.protobuf.schema.missing_imports import comes_with_compiler, nearest
from conformance.model.errors import ConformanceError, SchemaError
from conformance.repository import files_ending_in


def embedding(files: Sequence[Path]) -> list[Path]:
    """One file for each schema. Where languages disagree, the first in `GENERATED` counts."""
    chosen: dict[tuple[str, str], list[tuple[Path, FileDescriptorProto]]] = {}
    for file in sorted(files, key=_language):
        if descriptor := embedded_descriptor(file):
            alike = chosen.setdefault((descriptor.name, descriptor.package), [])
            if all(_language(other) == _language(file) and its != descriptor for other, its in alike):
                alike.append((file, descriptor))
    return sorted(file for alike in chosen.values() for file, _ in alike)


def _language(file: Path) -> int:
    return next(at for at, ending in enumerate(GENERATED) if file.name.lower().endswith(ending))


def descriptor_in(file: Path) -> FileDescriptorProto:
    if not (descriptor := embedded_descriptor(file)):
        raise SchemaError(f"{file}: embeds no descriptor; name the schema that it was generated from")
    return descriptor


class GeneratedCode:
    def __init__(self, files: Sequence[Path], folders: Sequence[Path]) -> None:
        """Imports are looked for in the generated code below `folders`."""
        self._folders = folders
        self.named = {file: descriptor_in(file) for file in files}

    @cached_property
    def _others(self) -> dict[Path, FileDescriptorProto]:
        found = {}
        files = (file for folder in self._folders for file in files_ending_in(folder, GENERATED))
        for file in sorted(files, key=_language):
            with suppress(ConformanceError):  # It may be nobody's import.
                if descriptor := embedded_descriptor(file):
                    found[file] = descriptor
        return found

    def with_imports(
        self, from_source: Callable[[str, Path], Sequence[FileDescriptorProto]]
    ) -> Iterator[FileDescriptorProto]:
        """`from_source` compiles an import that no generated code has, and gives it with its own imports."""
        waiting = list(self.named.items())
        seen = {descriptor.name for descriptor in self.named.values()}
        for importer, descriptor in waiting:
            for at, name in enumerate(map(str, descriptor.dependency)):
                if name in seen or comes_with_compiler(name):
                    continue
                if found := self._find(name, importer):
                    descriptor.dependency[at] = found[1].name
                    waiting += [] if found[1].name in seen else [found]
                    seen.add(found[1].name)
                else:
                    compiled = [each for each in from_source(name, importer) if each.name not in seen]
                    seen.update(each.name for each in compiled)
                    yield from compiled
            yield descriptor

    def _find(self, name: str, importer: Path) -> tuple[Path, FileDescriptorProto] | None:
        """Old Go code is often generated in its own folder, and imported under a longer name."""
        known = self.named | self._others
        files = [file for file, each in known.items() if each.name == name] or [
            file
            for file, each in known.items()
            if name.endswith(f"/{each.name}") and file.parent.name == Path(name).parent.name
        ]
        return next(((file, known[file]) for file in nearest(files, importer) if file != importer), None)
