"""Applies the baseline to a run, and writes the baseline that would make it pass."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from conformance.engine.gate.completeness import gaps
from conformance.engine.job import Job, Stale
from conformance.model.changes import is_change
from conformance.model.labels import Label
from conformance.model.report import NEW, Finding, Problem, Report, add_finding
from conformance.model.sites import ORDINARY, PLAIN, Site, Traits
from conformance.model.verdicts import Verdict
from conformance.runtimes.catalog.selection import is_built_in
from conformance.suites.baseline import Entry, entry_key, write_baseline
from conformance.suites.field_list import FieldList
from conformance.suites.targets import place_of

_MOST_NUMBERS = 12


def apply_baseline(job: Job, report: Report, stale: Stale) -> None:
    """With `accept`, first brings the baseline up to date, unless the run is incomplete."""
    entries, file = job.baseline, job.settings.baseline_file
    if job.settings.accept and report.exit_status != 2 and not gaps(report):
        entries = _updated(job, report, stale)
        if sorted(entries) != sorted(job.baseline) or not file.exists():
            write_baseline(file, entries)
    else:
        report.problems += sorted(_stale_problems(stale))
    if job.settings.accept:
        _join_parts(job, report, entries)
    for finding in report.findings:
        entry = next((each for each in entries if _admits(job, each, finding) and not finding.part), None)
        finding.accepted = entry is not None or (_is_expected(job, finding) and not report.tolerates(finding))
        finding.reason = (entry and entry.reason) or finding.reason


def _is_expected(job: Job, finding: Finding) -> bool:
    """The built-in suites need no baseline for the known behaviour of the built-in runners."""
    runner = job.runner(finding.runner)
    return (
        job.accepts_known
        and finding.known
        and finding.verdict.fails()
        and finding.verdict.is_acceptable
        and runner is not None
        and is_built_in(runner.name)
        and not runner.shipped
        and any(suite.suite.built_in for suite in job.suites if suite.name == finding.suite)
    )


def _join_parts(job: Job, report: Report, entries: Sequence[Entry]) -> None:
    """Findings were kept apart by their values only so that each entry would get a case of its own."""
    findings: dict[tuple[str, ...], Finding] = {}
    for finding in report.findings:
        related = [each for each in entries if _admits(job, each, finding)]
        finding.part = NEW if related and _unlisted(finding.sites, related) else ""
        finding.sites = set()
        add_finding(findings, finding)
    report.findings = [findings[key] for key in sorted(findings)]


def _unlisted(sites: Iterable[Site], entries: Sequence[Entry]) -> set[Site]:
    return {site for site in sites if not any(entry.admits(site) for entry in entries)}


def _stale_problems(stale: Stale) -> Iterator[Problem]:
    for entry, label in stale:
        what = f"{entry.verdict} {entry.cause} on {entry.kind}"
        message = f"stale baseline entry: {what} no longer happens in its case; --accept removes it"
        yield Problem(entry.suite, label, message)


def _updated(job: Job, report: Report, stale: Stale) -> list[Entry]:
    """The baseline without what is stale, and with every failure that can be accepted."""
    versions = {runner.label: runner.version for runner in job.runners}
    entries: list[Entry] = []
    for entry in job.baseline:
        outdated = [versions[label] for each, label in stale if each == entry]
        kept = set(entry.versions).difference(*map(entry.versions_for, outdated))
        if kept or not outdated:
            entries.append(replace(entry, versions=tuple(each for each in entry.versions if each in kept)))
    failures = [
        each
        for each in report.failures
        if job.runner(each.runner) and each.verdict.is_acceptable and not _is_expected(job, each)
    ]
    special: dict[tuple[str, ...], set[Traits]] = defaultdict(set)
    for finding in failures:
        for site in (each for each in finding.sites if ORDINARY not in each.traits):
            special[*finding.key[1:5], site.field].add(site.traits)
    # Unversioned runners come first, so that their entries serve other versions too. So do plain values.
    for finding in sorted(
        failures, key=lambda each: (bool(Label.parse(each.runner).version), _rarity(each), each.size)
    ):
        if not finding.sites and not any(_admits(job, each, finding) for each in entries):
            entries.append(_entry(job, finding, PLAIN))  # A schema or a type is unsupported.
        wanted: dict[Traits, set[Site]] = defaultdict(set)
        for site in finding.sites:
            # A loss of ordinary values and of others is one of all values.
            general = site.traits - {ORDINARY}
            is_general = any(each >= general for each in special[*finding.key[1:5], site.field])
            wanted[general if is_general else site.traits].add(site)
        for traits in sorted(wanted, key=len):
            _accept(job, finding, traits, wanted[traits], entries)
    return entries


def _rarity(finding: Finding) -> tuple[int, bool]:
    traits = next((site.traits for site in finding.sites), PLAIN)
    return len(traits - {ORDINARY}), ORDINARY not in traits


def _accept(job: Job, finding: Finding, traits: Traits, sites: set[Site], entries: list[Entry]) -> None:
    """Widens an entry for the same values, or adds one."""
    related, new = [each for each in entries if _admits(job, each, finding)], _entry(job, finding, traits)
    if not (sites := _unlisted(sites, related)):
        return
    for each in related:
        if each.fields and (each.versions, each.traits) == (new.versions, traits):
            entries[entries.index(each)] = _widened(each, sites)
            return
    is_whole = not job.settings.shard and all(suite.selection.is_all for suite in job.suites)
    for each in related:
        if each.fields is None and is_whole:  # Its own case has been tried, and is in this finding.
            entries.remove(each)
            new = replace(new, versions=each.versions, reason=each.reason or new.reason)
    entries.append(_widened(new, sites))


def _widened(entry: Entry, sites: set[Site]) -> Entry:
    """The values of an enum look alike, so an entry for a few of them lists their numbers."""
    numbers = {site.number for site in sites if site.number is not None}.union(entry.numbers)
    is_open = ORDINARY not in entry.values or (entry.fields is not None and not entry.numbers)
    return replace(
        entry,
        fields=(entry.fields or FieldList()).with_fields(site.field for site in sites),
        numbers=() if is_open or len(numbers) > _MOST_NUMBERS else tuple(sorted(numbers)),
    )


def _place(job: Job, finding: Finding) -> str:
    return next(place_of(each.suite, job.settings) for each in job.suites if each.name == finding.suite)


def _admits(job: Job, entry: Entry, finding: Finding) -> bool:
    """Whether the entry is of the finding's runner, cause and kind. The workers have seen to its fields."""
    runner = job.runner(finding.runner)
    return (
        runner is not None
        and entry.holds_for(runner.name, runner.version)
        and (entry.verdict, entry.cause, entry.kind) == (finding.verdict, finding.cause, finding.kind)
        and (entry.verdict is not Verdict.UNSUPPORTED or entry.is_of(finding.suite, _place(job, finding)))
    )


def _entry(job: Job, finding: Finding, traits: Traits) -> Entry:
    runner = job.runner(finding.runner)
    assert runner
    key = entry_key(runner.name, finding.verdict, finding.cause, finding.kind, finding.suite)
    earlier = (
        each for each in job.baseline if each.key == key and (each.fields is None or each.traits == traits)
    )
    # Where the runtime cannot take the schema, its own error is what a reviewer needs to see.
    error = finding.detail if finding.verdict is Verdict.UNSUPPORTED else ""
    place = _place(job, finding)
    return Entry(
        runner=runner.name,
        verdict=finding.verdict,
        cause=finding.cause,
        kind=finding.kind,
        versions=() if runner.label == runner.name else (str(Label.parse(runner.label).version),),
        reason=next((each.reason for each in earlier if each.reason), finding.reason or error),
        suite=finding.suite,
        type=finding.type,
        check=finding.check,
        input=finding.input,
        argument=finding.argument,
        values=tuple(sorted(each for each in traits if not is_change(each))),
        becomes=tuple(sorted(filter(is_change, traits))),
        place=place,
    )
