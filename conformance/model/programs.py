"""The checks of what a program sees and writes. A round trip hides a fault that is alike both ways."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence

from conformance.model import causes, notation
from conformance.model.agreement import Mode
from conformance.model.checks import Case, Check, Concern, Skip, ValidCase
from conformance.model.choices import Choices
from conformance.model.differences import Difference
from conformance.model.notation import Node
from conformance.model.requests import Answer, Encoding, Operation

READ = Operation(
    "read",
    "Decodes, and reports in the notation what a program sees through the generated accessors.",
    gives=Encoding.VALUES,
    binding=True,
)
BUILD = Operation(
    "build",
    "Makes the value in the notation through constructors, setters or builders, and encodes it.",
    takes=Encoding.VALUES,
    binding=True,
)

_LARGEST_FILE = 1 << 20


class BriefSweepCheck(Check):
    """Its first cases are the brief sweep, which reaches each field and edge value only once."""

    every = 16

    def first_turns(self, type_name: str) -> int:
        return int(self.schema.sweep_length(type_name, brief=True))

    def derive(self, source: ValidCase, turn: int, choices: Choices) -> Case | Skip | None:
        return self.case(source.type, source.name, self.data_for(source, turn, choices))

    def data_for(self, source: ValidCase, turn: int, choices: Choices) -> bytes:
        if turn >= self.schema.sweep_length(source.type, brief=True):
            return source.data
        return bytes(self.schema.brief_step(source.type, choices, turn))


class ProgramCheck(BriefSweepCheck):
    concern = Concern.VALID
    vital = True

    def first_turns(self, type_name: str) -> int:
        return super().first_turns(type_name) + 1

    def data_for(self, source: ValidCase, turn: int, choices: Choices) -> bytes:
        """The first value is a rich one whose fields differ, so that even the shortest run sees a mix-up."""
        if turn:
            return super().data_for(source, turn - 1, choices)
        return bytes(self.schema.encode(source.type, self.schema.distinct(source.type, source.value)))

    def adopt(self, source: ValidCase) -> Case | Skip | None:
        if len(source.data) > _LARGEST_FILE:
            return Skip("a file of over 1 MiB gets only round trips")
        return self.case(source.type, source.name, source.data)


class ReadCheck(ProgramCheck):
    """What a case expects is the notation of its value."""

    name = READ.name
    summary = "A program must see each field as it was sent, and the default of each that is absent."
    operation = READ

    def compare(self, case: ValidCase, answer: Answer) -> Sequence[Difference]:
        if answer.output == case.expected:
            return []
        try:
            seen = notation.parse(answer.output)
        except ValueError as error:
            detail = f"its report is not in the notation: {error}"
            return [Difference.of(causes.MALFORMED_OUTPUT, "", "report", detail)]
        sent = notation.parse(case.expected)
        return [] if sent == seen else list(self.departures(case, sent, seen))

    @abstractmethod
    def departures(self, case: ValidCase, sent: Node, seen: Node) -> Iterator[Difference]:
        """Yields each way in which the program's view departs from the value."""


class BuildCheck(ProgramCheck):
    name = BUILD.name
    summary = "A program that is given values by name must write those values."
    operation = BUILD
    modes = tuple(Mode)


def as_built(differences: Sequence[Difference]) -> list[Difference]:
    """Says that the differences are in what a program built, and not in a round trip."""
    return [each._replace(detail=f"in what the program built, {each.detail}") for each in differences]
