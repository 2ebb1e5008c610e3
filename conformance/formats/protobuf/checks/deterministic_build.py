"""The check `deterministic-build`."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from random import Random

from conformance.formats.protobuf.checks.build import BuildingCheck, with_zeros
from conformance.formats.protobuf.codec.editing import rewrite, top
from conformance.formats.protobuf.wire.records import WireRecord
from conformance.formats.protobuf.wire.types import MessageType
from conformance.model.agreement import Mode
from conformance.model.checks import Case, Concern, Skip, ValidCase
from conformance.model.choices import Choices
from conformance.model.differences import Difference
from conformance.model.programs import BUILD, BriefSweepCheck, as_built
from conformance.model.requests import Answer, Request


class DeterministicBuild(BriefSweepCheck, BuildingCheck):
    """A runtime without that mode gets the same values, so that its bytes can be set beside the others'."""

    name = "deterministic-build"
    concern = Concern.VALID
    summary = "A value with a map or an extension, built by name, must be written in deterministic mode too."
    operation = BUILD
    needs = (BUILD.name, Mode.DETERMINISTIC)
    modes = (Mode.DETERMINISTIC,)

    def first_turns(self, type_name: str) -> int:
        return super().first_turns(type_name) if self.schema.reaches_open_order(type_name) else 0

    def derive(self, source: ValidCase, turn: int, choices: Choices) -> Case | Skip | None:
        if not self.schema.reaches_open_order(source.type):
            return None
        message_type, data = source.value.message_type, self.data_for(source, turn, choices)
        if not self.schema.has_open_order(source.type, self.read(message_type, data, b"")):
            return None
        return self.variant(source, with_zeros(message_type, data, turn))

    def own_cases(self, type_name: str) -> Iterator[Case | Skip]:
        """The same maps, inserted the other way round. One order alone may happen to be a runtime's own."""
        message_type, choices = self.schema.message_types[type_name], Random(0)
        for turn in range(self.first_turns(type_name)):
            data = self.schema.brief_step(type_name, choices, turn)
            if (mirrored := rewrite(top(message_type, data), _with_maps_reversed)) != data:
                yield self.case(type_name, f"sweep #{turn}", mirrored)

    def request(self, case: Case) -> Request:
        return super().request(case)._replace(argument=Mode.DETERMINISTIC.encode())

    def compare(self, case: ValidCase, answer: Answer) -> Sequence[Difference]:
        return as_built(self.differences(case, answer.output))


def _with_maps_reversed(owner: MessageType, records: list[WireRecord]) -> list[WireRecord]:
    runs = [list(run) for _, run in groupby(records, key=lambda each: each[0])]
    return [each for run in runs for each in (run[::-1] if owner.fields[run[0][0]].map else run)]
