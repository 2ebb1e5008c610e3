"""`evolve`: from two versions of a schema to a report."""

import os
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from conformance.api.jobs import choose_runners, is_shipped, load_baseline, require_format
from conformance.api.values import StrPath, paths, several
from conformance.api.versions import BACKWARD, FORWARD, Sources, Versions, open_versions
from conformance.config.project import folder_at
from conformance.config.resolve import resolve_settings
from conformance.config.settings import Settings
from conformance.engine.cases.saved import SavedBreak, not_saved
from conformance.engine.gate.breaks import apply_breaks
from conformance.engine.gate.completeness import gaps
from conformance.engine.jobs.evolve import EvolveJob
from conformance.engine.jobs.replay_break import ReplayBreakJob
from conformance.engine.judge.outcomes import PYTHON
from conformance.engine.run import Progress, run
from conformance.formats import COMPILERS
from conformance.model.errors import ConformanceError, nearest_or_all
from conformance.model.evolution import DECLARATIONS
from conformance.model.report import Report, combine
from conformance.suites.loading import input_files
from conformance.suites.roots import named_roots, roots_by_name
from conformance.suites.type_names import find_type, matching_types

__all__ = ["BACKWARD", "FORWARD", "evolve", "replay_break", "roots_by_name"]

_OPTIONS = ("import_paths", "types", "cases", "seed", "jobs", "inputs", "checks", "baseline", "accept")


def evolve(
    *targets: StrPath,
    old: StrPath | None = None,
    new: StrPath | None = None,
    against: str | None = None,
    old_import_paths: Iterable[StrPath] = (),
    new_import_paths: Iterable[StrPath] = (),
    runners: Sequence[str] = (),
    progress: Progress | None = None,
    **options: Any,
) -> Report:
    """Does what `conformance evolve` does: `evolve(old, new)`, or `evolve(*targets, against=git_ref)`.

    Each of `types` is a name, or `OLD=NEW` for a renamed type. The other options are `import_paths`, `cases`,
    `seed`, `jobs`, `inputs`, `checks`, `baseline`, `accept` and the compilers.
    """
    started = time.monotonic()
    for name in options.keys() - {*_OPTIONS, *COMPILERS}:
        raise ConformanceError(
            f"evolve has no option {name!r}{nearest_or_all(name, [*_OPTIONS, *COMPILERS])}"
        )
    for name in set(several(options.get("checks") or ())) - {"json"}:
        raise ConformanceError(f"evolve has no optional check {name!r}; it has json")
    settings = replace(resolve_settings({**options, "runners": runners}), testees={})
    named = [os.fspath(each) for each in (old, *targets, new) if each is not None]
    imports = (
        [settings.folder / each for each in paths(given)] for given in (old_import_paths, new_import_paths)
    )
    sources, baseline = Sources(named, against, *imports), load_baseline(settings)
    with open_versions(sources, settings) as (versions, notes):
        jobs = _jobs(versions, sources, settings)
        report = combine(run(job, progress) for job in jobs)
    report.notes.update(dict.fromkeys(notes, 0))
    report.problems += gaps(report)
    apply_breaks(settings, jobs, baseline, report)
    report.seconds = time.monotonic() - started
    return report


def replay_break(saved: SavedBreak, options: Mapping[str, Any]) -> Report:
    """Runs one finding of `evolve` again. `options` may name the compilers."""

    def stored(key: str) -> list[str]:
        return [value for each, value in saved.origin if each == key]

    runners = [] if saved.runner == PYTHON else [saved.runner]
    folder = folder_at(saved.place, resolve_settings({}))
    own = {
        "import_paths": [folder / each for each in stored("import")],
        "types": stored("type"),
        "checks": stored("check"),
    }
    settings = replace(
        resolve_settings({**options, **own, "runners": runners, "jobs": 1}), folder=folder, testees={}
    )
    imports = ([settings.folder / each for each in stored(key)] for key in ("old-import", "new-import"))
    sources = Sources(stored("target"), next(iter(stored("against")), None), *imports)
    if not sources.targets:
        raise not_saved(saved.token())
    with open_versions(sources, settings) as (versions, _):
        # A folder may hold suites, and schemas of both formats, beside the one that is meant.
        meant = [each for each in versions if set(each.origin) <= set(saved.origin)]
        if not meant:
            raise ConformanceError(f"{sources.targets[0]}: no longer holds the finding's schema")
        (job,) = _jobs(meant[:1], sources, settings)
        replay = ReplayBreakJob(job.settings, job.suites, job.runners, roots=job.roots, saved=saved)
        report = replay.declared() if saved.check == DECLARATIONS else run(replay)
    if report.problems:
        raise ConformanceError(f"{saved.runner}: {report.problems[0].message}")
    return report


def _jobs(versions: Sequence[Versions], sources: Sources, settings: Settings) -> list[EvolveJob]:
    for name in settings.runners or ():
        if is_shipped(name):
            raise ConformanceError(f"{name}: shipped code has only one version of the schema; name a runtime")
    runners = choose_runners(settings, ())
    asked = [each for each in runners if each.label in (settings.runners or ())]
    require_format(asked, [each.new for each in versions])
    chosen = _with_types(versions, settings.types)
    if settings.inputs and (len(chosen) > 1 or len(settings.types) > 1):
        raise ConformanceError("--input needs one schema and one type")
    jobs = []
    for (old, new, origin), types in chosen:
        roots, input_type = named_roots(old, new, types) if types else roots_by_name(old, new), ""
        if settings.inputs:
            input_type = next(iter(roots)) if types else find_type(old.schema, None, old.suite.target)
            if input_type not in roots:
                raise ConformanceError(f"{input_type} pairs with no type; name it with --type OLD=NEW")
            old = replace(old, inputs=input_files(settings.inputs, old.suite))
        folders = {
            "import": settings.import_paths,
            "old-import": sources.old_imports,
            "new-import": sources.new_imports,
        }
        origin += tuple((key, settings.portable(path)) for key, each in folders.items() for path in each)
        origin += tuple(("type", each) for each in types)
        origin += (("check", "json"),) if "json" in new.switches else ()
        own = [each for each in runners if each.format == new.format.name]
        # The baseline is applied once, to the report of all jobs.
        unaccepting = replace(settings, accept=False)
        jobs.append(
            EvolveJob(unaccepting, (old, new), own, roots=roots, input_type=input_type, origin=origin)
        )
    return jobs


def _with_types(versions: Sequence[Versions], types: Sequence[str]) -> list[tuple[Versions, list[str]]]:
    """Gives each suite those of `types` that it has. If any are named, a suite with none is left out."""
    chosen: list[tuple[Versions, list[str]]] = [(each, []) for each in versions]
    for name in types:
        having = [own for each, own in chosen if matching_types(each.old.schema, name.partition("=")[0])]
        for own in having or [chosen[0][1]]:  # Pairing it there says what is wrong with the name.
            own.append(name)
    return [(each, own) for each, own in chosen if own or not types]
