"""The job of `replay`: one saved case of one suite, as it is."""

from collections.abc import Callable
from dataclasses import dataclass

from conformance.engine.cases.plan import Batch
from conformance.engine.cases.saved import SavedCase
from conformance.engine.findings.tally import Tally
from conformance.engine.job import Job, Stale
from conformance.engine.judge.fields import FieldFinder
from conformance.engine.judge.outcomes import Judge
from conformance.engine.judge.runner import RunnerJudge
from conformance.model.checks import MalformedCase, Skip
from conformance.model.errors import ConformanceError
from conformance.model.report import Report
from conformance.model.requests import Answer, Exchange, Status


@dataclass(kw_only=True)
class ReplayJob(Job):
    saved: SavedCase

    shrinks = False

    def plan(self, workers: int) -> list[Batch]:
        return [Batch(0, [self.saved], weight=1, whole=True)]

    def run_batch(self, batch: Batch, judge_of: Callable[[str], Judge]) -> tuple[Report, Stale]:
        (suite,), saved = self.suites, self.saved
        case = suite.check_named(saved.check).case(suite.types[0], "replay", saved.input, saved.argument)
        if isinstance(case, Skip) or (isinstance(case, MalformedCase) and not self.runners):
            raise ConformanceError(f"the saved case is no longer a valid {suite.types[0]} for its check")
        judge = judge_of(saved.runner)
        (outcome,) = judge.examine([case])
        if isinstance(judge, RunnerJudge):
            (answer,) = judge.ask([case])
        elif isinstance(outcome, Skip):
            answer = Answer(Status.SKIPPED, note=outcome.reason)
        else:
            answer = Answer(Status.OK, outcome.output)
        tally = Tally(suite.name, FieldFinder(suite.schema))
        tally.add(saved.runner, [case], [outcome])
        report = tally.report()
        report.exchanges.append(Exchange(saved.runner, case.check.request(case), case.encoding, answer))
        return report, set()
