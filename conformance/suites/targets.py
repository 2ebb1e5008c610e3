"""What a target stands for: a suite, a built-in suite, a schema, a workspace, or a folder of them."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from conformance.config.project import repository_root
from conformance.config.settings import Settings
from conformance.files import bundled
from conformance.formats import FORMATS, format_of
from conformance.model.errors import ConformanceError, suggestion
from conformance.repository import unignored_files
from conformance.suites.grouping import Group, groups_in, sources_of
from conformance.suites.listing import Listing, list_entry, list_folder, normal
from conformance.suites.suite import SUITE_FILE, Suite, built_in_suites, notes_on, read_suite, suite_file


def find_suites(settings: Settings) -> list[Suite]:
    """The suites of the settings' targets; without any, the built-in ones."""
    targets = settings.suites or [str(bundled("golden") / name) for name in built_in_suites()]
    found = (_suites_of(target, settings) for target in targets)
    suites = dict.fromkeys(suite for each in found for suite in each)
    for suite in suites:
        files = (settings.portable(path) for path in (*suite.schemas, *settings.import_paths))
        _require_utf8([suite.name, suite.target, *files])
    names = Counter(suite.name for suite in suites)
    return [
        replace(
            suite,
            name=suite.name if names[suite.name] == 1 else suite.target,
            import_paths=(*suite.import_paths, *settings.import_paths),
        )
        for suite in suites
    ]


def suites_at(target: str | Path, settings: Settings) -> list[Suite]:
    """The suites of one target that holds from the working folder."""
    return find_suites(replace(settings, suites=(str(target),), given=settings.given | {"suites"}))


def find_suite(target: str | Path, settings: Settings) -> Suite:
    suite, *others = suites_at(target, settings)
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


def _suites_of(target: str, settings: Settings) -> list[Suite]:
    if not target:
        raise ConformanceError("a target is empty; write . for the working folder")
    path = settings.origin("suites") / target
    suites = _suites_named(target, path, settings)
    project = _project_of(normal(path), settings)
    return [each if each.built_in else replace(each, project=project) for each in suites]


def _project_of(path: Path, settings: Settings) -> Path:
    """Its repository; without one, the project's folder if that holds it, and is not the user's home."""
    folder = path if path.is_dir() else path.parent
    root, home = repository_root(folder), Path(os.path.expanduser("~"))  # noqa: PTH111 (it never raises)
    holders = (root if (root / ".git").exists() else None, settings.project)
    return next((f for f in holders if f and folder.is_relative_to(f) and not home.is_relative_to(f)), folder)


def _suites_named(target: str, path: Path, settings: Settings) -> list[Suite]:
    if path.name.lower() == SUITE_FILE and path.is_file():
        return [_suite_in(path.parent, settings)]
    if suite_file(path).is_file():
        return [_suite_in(path, settings)]
    if path.is_dir() and (found := _suites_below(normal(path), settings)):
        return found
    if target in built_in_suites():
        return [_suite_in(bundled("golden") / target, settings)]
    if path.is_dir():
        raise ConformanceError(f"{path}: holds no {SUITE_FILE} and no schemas")
    if not path.exists():
        hint = suggestion(target, built_in_suites())
        raise ConformanceError(f"{path}: no such file, folder or built-in suite{hint}")
    if not _is_workspace(path):
        return [Suite(_name_of(path), settings.portable(path), (path,), sources=(path,))]
    listing = list_entry(path, [*FORMATS.values()])
    if not listing.schemas:
        raise ConformanceError(f"{path}: its modules hold no schemas")
    notes = tuple(notes_on(listing.left_out, (), settings.portable))
    return [
        Suite(_name_of(path), settings.portable(path), (*listing.schemas,), sources=(path,), left_out=notes)
    ]


def _is_workspace(path: Path) -> bool:
    return any(path.name in each.discovery.workspaces for each in FORMATS.values())


def _name_of(place: Path) -> str:
    if place.is_dir() or _is_workspace(place):
        return (place if place.is_dir() else place.parent).resolve().name
    return place.stem.removesuffix(".pb")


def _suite_in(folder: Path, settings: Settings) -> Suite:
    """A built-in suite goes by its name, unless something in the working folder has that name too."""
    is_named = folder.parent == bundled("golden") and not (settings.folder / folder.name).exists()
    return read_suite(folder, folder.name if is_named else settings.portable(folder), settings.portable)


def _suites_below(folder: Path, settings: Settings) -> list[Suite]:
    """Those of the schemas that belong to no suite, and then every suite below the folder.

    Replay takes a target's first suite that has the type, so the folder's own come first.
    """
    files = list(unignored_files(folder))
    homes = [file.parent for file in files if file.name.lower() == SUITE_FILE]
    suites = [_suite_in(home, settings) for home in homes]
    named = {schema.resolve() for suite in suites for schema in suite.schemas}
    listing = list_folder(folder, files, [*FORMATS.values()])
    rest = [
        file
        for file in listing.schemas
        if file.resolve() not in named and not any(file.is_relative_to(home) for home in homes)
    ]
    found = [*_bare_suites(folder, rest, listing, settings), *suites]
    notes = notes_on(
        listing.left_out, [each for suite in suites for each in suite.schemas], settings.portable
    )
    return [replace(each, left_out=(*each.left_out, *notes)) for each in found[:1]] + found[1:]


def _bare_suites(
    folder: Path, files: Sequence[Path], listing: Listing, settings: Settings
) -> Iterator[Suite]:
    formats = dict.fromkeys(each for each in FORMATS for file in files if format_of(file).name == each)
    for name in formats:
        schemas = {file: role for file, role in listing.schemas.items() if format_of(file).name == name}
        groups = groups_in(
            folder, {file: schemas[file] for file in files if file in schemas}, settings.import_paths
        )
        for group in groups:
            sources = sources_of(group, schemas)
            place = folder if len(groups) == 1 else _narrowed(group, sources, folder)
            title = _name_of(place)
            if place == folder and len(formats) > 1:
                title += f"-{name}"
            elif place == folder and any(
                each.place.parent == folder and _is_workspace(each.place)
                for each in groups
                if each is not group
            ):
                title += "-other"
            yield Suite(title, settings.portable(place), tuple(group.files), sources=sources)


def _narrowed(group: Group, sources: Sequence[Path], folder: Path) -> Path:
    """What is left beside workspaces and clashes goes by its own folder, if it has one."""
    return sources[0] if group.place == folder and len(sources) == 1 else group.place


def place_of(suite: Suite, settings: Settings) -> str:
    """Where a suite lies, whatever the working folder. A built-in suite has only its name."""
    if suite.built_in:
        return suite.name
    return replace(settings, folder=settings.project).portable(
        Path(os.path.normpath(settings.folder / suite.target))
    )
