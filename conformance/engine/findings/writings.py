"""Keeps the record from which a report tells who writes the same bytes."""

import hashlib
from collections.abc import Collection, Iterable, Sequence

from conformance.engine.judge.fields import FieldFinder
from conformance.engine.judge.outcomes import Outcome
from conformance.model.agreement import CHECKSUM_BITS, Mode, Obstacle, Writing
from conformance.model.causes import SCHEMA_UNSUPPORTED
from conformance.model.checks import Case, Skip, ValidCase
from conformance.model.programs import BUILD
from conformance.model.requests import ROUNDTRIP
from conformance.model.schema import Schema, left_to_chance
from conformance.runtimes.catalog.runner import Runner


class Writings:
    """Of one batch."""

    def __init__(self, suite: str, schema: Schema, fields: FieldFinder) -> None:
        self._suite = suite
        self._schema = schema
        self._fields = fields
        self._writings: dict[tuple[str, Mode], Writing] = {}

    def add(self, label: str, examined: Iterable[tuple[Case, Outcome | Skip]]) -> None:
        is_writer = False
        for case, outcome in examined:
            if case.check.modes and isinstance(case, ValidCase):
                is_writer |= isinstance(outcome, Outcome)
                if outcome.differences and outcome.differences[0].cause not in SCHEMA_UNSUPPORTED:
                    self._add_departure(label, case, outcome)
        for mode in Mode if is_writer else ():
            self._writing(label, mode)

    def finish(self, runners: Sequence[Runner], exercised: Collection[str]) -> list[Writing]:
        """`exercised` are the fields that some case set."""
        for runner in runners:
            for mode in Mode:
                if writing := self._writings.get((runner.label, mode)):
                    writing.has_mode = mode in runner.operations
                    self._add_open_orders(writing, runner, exercised)
                    for cause, obstacle in writing.obstacles.items():
                        obstacle.runtime_fix = runner.option_for(cause)
        return list(self._writings.values())

    def _writing(self, label: str, mode: Mode) -> Writing:
        if (label, mode) not in self._writings:
            self._writings[label, mode] = Writing(self._suite, label, mode)
        return self._writings[label, mode]

    def _add_departure(self, label: str, case: ValidCase, outcome: Outcome | Skip) -> None:
        modes = case.check.modes
        if len(modes) > 1 and self._schema.has_open_order(case.type, case.value):
            modes = (Mode.DEFAULT,)
        # A runner that refuses or skips a value writes nothing that another could share.
        output = outcome.output if isinstance(outcome, Outcome) and not outcome.witness else label.encode()
        digest = hashlib.blake2b(f"{case.check.name} {case.type}".encode(), digest_size=CHECKSUM_BITS // 8)
        digest.update(case.data)
        digest.update(output)
        shown = (outcome.witness if isinstance(outcome, Outcome) else None) or case
        for writing in (self._writing(label, mode) for mode in modes):
            writing.add(int.from_bytes(digest.digest()))
            for each in outcome.differences:
                obstacle = self._obstacle(writing, each.cause, self._fields.field(shown, each))
                obstacle.is_loss |= each.verdict.fails()

    def _add_open_orders(self, writing: Writing, runner: Runner, exercised: Collection[str]) -> None:
        """Chance may have given the reference's order. So may input in that order, where nothing is built."""
        chance = left_to_chance(runner.dialect(writing.mode if writing.has_mode else ROUNDTRIP.name))
        for cause, fields in self._schema.open_orders().items():
            if cause in chance or BUILD.name not in runner.operations:
                for field in fields.intersection(exercised):
                    writing.is_alone = True
                    self._obstacle(writing, cause, field).by_chance = cause in chance

    def _obstacle(self, writing: Writing, cause: str, field: str) -> Obstacle:
        if (obstacle := writing.obstacles.get(cause)) is None:
            obstacle = writing.obstacles[cause] = Obstacle()
        if field and field not in obstacle.fields:
            obstacle.fields[field], fix = self._schema.explain(cause, field)
            obstacle.schema_fix = max(obstacle.schema_fix, fix)
        return obstacle
