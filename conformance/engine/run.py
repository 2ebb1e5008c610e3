"""The one driver: it builds runners, runs batches, shrinks findings, and has the gate decide."""

import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from conformance.engine.activity import heartbeat
from conformance.engine.cases.plan import Batch
from conformance.engine.execute.pool import Pool, usable_cores
from conformance.engine.execute.worker import Worker
from conformance.engine.gate.baseline import apply_baseline
from conformance.engine.gate.completeness import gaps
from conformance.engine.job import Job, Launches, Stale
from conformance.model.checks import Skip
from conformance.model.evolution import DECLARATIONS
from conformance.model.report import Finding, Problem, Report, combine
from conformance.runtimes.install import cache
from conformance.runtimes.protocol.launch import Launch

Progress = Callable[[int, int], None]
"""Takes how much of the work is done, and how much there is."""

_FEW_RUNNERS = 3
"""With no more than the default ones, a single batch is not worth a worker process."""


def run(job: Job, progress: Progress | None = None) -> Report:
    started = time.monotonic()
    report, stale, damaged = _attempt(job, progress)
    if damaged:
        cache.log.info("%s changed while in use, so the run starts again", damaged)
        report, stale, damaged = _attempt(job, progress)
    if damaged:
        raise cache.damage_error(damaged)
    apply_baseline(job, report, stale)
    report.problems += gaps(report)
    report.seconds = time.monotonic() - started
    return report


def _attempt(job: Job, progress: Progress | None) -> tuple[Report, Stale, Path | None]:
    """Also gives a folder of the cache whose damage may be the cause of a failure."""
    opening = job.opening()
    processes = job.settings.jobs or usable_cores()
    batches = job.plan(processes)
    stale: Stale = set()
    is_large = len(batches) > 1 or len(job.runners) > _FEW_RUNNERS
    with Pool(Worker(job), processes if is_large else 1) as pool, heartbeat():
        launches, in_use = _build_runners(job, pool, batches, opening.problems)

        def parts() -> Iterator[Report]:
            done, total = 0, sum(batch.weight for batch in batches)
            for at, (part, stale_here) in pool.map(Worker.run_batch, [(each, launches) for each in batches]):
                stale.update(stale_here)
                done += batches[at].weight
                if progress:
                    progress(done, total)
                yield part
            yield opening

        report = combine(parts())
        _finish_findings(job, pool, batches, launches, report)
    failed = {each.runner for each in report.findings if each.verdict.fails()}
    failed |= {each.subject for each in report.problems}
    suspects = {folder: stamp for label in failed for folder, stamp in in_use.get(label, {}).items()}
    return report, stale, cache.disturbed(suspects)


def _build_runners(
    job: Job, pool: Pool[Worker], batches: Sequence[Batch], problems: list[Problem]
) -> tuple[Launches, dict[str, cache.Stamps]]:
    """Also gives, by runner, the folders of the cache that it needs."""
    suites = sorted({batch.suite for batch in batches})
    tasks = [(index, runner.label) for index in suites for runner in job.runners_of(job.suites[index])]
    launches: dict[tuple[int, str], Launch | Skip] = {}
    in_use: dict[str, cache.Stamps] = {}
    for at, (built, stamps) in pool.map(Worker.build, tasks):
        in_use.setdefault(tasks[at][1], {}).update(stamps)
        if isinstance(built, Problem):
            problems.append(built)
            built = Skip("it could not be built")
        launches[tasks[at]] = built
    return launches, in_use


def _finish_findings(
    job: Job, pool: Pool[Worker], batches: Sequence[Batch], launches: Launches, report: Report
) -> None:
    """Shrinks the findings of suites that took several batches; each other batch has done its own."""
    unfinished = {job.suites[batch.suite].name: batch.suite for batch in batches if not batch.whole}
    groups: dict[tuple[int, str], list[Finding]] = {}
    for finding in report.findings:
        if finding.suite in unfinished and finding.check != DECLARATIONS:
            groups.setdefault((unfinished[finding.suite], finding.runner), []).append(finding)
    tasks = [(index, launches, findings) for (index, _), findings in groups.items()]
    finished = {each.key: each for _, findings in pool.map(Worker.finish, tasks) for each in findings}
    report.findings = [finished.get(each.key, each) for each in report.findings]
