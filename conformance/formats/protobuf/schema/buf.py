"""Has the real buf build a workspace's files."""

import json
import os
import tempfile
from collections.abc import Sequence
from pathlib import Path

from conformance.formats.protobuf.compiler import Finished, complaint
from conformance.formats.protobuf.schema import LOCK_FILE, MODULE_FILE
from conformance.formats.protobuf.schema.common_imports import missing_import
from conformance.formats.protobuf.schema.import_roots import is_importable, located
from conformance.formats.protobuf.schema.missing_imports import MissingImports, comes_with_compiler, copy_to
from conformance.formats.protobuf.schema.source_text import imports_of
from conformance.formats.protobuf.schema.workspaces import Workspace
from conformance.model.errors import ConformanceError, SchemaError
from conformance.model.sources import Package
from conformance.processes import run_compiler

_MINIMUM, _PACKAGE = "1.40", Package("pypi", "buf-bin", "1.75.0")
_AS_PROTOC_DOES = ("--as-file-descriptor-set", "--exclude-source-info", "--exclude-source-retention-options")
_OWN, _IMPORTS = "workspace", "imports"


def build(
    workspace: Workspace, files: Sequence[Path], import_paths: Sequence[Path], missing: MissingImports
) -> bytes:
    """A descriptor set of the files and their imports.

    buf gets a copy without `deps`, and so needs no registry, unless only a dep can have one of the imports.
    """
    assert missing.supplies
    try:
        buf = missing.supplies.program("buf", _MINIMUM, _PACKAGE)
    except ConformanceError as error:
        raise ConformanceError(f"{workspace.file}: {error}") from None
    copies, lacking = _gather(workspace, files, import_paths, missing)
    size = sum(file.stat().st_size for file in copies.values())
    if lacking:
        return _with_registry(buf, workspace, files, size, *lacking[0])
    with tempfile.TemporaryDirectory() as scratch:
        for place, file in copies.items():
            copy_to(Path(scratch, place), file)
        Path(scratch, MODULE_FILE).write_text(_configuration(workspace, list(copies)), encoding="utf-8")
        result = _run(buf, Path(scratch), [], size)
    if result.returncode:
        said = complaint(result).replace(f"{_OWN}/", "")
        raise SchemaError(f"{workspace.file}: buf refuses it: {said}")
    return result.stdout


def _gather(
    workspace: Workspace, files: Sequence[Path], import_paths: Sequence[Path], missing: MissingImports
) -> tuple[dict[Path, Path], list[tuple[str, Path]]]:
    """The files that the build needs, by their places in the copy, and the imports that are nowhere."""
    copies = {_in_copy(file, workspace): file for file in files}
    waiting, seen, lacking = list(files), set[str](), []
    for importer in waiting:
        for name in imports_of(importer):
            if name in seen or not is_importable(name):
                continue
            seen.add(name)
            found = {_in_copy(file, workspace): file for file in workspace.find(name)}
            if not found and (file := located(name, import_paths) or missing.common(name, importer)):
                found = {Path(_IMPORTS, name): file}
            if not (found or comes_with_compiler(name)):
                lacking.append((name, importer))
            waiting += (file for place, file in found.items() if place not in copies)
            copies |= found
    return copies, lacking


def _in_copy(path: Path, workspace: Workspace) -> Path:
    return _OWN / path.relative_to(workspace.file.parent)


def _configuration(workspace: Workspace, places: Sequence[Path]) -> str:
    """The workspace in version v2, which can say all that the others can. buf refuses an empty module."""
    top = workspace.file.parent
    own = [top / place.relative_to(_OWN) for place in places if place.is_relative_to(_OWN)]
    modules = [
        {
            "path": _in_copy(module.root, workspace),
            "includes": [_in_copy(each, workspace) for each in module.includes],
            "excludes": [_in_copy(each, workspace) for each in module.excludes],
        }
        for module in workspace.modules
        if any(map(module.holds, own))
    ]
    modules += [{"path": _IMPORTS}] if len(own) < len(places) else []
    return json.dumps({"version": "v2", "modules": modules}, default=os.fspath, ensure_ascii=False)


def _with_registry(
    buf: Path, workspace: Workspace, files: Sequence[Path], size: int, name: str, importer: Path
) -> bytes:
    """In the workspace itself, where buf finds its lock file. It keeps the deps in a cache of its own."""
    top = workspace.file.parent
    if not workspace.deps:
        raise missing_import(name, importer, f" in the modules of {workspace.file}")
    if not any((folder / LOCK_FILE).is_file() for folder in (top, *(m.root for m in workspace.modules))):
        raise missing_import(name, importer, "; if one of the deps has it, lock them with `buf dep update`")
    result = _run(buf, top, [f"--path={_quoted(file.relative_to(top))}" for file in files], size)
    if result.returncode:
        said = complaint(result).removeprefix("Failure: ")
        raise missing_import(name, importer, f", and buf cannot get it from the workspace's deps: {said}")
    return result.stdout


def _quoted(path: Path) -> str:
    """buf reads such an option as a line of CSV."""
    return '"{}"'.format(path.as_posix().replace('"', '""'))


def _run(buf: Path, folder: Path, options: Sequence[str], size: int) -> Finished:
    return run_compiler(
        [buf, "build", *_AS_PROTOC_DOES, *options, "--output=-#format=binpb"], size, folder=folder
    )
