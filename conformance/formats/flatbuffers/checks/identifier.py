"""The check `identifier`."""

from collections.abc import Iterator, Sequence

from conformance.formats.flatbuffers.checks.base import FlatBuffersCheck
from conformance.formats.flatbuffers.codec.values import Value
from conformance.formats.flatbuffers.schema.plain_copy import identifier_statement
from conformance.formats.flatbuffers.wire.types import Table
from conformance.model.causes import Cause
from conformance.model.checks import Case, Concern, Skip, ValidCase
from conformance.model.choices import Choices
from conformance.model.differences import Attribution, Difference
from conformance.model.requests import Answer, Encoding, Operation
from conformance.model.verdicts import Verdict

OTHER_IDENTIFIER = Cause("other-identifier", Verdict.LOSSY, "The code's file identifier is not the schema's")


class Identifier(FlatBuffersCheck):
    """All other operations are told the identifier, so only this one shows which the code has."""

    name = "identifier"
    concern = Concern.VALID
    summary = "The code of a root type must write and accept the schema's file identifier, and no other."
    operation = Operation(
        "identifier",
        "Gives the file identifier that the generated finish function writes, or else the one that the code "
        "tests for; nothing if it has none. The note is `accepted` or `refused`, as `BufferHasIdentifier` "
        "judges the input, or `too-old` if the code's flatc wrote no such functions.",
        gives=Encoding.OTHER,
    )
    causes = (OTHER_IDENTIFIER,)

    def derive(self, source: ValidCase, turn: int, choices: Choices) -> Case | Skip | None:
        """One case for each root type, however short the run is."""
        if turn or source.type not in self.schema.definitions.root_types:
            return None
        smallest = Value(self.schema.smallest(self.schema.table(source.type)))
        return self.case(source.type, source.name, self.schema.encode(source.type, smallest))

    def expected(self, table: Table, value: Value, data: bytes, argument: bytes) -> bytes:
        return table.identifier

    def unchecked(self, case: ValidCase, answer: Answer) -> str:
        """Where code that was generated just now would differ too."""
        table, definitions = self.schema.table(case.type), self.schema.definitions
        if answer.output == table.identifier:
            return ""
        if answer.note == "too-old":
            return "the code has no functions for file identifiers, as with an old flatc"
        if table.home_identifier is not None and answer.output in (b"", table.home_identifier):
            return "flatc gives a root type that another file declares no functions for its identifier"
        if not answer.output and not identifier_statement(table.identifier):
            return "the file identifier has characters that are kept out of generated code"
        if not answer.output and definitions.is_compiled and len(definitions.root_types) > 1:
            return "the code for a .bfbs gets a file identifier only if there is one root type"
        return ""

    def compare(self, case: ValidCase, answer: Answer) -> Sequence[Difference]:
        if answer.output != case.expected:
            detail = f"the code has {_shown(answer.output)}, and the schema has {_shown(case.expected)}"
        elif case.expected and answer.note != "accepted":
            detail = f"the code writes {_shown(case.expected)}, but refuses a buffer that has it"
        else:
            return []
        return [Difference.of(OTHER_IDENTIFIER, "", "buffer", detail)]

    def smaller(self, case: Case) -> Iterator[tuple[bytes, bytes]]:
        return iter(())

    def attribute(self, case: Case) -> Attribution:
        return Attribution(OTHER_IDENTIFIER, "", "buffer")

    def without(self, case: ValidCase, culprit: Attribution) -> tuple[bytes, bytes]:
        return case.data, case.argument


def _shown(identifier: bytes) -> str:
    return f"the file identifier {repr(identifier[:16])[1:]}" if identifier else "no file identifier"
