"""The check `merge`."""

from functools import partial

from conformance.formats.protobuf.checks.pairs import PairCheck
from conformance.formats.protobuf.codec.values import Value
from conformance.formats.protobuf.generate.scrambling import at_edge
from conformance.formats.protobuf.generate.unknown_fields import with_unknown_fields
from conformance.formats.protobuf.wire.types import MessageType
from conformance.model.causes import Cause
from conformance.model.checks import Case, Skip, ValidCase
from conformance.model.choices import Choices, pick
from conformance.model.requests import Operation
from conformance.model.verdicts import Verdict

MERGE = Cause("merge", Verdict.REJECTED, "A merge fails, though each message passes a round trip")


class Merge(PairCheck):
    name = "merge"
    summary = "Merging two values must give what parsing one after the other does."
    operation = Operation(
        "merge", "Decodes input and argument, merges the second into the first, and encodes."
    )
    causes = (MERGE,)
    own_cause = MERGE
    every, first = 32, 8

    def derive(self, source: ValidCase, turn: int, choices: Choices) -> Case | Skip | None:
        return self.variant(source, *self._pair(source.value.message_type, source.data, turn, choices))

    def _pair(
        self, message_type: MessageType, data: bytes, turn: int, choices: Choices
    ) -> tuple[bytes, bytes]:
        """The message to merge into, and the one to merge in."""
        if turn % 4 == 1:
            return data, data
        if turn % 8 == 2:
            return self.plain(message_type, at_edge(message_type, data, 1)).encoded, data
        if turn % 8 == 3:
            least = at_edge(message_type, data, 0, self.schema.generator.smallest)
            return data, self.plain(message_type, least).encoded
        if turn % 8 == 4:
            return data, with_unknown_fields(message_type, data, 1, partial(pick, choices)) or data
        return self.schema.generator.message(message_type, choices), data

    def read(self, message_type: MessageType, data: bytes, argument: bytes) -> Value:
        """Parsing two messages in a row merges them."""
        both = b"".join(self.plain(message_type, part).encoded for part in (data, argument))
        return self.plain(message_type, both)
