"""From .proto files, descriptor sets or generated code to one checked pool of descriptors."""

import os
import re
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from graphlib import CycleError, TopologicalSorter
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from google.protobuf import descriptor_pool
from google.protobuf.descriptor_pb2 import DescriptorProto, FileDescriptorProto, FileDescriptorSet
from google.protobuf.message import DecodeError

from conformance.files import read_bytes
from conformance.formats.protobuf.compiler import complaint, run_protoc
from conformance.formats.protobuf.schema import is_generated
from conformance.formats.protobuf.schema.common_imports import missing_import
from conformance.formats.protobuf.schema.import_roots import import_roots, located, place_among
from conformance.formats.protobuf.schema.missing_imports import MissingImports
from conformance.formats.protobuf.schema.workspaces import Workspace, Workspaces
from conformance.formats.protobuf.wire.types import MessageTypes
from conformance.formats.protobuf.wire.well_known import WELL_KNOWN_FILES
from conformance.model.errors import ConformanceError, SchemaError
from conformance.model.schema import Compiler
from conformance.model.sources import Supplies


class Descriptors(NamedTuple):
    files: FileDescriptorSet
    """With imports, each file after those that it needs."""
    message_types: MessageTypes
    named_types: list[str]


class _Compiled(NamedTuple):
    files: Sequence[FileDescriptorProto]
    names: dict[Path, str]
    """Of the files that were asked for."""


def load_descriptors(
    paths: Sequence[Path],
    import_paths: Sequence[Path],
    compiler: Callable[[], Compiler],
    supplies: Supplies | None = None,
) -> Descriptors:
    # Not `resolve`: build systems lay out schema trees with symbolic links.
    paths, given = ([Path(os.path.normpath(path)) for path in each] for each in (paths, import_paths))
    missing = MissingImports(supplies)
    sources = [path for path in paths if path.suffix.lower() == ".proto"]
    generated = [path for path in paths if is_generated(path)]
    parts = [
        _build(workspace, own, given, missing) if workspace else _compile(own, given, compiler(), missing)
        for workspace, own in _by_workspace(sources, given, supplies).items()
    ]
    parts += [_extract(generated, given, compiler, missing)] if generated else []
    files = _merged(parts)
    named = _own([name for part in parts for name in part.names.values()])
    for path in paths:
        if path not in sources and path not in generated:
            found = {file.name: file for file in _read_set(path).file}
            named += _own(list(found))
            files |= found
    return link_descriptors(files, named, paths[0])


def _by_workspace(
    sources: Sequence[Path], given: Sequence[Path], supplies: Supplies | None
) -> dict[Workspace | None, list[Path]]:
    """A file below an import path gets its name from there, whatever a workspace says.

    A schema of no project, such as a built-in one, may be installed inside somebody's workspace.
    """
    groups, workspaces = defaultdict(list), Workspaces()
    for file in sources:
        is_placed = not (supplies and supplies.project) or any(map(file.is_relative_to, given))
        workspace = None if is_placed else workspaces.around(file.parent)
        groups[workspace if workspace and workspace.name_of(file) else None].append(file)
    return groups


def _merged(parts: Sequence[_Compiled]) -> dict[str, FileDescriptorProto]:
    files: dict[str, FileDescriptorProto] = {}
    owners: dict[str, Path] = {}
    for part in parts:
        for path, name in part.names.items():
            if owners.setdefault(name, path) != path:
                raise SchemaError(f"{path}: goes by the name {name}, like {owners[name]}; check them apart")
        own = set(part.names.values())
        files |= {file.name: file for file in part.files if file.name in own or file.name not in files}
    return files


def _build(
    workspace: Workspace, files: Sequence[Path], given: Sequence[Path], missing: MissingImports
) -> _Compiled:
    from conformance.formats.protobuf.schema.buf import build

    built = FileDescriptorSet.FromString(build(workspace, files, given, missing))
    names = {file: str(workspace.name_of(file)) for file in files}
    present = {file.name for file in built.file}
    if absent := next((file for file, name in names.items() if name not in present), None):
        raise SchemaError(f"{absent}: buf leaves it out; its name must end in .proto")
    return _Compiled(built.file, names)


def _extract(
    files: Sequence[Path], given: Sequence[Path], compiler: Callable[[], Compiler], missing: MissingImports
) -> _Compiled:
    from conformance.formats.protobuf.schema.generated_code import GeneratedCode

    def from_source(name: str, importer: Path) -> Sequence[FileDescriptorProto]:
        with tempfile.TemporaryDirectory() as scratch:
            roots = [*given] if located(name, given) else [missing.root(name, importer, Path(scratch))]
            if not (file := located(name, found := [*filter(None, roots)])):
                raise missing_import(name, importer)
            return _compile([file], [*found, *given], compiler(), missing).files

    project = missing.supplies and missing.supplies.project
    code = GeneratedCode(files, [*given, *([project] if project else [])])
    return _Compiled(list(code.with_imports(from_source)), {f: each.name for f, each in code.named.items()})


