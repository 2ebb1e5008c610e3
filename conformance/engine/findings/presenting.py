"""Shrinks findings, and fills in what a reader needs to understand and replay them."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import islice

from conformance.engine.cases.shrink import shrink
from conformance.engine.findings.tally import make_finding
from conformance.engine.job import Job
from conformance.engine.judge.admission import Admission
from conformance.engine.judge.outcomes import Judge, Outcome
from conformance.model import causes
from conformance.model.checks import Case, Skip, ValidCase
from conformance.model.differences import Difference, Span
from conformance.model.errors import MalformedError
from conformance.model.report import Finding
from conformance.model.requests import Encoding
from conformance.model.schema import Schema
from conformance.model.verdicts import Verdict
from conformance.runtimes.catalog.runner import Runner
from conformance.suites.loading import LoadedSuite

_MOST_SPANS = 400
_MOST_TEXT = 20_000


def smallest(suite: LoadedSuite, judge: Judge, finding: Finding, admission: Admission | None) -> Finding:
    """The smaller case keeps the cause and the field, and what the baseline says of it."""
    case = _case(suite, finding)
    is_failure = finding.verdict in (Verdict.REJECTED, Verdict.CRASHED) and isinstance(case, ValidCase)
    if is_failure and judge.triages:
        return finding  # It was shrunk when its cause was traced.

    def field_of(case: Case, difference: Difference) -> str:
        if isinstance(case, ValidCase) and finding.verdict is Verdict.LOSSY:
            return suite.schema.site_of(case.type, case.value, difference).field
        return ""

    def is_alike(case: Case, difference: Difference) -> bool:
        if (difference.verdict, difference.cause, difference.kind) != finding.key[2:5]:
            return False
        part = ""
        if admission and admission.concerns(difference):
            part = admission.part(difference, admission.site(case, difference))
        return part == finding.part and field_of(case, difference) == field

    def shown_by(case: Case, outcome: Outcome | Skip) -> Finding | None:
        for difference in outcome.differences:
            if is_alike(case, difference):
                return make_finding(suite.name, finding.runner, case, outcome, difference)
        return None

    def test(cases: Sequence[Case]) -> list[Finding | None]:
        return list(map(shown_by, cases, judge.examine(cases, triage=False)))

    field = field_of(case, Difference(finding.verdict, causes.VALUE, finding.path, finding.kind))
    singly = finding.verdict is Verdict.CRASHED
    _, least = shrink(case, finding, test, singly, briefly=not finding.verdict.fails())
    if least is not finding:
        least.add_cases_of(finding)
        least.part, least.concern, least.is_special = finding.part, finding.concern, finding.is_special
    return least


def present(job: Job, suite: LoadedSuite, finding: Finding) -> Finding:
    case = _case(suite, finding)
    if isinstance(case, ValidCase):
        finding.value = suite.schema.show(case.type, case.value)[:_MOST_TEXT]
    if finding.encoding is Encoding.BINARY:
        finding.expected_spans = _spans(suite, case.type, finding.expected)
        finding.actual_spans = _spans(suite, case.type, finding.actual)
    finding.replay = job.replay_command(suite, finding)
    if runner := job.runner(finding.runner):
        _explain(finding, runner, suite.schema)
    return finding


def _explain(finding: Finding, runner: Runner, schema: Schema) -> None:
    """A feature that the runner declares as unsupported is known too, and is its own reason."""
    parts = (finding.input, finding.argument) if finding.argument else (finding.input,)
    loss = runner.known_loss(
        finding,
        lambda: {name for part in parts for name in schema.types_in(finding.type, part)},
        schema.options_of,
    )
    finding.known = loss is not None or finding.cause == causes.UNSUPPORTED_FEATURE
    finding.reason = loss.reason if loss else ""
    finding.fix = runner.remedy_for_loss(loss) if loss else runner.remedy_for_unknown(finding)
    if not finding.fix and finding.verdict is Verdict.EQUIVALENT:
        finding.fix = max((schema.explain(finding.cause, field).fix for field in finding.fields), default="")


def _case(suite: LoadedSuite, finding: Finding) -> Case:
    case = suite.check_named(finding.check).case(finding.type, finding.case, finding.input, finding.argument)
    assert not isinstance(case, Skip)
    return case


def _spans(suite: LoadedSuite, type_name: str, data: bytes) -> list[Span]:
    with suppress(MalformedError):
        return list(islice(suite.schema.annotate(type_name, data), _MOST_SPANS))
    return []
