"""What the checks share whose operation takes two messages."""

from conformance.formats.protobuf.checks.base import ProtobufCheck
from conformance.formats.protobuf.codec.values import Value
from conformance.formats.protobuf.shrink.attribution import without
from conformance.formats.protobuf.wire.types import MessageType
from conformance.model.checks import Concern, ValidCase
from conformance.model.differences import Attribution


class PairCheck(ProtobufCheck):
    """Both the input and the argument are messages."""

    concern = Concern.OPERATIONS
    controlled = True

    def read(self, message_type: MessageType, data: bytes, argument: bytes) -> Value:
        self.plain(message_type, argument)
        return self.plain(message_type, data)

    def plain(self, message_type: MessageType, data: bytes) -> Value:
        return self.schema.value_of(message_type, data)

    def without(self, case: ValidCase, culprit: Attribution) -> tuple[bytes, bytes]:
        generator, message_type = self.schema.generator, case.value.message_type
        if culprit.cause == self.own_cause:
            return generator.smallest(message_type), generator.smallest(message_type)
        first, second = (
            without(generator, self.plain(message_type, part), part, culprit)
            for part in (case.data, case.argument)
        )
        return first, second
