"""One self-contained page: no script, and nothing to fetch."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined

from conformance.model.differences import Span
from conformance.model.report import Report, Standing
from conformance.model.root_causes import root_causes
from conformance.reports import summary
from conformance.reports.concerns import TITLES, by_concern, extent
from conformance.reports.contrast import Excerpt, contrast
from conformance.reports.finding_text import facts, gist, headline
from conformance.reports.matrix import State, matrices
from conformance.reports.same_bytes import agreements
from conformance.reports.wording import clipped, counted, printable

_MOST_BYTES = 256


def render(report: Report) -> str:
    environment = Environment(
        loader=PackageLoader("conformance.reports"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"name": printable, "text": _text, "counted": counted, "in_window": _in_window}
    roots = root_causes(report)
    places = {member.key: place for place, root in enumerate(roots) for member in root.members}
    return environment.get_template("report.html").render(
        report=report,
        summary=summary,
        states=list(State),
        matrices=matrices(report, by_type=True),
        titles=TITLES,
        runners=[] if report.is_evolution else by_concern(report),
        extent=extent(report),
        agreements=agreements(report, brief=False),
        roots=roots,
        failing=[root for root in roots if root.standing is Standing.FAILED],
        roots_of=lambda cell: [roots[at] for at in sorted({places[each.key] for each in cell.all_findings})],
        gist=gist,
        headline=headline,
        facts=facts,
        contrast=lambda finding: contrast(finding, _MOST_BYTES),
    )


class _Line(NamedTuple):
    offsets: range
    path: str
    meaning: str


def _text(text: str) -> str:
    return "\n".join(clipped(text, most=200, width=2000))


def _in_window(spans: Sequence[Span], excerpt: Excerpt) -> Iterator[_Line]:
    """A line per span of the excerpt. Bytes that no span names, such as malformed ones, get a line too."""
    at, stop = excerpt.window.start, excerpt.window.stop
    for span in [*spans, Span(stop, stop, "", "")]:
        for end, path, meaning in [(span.start, "", ""), (span.end, span.path, span.meaning)]:
            if offsets := range(at, min(end, stop)):
                yield _Line(offsets, path, meaning)
                at = offsets.stop
        if at >= stop:
            return
