"""Adds outcomes up into a report."""

import zlib
from collections.abc import Collection, Sequence

from conformance.engine.judge.admission import Admission
from conformance.engine.judge.fields import FieldFinder
from conformance.engine.judge.outcomes import Outcome
from conformance.model.checks import Case, Check, Skip, ValidCase
from conformance.model.differences import Difference
from conformance.model.report import Finding, Report, Result, add_finding
from conformance.model.sites import ORDINARY, Site, is_general
from conformance.model.verdicts import Verdict, worst


class Tally:
    def __init__(self, suite: str, fields: FieldFinder | None = None) -> None:
        """Without a way to find them, findings list no fields."""
        self._suite = suite
        self._fields = fields
        self._report = Report()
        self._results: dict[tuple[str, str, str], Result] = {}
        self._findings: dict[tuple[str, ...], Finding] = {}
        self.golden_names: set[str] = set()
        self.problems = self._report.problems
        self.coverage = self._report.coverage
        self.notes = self._report.notes

    def report(self) -> Report:
        self._report.results = list(self._results.values())
        self._report.findings = list(self._findings.values())
        return self._report

    def _result(self, type_name: str, runner: str, check: Check) -> Result:
        key = type_name, runner, check.name
        if key not in self._results:
            self._results[key] = Result(self._suite, *key, concern=check.concern)
        return self._results[key]

    def skip(self, type_name: str, runner: str, check: Check, reason: str, count: int = 1) -> None:
        """Counts cases that were never made."""
        self._result(type_name, runner, check).skips[reason] += count

    def add(
        self,
        runner: str,
        cases: Sequence[Case],
        outcomes: Sequence[Outcome | Skip],
        admission: Admission | None = None,
    ) -> None:
        check = type_name = None
        for case, outcome in zip(cases, outcomes, strict=True):
            if case.check is not check or case.type is not type_name:
                check, type_name = case.check, case.type
                result = self._result(type_name, runner, check)
            if isinstance(outcome, Skip):
                result.skips[outcome.reason] += 1
                if outcome.differences:
                    self._add_findings(runner, case, Outcome(outcome.differences), admission)
                continue
            result.bytes += len(case.data)
            if not outcome.differences:
                result.verdicts[Verdict.IDENTICAL] += 1
                continue
            result.verdicts[worst(each.verdict for each in outcome.differences)] += 1
            self._add_findings(runner, case, outcome, admission)
            if outcome.rest:
                self._add_findings(runner, *outcome.rest, admission)
            for alone, failure in admission.lone_failures(case, outcome) if admission else ():
                self._add_findings(runner, alone, failure, admission)

    def _add_findings(self, runner: str, case: Case, outcome: Outcome, admission: Admission | None) -> None:
        shown = outcome.witness or case
        findings: dict[tuple[str, ...], Finding] = {}
        for difference in outcome.differences:
            finding = make_finding(self._suite, runner, shown, outcome, difference)
            # A failure may have been traced with the case of a later concern.
            finding.concern = min(
                finding.concern, case.check.concern_of(difference), key=lambda each: each.rank
            )
            site = self._fields.site(shown, difference) if self._fields else None
            if site:
                finding.fields.add(site.field)
                finding.is_special = _is_special(difference, site)
            if admission and admission.concerns(difference):
                listed = admission.site(shown, difference, site)
                finding.part = admission.part(difference, listed)
                if admission.is_accepting:
                    finding.sites.add(listed)
            add_finding(findings, finding)
        for finding in findings.values():
            finding.types[case.type] = 1
            if case.name in self.golden_names:
                finding.goldens.add(case.name)
            else:
                finding.generated.add(case.type)
            add_finding(self._findings, finding)

    def fingerprint(
        self, runner: str, name: str, pairs: Sequence[tuple[Case, Outcome | Skip]], chance: Collection[str]
    ) -> None:
        """Records what was written for some cases, in a way that chance does not alter."""
        checksum, causes = 0, set()
        outcomes = [outcome for _, outcome in pairs if isinstance(outcome, Outcome)]
        for outcome in outcomes:
            checksum = zlib.crc32(outcome.steady_output, checksum)
            causes |= {each.cause for each in outcome.differences if each.cause not in chance}
        if outcomes:
            result = self._result(pairs[0][0].type, runner, pairs[0][0].check)
            result.outputs[name] = " ".join([f"{checksum:08x}", *sorted(causes)])


def _is_special(difference: Difference, site: Site) -> bool:
    return difference.verdict.fails() and (not is_general(difference.cause) or bool(site.traits - {ORDINARY}))


def make_finding(
    suite: str, runner: str, case: Case, outcome: Outcome | Skip, difference: Difference
) -> Finding:
    if isinstance(outcome, Skip):
        outcome = Outcome()
    expected = case.expected if isinstance(case, ValidCase) else b""
    if difference.verdict is Verdict.UNEXPLAINED and outcome.predicted is not None:
        expected = outcome.predicted
    return Finding(
        suite=suite,
        runner=runner,
        verdict=difference.verdict,
        cause=difference.cause,
        kind=difference.kind,
        type=case.type,
        check=case.check.name,
        case=case.name,
        path=difference.path,
        detail=difference.detail,
        input=case.data,
        argument=case.argument,
        expected=expected,
        actual=outcome.output,
        encoding=case.check.operation.gives,
        concern=case.check.concern_of(difference),
        change=next(iter(difference.changes), ""),
    )
