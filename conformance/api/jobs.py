"""From settings and loaded suites to the job of `check`. pytest takes the same way."""

import logging
from collections.abc import Container, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from conformance.config.project import repository_root
from conformance.config.settings import Settings
from conformance.engine.jobs.check import CheckJob
from conformance.engine.judge.outcomes import PYTHON
from conformance.formats import COMPILERS
from conformance.model.errors import ConformanceError
from conformance.model.labels import Label
from conformance.runtimes.catalog.runner import Runner
from conformance.runtimes.catalog.selection import select_runners
from conformance.runtimes.protocol.testee import testee_runner
from conformance.suites.baseline import Entry, read_baseline
from conformance.suites.loading import LoadedSuite

if TYPE_CHECKING:
    from conformance.runtimes.shipped.selection import ShippedRunners

SHIPPED = "shipped"


def resolve_job(settings: Settings, suites: Sequence[LoadedSuite], is_whole: bool) -> CheckJob:
    runners = choose_runners(settings, {suite.format.name for suite in suites})
    job = CheckJob(settings, suites, runners, load_baseline(settings), untested=untested_code(settings))
    return asking(job, is_whole)


def asking(job: CheckJob, is_whole: bool) -> CheckJob:
    """Makes sure that the runners and checks that were asked for by name get something to do.

    What the project's file asks for need not suit a target that was named alone, so that counts only if
    the job `is_whole`: it has all of the project's suites.
    """
    settings = job.settings
    if SHIPPED in (settings.runners or ()):
        job = _without_other_code(job)
    names = {*(settings.runners or ()), *settings.testees}
    asked = [each for each in job.runners if each.label in names and (is_whole or _is_given(each, settings))]
    require_format(asked, job.suites)
    return replace(job, asked_checks=_asked_checks(settings, job.suites, is_whole))


def _without_other_code(job: CheckJob) -> CheckJob:
    """Code that `shipped` found for other schemas than the job's is named, and not run."""
    from conformance.runtimes.shipped.signs import has_code_for

    runners, untested = [], [*job.untested]
    for runner in job.runners:
        schemas = [each.schema for each in job.suites if each.format.name == runner.format]
        if not ((code := runner.shipped) and code.is_found):
            runners.append(runner)
        elif not any(not code.files or has_code_for(code.files, each) for each in schemas):
            untested += [f"{runner.label} (code for other schemas)"] if schemas else []
        elif code.refusal:
            raise ConformanceError(code.refusal)
        else:
            logging.getLogger("conformance").info("Found %s: %s", runner.label, code.origin)
            runners.append(runner)
    if not runners:
        others = "".join(f"; not checked: {each}" for each in untested)
        raise ConformanceError(
            f"shipped: {job.settings.project} holds no generated code for these schemas{others}"
        )
    return replace(job, runners=runners, untested=untested)


def is_shipped(label: str) -> bool:
    return label == SHIPPED or Label.parse(label).folder is not None


def load_baseline(settings: Settings) -> list[Entry]:
    """A baseline that was named must exist, unless this run is to write it."""
    must_exist = settings.baseline is not None and not settings.accept
    return read_baseline(settings.baseline_file) if must_exist or settings.baseline_file.exists() else []


def choose_runners(settings: Settings, formats: Container[str]) -> list[Runner]:
    """`formats` narrows only the default runners, and those that `shipped` finds."""
    names, folders = settings.runners, settings.runner_folders
    runners = select_runners(names and [each for each in names if not is_shipped(each)], folders, formats)
    if shipped := [*filter(is_shipped, dict.fromkeys(names or ()))]:
        chooser = shipped_runners(settings)
        runners += (chooser.select(each) for each in shipped if each != SHIPPED)
        runners += chooser.all(formats, runners) if SHIPPED in shipped else ()
    for name in settings.testees:
        if name in (PYTHON, *COMPILERS, *(runner.label for runner in runners)):
            raise ConformanceError(f"the testee {name} needs another name: a runner or compiler has that one")
    return runners + [
        testee_runner(name, command, settings.origin(f"testees.{name}"))
        for name, command in settings.testees.items()
    ]


def shipped_runners(settings: Settings) -> "ShippedRunners":
    from conformance.runtimes.shipped.selection import ShippedRunners

    return ShippedRunners(settings.project, repository_root(settings.project), settings.runner_folders)


def untested_code(settings: Settings) -> list[str]:
    return shipped_runners(settings).untested() if SHIPPED in (settings.runners or ()) else []


def require_format(asked: Sequence[Runner], suites: Sequence[LoadedSuite]) -> None:
    """Of the runners that were asked for by name, one at least must have something to do."""
    if asked and not any(runner.format == suite.format.name for suite in suites for runner in asked):
        raise ConformanceError(
            f"{asked[0].label} is a {asked[0].format} runtime, and no schema is of that format"
        )


def _is_given(runner: Runner, settings: Settings) -> bool:
    return (f"testees.{runner.label}" if runner.is_testee else "runners") in settings.given


def _asked_checks(settings: Settings, suites: Sequence[LoadedSuite], is_whole: bool) -> set[tuple[str, str]]:
    """A built-in suite's own checks are an offer, since it is run with all kinds of runners."""
    is_meant = is_whole or "checks" in settings.given
    anywhere = {
        ("", name)
        for name in settings.checks
        if is_meant or any(name in each.format.switches for each in suites)
    }
    own = {(each.name, name) for each in suites if not each.suite.built_in for name in each.suite.checks}
    left_out = {check.switch for each in suites for check in each.switched_on if check not in each.checks}
    named = {("", name) for name in settings.only if is_whole or "only" in settings.given}
    return {(suite, name) for suite, name in anywhere | own if name not in left_out} | named
