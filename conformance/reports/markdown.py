"""A summary in GitHub's Markdown, for a CI job page or a pull request."""

import re
from collections.abc import Iterable, Sequence

from conformance.model.checks import Concern
from conformance.model.report import Report, Standing
from conformance.model.root_causes import root_causes
from conformance.reports import summary
from conformance.reports.concerns import TITLES, by_concern, extent
from conformance.reports.drift import Drift
from conformance.reports.finding_text import describe, gist, headline
from conformance.reports.matrix import Matrix, State, overview
from conformance.reports.wording import clipped

LIMIT = 2**20
"""GitHub drops a job summary that is larger."""
_MOST_IN_FULL = 50
_CUT = "\n_The rest does not fit here. The HTML and JSON reports have it._\n"
_ICONS = {
    State.IDENTICAL: "🟢",
    State.EQUIVALENT: "🔵",
    State.ACCEPTED: "🟡",
    State.REPORTED: "🟣",
    State.FAILED: "🔴",
    State.SKIPPED: "⚪",
}
_MARKUP = re.compile(r"[\\`*\[\]<>|&~$#]|:(?=\S)|(?<=www)\.|(?<![^\W_])_|_(?![^\W_])")
"""Also what starts a link or an emoji. An underscore inside a word means nothing, and stays readable."""


def render(report: Report, limit: int = LIMIT) -> str:
    blocks = ["## Conformance", f"**{_escape(summary.outcome(report))}**"]
    if report.is_evolution:
        blocks += [_matrix(report, matrix) for matrix in overview(report)]
    else:
        blocks += [_concerns(report), _escape(extent(report))]
    failing = [root for root in root_causes(report) if root.standing is Standing.FAILED]
    for root in failing[:_MOST_IN_FULL]:
        blocks += [f"### {_escape(headline(root.whole))}", _fenced(describe(root))]
    if others := [(headline(whole), *gist(whole)) for _, whole, _ in failing[_MOST_IN_FULL:]]:
        blocks.append(_section(summary.Section("More failing findings", ("Finding", "Where", ""), [*others])))
    blocks += [_section(section) for section in summary.sections(report, brief=False)]
    if report.versions:
        blocks.append(f"Versions: {_escape(summary.versions(report))}")
    return _within(limit, blocks)


def render_drift(drift: Drift, limit: int = LIMIT) -> str:
    return _within(limit, ["## Conformance drift", f"**{drift.outcome}**", *map(_section, drift.sections)])


def _within(limit: int, blocks: Sequence[str]) -> str:
    """Leaves out the last blocks, if need be. A table may lose only its last rows."""
    if len((whole := "\n\n".join(blocks) + "\n").encode()) <= limit:
        return whole
    kept: list[str] = []
    room = limit - len(_CUT)
    for block in blocks:
        for piece in block.splitlines(keepends=True) if "\n| " in block and "```" not in block else [block]:
            if (room := room - len(piece.encode())) < 2:
                return "".join(kept).rstrip() + "\n" + _CUT if kept else ""
            kept.append(piece)
        kept.append("\n\n")
        room -= 2
    return "".join(kept)


def _concerns(report: Report) -> str:
    table = [
        [
            row.title,
            f"{row.cases:,}",
            *("-" if word == "-" else f"{_ICONS[state]} {word}" for state, word, _ in row.marks.values()),
        ]
        for row in by_concern(report)
    ]
    return _table(["Runner", "Cases", *(TITLES[concern] for concern in Concern)], table)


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
