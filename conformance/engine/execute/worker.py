"""What one process does for a run: builds, batches and shrinking. It keeps its runners running."""

from collections.abc import Sequence
from functools import partial

from conformance.engine.cases.plan import Batch
from conformance.engine.findings.presenting import present, smallest
from conformance.engine.job import Job, Launches, Stale
from conformance.engine.judge.outcomes import Judge
from conformance.model.checks import Skip
from conformance.model.report import Finding, Problem, Report
from conformance.runtimes.build.builder import BuildError, build
from conformance.runtimes.install.cache import Stamps
from conformance.runtimes.protocol.launch import Launch

_MOST_JUDGES = 16
"""Unless one suite needs more."""


class Worker:
    def __init__(self, job: Job) -> None:
        self._job = job
        self._judges: dict[tuple[int, str], Judge] = {}
        """The one that was used longest ago comes first."""
        self._in_use: dict[str, Stamps] = {}

    def build(self, index: int, label: str) -> tuple[Launch | Skip | Problem, Stamps]:
        """Also gives the folders of the cache that the runner needs."""
        runner, suite = self._job.runner(label), self._job.suites[index]
        assert runner
        in_use = self._in_use.setdefault(label, {})
        try:
            return build(runner, suite.schema, suite.compilers, in_use), in_use
        except BuildError as error:
            return Problem(suite.name, label, str(error), fatal=True), in_use

    def run_batch(self, batch: Batch, launches: Launches) -> tuple[Report, Stale]:
        report, stale = self._job.run_batch(batch, partial(self._judge, batch.suite, launches))
        if batch.whole:
            report.findings = self.finish(batch.suite, launches, report.findings)
        return report, stale

    def finish(self, index: int, launches: Launches, findings: Sequence[Finding]) -> list[Finding]:
        """Shrinks findings of one suite, and makes them ready to show."""
        job, suite = self._job, self._job.suites[index]
        if job.shrinks:
            judges = [self._judge(index, launches, each.runner) for each in findings]
            admissions = {judge: job.admission(suite, judge) for judge in set(judges)}
            findings = [
                smallest(suite, judge, each, admissions[judge])
                for each, judge in zip(findings, judges, strict=True)
            ]
        return [present(job, suite, each) for each in findings]

    def close(self) -> None:
        while self._judges:
            self._judges.popitem()[1].close()

    def _judge(self, index: int, launches: Launches, label: str) -> Judge:
        judge = self._judges.pop((index, label), None)
        if judge is None:
            if len(self._judges) >= max(_MOST_JUDGES, len(self._job.runners) + 2):
                self._judges.pop(next(iter(self._judges))).close()
            judge = self._job.judge(index, label, launches)
        self._judges[index, label] = judge
        return judge
