"""The check `deterministic-build`."""

from collections.abc import Sequence

from conformance.formats.protobuf.checks.build import BuildingCheck, with_zeros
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

    def request(self, case: Case) -> Request:
        return super().request(case)._replace(argument=Mode.DETERMINISTIC.encode())

    def compare(self, case: ValidCase, answer: Answer) -> Sequence[Difference]:
        return as_built(self.differences(case, answer.output))
