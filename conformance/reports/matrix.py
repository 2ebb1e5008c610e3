"""The runner by suite, or runner by type, matrix."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from conformance.model.report import Finding, Report, Result, Standing
from conformance.model.verdicts import Verdict, worst


class State(StrEnum):
    IDENTICAL = "identical"
    EQUIVALENT = "equivalent"
    ACCEPTED = "accepted"
    REPORTED = "reported"
    FAILED = "failed"
    SKIPPED = "skipped"


@dataclass(slots=True)
class Cell:
    verdicts: Counter[Verdict] = field(default_factory=Counter)
    skips: Counter[str] = field(default_factory=Counter)
    findings: dict[Standing, list[Finding]] = field(default_factory=lambda: {each: [] for each in Standing})

    def add(self, result: Result) -> None:
        self.verdicts.update(result.verdicts)
        self.skips.update(result.skips)

    @property
    def failures(self) -> list[Finding]:
        return self.findings[Standing.FAILED]

    @property
    def all_findings(self) -> list[Finding]:
        return [finding for each in self.findings.values() for finding in each]

    @property
    def state(self) -> State:
        for standing in (Standing.FAILED, Standing.ACCEPTED, Standing.REPORTED):
            if self.findings[standing]:
                return State(standing)
        if not self.verdicts.total() and not self.all_findings:
            return State.SKIPPED
        return State.FAILED if self.worst.fails() else State(self.worst)

    @property
    def worst(self) -> Verdict:
        return worst([*+self.verdicts, *(finding.verdict for finding in self.all_findings)])

    @property
    def word(self) -> str:
        """The state, or in capitals the verdict that fails."""
        if self.state is not State.FAILED:
            return self.state
        return worst([finding.verdict for finding in self.failures] or [self.worst]).upper()


class Row(NamedTuple):
    suite: str
    type: str
    """Empty where the row is a whole suite."""
    cells: dict[str, Cell]
    """By runner."""

    @property
    def cases(self) -> int:
        return sum(cell.verdicts.total() for cell in self.cells.values())


class Matrix(NamedTuple):
    runners: list[str]
    rows: list[Row]


def rows(report: Report, by_type: bool) -> list[Row]:
    cells: dict[tuple[str, str], dict[str, Cell]] = defaultdict(lambda: defaultdict(Cell))
    for result in report.results:
        cells[result.suite, result.type if by_type else ""][result.runner].add(result)
    for finding in report.findings:
        for type_name in {finding.type, *finding.types} if by_type else {""}:
            cells[finding.suite, type_name][finding.runner].findings[report.standing(finding)].append(finding)
    return [Row(*key, dict(cells[key])) for key in sorted(cells)]


def matrices(report: Report, by_type: bool) -> list[Matrix]:
    """Rows that share no runner, as those of two formats do, go into separate matrices."""
    all_rows = rows(report, by_type)
    groups: list[set[str]] = []
    for row in all_rows:
        apart = [group for group in groups if group.isdisjoint(row.cells)]
        groups = [*apart, set(row.cells).union(*(group for group in groups if group not in apart))]
    found = [
        Matrix(
            sorted(group, key=lambda runner: (runner not in report.compilers, runner)),
            [row for row in all_rows if not group.isdisjoint(row.cells)],
        )
        for group in groups
    ]
    return sorted(found, key=lambda matrix: matrix.runners, reverse=True)


def overview(report: Report, most_types: int = 16) -> list[Matrix]:
    """By type for one small suite, otherwise by suite."""
    types = {(result.suite, result.type) for result in report.results}
    return matrices(report, by_type=len({suite for suite, _ in types}) == 1 and len(types) <= most_types)
