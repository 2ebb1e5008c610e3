"""The job of `evolve`: each of two versions of a schema writes, and the other reads."""

import shlex
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any, NamedTuple

from conformance.config.project import place_in_project
from conformance.engine.cases.generated import generate
from conformance.engine.cases.plan import RANDOM_CASES, Batch, blocks
from conformance.engine.cases.saved import Origin, SavedBreak
from conformance.engine.findings.tally import Tally
from conformance.engine.job import Job, Launches, Stale
from conformance.engine.judge.declarations import declared_breaks
from conformance.engine.judge.evolution import PythonReader, Route, RunnerReader
from conformance.engine.judge.outcomes import PYTHON, AbsentRunner, Judge
from conformance.files import read_bytes
from conformance.model.checks import Case, Skip, ValidCase
from conformance.model.errors import ConformanceError, MalformedError
from conformance.model.evolution import DECLARATIONS, Crossing, Pair
from conformance.model.report import Coverage, Finding, Report, Result
from conformance.model.requests import Encoding
from conformance.model.round_trips import EXCHANGE, GENERATED, INPUT
from conformance.model.schema import Schema
from conformance.model.verdicts import Verdict
from conformance.runtimes.protocol.runner import connect
from conformance.suites.loading import LoadedSuite

_SUSPECT = "a value that the change puts at risk"
_DEEPEST = 100
"""No reader takes data that nests deeper."""
_TOO_DEEP = Skip("the type lies too deep below its root; name it with --type")
_PAIRS_PER_BATCH = 16


class Direction(NamedTuple):
    crossing: Crossing
    control: Crossing
    """From the writer's version to itself."""
    types: Container[str]
    """The writer's types that have cases of their own. A struct or a map's entry is swept with its owner."""


