"""Joins the findings that have one root cause, and puts the worst first. Every report counts these."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from conformance.model import causes
from conformance.model.changes import CHANGES
from conformance.model.report import Finding, Report, Standing
from conformance.model.verdicts import severity


class RootCause(NamedTuple):
    standing: Standing
    whole: Finding
    """The worst member, with the cases, types and fields of all."""
    members: list[Finding]
    """One for each suite, cause and kind of field, the worst first."""


def root_causes(report: Report, findings: Iterable[Finding] | None = None) -> list[RootCause]:
    """Of the report's findings, or of some of them."""
    ranked = sorted(report.findings if findings is None else findings, key=_rank)
    missing: dict[tuple[Standing, str], set[str]] = defaultdict(set)
    for finding in ranked:
        if finding.cause == causes.FIELD_MISSING and not finding.known:
            missing[report.standing(finding), finding.runner] |= finding.fields
    groups: dict[tuple[Standing, str, tuple[str, ...]], list[Finding]] = defaultdict(list)
    for finding in ranked:
        place = report.standing(finding), finding.runner
        groups[*place, finding.key if report.is_evolution else _root(finding, missing[place])].append(finding)
    found = [RootCause(standing, _whole(members), members) for (standing, _, _), members in groups.items()]
    return sorted(found, key=_order)


def _root(finding: Finding, missing: set[str]) -> tuple[str, ...]:
    """`missing` are the fields that the runner's code does not have."""
    if finding.known and finding.reason:
        return (finding.reason,)
    if finding.cause in causes.SCHEMA_UNSUPPORTED:
        return finding.cause, finding.detail
    if finding.cause == causes.FIELD_DROPPED and finding.fields and finding.fields <= missing:
        return finding.verdict, causes.FIELD_MISSING, ""
    # A value that is erased must not stand behind one that is rounded.
    return finding.verdict, finding.cause, finding.change if finding.change in CHANGES else ""


def _rank(finding: Finding) -> tuple[object, ...]:
    return finding.concern.rank, -severity(finding.verdict), finding.size, finding.key


def _order(root: RootCause) -> tuple[object, ...]:
    """What nobody knew of comes before a runtime's known behaviour, and what hits more fields before less."""
    whole = root.whole
    return (
        list(Standing).index(root.standing),
        whole.concern.rank,
        -severity(whole.verdict),
        whole.known,
        whole.is_special,
        -len(whole.fields),
        whole.runner,
        whole.key,
    )


def _whole(members: list[Finding]) -> Finding:
    if len(members) == 1:
        return members[0]
    return replace(
        members[0],
        types=sum((each.types for each in members), Counter()),
        goldens={name for each in members for name in each.goldens},
        generated={name for each in members for name in each.generated},
        fields={name for each in members for name in each.fields},
    )
