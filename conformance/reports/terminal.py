"""Reports for a terminal. Users' text is only ever put into `Text`, which reads no markup."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from rich.console import Console
from rich.text import Text

from conformance.model.checks import Concern
from conformance.model.differences import Difference, Span
from conformance.model.report import Finding, Report, Standing
from conformance.model.requests import Exchange, Status
from conformance.model.root_causes import RootCause, root_causes
from conformance.model.verdicts import Verdict, severity, worst
from conformance.reports import summary
from conformance.reports.concerns import by_concern, extent
from conformance.reports.drift import Drift
from conformance.reports.finding_text import exchange_lines, finding_lines, gist, headline
from conformance.reports.matrix import Matrix, State, overview
from conformance.reports.wording import clipped, counted, printable

_MARKS = {
    State.IDENTICAL: "=",
    State.EQUIVALENT: "~",
    State.ACCEPTED: "a",
    State.REPORTED: "r",
    State.FAILED: "X",
    State.SKIPPED: "-",
}
_STYLES = {
    State.IDENTICAL: "green",
    State.EQUIVALENT: "cyan",
    State.ACCEPTED: "yellow",
    State.REPORTED: "magenta",
    State.FAILED: "bold red",
    State.SKIPPED: "dim",
}
_GAP = "  "
_SCREEN_LINES = 60
_MOST_IN_FULL = 3
_RUNNERS_WIDTH = 36
_SPAN_BYTES_PER_LINE = 12
_MOST_SPAN_BYTES = 4 * _SPAN_BYTES_PER_LINE


def show(report: Report, console: Console, verbose: bool = False) -> None:
    """`verbose` folds nothing: every finding is shown in full, for each suite and kind of field."""
    matrices = [] if report.is_evolution or not report.results else [list(_concern_lines(report))]
    if verbose or report.is_evolution:
        matrices += [list(_matrix_lines(report, matrix, console.width)) for matrix in overview(report)]
    rest = [list(_section_lines(section)) for section in summary.sections(report, brief=not verbose)]
    versions = [Text(printable(summary.versions(report)), "dim")] if report.is_evolution else []
    rest.append([*filter(None, versions), _outcome(summary.outcome(report), report.passed)])
    roots = root_causes(report)
    failing = [root for root in roots if root.standing is Standing.FAILED]
    if verbose:
        findings = [
            list(finding_lines(each, style="red" if root in failing else "yellow", brief=False))
            for root in roots
            for each in root.members
        ]
    elif report.is_evolution:
        findings = [list(finding_lines(root.whole)) for root in failing]
    else:
        findings = _worst_first(failing, _SCREEN_LINES - _height([*matrices, *rest]))
    _print(console, [*matrices, *findings, *rest])


def _height(blocks: Sequence[Sequence[Text]]) -> int:
    return sum(len(block) + 1 for block in blocks)


def _worst_first(failing: Sequence[RootCause], room: int) -> list[list[Text]]:
    """The worst in full, and as many more as there is room for. Each of the others gets a line."""
    full = [list(finding_lines(root.whole, root.members)) for root in failing[:_MOST_IN_FULL]]
    while True:
        others = failing[len(full) :]
        blocks = [*full, *([list(_one_liners(others))] if others else [])]
        if len(full) <= 1 or _height(blocks) <= room:
            return blocks
        full.pop()


def _one_liners(roots: Sequence[RootCause]) -> Iterator[Text]:
    """Runtimes with the same loss in the same fields share a line."""
    yield Text(f"{counted(len(roots), 'more failing finding')} (--verbose shows each in full)", "bold")
    alike = defaultdict(list)
    for _, whole, _ in roots:
        alike[whole.verdict, whole.cause, frozenset(whole.fields or whole.types), gist(whole)].append(whole)
    table = []
    for findings in alike.values():
        first = findings[0]
        where, text = map(printable, gist(first))
        for runners in _joined([each.runner for each in findings]):
            title = printable(headline(replace(first, runner=runners)))
            table.append([Text(title, "red"), Text(where), Text(text, "green" if first.fix else "")])
    yield from _aligned(table, indent=_GAP)


def _joined(runners: Sequence[str]) -> list[str]:
    """As many to a line as keep the column narrow."""
    lines = [runners[0]]
    for runner in runners[1:]:
        if len(longer := f"{lines[-1]}, {runner}") <= _RUNNERS_WIDTH:
            lines[-1] = longer
        else:
            lines.append(runner)
    return lines


def _concern_lines(report: Report) -> Iterator[Text]:
    table = [[Text(), Text("  cases", "dim"), *(Text(concern, "bold") for concern in Concern)]]
    for row in by_concern(report):
        marks = (Text(mark.word, _STYLES[mark.state]) for mark in row.marks.values())
        table.append([Text(printable(row.title)), Text(f"{row.cases:>7,}"), *marks])
    yield from _aligned(table)
    yield Text(printable(extent(report)), "dim")


def show_drift(drift: Drift, console: Console) -> None:
    blocks = [_section_lines(section) for section in drift.sections]
    _print(console, [*blocks, [_outcome(drift.outcome, drift.exit_status == 0)]])


def show_exchange(exchange: Exchange | None, findings: Sequence[Finding], console: Console) -> None:
    """What was sent, what came back, and what is wrong with it. A finding without a value has no exchange."""
    blocks = [finding_lines(each, style="red" if each.verdict.fails() else "yellow") for each in findings]
    verdict = worst(finding.verdict for finding in findings)
    ending = Text(verdict, _verdict_style(verdict))
    if exchange and exchange.answer.status is Status.SKIPPED and not findings:
        ending = Text(State.SKIPPED, _STYLES[State.SKIPPED])
    _print(console, [*([exchange_lines(exchange)] if exchange else []), *blocks, [ending]])


def show_differences(differences: Sequence[Difference], console: Console) -> None:
    """The verdict, then a line per difference, the worst first."""
    ranked = sorted(differences, key=lambda difference: -severity(difference.verdict))
    table = [
        [
            Text(printable(difference.cause), _verdict_style(difference.verdict)),
            Text(printable(difference.path or "(whole value)")),
            Text(printable(difference.detail)),
        ]
        for difference in ranked
    ]
    verdict = worst(difference.verdict for difference in differences)
    _print(console, [[Text(verdict, _verdict_style(verdict)), *_aligned(table, indent=_GAP)]])


def show_spans(data: bytes, spans: Iterable[Span], console: Console) -> None:
    """Bytes beside their field paths. There may be millions of lines, so they go straight to the file."""
    digits = len(str(len(data)))
    hex_width = 3 * _SPAN_BYTES_PER_LINE - 1
    write = console.file.write
    for start, end, path, meaning in spans:
        label = printable(f"{path}  {meaning}" if path else meaning)
        shown = min(end, start + _MOST_SPAN_BYTES)
        for at in range(start, shown, _SPAN_BYTES_PER_LINE):
            digest = data[at : min(at + _SPAN_BYTES_PER_LINE, end)].hex(" ")
            write(f"{at:>{digits}}  {digest:<{hex_width}}  {label}".rstrip() + "\n")
            label = ""
        if shown < end:
            write(f"{shown:>{digits}}  ... {counted(end - shown, 'more byte')}\n")


def _print(console: Console, blocks: Iterable[Iterable[Text]]) -> None:
    """Long lines are left to the terminal to wrap, so that a command can be copied whole."""
    console.print(Text("\n\n").join(Text("\n").join(block) for block in blocks), soft_wrap=True)


def _outcome(line: str, passed: bool) -> Text:
    return Text(printable(line), "bold green" if passed else "bold red")


def _verdict_style(verdict: Verdict) -> str:
    return _STYLES[State.FAILED if verdict.fails() else State(verdict)]


def _aligned(table: Sequence[Sequence[Text]], indent: str = "") -> Iterator[Text]:
    widths = [max(text.cell_len for text in column) for column in zip(*table, strict=True)]
    for row in table:
        line = Text(indent)
        for text, width in zip(row, widths, strict=True):
            line.append_text(text).append(" " * (width - text.cell_len) + _GAP)
        line.rstrip()
        yield line


def _section_lines(section: summary.Section) -> Iterator[Text]:
    yield Text(printable(section.title), "bold")
    table = []
    for *first, last in section.rows:
        for line in clipped(last, most=40, width=2000) or [""]:
            table.append([Text(printable(text)) for text in first] + [Text(line)])
            first = [""] * len(first)
    yield from _aligned(table, indent=_GAP)


def _matrix_lines(report: Report, matrix: Matrix, width: int) -> Iterator[Text]:
    """A word per cell if that fits, otherwise a mark."""
    first = matrix.rows[0]
    corner = Text(printable(first.suite) if first.type else "", "bold")
    labels = [[corner, Text("  cases", "dim"), Text("" if first.type else "fields", "dim")]]
    for row in matrix.rows:
        fields = "" if row.type else summary.exercised(report, row.suite)
        labels.append([Text(printable(row.type or row.suite)), Text(f"{row.cases:>7,}"), Text(fields)])
    lines = _with_words(matrix, labels)
    yield from lines if max(line.cell_len for line in lines) <= width else _with_marks(matrix, labels)
    if first.type and (fields := summary.exercised(report, first.suite)):
        yield Text(f"{fields} fields exercised", "dim")


def _with_words(matrix: Matrix, labels: list[list[Text]]) -> list[Text]:
    table = [[Text(printable(runner), "bold") for runner in matrix.runners]]
    for row in matrix.rows:
        cells = map(row.cells.get, matrix.runners)
        table.append([Text(cell.word, _STYLES[cell.state]) if cell else Text() for cell in cells])
    return list(_aligned([label + words for label, words in zip(labels, table, strict=True)]))


def _with_marks(matrix: Matrix, labels: list[list[Text]]) -> Iterator[Text]:
    """The runners' names are set like stairs above their columns."""
    strips = [Text(" ".join("|" * len(matrix.runners)), "dim")]
    for row in matrix.rows:
        cells = map(row.cells.get, matrix.runners)
        marks = (Text(_MARKS[cell.state], _STYLES[cell.state]) if cell else Text(" ") for cell in cells)
        strips.append(Text(" ").join(marks))
    lines = list(_aligned([[*label, strip] for label, strip in zip(labels, strips, strict=True)]))
    margin = " " * (lines[0].cell_len - strips[0].cell_len)
    for step, runner in enumerate(matrix.runners):
        yield Text.assemble(margin, ("| " * step, "dim"), (printable(runner), "bold"))
    yield from lines
    states = {cell.state for row in matrix.rows for cell in row.cells.values()}
    yield Text(_GAP).join(
        Text(f"{_MARKS[state]} {state}", _STYLES[state]) for state in State if state in states
    )
