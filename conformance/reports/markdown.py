"""A summary in GitHub's Markdown, for a CI job page or a pull request."""

import re
from collections.abc import Iterable, Sequence

from conformance.model.report import Report
from conformance.reports import summary
from conformance.reports.drift import Drift
from conformance.reports.finding_text import describe, headline
from conformance.reports.matrix import Matrix, State, overview
from conformance.reports.wording import clipped, counted

_MOST_CAUSES = 50
"""GitHub drops a job summary that is over 1 MiB."""
_ICONS = {
    State.IDENTICAL: "🟢",
    State.EQUIVALENT: "🔵",
    State.ACCEPTED: "🟡",
    State.FAILED: "🔴",
    State.SKIPPED: "⚪",
}
_MARKUP = re.compile(r"[\\`*\[\]<>|&~$#]|:(?=\S)|(?<=www)\.|(?<![^\W_])_|_(?![^\W_])")
"""Also what starts a link or an emoji. An underscore inside a word means nothing, and stays readable."""


def render(report: Report, limit: int = 2**20) -> str:
    blocks = ["## Conformance", f"**{_escape(summary.outcome(report))}**"]
    blocks += [_matrix(report, matrix) for matrix in overview(report)]
    causes = summary.by_cause(report.failures)
    for first, *rest in causes[:_MOST_CAUSES]:
        blocks += [f"### {_escape(headline(first))}", _fenced(describe(first, rest))]
    if len(causes) > _MOST_CAUSES:
        blocks.append(f"The HTML and JSON reports have {counted(len(causes) - _MOST_CAUSES, 'more cause')}.")
    blocks += [_section(section) for section in summary.sections(report, brief=False)]
    if report.versions:
        blocks.append(f"Versions: {_escape(summary.versions(report))}")
    return _within(limit, blocks)


def render_drift(drift: Drift, limit: int = 2**20) -> str:
    return _within(limit, ["## Conformance drift", f"**{drift.outcome}**", *map(_section, drift.sections)])


def _within(limit: int, blocks: Sequence[str]) -> str:
    return ("\n\n".join(blocks) + "\n").encode()[:limit].decode(errors="ignore")


def _escape(text: str) -> str:
    return "<br>".join(_MARKUP.sub(r"\\\g<0>", line) for line in clipped(text))


def _fenced(text: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}text\n{text}\n{fence}"


def _table(head: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [map(_escape, head), ["---"] * len(head), *(map(_escape, row) for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _section(section: summary.Section) -> str:
    return f"### {_escape(section.title)}\n\n{_table(section.columns, section.rows)}"


def _matrix(report: Report, matrix: Matrix) -> str:
    table = []
    for row in matrix.rows:
        cells = [row.cells.get(runner) for runner in matrix.runners]
        words = [f"{_ICONS[cell.state]} {cell.word}" if cell else "" for cell in cells]
        fields = [] if row.type else [summary.exercised(report, row.suite)]
        table.append([row.type or row.suite, f"{row.cases:,}", *fields, *words])
    first = matrix.rows[0]
    if not first.type:
        return _table(["Suite", "Cases", "Fields", *matrix.runners], table)
    exercised = summary.exercised(report, first.suite)
    corner = f"{first.suite} ({exercised} fields)" if exercised else first.suite
    return _table([corner, "Cases", *matrix.runners], table)
