"""Applies the baseline to a run, and works out the baseline that would make it pass."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from conformance.engine.job import Job, LoadedSuite
from conformance.model.report import Finding, Problem, Report
from conformance.model.verdicts import Verdict
from conformance.runtimes.catalog import Runner
from conformance.suites.baseline import ACCEPTABLE, Entry

Tried = set[tuple[Entry, str]]
"""Entries whose cases were run, each with the runner's label."""


def entries_to_try(job: Job, suite: LoadedSuite, runner: Runner) -> list[Entry]:
    """An entry that names no version was made for the runner's default one, so only that can outdate it."""
    return [
        entry
        for entry in job.baseline
        if (entry.suite, entry.runner) == (suite.name, runner.name)
        and (entry.versions_for(runner.version) if entry.versions else runner.label == runner.name)
        and (job.exact or entry.verdict is not Verdict.EQUIVALENT)
    ]


def admit(job: Job, report: Report) -> None:
    runners = {runner.label: runner for runner in job.runners}
    built_in = {suite.name for suite in job.suites if suite.suite.built_in}
    for finding in report.findings:
        if runner := runners.get(finding.runner):
            entries = [*job.baseline, *(job.shipped_baseline if finding.suite in built_in else ())]
            entry = next((each for each in entries if _admits(each, runner, finding)), None)
            finding.accepted = entry is not None
            finding.reason = (entry and entry.reason) or runner.reason(finding.cause, finding.kind)


def stale_entries(job: Job, report: Report, tried: Tried) -> Tried:
    runners = {runner.label: runner for runner in job.runners}
    seen = {(each.runner, each.verdict, each.cause, each.kind) for each in report.findings}

    def left_to_chance(entry: Entry, runner: Runner) -> bool:
        return entry.cause in (runner.dialect() or {}).get("chance", ())

    return {
        (entry, label)
        for entry, label in tried
        if (label, *entry.key[1:]) not in seen and not left_to_chance(entry, runners[label])
    }


def stale_problems(stale: Tried) -> Iterator[Problem]:
    for entry, label in stale:
        what = f"{entry.verdict} {entry.cause} on {entry.kind}"
        yield Problem(
            entry.suite, label, f"stale baseline entry: {what} no longer happens; --accept removes it"
        )


def accepting(job: Job, report: Report, stale: Tried) -> list[Entry]:
    """The baseline without what is stale, and with every failure that can be accepted."""
    runners = {runner.label: runner for runner in job.runners}
    entries = []
    for entry in job.baseline:
        outdated = [runners[label].version for each, label in stale if each == entry]
        kept = tuple(
            each for each in entry.versions if not any(each in entry.versions_for(v) for v in outdated)
        )
        if kept or not outdated:
            entries.append(replace(entry, versions=kept))
    # Unversioned runners come first, so that their entries serve the other versions too.
    for finding in sorted(report.failures, key=lambda each: ("@" in each.runner, each.size)):
        runner = runners.get(finding.runner)
        if (
            runner
            and finding.verdict in ACCEPTABLE
            and not any(_admits(each, runner, finding) for each in entries)
        ):
            entries.append(_entry(finding, runner, job.baseline))
    return entries


def _admits(entry: Entry, runner: Runner, finding: Finding) -> bool:
    is_same = entry.key == (runner.name, finding.verdict, finding.cause, finding.kind)
    return is_same and (not entry.versions or bool(entry.versions_for(runner.version)))


def _entry(finding: Finding, runner: Runner, earlier: Sequence[Entry]) -> Entry:
    key = runner.name, finding.verdict, finding.cause, finding.kind
    reason = next((entry.reason for entry in earlier if entry.key == key and entry.reason), finding.reason)
    versions = () if runner.label == runner.name else (runner.label.partition("@")[2],)
    return Entry(
        *key, versions, reason, finding.suite, finding.type, finding.check, finding.input, finding.argument
    )