@dataclass(kw_only=True)
class EvolveJob(Job):
    """Its suites are the old version and the new. A batch's suite is the writer."""

    roots: Mapping[str, str]
    """From the old version's types to the new one's."""
    input_type: str = ""
    """The old version's type that its real files hold."""
    origin: Origin = ()
    """Without it, findings have no replay command."""

    def __getstate__(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if key != "_directions"}

    @cached_property
    def _directions(self) -> Sequence[Direction]:
        old, new = (suite.schema for suite in self.suites)
        backward = {new_name: old_name for old_name, new_name in self.roots.items()}
        return _direction(old, new, self.roots, is_older=True), _direction(new, old, backward, is_older=False)

    def opening(self) -> Report:
        report, old = super().opening(), self.suites[0]
        paired = {pair.written.name for pair in self._directions[0].crossing.pairs}
        for name in () if self.settings.types else old.types:
            if name not in paired:
                report.notes[
                    old.name, f"{name} pairs with no type; if it was renamed, use --type OLD=NEW"
                ] = 0
        for before, after in () if self.settings.types else self.roots.items():
            if before != after:
                report.notes[old.name, f"{before} is taken to be {after} now"] = 0
        self._add_declared_breaks(report)
        return report

    def _add_declared_breaks(self, report: Report) -> None:
        """Those that hold only in JSON are notes, unless the check `json` is on."""
        old, new = self.suites
        outlines, results = (old.schema.outline(), new.schema.outline()), dict[str, Result]()
        for name, found in declared_breaks(*outlines, self._directions[0].crossing, not self.settings.types):
            if found.cause.encoding is Encoding.JSON and not self.checks_json:
                report.notes[old.name, f"{name}: {found.detail}; that breaks only JSON (--check json)"] = 0
                continue
            verdict, cause, path, kind, detail = found[:5]
            finding = Finding(
                old.name, PYTHON, verdict, cause, kind, name, DECLARATIONS, "", path, detail, b""
            )
            finding.types[name], finding.replay = 1, self.replay_command(old, finding)
            report.findings.append(finding)
            results.setdefault(name, Result(old.name, name, PYTHON, DECLARATIONS)).verdicts[verdict] += 1
        if not (self.roots or results):  # Enums and services may be all that there is to compare.
            results[""] = Result(old.name, DECLARATIONS, PYTHON, DECLARATIONS)
            results[""].verdicts[Verdict.IDENTICAL] = 1
        report.results += results.values()

    @property
    def checks_json(self) -> bool:
        return "json" in self.suites[1].switches

    def plan(self, workers: int) -> list[Batch]:
        """A piece is the index of a pair of types, or a real file."""
        return [Batch(0, [path], weight=1, whole=False) for path in self.suites[0].inputs] + [
            Batch(side, places[start : start + _PAIRS_PER_BATCH], weight=1, whole=False)
            for side, direction in enumerate(self._directions)
            for places in [range(len(direction.crossing.pairs))]
            for start in places[::_PAIRS_PER_BATCH]
        ]

    def run_batch(self, batch: Batch, judge_of: Callable[[str], Judge]) -> tuple[Report, Stale]:
        writer, direction = self.suites[batch.suite], self._directions[batch.suite]
        tally = Tally(writer.name)
        coverage = tally.coverage[writer.name] = Coverage()
        for place in batch.pieces:
            if isinstance(place, Path):
                self._run_input(place, tally, judge_of)
                continue
            pair = direction.crossing.pairs[place]
            tally.notes.update({(writer.name, note): 0 for note in direction.crossing.notes(pair)})
            if pair.depth > _DEEPEST:
                tally.skip(pair.root.written.name, PYTHON, writer.check_named(GENERATED), _TOO_DEEP.reason)
                continue
            for cases in self._cases(writer, direction, pair, coverage):
                valid = [case for case in cases if isinstance(case, ValidCase)]
                if too_deep := len(cases) - len(valid):
                    tally.skip(
                        pair.root.written.name,
                        PYTHON,
                        writer.check_named(GENERATED),
                        _TOO_DEEP.reason,
                        too_deep,
                    )
                for label in (PYTHON, *(runner.label for runner in self.runners)):
                    tally.add(label, valid, judge_of(label).examine(valid))
        return tally.report(), set()

    def _run_input(self, path: Path, tally: Tally, judge_of: Callable[[str], Judge]) -> None:
        """A finding shows only its smallest value, so notes say which files come to harm."""
        old, name, data = self.suites[0], self.settings.portable(path), read_bytes(path)
        try:
            old.schema.decode(self.input_type, data)
            case = old.check_named(INPUT).case(self.input_type, name, data)
        except MalformedError as error:
            raise ConformanceError(
                f"{name}: not a valid {self.input_type} of the old version: {error}"
            ) from None
        if not isinstance(case, ValidCase):
            raise ConformanceError(f"{name}: not a valid {self.input_type} of the old version")
        for label in (PYTHON, *(runner.label for runner in self.runners)):
            (outcome,) = judge_of(label).examine([case])
            tally.add(label, [case], [outcome])
            for each in {each.kind: each for each in reversed(outcome.differences)}.values():
                where = each.path or "the root"
                tally.notes[old.name, f"{name}: {each.cause} at {where} on {label}: {each.detail}"] = 0

    def replay_command(self, suite: LoadedSuite, finding: Finding) -> str:
        if not self.origin:
            return ""
        data = finding.kind.encode() if finding.check == DECLARATIONS else finding.input
        side = int(suite.name != self.suites[0].name)
        saved = SavedBreak(
            side,
            finding.type,
            finding.runner,
            finding.check,
            data,
            self.origin,
            place_in_project(self.settings),
        )
        compiler, chosen = suite.reference_name, self.settings.compilers
        options = [f"--{compiler}", chosen[compiler]] if compiler in self.settings.given else []
        return shlex.join(["conformance", "replay", saved.token(), *options])

    def _cases(
        self, writer: LoadedSuite, direction: Direction, pair: Pair[Any], coverage: Coverage
    ) -> Iterator[Sequence[Case | Skip]]:
        """A type below a root has cases of its own, each inside the simplest value of that root."""
        schema, crossing, name = writer.schema, direction.crossing, pair.written.name
        check = writer.check_named(GENERATED)
        of_root = partial(check.case, pair.root.written.name)
        yield [of_root(_SUSPECT, data) for data in crossing.suspects(pair)]
        if name not in direction.types:
            return
        sweep, asked = schema.sweep_length(name), self.settings.cases
        coverage.fields.update(schema.fields(name))
        for block in blocks(name, max(sweep, sweep + RANDOM_CASES if asked is None else asked)):
            cases = generate(check, block, self.settings.seed)
            for case in cases[: max(0, sweep - block.start)]:
                coverage.exercised.update(schema.fields_in(name, case.value))
            yield [of_root(case.name, crossing.lift(pair, case)) for case in cases] if pair.parent else cases

    def judge(self, index: int, label: str, launches: Launches) -> Judge:
        crossing, control, _ = self._directions[index]
        if label == PYTHON and self.runner(label) is None:
            return PythonReader(crossing)
        theirs, ours = launches[1 - index, label], launches[index, label]
        if isinstance(theirs, Skip):
            return AbsentRunner(label, theirs)
        if isinstance(ours, Skip):
            return AbsentRunner(label, ours)
        plain = self.suites[index].check_named(EXCHANGE)
        return RunnerReader(label, plain, Route(crossing, connect(theirs)), Route(control, connect(ours)))


def _direction(writer: Schema, reader: Schema, roots: Mapping[str, str], is_older: bool) -> Direction:
    crossing, types = writer.crossing(reader, roots, is_older), set(writer.all_types)
    writer.focus([*dict.fromkeys(pair.written.name for pair in crossing.pairs if pair.written.name in types)])
    return Direction(crossing, writer.crossing(writer, {name: name for name in roots}, is_older), types)
