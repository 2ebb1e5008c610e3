"""`init`: a new suite, with golden values that between them set every field and use every enum value."""

import os
import re
import shutil
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from random import Random
from typing import Any

import tomlkit

from conformance.api.goldens import regeneration
from conformance.api.values import StrPath
from conformance.config.project import add_to_settings
from conformance.config.resolve import resolve_settings
from conformance.config.settings import Settings
from conformance.files import read_text, write_atomically
from conformance.model.errors import ConformanceError
from conformance.model.schema import Refusal, Schema
from conformance.suites.goldens import LOCK_FILE
from conformance.suites.loading import LoadedSuite, load_suites
from conformance.suites.record import RECORD_FILE
from conformance.suites.suite import SUITE_FILE, suite_file
from conformance.suites.targets import suites_at

_READABLE_BYTES = 512
_ATTRIBUTES = "*.bin binary"
"""Or Git, on Windows, may take goldens for text and change their line ends."""


def init(
    folder: StrPath, schema: StrPath, import_paths: Iterable[StrPath] = (), **options: Any
) -> list[Path]:
    """Returns the files that it wrote. The schema stays where it is, and no file is overwritten."""
    settings = resolve_settings({"import_paths": import_paths, **options})
    folder, imports = settings.folder / folder, [settings.folder / each for each in import_paths]
    if suite_file(folder).exists() or folder.is_file():
        raise ConformanceError(
            f"{folder}: is a {'file' if folder.is_file() else 'suite'} already; name a new folder"
        )
    suites = suites_at(os.fspath(schema), settings)
    if len(suites) > 1 or suites[0].folder:
        raise ConformanceError(f"{schema}: name a schema, or a folder of schemas of one format")
    (source,) = load_suites(suites, settings)
    table = {
        "schemas": [seen_from(folder, settings.folder / schema)],
        "import_paths": [seen_from(folder, each) for each in imports],
        "types": list(source.types) if settings.types else [],
    }
    with new_suite(settings, folder, source, table) as written:
        return [*written, add_to_settings(settings, {}, suites=[seen_from(settings.project, folder)])]


@contextmanager
def new_suite(
    settings: Settings, folder: Path, source: LoadedSuite, table: Mapping[str, Any]
) -> Iterator[list[Path]]:
    """Writes a suite whose suite.toml is `table`, and gives its files. If the block fails, they go again."""
    files = {folder / name: text for name, text in _values(source)}
    if not files:
        cause = f"it declares no types, or {source.reference_name} takes none of their values"
        raise ConformanceError(f"{source.suite.target}: {cause}")
    new = {*(path.parent for path in files), folder / LOCK_FILE, folder / RECORD_FILE, folder / SUITE_FILE}
    if taken := next(filter(os.path.lexists, sorted(new)), None):
        raise ConformanceError(f"{taken}: is in the way of the new suite; name a new folder")
    new |= {each for each in (folder, *folder.parents) if not os.path.lexists(each)}
    attributes = folder / ".gitattributes"
    earlier = read_text(attributes).splitlines() if attributes.exists() else []
    if _ATTRIBUTES not in earlier and not attributes.is_symlink():
        files[attributes] = "\n".join([*earlier, _ATTRIBUTES, ""])
    files[folder / SUITE_FILE] = tomlkit.dumps({key: value for key, value in table.items() if value})
    with _removed_on_failure(new):
        for path, text in files.items():
            write_atomically(path, text.encode())
        (suite,) = load_suites(suites_at(folder, settings), replace(settings, types=()))
        goldens = regeneration(settings, suite)
        goldens.write()
        yield [*files, *goldens.files, folder / RECORD_FILE]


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
    """The path and text of each value that the compiler gives bytes for."""
    schema = suite.schema
    examples = [(name, title, value) for name in suite.types for title, value in _covering(schema, name)]
    chosen: dict[str, tuple[str, Any]] = {}
    titles: Counter[str] = Counter()
    for name, title, value in (*examples, *schema.choice_examples(suite.types)):
        path = name + "/" + re.sub(r"\W+", "-", title).lower()
        titles[path] += 1
        chosen[path if titles[path] == 1 else f"{path}--{titles[path]}"] = name, value
    answers = schema.reference(list(chosen.values()), suite.compiler)
    for (path, (type_name, value)), answer in zip(chosen.items(), answers, strict=True):
        if isinstance(answer, Refusal):
            problem = f"{suite.reference_name} refuses a value of {type_name}: {answer.message}"
            raise ConformanceError(f"{suite.suite.target}: {problem}")
        if isinstance(answer, bytes):
            yield path + schema.value_suffixes[0], schema.show(type_name, value).rstrip("\n") + "\n"


def _covering(schema: Schema, type_name: str) -> Iterator[tuple[str, Any]]:
    """From the type's sweep, the smallest value and each that sets a new field, with titles."""
    choices = Random(0)
    smallest, *steps = (
        schema.generate(type_name, choices, at) for at in range(schema.sweep_length(type_name))
    )
    yield "smallest", smallest
    # The first step may leave vectors empty, which shows little of their layout.
    sizes = [len(schema.encode(type_name, value)) for value in steps[:2]]
    if len(sizes) == 2 and sizes[0] < sizes[1] <= _READABLE_BYTES:
        yield "fuller", schema.distinct(type_name, steps[1])
    missing = set(schema.fields(type_name))
    for value in steps:
        if new := missing.intersection(schema.fields_in(type_name, value)):
            missing -= new
            title = "many-fields" if len(new) > 3 else f"with-{min(new).rpartition('.')[2]}"
            yield title, schema.distinct(type_name, value)


def seen_from(folder: Path, path: Path) -> str:
    return Path(os.path.relpath(path, folder.resolve())).as_posix()
