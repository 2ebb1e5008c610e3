"""Takes one batch of `check` from its pieces to its report."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from conformance.config.settings import Settings
from conformance.engine.cases.generated import GENERATOR_VERSION, derive, derive_from_each, generate, turns
from conformance.engine.cases.plan import Block, Piece, Stored
from conformance.engine.findings.tally import Tally
from conformance.engine.findings.writings import Writings
from conformance.engine.job import Stale
from conformance.engine.judge.admission import Admission
from conformance.engine.judge.fields import FieldFinder
from conformance.engine.judge.goldens import golden_problems, recorded_outputs
from conformance.engine.judge.outcomes import PYTHON, Judge, Outcome
from conformance.files import read_bytes
from conformance.model.checks import Case, Check, Concern, MalformedCase, Skip, ValidCase, ValueCheck
from conformance.model.errors import ConformanceError, MalformedError
from conformance.model.extremes import ADOPTED, ExtremesCheck
from conformance.model.programs import BUILD
from conformance.model.report import Coverage, Problem, Report
from conformance.model.requests import ROUNDTRIP
from conformance.model.round_trips import GENERATED, GOLDEN, INPUT
from conformance.model.schema import left_to_chance
from conformance.model.sites import EVERY_FIELD
from conformance.model.verdicts import Verdict
from conformance.runtimes.catalog.runner import Runner
from conformance.suites.baseline import Entry
from conformance.suites.goldens import Golden, read_values
from conformance.suites.loading import LoadedSuite

Examined = list[tuple[Case, Outcome | Skip]]

STORED = "baseline"
"""The name of a case that comes from a baseline entry."""


class BatchRun:
    def __init__(
        self,
        settings: Settings,
        suite: LoadedSuite,
        runners: Sequence[Runner],
        judge_of: Callable[[str], Judge],
        admission_of: Callable[[Judge], Admission | None],
    ) -> None:
        self._settings = settings
        self._suite = suite
        self._schema = suite.schema
        self._checks = suite.checks
        self._runners = runners
        self._wanted = [each for each in self._checks if each.referenced or self._takers(each)]
        self._judge_of = judge_of
        self._admission_of = cache(admission_of)
        self._blocks: list[tuple[Block, list[ValidCase]]] = []
        fields = FieldFinder(suite.schema)
        self._tally = Tally(suite.name, fields)
        self._writings = Writings(suite.name, suite.schema, fields)
        self._coverage = self._tally.coverage.setdefault(suite.name, Coverage())
        self._cases: list[Case] = []
        self._inspected: list[Case] = []
        """The cases of the checks that Python judges alone."""
        self._goldens: list[tuple[Golden, ValidCase]] = []
        self._stored: dict[str, list[tuple[Entry, Case]]] = {}
        self.stale: Stale = set()
        self._ranges: dict[int, str] = {}
        """By a case's identity, the name that it shares with its block in the record of outputs."""

    def add(self, pieces: Sequence[Piece]) -> None:
        goldens = [piece for piece in pieces if isinstance(piece, Golden)]
        values = dict(zip(goldens, read_values(self._schema, goldens), strict=True))
        for piece in pieces:
            if isinstance(piece, Block):
                self._add_block(piece)
            elif isinstance(piece, Stored):
                self._add_stored(piece)
            elif isinstance(piece, Path):
                self._add_file(self._read_input(piece))
            else:
                self._add_file(self._read_golden(piece, values[piece]))

    def _add_file(self, case: ValidCase) -> None:
        self._cases.append(case)
        self._observe(case)
        for check in self._checks:
            if isinstance(check, ValueCheck) and check.applies_to(case):
                self._inspected.append(replace(case, check=check))
        self._cases += self._adopted(case)

    def _adopted(self, case: ValidCase) -> list[Case]:
        cases: list[Case] = []
        for check in self._wanted:
            cases += self._without_skips(check, case.type, [check.adopt(case)])
        return cases

    def run(self, referenced: bool) -> Report:
        """Unless `referenced`, the compiler gets only the golden cases."""
        chosen = set(self._checks)
        self._cases = [case for case in self._cases if case.check in chosen]
        self._put_to_reference(referenced)
        if self._inspected:
            self._examine(self._judge_of(PYTHON), self._inspected)
        outputs: dict[tuple[str, bytes], Case] = {
            (case.type, data): case
            for golden, case in self._goldens
            for data in recorded_outputs(self._suite, golden)
        }
        for runner in self._runners:
            examined = self._put_to(runner, self._cases)
            if self._settings.accept:
                self._look_closer(runner, examined)
            for case, outcome in examined:
                if case.check.name == GOLDEN and isinstance(outcome, Outcome) and not outcome.witness:
                    outputs.setdefault((case.type, outcome.steady_output), case)
            self._retry_entries(runner)
        exchanged = [
            check.case(case.type, case.name, data)
            for check in self._checks
            for (_, data), case in outputs.items()
            if check.exchanged and (data != case.data or check.operation is not ROUNDTRIP)
        ]
        for runner in self._runners:
            self._put_to(runner, [case for case in exchanged if isinstance(case, ValidCase)])
        report = self._tally.report()
        if {GENERATED, BUILD.name} <= {check.name for check in chosen}:
            report.writings = self._writings.finish(self._runners, self._coverage.exercised)
        return report

    def _put_to_reference(self, referenced: bool) -> None:
        wanted = [
            case
            for case in self._cases
            if case.check.referenced and (referenced or case.check.name == GOLDEN)
        ]
        examined = self._examine(self._judge_of(self._suite.reference_name), wanted)
        written = {id(case): outcome for case, outcome in examined} if self._goldens else {}
        for golden, case in (each for each in self._goldens if id(each[1]) in written):
            self._tally.problems += golden_problems(
                self._suite, golden, case, written[id(case)], self._settings.runner_folders
            )

    def _look_closer(self, runner: Runner, examined: Examined) -> None:
        """A check that takes a sample meets a fault on other fields with each seed. Entries need all."""
        if not examined or not (admission := self._admission_of(self._judge_of(runner.label))):
            return
        failing = {
            case.check
            for case, outcome in examined
            if isinstance(outcome, Outcome)
            for each in outcome.differences
            if each.cause.within or admission.site(outcome.witness or case, each).field != EVERY_FIELD
            if each.verdict.fails() and case.check.concern_of(each) is case.check.concern
        }
        known = {loss.cause for loss in runner.manifest.losses}
        for check in self._checks:
            # The sample may also have missed a fault that the runtime is known for.
            is_suspect = check in failing or any(each.mishandled() in known for each in check.causes)
            if not (is_suspect and check.derived and check.every > 1 and check.concern is not Concern.VALID):
                continue
            for block, sources in self._blocks:
                cases = derive_from_each(check, block, sources, self._settings.seed)
                self._put_to(runner, [case for case in cases if not isinstance(case, Skip)])

    def _retry_entries(self, runner: Runner) -> None:
        stored = self._stored.get(runner.label, [])
        entries = {id(case): entry for entry, case in stored}
        for case, outcome in self._put_to(runner, [case for _, case in stored]):
            if _is_outdated(entries[id(case)], runner, outcome):
                self.stale.add((entries[id(case)], runner.label))

    def _put_to(self, runner: Runner, cases: Sequence[Case]) -> Examined:
        taken = {check for check in {case.check for case in cases} if runner.takes(check)}
        for case in cases:
            if case.check not in taken:
                self._skip_operation(runner, case.type, case.check, 1)
        if not (cases := [case for case in cases if case.check in taken]):
            return []
        try:
            return self._examine(self._judge_of(runner.label), cases, runner)
        except ConformanceError as error:
            self._tally.problems.append(Problem(self._suite.name, runner.label, str(error), fatal=True))
            self._tally.add(runner.label, cases, [Skip("it could not run")] * len(cases))
            return []

    def _examine(self, judge: Judge, cases: Sequence[Case], runner: Runner | None = None) -> Examined:
        outcomes = judge.examine(cases)
        if not self._suite.selection.is_all:
            outcomes = list(map(self._within_selection, cases, outcomes))
        self._tally.add(judge.label, cases, outcomes, self._admission_of(judge))
        examined = list(zip(cases, outcomes, strict=True))
        # A stored case goes to one runner alone, and a testee's detour alters the value.
        is_direct = not (runner and runner.is_testee)
        self._writings.add(
            judge.label,
            (
                each
                for each in examined
                if each[0].name != STORED and (is_direct or not each[0].check.detours)
            ),
        )
        if self._settings.fingerprints:
            groups: dict[tuple[str, Check, str], Examined] = {}
            for case, outcome in examined:
                if case.check.predicted and case.name != STORED:
                    name = self._ranges.get(id(case), case.name)
                    name += "" if case.check.name == GOLDEN else f", generator {GENERATOR_VERSION}"
                    groups.setdefault((case.type, case.check, name), []).append((case, outcome))
            for (_, check, name), pairs in groups.items():
                dialect = runner.dialect(check.operation.name) if runner else None
                self._tally.fingerprint(judge.label, name, pairs, left_to_chance(dialect))
        return examined

    def _within_selection(self, case: Case, outcome: Outcome | Skip) -> Outcome | Skip:
        """Drops the differences that belong to a concern that was left out."""
        check, selection = case.check, self._suite.selection
        kept = [
            each
            for each in outcome.differences
            if (concern := check.concern_of(each)) is check.concern or selection.has_concern(concern)
        ]
        return outcome if len(kept) == len(outcome.differences) else outcome._replace(differences=kept)

    def _add_block(self, block: Block) -> None:
        seed = self._settings.seed
        sources = generate(self._suite.check_named(GENERATED), block, seed)
        for case in sources[: max(0, self._schema.sweep_length(block.type) - block.start)]:
            self._observe(case)
        if block.start == 0:
            self._coverage.fields.update(self._schema.fields(block.type))
        self._blocks.append((block, sources))
        cases: list[Case] = [*sources]
        for check in (check for check in self._checks if check.derived):
            if check in self._wanted:
                cases += self._without_skips(check, block.type, derive(check, block, sources, seed))
            else:
                for runner in self._runners:
                    self._skip_operation(runner, block.type, check, len(turns(check, block)))
        if block.start < self._schema.sweep_length(block.type) <= block.stop:
            cases += self._own_cases(block.type)
        if self._settings.fingerprints and block.start:
            self._ranges |= dict.fromkeys(map(id, cases), f"seed {seed} #{block.start}-{block.stop - 1}")
        self._cases += cases

    def _own_cases(self, type_name: str) -> list[Case]:
        cases = []
        # The long values are for `read` and `build` too, even where their round trips are left out.
        for check in dict.fromkeys([self._suite.check_named(ExtremesCheck.name), *self._wanted]):
            cases += self._without_skips(check, type_name, check.own_cases(type_name))
        for case in [case for case in cases if case.name == ADOPTED and isinstance(case, ValidCase)]:
            cases += self._adopted(case)
        return cases

    def _add_stored(self, stored: Stored) -> None:
        entry = stored.entry
        if entry.type in self._schema.all_types:
            check = self._suite.check_named(entry.check)
            case = check.case(entry.type, STORED, check.revived(entry.type, entry.input), entry.argument)
            # After a change of schema the bytes may be malformed, and then they prove nothing.
            if isinstance(case, ValidCase) or (
                isinstance(case, MalformedCase) and entry.verdict in (Verdict.LENIENT, Verdict.CRASHED)
            ):
                self._stored.setdefault(stored.runner, []).append((entry, case))
                return
        self.stale.add(stored)

    def _takers(self, check: Check) -> list[Runner]:
        return [runner for runner in self._runners if runner.takes(check)]

    def _without_skips(self, check: Check, type_name: str, made: Iterable[Case | Skip | None]) -> list[Case]:
        """Counts the skips among what a check made, and gives the cases."""
        cases = []
        for each in made:
            if isinstance(each, Skip):
                for runner in self._takers(check):
                    self._tally.skip(type_name, runner.label, check, each.reason)
            elif each:
                cases.append(each)
        return cases

    def _skip_operation(self, runner: Runner, type_name: str, check: Check, count: int) -> None:
        if count and check.vital:
            reason = f"it has no {check.operation.name} operation"
            self._tally.skip(type_name, runner.label, check, reason, count)

    def _read_golden(self, golden: Golden, value: Any) -> ValidCase:
        data = self._schema.encode(golden.type, value)
        case = ValidCase(self._suite.check_named(GOLDEN), golden.type, golden.name, data, b"", value, data)
        self._goldens.append((golden, case))
        self._tally.golden_names.add(golden.name)
        return case

    def _read_input(self, path: Path) -> ValidCase:
        type_name, data = self._suite.types[0], read_bytes(path)
        try:
            case = self._suite.check_named(INPUT).case(type_name, self._settings.portable(path), data)
            if not isinstance(case, ValidCase):
                self._schema.decode(type_name, data)  # For its error.
        except MalformedError as error:
            raise ConformanceError(f"{path}: not a valid {type_name}: {error}") from None
        assert isinstance(case, ValidCase)
        return case

    def _observe(self, case: ValidCase) -> None:
        if case.check.name != INPUT:
            self._coverage.exercised.update(self._schema.fields_in(case.type, case.value))
        self._tally.notes.update((self._suite.name, note) for note in case.check.notes(case))


def _is_outdated(entry: Entry, runner: Runner, outcome: Outcome | Skip) -> bool:
    """Only the entry's own case decides, so a shard and a whole run agree."""
    if isinstance(outcome, Skip) and not (outcome.differences and entry.verdict is Verdict.UNSUPPORTED):
        return False
    shown = {
        (each.verdict, each.cause, each.kind)
        for each in outcome.differences
        if set(entry.becomes) <= set(each.changes)
    }
    is_shown = (entry.verdict, entry.cause, entry.kind) in shown
    return not is_shown and entry.cause not in left_to_chance(runner.dialect())
