"""One finding in full, or one exchange with a runner, as lines of styled text."""

import re
from collections.abc import Iterator, Sequence

from rich.text import Text

from conformance.model.evolution import DECLARATIONS
from conformance.model.report import Finding
from conformance.model.requests import Encoding, Exchange, Status
from conformance.model.root_causes import RootCause
from conformance.reports.contrast import Excerpt, contrast, opening
from conformance.reports.summary import place
from conformance.reports.wording import clipped, counted, listed, printable

_BYTES_PER_LINE = 16
_MOST_BYTES = 96
_MOST_FIELDS = 4
_MOST_GIST = 110
_INDENT = 12


def describe(root: RootCause) -> str:
    return "\n".join(line.plain for line in finding_lines(root.whole, root.members))


def headline(finding: Finding) -> str:
    return f"{finding.runner}: {finding.verdict}, {finding.cause}"


def gist(finding: Finding) -> tuple[str, str]:
    """Where a finding shows, and what to do about it; without a remedy, why or what happens."""
    where = _short(min(finding.fields, default=finding.type))
    more = len(finding.fields or finding.types) - 1
    text = f"fix: {finding.fix}" if finding.fix else "".join(clipped(finding.reason or finding.detail)[:1])
    is_cut = len(text) > _MOST_GIST and not finding.fix
    return f"{where} +{more:,}" if more else where, f"{text[:_MOST_GIST]} ..." if is_cut else text


def _short(name: str) -> str:
    """A field with its type alone, or a type without its package."""
    return ".".join(name.split(".")[-1 if re.search(r"\.[a-z]\w*\.[A-Z]\w*$", name) else -2 :])


def facts(finding: Finding, members: Sequence[Finding] = (), brief: bool = True) -> dict[str, str]:
    """What is known of a finding besides its bytes, by label. `members` are all that have its root cause."""
    goldens = f"; golden {listed(sorted(finding.goldens), 1)}" if finding.goldens else ""
    names = sorted(finding.fields)
    fields = listed([*map(_short, names)], _MOST_FIELDS) if brief else ", ".join(names)
    seen = f"{counted(finding.count, 'case')} of {counted(len(finding.types), 'type')}{goldens}"
    others = {f"{each.verdict}, {each.cause}" for each in members} - {f"{finding.verdict}, {finding.cause}"}
    suites = sorted({each.suite for each in members} - {finding.suite})
    known = {
        "where": place(finding),
        "fields": fields if len(finding.fields) > 1 else "",
        "what": finding.detail,
        "why": finding.reason,
        "fix": finding.fix,
        "new": f"the baseline does not accept it for such values of {fields}" if finding.part else "",
        "also": "; ".join([*sorted(others), *([f"in {listed(suites)}"] if suites else [])]),
        "seen": f"{seen}; the smallest is from {finding.case}, in check {finding.check} ({finding.concern})",
        "value": finding.value,
    }
    if finding.check == DECLARATIONS:
        del known["seen"]
    return {label: text for label, text in known.items() if text.strip()}


def finding_lines(
    finding: Finding, members: Sequence[Finding] = (), style: str = "red", brief: bool = True
) -> Iterator[Text]:
    yield Text(printable(headline(finding)), f"bold {style}")
    for label, text in facts(finding, members, brief).items():
        lines = [printable(text)] if label == "fields" else clipped(text)
        yield from _labelled(label, [Text(line, "green" if label == "fix" else "") for line in lines])
    shown = contrast(finding, _MOST_BYTES)
    if shown.offset is not None:
        sizes = f"{counted(len(finding.expected), 'byte')} expected, {len(finding.actual):,} actual"
        yield from _labelled("differs", [Text(f"at offset {shown.offset} ({sizes})")])
    for excerpt in shown.inputs + shown.sides:
        yield from _labelled(excerpt.label, list(_hex_lines(excerpt)))
    if finding.replay:
        yield from _labelled("replay", [Text(printable(finding.replay), "cyan")])


def exchange_lines(exchange: Exchange) -> Iterator[Text]:
    runner, request, encoding, answer = exchange
    yield Text(printable(f"Sent to {runner}: {request.operation} {request.type}"), "bold")
    if encoding is Encoding.BINARY:
        yield from _from_the_start("input", request.data)
    else:
        yield from _labelled("input", [Text(line) for line in clipped(request.data.decode(errors="replace"))])
    if request.argument:
        yield from _from_the_start("argument", request.argument)
    yield Text(f"Answer: {answer.status.name.lower()}", "bold")
    if answer.status is Status.OK:
        yield from _from_the_start("output", answer.output)
    yield from _labelled("note", [Text(line) for line in clipped(answer.note, most=60)])


def _from_the_start(label: str, data: bytes) -> Iterator[Text]:
    return _labelled(label, list(_hex_lines(opening(label, data, _MOST_BYTES))))


def _labelled(label: str, lines: list[Text]) -> Iterator[Text]:
    for number, line in enumerate(lines):
        yield Text.assemble((f"  {'' if number else label}".ljust(_INDENT), "dim"), line)


def _hex_lines(excerpt: Excerpt) -> Iterator[Text]:
    """Carets repeat what the colour says, for logs that have none."""
    data, window = excerpt.data, excerpt.window
    if not data:
        yield Text("no bytes", "dim")
    if window.start:
        yield Text(f"... from offset {window.start}", "dim")
    for start in window[::_BYTES_PER_LINE]:
        offsets = range(start, min(start + _BYTES_PER_LINE, window.stop))
        yield Text(" ").join(
            Text(f"{data[at]:02x}", "bold red" if at in excerpt.marked else "") for at in offsets
        )
        if carets := " ".join("^^" if at in excerpt.marked else "  " for at in offsets).rstrip():
            yield Text(carets, "red")
    if window.stop < len(data):
        yield Text(f"... {counted(len(data) - window.stop, 'more byte')}", "dim")
