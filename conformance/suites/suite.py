"""What a target on the command line stands for: a suite folder, a built-in suite, or schemas."""

import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NoReturn

from conformance.files import bundled, either_case, read_toml
from conformance.formats import FORMATS
from conformance.model.errors import ConformanceError, suggestion
from conformance.model.tables import check_table

SUITE_FILE = "suite.toml"

_LABEL = re.compile(r"[^/\\\0]+")
"""It becomes part of a file's name."""
_KEYS = {
    "description": str,
    "schemas": list[str],
    "import_paths": list[str],
    "types": list[str],
    "checks": list[str],
    "recorded": list[str],
}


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

    @property
    def built_in(self) -> bool:
        return self.folder is not None and self.folder.resolve().parent == bundled("golden")


def built_in_suites() -> list[str]:
    return sorted(path.parent.name for path in bundled("golden").glob(f"*/{SUITE_FILE}"))


def built_in_target(name: str) -> str:
    """Its name, unless something in the working folder has that name too."""
    return str(bundled("golden") / name) if Path(name).exists() else name


def find_suites(targets: Sequence[str | Path], import_paths: Sequence[Path] = ()) -> list[Suite]:
    suites = dict.fromkeys(suite for target in targets for suite in _suites_of(str(target)))
    for suite in suites:
        _require_utf8([suite.name, suite.target, *map(portable, (*suite.schemas, *import_paths))])
    names = Counter(suite.name for suite in suites)
    return [
        replace(
            suite,
            name=suite.name if names[suite.name] == 1 else suite.target,
            import_paths=(*suite.import_paths, *import_paths),
        )
        for suite in suites
    ]


def find_suite(target: str | Path, import_paths: Sequence[Path]) -> Suite:
    suite, *others = find_suites([target], import_paths)
    if others:
        raise ConformanceError(f"{target}: holds several suites or formats; name one")
    return suite


def _require_utf8(names: Sequence[str]) -> None:
    """Names go into descriptors, settings and reports, and those are all UTF-8."""
    for name in names:
        try:
            name.encode()
        except UnicodeEncodeError:
            raise ConformanceError(f"{name}: the name is not UTF-8; rename it") from None


def portable(path: Path) -> str:
    """A way to name a file that still holds in another checkout."""
    inside = path.absolute().is_relative_to(Path.cwd())
    return Path(os.path.relpath(path)).as_posix() if inside else path.as_posix()


def _suites_of(target: str) -> list[Suite]:
    path = Path(target)
    if not target:
        raise ConformanceError("a target is empty; write . for the working folder")
    if path.name.lower() == SUITE_FILE and path.is_file():
        return [read_suite(path.parent)]
    if suite_file(path).is_file():
        return [read_suite(path)]
    if path.is_dir() and (found := _suites_below(path) or _folder_of_schemas(path)):
        return found
    if target in built_in_suites():
        return [replace(read_suite(bundled("golden") / target), target=target)]
    if path.is_dir():
        raise ConformanceError(f"{target}: holds no {SUITE_FILE} and no schemas")
    if not path.exists():
        raise ConformanceError(
            f"{target}: no such file, folder or built-in suite{suggestion(target, built_in_suites())}"
        )
    return [Suite(path.stem, portable(path), (path,))]


def _suites_below(folder: Path) -> list[Suite]:
    """Those nearest to the folder: deeper ones may be old versions that are kept for `evolve`."""
    homes = [file.parent for file in visible_files(folder) if file.name.lower() == SUITE_FILE]
    nearest = min((len(home.parts) for home in homes), default=0)
    return [read_suite(home) for home in homes if len(home.parts) == nearest]


def suite_file(folder: Path) -> Path:
    return either_case(folder / SUITE_FILE)


def read_suite(folder: Path) -> Suite:
    file = suite_file(folder)
    table = read_toml(file)
    check_table(table, _KEYS, file, required=["schemas"])
    schemas = {entry: schema_files(folder / entry) for entry in table["schemas"]}
    if not schemas:
        raise ConformanceError(f"{file}: schemas names no schema file")
    for entry, files in schemas.items():
        if not (files and files[0].exists()):
            raise ConformanceError(f"{file}: schemas: there is no schema at {folder / entry}")
    for label in table.get("recorded", ()):
        if not _LABEL.fullmatch(label) or label in ("all", "none"):
            raise ConformanceError(f"{file}: recorded: {label!r} is not one runner's NAME or NAME@VERSION")
    return Suite(
        name=folder.resolve().name,
        target=portable(folder),
        schemas=tuple(dict.fromkeys(each for files in schemas.values() for each in files)),
        import_paths=tuple(folder / entry for entry in table.get("import_paths", ())),
        folder=folder,
        types=tuple(table.get("types", ())),
        checks=tuple(table.get("checks", ())),
        recorded=tuple(table.get("recorded", ())),
    )


def schema_files(path: Path) -> list[Path]:
    """The file itself, or the schema sources at any depth in a folder."""
    if not path.is_dir():
        return [path]
    sources = {each.suffixes[0] for each in FORMATS}
    return [file for file in visible_files(path) if file.suffix.lower() in sources]


def visible_files(folder: Path) -> Iterator[Path]:
    def refuse(error: OSError) -> NoReturn:
        raise ConformanceError(f"{error.filename}: {error.strerror}")

    for parent, folders, names in os.walk(folder, onerror=refuse):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        files = (Path(parent, name) for name in sorted(names) if not name.startswith("."))
        yield from (file for file in files if not (file.is_fifo() or file.is_socket()))


def _folder_of_schemas(folder: Path) -> list[Suite]:
    files = schema_files(folder)
    groups = {each.name: tuple(f for f in files if f.suffix.lower() in each.suffixes) for each in FORMATS}
    groups = {name: group for name, group in groups.items() if group}
    name = folder.resolve().name
    return [
        Suite(name if len(groups) == 1 else f"{name}-{format_name}", portable(folder), group)
        for format_name, group in groups.items()
    ]
