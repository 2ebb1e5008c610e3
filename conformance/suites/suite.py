"""A suite: schemas, and a folder of goldens if it has a suite.toml."""

import os
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from conformance.files import bundled, either_case, read_toml
from conformance.formats import FORMATS, format_of
from conformance.model.errors import ConformanceError, nearest_or_all
from conformance.suites.listing import list_entry
from conformance.validation import Table, read_table

SUITE_FILE = "suite.toml"

_LABEL = re.compile(r"[^/\\\0]+")
"""It becomes part of a file's name."""


class SuiteFile(Table, frozen=True):
    schemas: tuple[str, ...]
    format: str = ""
    description: str = ""
    import_paths: tuple[str, ...] = ()
    types: tuple[str, ...] = ()
    checks: tuple[str, ...] = ()
    recorded: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if not self.schemas:
            raise ValueError("schemas names no schema file")
        if self.format and self.format not in FORMATS:
            raise ValueError(f"no format {self.format!r}{nearest_or_all(self.format, FORMATS)}")
        for label in self.recorded:
            if not _LABEL.fullmatch(label) or label in ("all", "none"):
                raise ValueError(f"recorded: {label!r} is not one runner's NAME or NAME@VERSION")


@dataclass(frozen=True)
class Suite:
    name: str
    target: str
    """What to write on the command line to get this suite."""
    schemas: tuple[Path, ...]
    import_paths: tuple[Path, ...] = ()
    folder: Path | None = None
    """Where its goldens lie. A bare schema has none."""
    types: tuple[str, ...] = ()
    """Empty for all the types of its schema files."""
    checks: tuple[str, ...] = ()
    """The optional checks that it turns on."""
    recorded: tuple[str, ...] = ()
    """The runners whose own bytes are kept beside the reference's."""
    sources: tuple[Path, ...] = field(default=(), compare=False)
    """What stands for its schemas, and for those to come, in a suite.toml that also names their `format`."""
    project: Path | None = field(default=None, compare=False)
    """Where imports are looked for that lie under no import root."""
    left_out: tuple[str, ...] = field(default=(), compare=False)
    """A few words on each kind of schema in its folder that is not checked."""

    @property
    def built_in(self) -> bool:
        return self.folder is not None and self.folder.resolve().is_relative_to(bundled("golden"))


def built_in_suites() -> list[str]:
    return sorted(path.parent.name for path in bundled("golden").glob(f"*/{SUITE_FILE}"))


def suite_file(folder: Path) -> Path:
    return either_case(folder / SUITE_FILE)


def read_suite(folder: Path, target: str, shown: Callable[[Path], str] = str) -> Suite:
    file = suite_file(folder)
    table = read_table(read_toml(file), SuiteFile, file)
    formats = [FORMATS[table.format]] if table.format else list(FORMATS.values())
    listings = {entry: list_entry(folder / entry, formats) for entry in table.schemas}
    for entry, listing in listings.items():
        if not (listing.schemas and (folder / entry).exists()):
            kind = f"{table.format} schema".lstrip()
            raise ConformanceError(f"{file}: schemas: there is no {kind} at {folder / entry}")
    schemas = tuple(dict.fromkeys(each for listing in listings.values() for each in listing.schemas))
    if table.format and (other := next((each for each in schemas if format_of(each) not in formats), None)):
        raise ConformanceError(f"{file}: schemas: {other} is not a {table.format} schema")
    return Suite(
        name=folder.resolve().name,
        target=target,
        schemas=schemas,
        import_paths=tuple(folder / entry for entry in table.import_paths),
        folder=folder,
        types=table.types,
        checks=table.checks,
        recorded=table.recorded,
        sources=tuple(folder / entry for entry in table.schemas),
        left_out=tuple(
            note for each in listings.values() for note in notes_on(each.left_out, schemas, shown)
        ),
    )


def notes_on(
    left_out: Mapping[str, Sequence[Path]], checked: Sequence[Path], shown: Callable[[Path], str]
) -> Iterator[str]:
    """Files that are `checked` all the same, since they are named elsewhere, need none."""
    taken = set(checked)
    for reason, listed in left_out.items():
        if files := [file for file in listed if file not in taken]:
            place = shown(Path(os.path.commonpath(files)))
            subject = f"{len(files):,} schemas in {place}" if len(files) > 1 else place
            yield f"{subject} ({reason})"