def link_descriptors(
    files: dict[str, FileDescriptorProto], named: Sequence[str], source: Path
) -> Descriptors:
    """The types of the `named` files are those that are checked. `source` is for messages."""
    ordered = _with_imports(files, source)
    pool = descriptor_pool.DescriptorPool()
    for file in ordered:
        file.ClearField("source_code_info")
        try:
            pool.AddSerializedFile(file.SerializeToString())
        except TypeError as error:
            raise SchemaError(f"{source}: {file.name}: {error}") from None
    declared = {file.name: dict(messages(file.package, file.message_type)) for file in ordered}
    declarations = {name: message for file in declared.values() for name, message in file.items()}
    for name, message in declarations.items():
        if message.options.map_entry and [field.number for field in message.field] != [1, 2]:
            raise SchemaError(f"{source}: {name} is a map entry without a key and a value")
    message_types = MessageTypes(
        pool,
        declarations,
        {file.name for file in ordered if file.syntax == "proto3"},
    )
    types = [
        name
        for file in dict.fromkeys(named)
        for name, message in declared[file].items()
        if not message.options.map_entry
    ]
    return Descriptors(FileDescriptorSet(file=ordered), message_types, types)


def _own(names: list[str]) -> list[str]:
    """Copies of the files that runtimes ship are checked only if there is nothing else."""
    return [name for name in names if name not in WELL_KNOWN_FILES] or names


def messages(scope: str, declared: Iterable[DescriptorProto]) -> Iterator[tuple[str, DescriptorProto]]:
    for message in declared:
        name = f"{scope}.{message.name}" if scope else message.name
        yield name, message
        yield from messages(name, message.nested_type)


def _compile(
    files: Sequence[Path], given: Sequence[Path], protoc: Compiler, missing: MissingImports
) -> _Compiled:
    with tempfile.TemporaryDirectory() as scratch:
        roots = import_roots(files, given, lambda name, by: missing.root(name, by, Path(scratch, "common")))
        places = [place_among(roots, file) for file in files]
        output = Path(scratch, "schema.binpb")
        spelt = {root: _without_colon(root, Path(scratch, str(at))) for at, root in enumerate(roots)}
        arguments = [f"--proto_path={spelt[root]}" for root in roots]
        inputs = [f"{spelt[root]}/{name}" for root, name in places]
        size = sum(file.stat().st_size for file in files)
        result = run_protoc(protoc, [*arguments, "--include_imports", f"-o{output}", *inputs], size)
        where = files[0] if len(files) == 1 else os.path.commonpath(files)
        if result.returncode < 0:
            raise ConformanceError(f"{where}: {protoc.path} was killed by signal {-result.returncode}")
        if result.returncode or not output.exists():
            hint = (
                "\nName the folder that holds the imports with -I." if b"not found" in result.stderr else ""
            )
            raise SchemaError(f"{where}: protoc {protoc.version} refuses it: {complaint(result)}{hint}")
        return _Compiled(_read_set(output).file, {root / name: name for root, name in places})


def _without_colon(root: Path, link: Path) -> Path:
    """protoc splits a path at `:`, so it gets a link to such a folder."""
    if os.pathsep not in str(root):
        return root
    link.symlink_to(root)
    return link


def _read_set(path: Path) -> FileDescriptorSet:
    try:
        found = FileDescriptorSet.FromString(read_bytes(path))
    except DecodeError:
        found = FileDescriptorSet()
    if not found.file or not all(isinstance(file.name, str) and file.name for file in found.file):
        raise SchemaError(f"{path}: not a descriptor set; make one with protoc --include_imports -o FILE")
    return found


def _with_imports(files: dict[str, FileDescriptorProto], source: Path) -> list[FileDescriptorProto]:
    pending = [name for file in files.values() for name in file.dependency]
    while pending:
        if (name := pending.pop()) not in files:
            files[name] = _well_known(name, source)
            pending += files[name].dependency
    try:
        order = TopologicalSorter({name: file.dependency for name, file in files.items()}).static_order()
        return [files[name] for name in order]
    except CycleError as error:
        raise SchemaError(f"{source}: its imports go round: {' -> '.join(error.args[1])}") from None


def _well_known(name: str, source: Path) -> FileDescriptorProto:
    stem = re.fullmatch(r"google/protobuf/(\w+)\.proto", str(name))
    if not (stem and find_spec(module := f"google.protobuf.{stem[1]}_pb2")):
        raise SchemaError(f"{source}: lacks the imported {name}; make it with protoc --include_imports")
    return FileDescriptorProto.FromString(import_module(module).DESCRIPTOR.serialized_pb)
