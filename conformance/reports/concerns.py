"""The matrix that a report starts with: how each runtime does in each concern."""

from collections import defaultdict
from typing import NamedTuple

from conformance.model.checks import Concern
from conformance.model.labels import Label
from conformance.model.report import Report
from conformance.model.verdicts import Verdict
from conformance.reports.matrix import Cell, State, matrices
from conformance.reports.wording import counted

TITLES = {
    Concern.VALID: "ordinary data",
    Concern.SKEW: "version skew",
    Concern.OPERATIONS: "operations",
    Concern.JSON: "JSON",
    Concern.TEXT: "text",
    Concern.MALFORMED: "malformed input",
}


class Mark(NamedTuple):
    state: State
    word: str
    cell: Cell


class RunnerRow(NamedTuple):
    runner: str
    title: str
    """With its version."""
    cases: int
    marks: dict[Concern, Mark]


def by_concern(report: Report) -> list[RunnerRow]:
    """A finding counts under the first concern that shows it. Each format's runners follow its reference."""
    cells: dict[str, dict[Concern, Cell]] = defaultdict(lambda: {concern: Cell() for concern in Concern})
    for result in report.results:
        cells[result.runner][result.concern].add(result)
    for finding in report.findings:
        cells[finding.runner][finding.concern].findings[report.standing(finding)].append(finding)
    return [
        RunnerRow(
            runner,
            with_version(runner, report.versions.get(runner, "")),
            sum(cell.verdicts.total() for cell in cells[runner].values()),
            {concern: _mark(cell) for concern, cell in cells[runner].items()},
        )
        for matrix in matrices(report, by_type=False)
        for runner in matrix.runners
    ]


def with_version(runner: str, version: str) -> str:
    return runner if Label.parse(runner).version == version else f"{runner} {version}".rstrip()


def extent(report: Report) -> str:
    """What the matrix covers, in a line."""
    suites = sorted({result.suite for result in report.results})
    types = counted(len({(result.suite, result.type) for result in report.results}), "type")
    line = f"{suites[0] if len(suites) == 1 else counted(len(suites), 'suite')}: {types}"
    fields = sum(len(each.fields) for each in report.coverage.values())
    exercised = sum(len(each.exercised & each.fields) for each in report.coverage.values())
    return f"{line}, {exercised:,}/{fields:,} fields exercised" if report.coverage else line


def _mark(cell: Cell) -> Mark:
    """Cases that fail for what an earlier concern shows leave this one fine, if any other case passes."""
    if cell.state is State.SKIPPED:
        return Mark(cell.state, "-", cell)
    if cell.state in (State.ACCEPTED, State.REPORTED) or cell.failures:
        return Mark(cell.state, cell.word, cell)
    if cell.verdicts[Verdict.IDENTICAL] or cell.verdicts[Verdict.EQUIVALENT]:
        return Mark(State.IDENTICAL, "ok", cell)
    return Mark(State.SKIPPED, cell.worst, cell)
