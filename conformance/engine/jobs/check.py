"""The job of `check`, and of pytest."""

import shlex
from collections.abc import Callable, Collection, Container, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import count

from conformance.config.project import place_in_project
from conformance.config.settings import Settings
from conformance.engine.cases.plan import RANDOM_CASES, Batch, Piece, Stored, blocks, in_batches
from conformance.engine.cases.saved import SavedCase
from conformance.engine.execute.batch import BatchRun
from conformance.engine.job import Job, Stale
from conformance.engine.judge.admission import Admission
from conformance.engine.judge.goldens import stray_problems
from conformance.engine.judge.outcomes import Judge
from conformance.model.checks import Concern
from conformance.model.report import Finding, Report
from conformance.model.verdicts import Verdict
from conformance.runtimes.catalog.runner import Runner
from conformance.suites.baseline import Entry
from conformance.suites.goldens import checksum
from conformance.suites.loading import LoadedSuite
from conformance.suites.record import record_bytes
from conformance.suites.targets import place_of


@dataclass
class CheckJob(Job):
    asked_checks: Collection[tuple[str, str]] = ()
    """The optional checks that must get cases, as in the report."""
    untested: Collection[str] = ()
    """The shipped code that no runner takes."""
    referenced: bool = True
    """Whether the compiler gets more than the golden cases."""
    stored: Container[tuple[str, str]] | None = None
    """The suites and runners whose baseline entries are tried again; None for all."""

    record_report: Callable[[Settings, LoadedSuite], Report] | None = None
    """Says what became of a suite's recorded schema. That takes a run of its own."""

    accepts_known = True

    def opening(self) -> Report:
        report, settings = super().opening(), self.settings
        compilers = {suite.reference_name: suite.compiler.version for suite in self.suites}
        report.exact, report.shards = settings.exact, [settings.shard] if settings.shard else []
        report.strict = settings.strict
        report.untested = {*self.untested, *(each for suite in self.suites for each in suite.suite.left_out)}
        codes = (each.shipped for suite in self.suites for each in self.runners_of(suite) if each.shipped)
        report.untested |= {code.untested for code in codes if code.untested}
        if self._cuts_a_sweep():
            report.untested.add("the edge values past --cases")
        report.left_out = {name for each in self.suites for name in each.selection.left_out(each.switched_on)}
        report.versions = compilers | report.versions
        report.compilers, report.chosen_compilers = set(compilers), compilers.keys() & settings.compilers
        report.asked_checks = set(self.asked_checks)
        report.scope = self._scope() if settings.shard else {}
        if settings.fingerprints:
            report.schemas = {each.name: checksum(record_bytes(each.opened.record)) for each in self.suites}
        if not settings.shard or settings.shard[0] == 1:
            report.problems += [problem for suite in self.suites for problem in stray_problems(suite)]
            for part in (self.record_report(settings, each) for each in self.suites if self.record_report):
                report.problems += part.problems
                report.notes.update(part.notes)
        return report

    def _cuts_a_sweep(self) -> bool:
        cases = self.settings.cases
        return cases is not None and any(
            cases < suite.schema.sweep_length(name) for suite in self.suites for name in suite.types
        )

    def _scope(self) -> dict[str, str]:
        """All that decides which pieces a run has, and so which of them fall to a shard."""

        def digest(names: Iterable[object]) -> str:
            return checksum(repr([*names]).encode())

        scope = {
            "the list of suites": ", ".join(suite.name for suite in self.suites),
            "--cases": "the default" if self.settings.cases is None else str(self.settings.cases),
            "--only": ", ".join(sorted(self.settings.only)) or "left out",
            "--skip": ", ".join(sorted(self.settings.skip)) or "left out",
            "the checksum of the baseline": digest((each.key, each.input) for each in self.baseline),
        }
        for suite in self.suites:
            names = [
                *suite.types,
                *(each.name for each in suite.goldens.cases),
                *(each.name for each in suite.inputs),
            ]
            scope[f"the checksum of the types, goldens and inputs of {suite.name}"] = digest(names)
            scope[f"the list of optional checks of {suite.name}"] = (
                ", ".join(sorted({*suite.switches})) or "empty"
            )
        return scope

    def plan(self, workers: int) -> list[Batch]:
        shard, shards = self.settings.shard or (1, 1)
        turn = count()
        pieces = [
            [each for each in self._pieces(suite) if next(turn) % shards == shard - 1]
            for suite in self.suites
        ]
        return in_batches(pieces, [len(self.runners_of(suite)) for suite in self.suites], workers)

    def _pieces(self, suite: LoadedSuite) -> Iterator[Piece]:
        yield from suite.inputs
        yield from suite.goldens.cases
        for runner in self.runners_of(suite):
            if self.stored is None or (suite.name, runner.label) in self.stored:
                yield from (Stored(entry, runner.label) for entry in self.entries_to_try(suite, runner))
        for name in suite.types:
            cases = self.settings.cases
            yield from blocks(
                name, suite.schema.sweep_length(name) + RANDOM_CASES if cases is None else cases
            )

    def entries_to_try(self, suite: LoadedSuite, runner: Runner) -> list[Entry]:
        """An entry without a version was made for the runner's default one, so only that can outdate it."""
        return [
            entry
            for entry in self.baseline
            if entry.runner == runner.name
            and entry.is_of(suite.name, place_of(suite.suite, self.settings))
            and (entry.versions_for(runner.version) if entry.versions else runner.label == runner.name)
            and (entry.type in suite.types or not suite.narrowed)
            and (self.settings.exact or entry.verdict is not Verdict.EQUIVALENT)
            and self._is_in_play(entry, suite, runner)
        ]

    def _is_in_play(self, entry: Entry, suite: LoadedSuite, runner: Runner) -> bool:
        """An entry is left alone if its check does not run, or if what it accepts would not fail."""
        if (check := suite.opened.checks.get(entry.check)) is None:
            return True
        is_tolerated = (
            check.concern is Concern.MALFORMED
            and entry.verdict is not Verdict.CRASHED
            and any(loss.cause == entry.cause for loss in runner.manifest.losses)
        )
        is_chosen = check in suite.selection.of([*suite.opened.checks.values()])
        return is_chosen and (self.settings.strict or not is_tolerated)

    def run_batch(self, batch: Batch, judge_of: Callable[[str], Judge]) -> tuple[Report, Stale]:
        suite = self.suites[batch.suite]
        run = BatchRun(self.settings, suite, self.runners_of(suite), judge_of, partial(self.admission, suite))
        run.add(batch.pieces)
        return run.run(self.referenced), run.stale

    def admission(self, suite: LoadedSuite, judge: Judge) -> Admission | None:
        if (runner := self.runner(judge.label)) is None:
            return None
        entries = [each for each in self.baseline if each.holds_for(runner.name, runner.version)]
        return Admission(suite, runner, judge, entries, self.settings.accept)

    def replay_command(self, suite: LoadedSuite, finding: Finding) -> str:
        own_imports = () if suite.suite.built_in else suite.suite.import_paths
        saved = SavedCase(
            target=suite.suite.target,
            type=finding.type,
            runner=finding.runner,
            check=finding.check,
            input=finding.input,
            argument=finding.argument,
            import_paths=tuple(map(self.settings.portable, own_imports)),
            place=place_in_project(self.settings),
        )
        return shlex.join(["conformance", "replay", saved.token(), *self._options_for(finding.runner)])

    def _options_for(self, label: str) -> list[str]:
        """What a replay must be told again, since the project's file does not have it."""
        settings = self.settings
        if f"testees.{label}" in settings.given:
            return ["--testee", f"{label}={settings.testees[label]}"]
        if label in settings.compilers and label in settings.given:
            return [f"--{label}", settings.compilers[label]]
        return []
