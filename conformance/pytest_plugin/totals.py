"""Adds up the session's runs, also those of xdist's workers, and takes each project's through the gate."""

import pickle
from collections import defaultdict
from pathlib import Path

import pytest

from conformance.engine.gate.completeness import gaps
from conformance.files import write_atomically
from conformance.model.errors import ConformanceError
from conformance.model.report import Report, combine
from conformance.reports import json_file, summary
from conformance.reports.wording import printable

_NAME = "conformance-totals"


class Totals:
    def __init__(self) -> None:
        self._parts: dict[tuple[str, str], Report] = {}
        """By project and first test, since under some of xdist's schedulers two workers run one batch."""
        self._summary = ""
        self._errors: list[str] = []

    @classmethod
    def of(cls, config: pytest.Config) -> "Totals":
        totals: Totals | None = config.pluginmanager.get_plugin(_NAME)
        if totals is None:
            config.pluginmanager.register(totals := cls(), _NAME)
        return totals

    def add(self, project: Path, first_test: str, report: Report) -> None:
        self._parts[str(project), first_test] = report

    def receive(self, sent: bytes) -> None:
        self._parts |= pickle.loads(sent)

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        config = session.config
        if hasattr(config, "workeroutput"):
            config.workeroutput["conformance"] = pickle.dumps(self._parts)
            return
        by_project = defaultdict(list)
        for (project, _), part in sorted(self._parts.items()):
            by_project[project].append(part)
        # Each project has a gate of its own. Its problems are no one test's fault, so they fail the session.
        wholes = [combine(parts) for parts in by_project.values()]
        problems = [problem for whole in wholes for problem in gaps(whole)]
        report = combine(wholes)
        report.problems += problems
        self._errors = [
            ": ".join(filter(None, [each.suite, each.subject, each.message])) for each in problems
        ]
        self._summary = summary.tally(report)
        if path := config.option.conformance_json:
            self._write(config.invocation_params.dir / path, report)
        if self._errors and session.exitstatus == pytest.ExitCode.OK:
            session.exitstatus = pytest.ExitCode.TESTS_FAILED

    def pytest_terminal_summary(self, terminalreporter: "pytest.TerminalReporter") -> None:
        terminalreporter.write_line(f"conformance: {printable(self._summary)}")
        for error in self._errors:
            terminalreporter.write_line(f"conformance: ERROR: {printable(error)}", red=True, bold=True)

    def _write(self, path: Path, report: Report) -> None:
        try:
            write_atomically(path, json_file.dumps(report).encode())
        except ConformanceError as error:
            self._errors.append(str(error))
