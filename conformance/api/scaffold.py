"""`init`: a new suite, with golden values that between them set every field."""

import os
import re
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from random import Random
from typing import Any

import tomlkit

from conformance.api.goldens import regeneration
from conformance.api.values import StrPath
from conformance.engine.job import LoadedSuite, load_suites
from conformance.files import read_text, write_atomically
from conformance.model.errors import ConformanceError
from conformance.suites.goldens import LOCK_FILE
from conformance.suites.project import add_suite, find_project
from conformance.suites.schemas import Compilers
from conformance.suites.suite import SUITE_FILE, find_suites, suite_file

_ATTRIBUTES = "*.bin binary"
"""Or Git, on Windows, may take goldens for text and change their line ends."""


def init(
    folder: StrPath,
    schema: StrPath,
    import_paths: Iterable[StrPath] = (),
    types: Sequence[str] = (),
    protoc: str | None = None,
    flatc: str | None = None,
) -> list[Path]:
    """Returns the files that it wrote. The schema stays where it is, and no file is overwritten."""
    folder, imports, project = Path(folder), [*map(Path, import_paths)], find_project()
    if suite_file(folder).exists() or folder.is_file():
        raise ConformanceError(
            f"{folder}: is a {'file' if folder.is_file() else 'suite'} already; name a new folder"
        )
    suites = find_suites([Path(schema)], [*imports, *project.paths("import_paths")])
    if len(suites) > 1 or suites[0].folder:
        raise ConformanceError(f"{schema}: name a schema, or a folder of schemas of one format")
    compilers = Compilers.of(project, protoc, flatc)
    (source,) = load_suites(suites, compilers, types)
    files = {folder / name: text for name, text in _values(source)}
    if not files:
        raise ConformanceError(
            f"{schema}: it declares no types, or {source.reference_name} takes none of their values"
        )
    new = {*(path.parent for path in files), folder / LOCK_FILE, folder / SUITE_FILE}
    if taken := next(filter(os.path.lexists, sorted(new)), None):
        raise ConformanceError(f"{taken}: is in the way of the new suite; name a new folder")
    table = {
        "schemas": [_seen_from(folder, Path(schema))],
        "import_paths": [_seen_from(folder, each) for each in imports],
    }
    table["types"] = list(source.types) if types else []
    attributes = folder / ".gitattributes"
    earlier = read_text(attributes).splitlines() if attributes.exists() else []
    if _ATTRIBUTES not in earlier and not attributes.is_symlink():
        files[attributes] = "\n".join([*earlier, _ATTRIBUTES, ""])
    files[folder / SUITE_FILE] = tomlkit.dumps({key: value for key, value in table.items() if value})
    with _removed_on_failure(new):
        for path, text in files.items():
            write_atomically(path, text.encode())
        (suite,) = load_suites(find_suites([folder], project.paths("import_paths")), compilers)
        goldens = regeneration(project, suite)
        goldens.write()
        return [*files, *goldens.files, add_suite(project, _seen_from(project.folder, folder))]


@contextmanager
def _removed_on_failure(paths: Iterable[Path]) -> Iterator[None]:
    """Half a suite would be in the way of the next try."""
    try:
        yield
    except BaseException:
        for path in paths:
            if path.is_file():
                path.unlink()
            else:
                shutil.rmtree(path, ignore_errors=True)
        raise


def _values(suite: LoadedSuite) -> Iterator[tuple[str, str]]:
    """From each type's sweep, the first value and every later one that sets a new field."""
    schema = suite.schema
    chosen: dict[str, tuple[str, Any]] = {}
    for type_name in suite.types:
        missing, choices = set(schema.fields(type_name)), Random(0)
        for index in range(schema.sweep_length(type_name)):
            value = schema.generate(type_name, choices, index)
            new = missing.intersection(schema.fields_in(type_name, value))
            if new or not index:
                missing -= new
                title = (
                    "with-" + re.sub(r"\W+", "-", min(new).rpartition(".")[2]).lower()
                    if index
                    else "smallest"
                )
                name = f"{type_name}/{'many-fields' if len(new) > 3 and index else title}"
                chosen[f"{name}-{index}" if name in chosen else name] = type_name, value
            if not missing:
                break
    answers = schema.reference(list(chosen.values()), suite.compiler)
    for (name, (type_name, value)), answer in zip(chosen.items(), answers, strict=True):
        if isinstance(answer, bytes):
            yield name + schema.value_suffixes[0], schema.show(type_name, value).rstrip("\n") + "\n"


def _seen_from(folder: Path, path: Path) -> str:
    return Path(os.path.relpath(path.absolute(), folder.resolve())).as_posix()
