"""A project as one pytest session sees it: its settings under the options, and its suites."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import pytest

from conformance.api.jobs import asking, choose_runners, load_baseline, untested_code
from conformance.config.project import find_project_file
from conformance.config.resolve import OPTION_KEYS, resolve_settings
from conformance.config.settings import Settings
from conformance.engine.jobs.check import CheckJob
from conformance.formats import FORMATS
from conformance.suites.loading import LoadedSuite, load_suites
from conformance.suites.suite import Suite
from conformance.suites.targets import find_suite, find_suites

_PROJECTS = pytest.StashKey[dict[Path | None, "OpenProject"]]()
_PREFIX = "conformance_"


class OpenProject:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.test_ids: set[str] = set()
        """Of all its tests, selected or not."""
        self._loaded: dict[str, LoadedSuite] = {}

    @classmethod
    def around(cls, file: Path, config: pytest.Config) -> "OpenProject":
        """The nearest project at or above the file, or else that of the working folder."""
        here = config.invocation_params.dir
        nearest, _ = find_project_file(file.parent)
        if nearest == find_project_file(here)[0]:
            nearest = None
        projects = config.stash.setdefault(_PROJECTS, {})
        if nearest not in projects:
            settings = resolve_settings(_options(config), here, nearest and nearest.parent)
            # Another project's files are named as `conformance check` would name them there.
            projects[nearest] = cls(replace(settings, folder=settings.project) if nearest else settings)
        return projects[nearest]

    @cached_property
    def configured(self) -> Sequence[Suite]:
        return find_suites(self.settings) if self.settings.file else []

    def suite_at(self, file: Path) -> Suite:
        """A configured suite keeps the name that the baseline knows it by."""
        suite = find_suite(file, self.settings)
        return next((each for each in self.configured if _place(each) == _place(suite)), suite)

    def load(self, suite: Suite) -> LoadedSuite:
        """Results go by a suite's name, so no two get the same."""
        if suite.name in self._loaded and self._loaded[suite.name].suite != suite:
            suite = replace(suite, name=f"{suite.name} ({suite.target})")
        if suite.name not in self._loaded:
            (self._loaded[suite.name],) = load_suites([suite], self.settings)
        return self._loaded[suite.name]

    @cached_property
    def bare_job(self) -> CheckJob:
        """Its runners and its baseline, which decide what tests a suite has."""
        settings = self.settings
        runners = choose_runners(settings, FORMATS)
        return CheckJob(settings, [], runners, load_baseline(settings), untested=untested_code(settings))

    @cached_property
    def job(self) -> CheckJob:
        """What `conformance check` would do with the suites that were collected."""
        suites = list(self._loaded.values())
        is_whole = bool(self.configured) and {each.name for each in self.configured} <= self._loaded.keys()
        return asking(replace(self.bare_job, suites=suites), is_whole)


def _options(config: pytest.Config) -> dict[str, Any]:
    given = vars(config.option).items()
    options = {key.removeprefix(_PREFIX): value for key, value in given if key.startswith(_PREFIX)}
    options = {key: value for key, value in options.items() if key in OPTION_KEYS}
    jobs = 1 if hasattr(config, "workerinput") else None
    return options | {"fingerprints": bool(config.option.conformance_json), "jobs": jobs}


def _place(suite: Suite) -> list[Path]:
    return [path.resolve() for path in ([suite.folder] if suite.folder else suite.schemas)]
