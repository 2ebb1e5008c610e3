"""One finding in full, or one exchange with a runner, as lines of styled text."""

from collections.abc import Iterator, Sequence

from rich.text import Text

from conformance.model.evolution import DECLARATIONS
from conformance.model.report import Finding
from conformance.model.requests import Encoding, Exchange, Status
from conformance.reports.contrast import Excerpt, contrast, opening
from conformance.reports.summary import place
from conformance.reports.wording import clipped, counted, listed, printable

_BYTES_PER_LINE = 16
_MOST_BYTES = 96
_MOST_ALIKE = 4
_INDENT = 12


def describe(finding: Finding, alike: Sequence[Finding] = ()) -> str:
    return "\n".join(line.plain for line in finding_lines(finding, alike))


def headline(finding: Finding) -> str:
    return f"{finding.runner}: {finding.verdict}, {finding.cause}"


def facts(finding: Finding) -> dict[str, str]:
    """What is known of a finding besides its bytes, by label."""
    goldens = f"; golden {listed(sorted(finding.goldens))}" if finding.goldens else ""
    fields = listed(sorted(finding.fields))
    known = {
        "where": place(finding),
        "seen": f"{counted(finding.count, 'case')} of {counted(len(finding.types), 'type')}{goldens}",
        "smallest": f"from {finding.case}, in check {finding.check}",
        "what": finding.detail,
        "why": finding.reason,
        "fix": finding.fix,
        "new": f"the baseline does not accept it for such values of {fields}" if finding.part else "",
        "value": finding.value,
    }
    if finding.check == DECLARATIONS:
        del known["seen"], known["smallest"]
    return {label: text for label, text in known.items() if text.strip()}


def finding_lines(finding: Finding, alike: Sequence[Finding] = (), style: str = "red") -> Iterator[Text]:
    """`alike` are further findings of the same cause, which get a line each."""
    yield Text(printable(headline(finding)), f"bold {style}")
    for label, text in facts(finding).items():
        yield from _labelled(label, [Text(line) for line in clipped(text)])
    shown = contrast(finding, _MOST_BYTES)
    if shown.offset is not None:
        sizes = f"{counted(len(finding.expected), 'byte')} expected, {len(finding.actual):,} actual"
        yield from _labelled("differs", [Text(f"at offset {shown.offset} ({sizes})")])
    for excerpt in shown.inputs + shown.sides:
        yield from _labelled(excerpt.label, list(_hex_lines(excerpt)))
    others = [f"{place(other)}, {counted(other.count, 'case')}" for other in alike[:_MOST_ALIKE]]
    if len(alike) > _MOST_ALIKE:
        others.append(f"and {len(alike) - _MOST_ALIKE:,} more")
    yield from _labelled("also", [Text(printable(other)) for other in others])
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
