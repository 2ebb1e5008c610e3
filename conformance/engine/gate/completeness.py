"""Keeps a run from passing when a part of it checked nothing. It looks at the report alone."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from conformance.model.causes import SCHEMA_UNSUPPORTED
from conformance.model.checks import Concern
from conformance.model.report import Problem, Report, Result
from conformance.model.round_trips import GENERATED, GOLDEN, INPUT
from conformance.model.verdicts import Verdict

_ROUND_TRIPS = (GOLDEN, GENERATED, INPUT)


def gaps(report: Report) -> list[Problem]:
    """The problems that only a whole report shows, whether a command, pytest or a merge of shards made it."""
    if not any(result.cases for result in report.results):
        # A shard may get no piece of a small run, or only a baseline entry's case.
        is_excused = report.failures or (report.is_partial and (report.findings or not report.results))
        return [] if is_excused else [_nothing("", "", report.results, "there are no cases")]
    if report.is_partial:
        return []  # One shard may hold no case for a runner, so the rest is checked after they are merged.
    return [
        *_idle_compilers(report),
        *_idle_runners(report),
        *_idle_checks(report),
        *_failing_runners(report),
    ]


def _idle_compilers(report: Report) -> Iterator[Problem]:
    """A compiler that the user chose may be too old for some of the schemas, but not for all."""
    groups = defaultdict(list)
    for result in report.results:
        if result.runner in report.compilers:
            groups["" if result.runner in report.chosen_compilers else result.suite, result.runner].append(
                result
            )
    for (suite, name), results in groups.items():
        if not any(result.cases for result in results):
            yield _nothing(suite, name, results)


def _idle_runners(report: Report) -> Iterator[Problem]:
    """A runner that could be started and yet took no case is set up wrongly, so no baseline accepts that."""
    unbuilt = {(each.suite, each.runner) for each in report.findings if each.cause in SCHEMA_UNSUPPORTED}
    skipping = {each.runner for each in report.findings if each.verdict is Verdict.UNSUPPORTED}
    for label in _runners(report):
        results = [
            each
            for each in report.results
            if each.runner == label and each.check in _ROUND_TRIPS and (each.suite, label) not in unbuilt
        ]
        # Between two versions of a schema, a failure elsewhere can be why no case was sent.
        if results and not any(each.cases for each in results) and (label in skipping or not report.failures):
            message = f"it skipped every case: {_first_reason(results)}"
            yield Problem("", label, message, fatal=True, from_gate=True)


def _idle_checks(report: Report) -> Iterator[Problem]:
    for suite, check in sorted(report.asked_checks):
        results = [
            each
            for each in report.results
            if check in (each.check, each.concern) and suite in ("", each.suite)
        ]
        if not any(each.cases for each in results):
            yield _nothing(suite, check, results, "no runner or value of this run is one for this check")


def _failing_runners(report: Report) -> Iterator[Problem]:
    """To accept that a runner fails on everything would be a pass with nothing checked."""
    runners = _runners(report)
    verdicts: dict[tuple[str, str], set[Verdict]] = defaultdict(set)
    has_round_trips = report.left_out.isdisjoint([GENERATED, Concern.VALID])
    for result in report.results:
        counts = result.check == GENERATED if has_round_trips else result.concern is not Concern.MALFORMED
        if counts and result.cases and result.runner in runners:
            verdicts[result.suite, result.runner].update(result.verdicts)
    for (suite, label), seen in verdicts.items():
        if seen <= {Verdict.CRASHED, Verdict.REJECTED}:
            message = "it failed on every generated case, which no baseline can accept"
            yield Problem(suite, label, message, from_gate=True)


def _runners(report: Report) -> list[str]:
    """The labels of the runners that have no error of their own already."""
    broken = {problem.subject for problem in report.problems if problem.fatal}
    return sorted(report.versions.keys() - report.compilers - broken)


def _first_reason(results: Iterable[Result], default: str = "") -> str:
    """Why a round trip was skipped tells more than why another check was."""
    ordered = sorted(results, key=lambda each: each.check not in _ROUND_TRIPS)
    return next((reason for each in ordered for reason in each.skips), default)


def _nothing(suite: str, subject: str, results: Iterable[Result], default: str = "") -> Problem:
    message = f"nothing was checked: {_first_reason(results, default)}"
    return Problem(suite, subject, message, fatal=True, from_gate=True)
