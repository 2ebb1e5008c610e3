"""`replay`: one saved case, alone."""

import shlex
from dataclasses import replace
from pathlib import Path
from typing import Any

from conformance.api.evolution import replay_break
from conformance.api.jobs import choose_runners
from conformance.config.project import folder_at, repository_root
from conformance.config.resolve import resolve_settings
from conformance.config.settings import Settings
from conformance.engine.cases.saved import BREAK_PREFIX, SavedBreak, SavedCase
from conformance.engine.jobs.replay import ReplayJob
from conformance.engine.judge.outcomes import PYTHON
from conformance.engine.run import run
from conformance.model.errors import ConformanceError
from conformance.model.labels import Label
from conformance.model.report import Report
from conformance.reports import json_file
from conformance.suites.loading import load_suites
from conformance.suites.targets import find_suites


def replay(finding: str, **options: Any) -> Report:
    """`finding` is the word in a replay command, or REPORT.json#ID. Only the caller can name a command."""
    token = _token(finding)
    if token.startswith(BREAK_PREFIX):
        return replay_break(SavedBreak.from_token(token), options)
    saved = SavedCase.from_token(token)
    folder = folder_at(saved.place, resolve_settings({}))
    imports = [folder / each for each in saved.import_paths]
    here = resolve_settings({**options, "suites": saved.target, "types": saved.type, "import_paths": imports})
    settings = replace(here, folder=folder, project=here.project if here.file else folder)
    suite = load_suites(find_suites(settings), settings)[0]
    if token != finding:  # A testee's command was then typed here, and not copied from a replay line.
        settings = replace(here, project=settings.project)
    _require_own_code(saved.runner, settings)
    testees = {name: command for name, command in settings.testees.items() if name == saved.runner}
    is_runner = not testees and saved.runner not in (suite.reference_name, PYTHON)
    settings = replace(settings, runners=(saved.runner,) if is_runner else (), testees=testees, jobs=1)
    runners, operation = choose_runners(settings, ()), suite.check_named(saved.check).operation.name
    if (is_runner or testees) and not (
        len(runners) == 1 and runners[0].format == suite.format.name and operation in runners[0].operations
    ):
        raise ConformanceError(
            f"{saved.runner}: not a {suite.format.name} runner with the {operation} operation"
        )
    report = run(ReplayJob(settings, [suite], runners, saved=saved))
    if report.problems:
        raise ConformanceError(f"{saved.runner}: {report.problems[0].message}")
    return report


def _require_own_code(label: str, settings: Settings) -> None:
    """To build shipped code is to run it, so a saved finding cannot lead to a stranger's."""
    if (folder := Label.parse(label).folder) and label not in (*(settings.runners or ()), *settings.testees):
        place = (settings.project / Path(folder).expanduser()).resolve()
        if not place.is_relative_to(repository_root(settings.project).resolve()):
            raise ConformanceError(
                f"{label}: its code lies outside the repository; list it under runners first"
            )


def _token(finding: str) -> str:
    path, marked, identity = finding.rpartition("#")
    if not marked:
        return finding
    for each in json_file.load(Path(path)).findings:
        if each.id == identity:
            try:
                return shlex.split(each.replay)[2]
            except (ValueError, IndexError):
                break
    raise ConformanceError(f"{path}: holds no finding {identity!r} to replay")
