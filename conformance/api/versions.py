"""Finds and loads the two versions of each schema that `evolve` compares."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from conformance.config.settings import Settings
from conformance.engine.cases.saved import Origin
from conformance.files import bundled
from conformance.formats import format_of
from conformance.model.errors import ConformanceError, SchemaError
from conformance.suites.commits import Commit
from conformance.suites.history import history
from conformance.suites.loading import LoadedSuite, load_suites
from conformance.suites.roots import namesakes
from conformance.suites.suite import SUITE_FILE, Suite
from conformance.suites.targets import find_suite, find_suites

FORWARD, BACKWARD = "old data, new reader", "new data, old reader"


class Versions(NamedTuple):
    old: LoadedSuite
    new: LoadedSuite
    origin: Origin


class Sources(NamedTuple):
    """Where the versions come from: two targets, or any number of them and a commit."""

    targets: Sequence[str]
    against: str | None
    old_imports: Sequence[Path]
    new_imports: Sequence[Path]


@contextmanager
def open_versions(
    sources: Sources, settings: Settings
) -> Iterator[tuple[list[Versions], list[tuple[str, str]]]]:
    """Gives the versions, and a note on each suite that has only one."""
    if sources.against is None:
        yield [_of_targets(sources, settings)], []
        return
    if sources.targets:
        settings = replace(settings, suites=tuple(sources.targets), given=settings.given | {"suites"})
    if not settings.suites:
        raise ConformanceError("the project lists no suites; name a schema, a folder of them or a suite")
    commit, suites = Commit(sources.against, settings.folder), find_suites(settings)
    with history(commit, suites, settings) as past:
        versions, added = [], []
        for suite in suites:
            if (then := past.earlier(suite)) is None:
                added.append(suite.name)
                continue
            old = _with(then, f"{suite.name}: {FORWARD}", sources.old_imports)
            new = _with(suite, f"{suite.name}: {BACKWARD}", sources.new_imports)
            # An import that git does not track has only today's version.
            loaded = _load(replace(old, target=f"{commit.ref}:{suite.target}"), settings, suite.import_paths)
            wire_format = format_of(suite.schemas[0]).name
            origin = ("against", commit.id), ("target", suite.target), ("format", wire_format)
            versions.append(_versions(loaded, _load(new, settings), origin))
        if not versions:
            raise ConformanceError(f"{commit.ref}: has no schema of {', '.join(added)} to compare with")
        notes = [(name, f"it is new since {commit.ref}, so nothing is compared") for name in added]
        notes += [
            (
                name,
                f"it was deleted or unlisted since {commit.ref}, so its data is not checked",
            )
            for name in past.gone(suites)
        ]
        yield versions, notes


def _of_targets(sources: Sources, settings: Settings) -> Versions:
    if len(sources.targets) != 2:
        raise ConformanceError("evolve takes OLD and NEW, or --against GIT_REF")
    before, after = sources.targets
    first = _with(_find(before, settings), FORWARD, sources.old_imports)
    second = _with(_find(after, settings), BACKWARD, sources.new_imports)
    old, new = _load_beside(first, second, settings), _load_beside(second, first, settings)
    versions = _versions(old, new, (("target", before), ("target", after)))
    if not (settings.types or namesakes(old, new)) and (old.types or new.types):
        raise ConformanceError(
            f"no type of {before} has the name of one in {after}; pair them with --type OLD=NEW"
        )
    return versions


def _versions(old: LoadedSuite, new: LoadedSuite, origin: Origin) -> Versions:
    if old.format is not new.format:
        raise ConformanceError(f"{new.suite.target}: not a {old.format.name} schema like {old.suite.target}")
    return Versions(old, new, origin)


def _find(target: str, settings: Settings) -> Suite:
    built_in = {path.parent.name: path for path in bundled("golden").glob(f"versions/*/{SUITE_FILE}")}
    path = settings.folder / target
    found = path if target and path.exists() else built_in.get(target, target)
    return replace(find_suite(found, replace(settings, import_paths=())), target=target)


def _with(suite: Suite, name: str, import_paths: Sequence[Path]) -> Suite:
    """Its goldens are left out, since the change may have outdated them."""
    imports = (*suite.import_paths, *import_paths)
    return replace(suite, name=name, import_paths=imports, folder=None)


def _load_beside(suite: Suite, other: Suite, settings: Settings) -> LoadedSuite:
    """A folder that holds only the other version would lend its files to this one, so it is a last resort."""

    def holds(folder: Path, version: Suite) -> bool:
        return version.schemas[0].resolve().is_relative_to(folder.resolve())

    foreign = [each for each in settings.import_paths if holds(each, other) and not holds(each, suite)]
    own = [each for each in settings.import_paths if each not in foreign]
    return _load(replace(suite, import_paths=(*suite.import_paths, *own)), settings, foreign)


def _load(suite: Suite, settings: Settings, last_resort: Sequence[Path] = ()) -> LoadedSuite:
    whole = replace(settings, types=(), inputs=())
    try:
        return load_suites([suite], whole)[0]
    except SchemaError:
        if not last_resort:
            raise
        home = Path(os.path.commonpath([os.path.normpath(path.parent) for path in suite.schemas]))
        return load_suites([replace(suite, import_paths=(*suite.import_paths, home, *last_resort))], whole)[0]
