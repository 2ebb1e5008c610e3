"""Loads .fbs files, through flatc, and .bfbs files."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path

from conformance.files import read_bytes
from conformance.formats.flatbuffers.compiler import complaint, run_flatc, schema_arguments, scratch_folder
from conformance.formats.flatbuffers.schema.reflection import Reflection
from conformance.formats.flatbuffers.schema.source import (
    declared_defaults,
    declared_identifier,
    included_names,
)
from conformance.formats.flatbuffers.wire.scalars import parse_scalar
from conformance.formats.flatbuffers.wire.types import Definitions, Record, Scalar
from conformance.model.errors import MalformedError, SchemaError
from conformance.model.schema import Compiler


def load_definitions(
    files: Sequence[Path], import_paths: Sequence[Path], compiler: Callable[[], Compiler]
) -> Definitions:
    whole = Definitions(files=[*files], import_paths=[*import_paths])
    for path in files:
        if path.suffix.lower() == ".bfbs":
            part = _load_compiled(path)
        else:
            roots = _import_roots(path, import_paths)
            whole.import_paths += (root for root in roots if root not in whole.import_paths)
            part = _load_source(path, whole.import_paths, compiler())
        _merge(whole, part, path)
    return whole


def _import_roots(path: Path, given: Sequence[Path]) -> list[Path]:
    """After `given`, the nearest folders from the file's own upwards that hold its includes and theirs."""
    roots, seen, waiting = [*given, path.parent], {path.resolve()}, [path]
    while waiting:
        current = waiting.pop()
        for name in included_names(current):
            for root in (current.parent, *roots, *path.parents):
                if (found := root / name).is_file():
                    if root not in (current.parent, *roots):
                        roots.append(root)
                    if found.resolve() not in seen:
                        seen.add(found.resolve())
                        waiting.append(found)
                    break
    return roots


def _reflect(path: Path, data: bytes) -> Reflection:
    try:
        return Reflection(data)
    except MalformedError as error:
        raise SchemaError(f"{path}: not a compiled FlatBuffers schema: {error}") from None
    except SchemaError as error:
        raise SchemaError(f"{path}: {error}") from None


def _load_compiled(path: Path) -> Definitions:
    reflection = _reflect(path, read_bytes(path))
    definitions = reflection.definitions
    definitions.own_tables += definitions.tables
    if not reflection.has_attributes:
        definitions.caveats.append(
            f"{path.name} holds no attributes: if it was compiled without --bfbs-builtins, then force_align, "
            "original_order, shared and nested_flatbuffer are lost"
        )
    types = [field.type for _, field in reflection.doubtful]
    if not all(isinstance(each, Scalar) for each in types):
        definitions.caveats.append(f"{path.name} cannot hold string defaults; the .fbs can")
    if any(isinstance(each, Scalar) for each in types):
        lost = "ulong defaults from 2^63, which read as 0"
        definitions.caveats.append(f"{path.name} cannot hold {lost}; the .fbs can")
    return definitions


def _load_source(path: Path, import_paths: Sequence[Path], compiler: Compiler) -> Definitions:
    included_names(path)  # Names an unreadable file better than flatc does.
    with scratch_folder() as folder:
        arguments = schema_arguments(path, import_paths, folder)
        given = Path(arguments[-1])
        options = ["--schema", "--bfbs-builtins", "--bfbs-filenames", str(given.parent)]
        refusal = run_flatc(compiler, [*options, *arguments], folder, path.stat().st_size)
        compiled = next(folder.glob("*.bfbs"), None)
        if refusal is not None or compiled is None:
            raise SchemaError(f"{path}: flatc {compiler.version} refuses it: {complaint(refusal or '')}")
        reflection = _reflect(path, read_bytes(compiled))
    definitions = reflection.definitions
    homes = {
        table: path if file == f"//{given.name}" else Path(os.path.normpath(given.parent / file[2:]))
        for table, file in reflection.files.items()
    }
    definitions.own_tables += (table for table, home in homes.items() if home == path)
    for root in definitions.root_types:
        if homes[root] != path:
            definitions.tables[root].home_identifier = declared_identifier(homes[root])
    doubtful_homes = {homes[table.name] for table, _ in reflection.doubtful}
    defaults = {key: text for home in doubtful_homes for key, text in declared_defaults(home).items()}
    for table, field in reflection.doubtful:
        if (text := defaults.get((table.name, field.name))) is not None:
            field.default = parse_scalar(field.type, text) if isinstance(field.type, Scalar) else text
    return definitions


def _merge(whole: Definitions, part: Definitions, path: Path) -> None:
    """Files that include the same file each bring their own copy of its types."""
    for name, table in part.tables.items():
        known = whole.tables.get(name)
        if known and _outline(known) != _outline(table):
            raise SchemaError(f"{path}: {name} is also declared, differently, by {whole.sources[name]}")
        if not known or (name in part.root_types and name not in whole.root_types):
            whole.tables[name], whole.sources[name] = table, path
    whole.structs = part.structs | whole.structs
    whole.enums = part.enums | whole.enums
    whole.unions = part.unions | whole.unions
    whole.calls = part.calls | whole.calls
    whole.own_tables = sorted({*whole.own_tables, *part.own_tables})
    whole.root_types = sorted({*whole.root_types, *part.root_types})
    whole.caveats += part.caveats


def _outline(record: Record) -> list[tuple[str, str, str]]:
    return [(field.name, field.kind, repr(field.default)) for field in record.fields]
