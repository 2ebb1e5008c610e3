"""A bare `init`: the gate for a whole repository, from its schemas and the code that it ships."""

import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from itertools import chain, count
from pathlib import Path
from random import Random
from typing import Any

from conformance.api.jobs import SHIPPED, shipped_runners
from conformance.api.scaffold import new_suite, seen_from
from conformance.config.project import add_to_settings, project_root
from conformance.config.resolve import resolve_settings
from conformance.config.settings import Settings
from conformance.model.causes import NO_CODE
from conformance.model.errors import ConformanceError
from conformance.model.round_trips import GENERATED
from conformance.runtimes.catalog.selection import find_definition, select_runners
from conformance.runtimes.shipped.locks.ecosystem import UnknownVersionError
from conformance.runtimes.shipped.signs import has_code_for
from conformance.suites.baseline import Entry, read_baseline, write_baseline
from conformance.suites.loading import LoadedSuite, load_suites
from conformance.suites.targets import suites_at

_SUITES_FOLDER = "golden"


@dataclass
class Setup:
    """What was chosen, each with a few words on why. Paths are as seen from the project's file."""

    file: Path = Path()
    suites: dict[str, str] = field(default_factory=dict)
    runners: dict[str, str] = field(default_factory=dict)
    left_out: list[str] = field(default_factory=list)


def set_up(**options: Any) -> Setup:
    """Nothing is overwritten, and a failure leaves nothing behind."""
    settings = resolve_settings(options)
    if settings.suites:
        raise ConformanceError(
            f"{settings.file}: it lists suites already; `conformance init DIR SCHEMA` adds another"
        )
    root = project_root(settings)
    settings = replace(settings, folder=root, project=root)
    suites = load_suites(suites_at(".", settings), settings)
    setup = Setup(
        left_out=[f"{each.suite.target}, which declares no types" for each in suites if not each.types]
    )
    setup.left_out += [each for suite in suites for each in suite.suite.left_out]
    if not (suites := [each for each in suites if each.types]):
        raise ConformanceError(f"{root}: none of its schemas declares a type")
    idle = _choose_runners(settings, suites, setup) if settings.runners is None else []
    entries = []
    with ExitStack() as undo:
        for suite in suites:
            folder = suite.suite.folder or _free_folder(root, suite.name)
            if not suite.suite.folder:
                undo.enter_context(new_suite(settings, folder, suite, _table(settings, folder, suite)))
            setup.suites[place := seen_from(root, folder)] = _describe(settings, suite)
            entries += [_without_code(name, suite, place) for name, each in idle if each is suite]
        setup.suites["."] = "any schema that is added later, outside those"
        if entries:
            earlier = read_baseline(settings.baseline_file) if settings.baseline_file.exists() else []
            write_baseline(settings.baseline_file, [*earlier, *entries])
            setup.left_out += [
                f"{each.runner} in {each.place}, for which it has no code; the baseline says so"
                for each in entries
            ]
        imports = [
            seen_from(root, each) for each in settings.import_paths if "import_paths" in settings.given
        ]
        compilers = {name: choice for name, choice in settings.compilers.items() if name in settings.given}
        setup.file = add_to_settings(
            settings, compilers, suites=[*setup.suites], runners=[*setup.runners], import_paths=imports
        )
    return setup


def _without_code(runner: str, suite: LoadedSuite, place: str) -> Entry:
    """An entry, unlike a setting, goes stale once the runner has code for the suite."""
    type_name, schema = suite.types[0], suite.schema
    return Entry(
        runner=runner,
        verdict=NO_CODE.verdict,
        cause=NO_CODE,
        kind="schema",
        versions=(),
        reason="It had no code for these schemas when the gate was set up.",
        suite=Path(place).name,
        type=type_name,
        check=GENERATED,
        input=schema.encode(type_name, schema.generate(type_name, Random(0), 0)),
        argument=b"",
        place=place,
    )


def _free_folder(root: Path, name: str) -> Path:
    names = chain([name], (f"{name}-{number}" for number in count(2)))
    return next(path for each in names if not os.path.lexists(path := root / _SUITES_FOLDER / each))


def _table(settings: Settings, folder: Path, suite: LoadedSuite) -> dict[str, Any]:
    imports = [each for each in suite.suite.import_paths if each not in settings.import_paths]
    return {
        "schemas": [seen_from(folder, each) for each in suite.suite.sources],
        "format": suite.format.name,
        "import_paths": [seen_from(folder, each) for each in imports],
    }


def _describe(settings: Settings, suite: LoadedSuite) -> str:
    types = f"{len(suite.types):,} {suite.format.name} type{'s' * (len(suite.types) != 1)}"
    if suite.suite.folder:
        return f"{types}, as it was"
    first, *others = map(settings.portable, suite.suite.sources)
    return f"{types}, from {first}" + (f" and {len(others):,} more" if others else "")


def _choose_runners(
    settings: Settings, suites: Sequence[LoadedSuite], setup: Setup
) -> list[tuple[str, LoadedSuite]]:
    """Gives each chosen runner's name with each suite of its format that it has no code for."""
    chooser, served, idle = shipped_runners(settings), set(), []
    for label, found in chooser.discover():
        wire_format = find_definition(label.runner, settings.runner_folders)[0].manifest.format
        own = [each for each in suites if each.format.name == wire_format]
        lacking = [each for each in own if found.files and not has_code_for(found.files, each.schema)]
        if len(lacking) == len(own):
            setup.left_out.append(f"{label}, whose code has none of the schemas' types")
            continue
        served.add(wire_format)
        idle += [(label.name, each) for each in lacking]
        try:
            code = chooser.select(str(label)).shipped
            setup.runners[str(label)] = code.origin if code else ""
        except UnknownVersionError as error:  # It stays in the gate, which then asks for the version too.
            setup.runners[str(label)] = str(error).removeprefix(f"{label}: ")
    setup.left_out += [f"{each}, which no runner takes" for each in chooser.untested()]
    setup.runners |= dict(_stand_ins(settings, {each.format.name for each in suites} - served))
    setup.runners[SHIPPED] = "any generated code that is added later"
    return idle


def _stand_ins(settings: Settings, formats: set[str]) -> Iterator[tuple[str, str]]:
    for runner in select_runners(None, settings.runner_folders, formats):
        yield runner.label, f"the default, since no {runner.format} code was found"
