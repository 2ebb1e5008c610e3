"""What protobuf's checks have in common: a message goes in, and the same value must come out."""

from collections.abc import Collection, Iterator, Sequence
from typing import ClassVar

from conformance.formats.protobuf import causes
from conformance.formats.protobuf.codec.values import Value
from conformance.formats.protobuf.compare.diff import diff
from conformance.formats.protobuf.loaded_schema import ProtobufSchema
from conformance.formats.protobuf.shrink import attribution
from conformance.formats.protobuf.shrink.smaller import smaller
from conformance.formats.protobuf.wire.types import EXTENSION, MessageType
from conformance.model import causes as shared
from conformance.model.causes import Cause
from conformance.model.checks import Case, Check, Concern, MalformedCase, Skip, ValidCase
from conformance.model.differences import Attribution, Difference, Scope
from conformance.model.errors import MalformedError
from conformance.model.requests import ROUNDTRIP, Answer, Request

_NEVER_WRITTEN = (causes.OVERLONG_VARINT, causes.SPLIT_MESSAGE)
"""No encoder writes these for a known field, so output that has them was not encoded."""
_OF_NEWER_SCHEMAS = (
    causes.UNKNOWN_DROPPED,
    causes.UNKNOWN_CHANGED,
    causes.UNKNOWN_FIELD,
    causes.UNKNOWN_ENUM,
)


class ProtobufCheck(Check):
    schema: ProtobufSchema
    own_cause: ClassVar[Cause | None] = None
    """What an operation's failure is put down to, when its messages pass a round trip."""

    def case(self, type_name: str, name: str, data: bytes, argument: bytes = b"") -> Case | Skip:
        try:
            value = self.read(self.schema.message_types[type_name], data, argument)
        except MalformedError:
            return MalformedCase(self, type_name, name, data, argument)
        return ValidCase(self, type_name, name, data, argument, value, value.encoded)

    def read(self, message_type: MessageType, data: bytes, argument: bytes) -> Value:
        """Gives the value that the runner must answer with. Raises MalformedError."""
        return self.schema.value_of(message_type, data)

    def variant(self, source: ValidCase, data: bytes | None, argument: bytes = b"") -> Case | Skip | None:
        """Makes the case of other bytes, if there are any, under a generated case's name."""
        return None if data is None else self.case(source.type, source.name, data, argument)

    def request(self, case: Case) -> Request:
        return Request(self.operation.name, case.type, case.data, case.argument)

    def compare(self, case: ValidCase, answer: Answer) -> Sequence[Difference]:
        return self.differences(case, answer.output)

    def differences(self, case: ValidCase, output: bytes) -> list[Difference]:
        if output == case.expected:
            return []
        try:
            found = diff(case.value.message_type, case.expected, output)
        except MalformedError as error:
            return [Difference.of(shared.MALFORMED_OUTPUT, error.path, "message", error.problem)]
        # Some runtimes have no extensions at all, so such a loss has a kind of its own.
        return [
            each._replace(kind=f"{each.kind} {EXTENSION}")
            if each.cause == shared.FIELD_DROPPED and Scope.EXTENSION in each.scope
            else each
            for each in found
        ]

    def concern_of(self, difference: Difference) -> Concern:
        """Operations get unknown fields too, and so do the plain round trips that control them."""
        is_borrowed = self.concern is Concern.OPERATIONS or self.exchanged
        return Concern.SKEW if is_borrowed and difference.cause in _OF_NEWER_SCHEMAS else self.concern

    def is_echo(self, case: ValidCase) -> bool:
        if self.operation is not ROUNDTRIP or case.value.has_unknown_fields:
            return False
        # A runtime may keep an Any's content and extensions as the bytes that they came in.
        return any(
            each.cause in _NEVER_WRITTEN and not each.scope & (Scope.IN_ANY | Scope.IN_EXTENSION)
            for each in self.differences(case, case.data)
        )

    def smaller(self, case: Case) -> Iterator[tuple[bytes, bytes]]:
        message_type = self.schema.message_types[case.type]
        yield from ((data, case.argument) for data in smaller(message_type, case.data))
        yield from ((case.data, argument) for argument in smaller(message_type, case.argument))

    def attribute(self, case: Case) -> Attribution:
        if isinstance(case, MalformedCase):
            return attribution.damage_in(self.schema.message_types[case.type], case.data)
        if self.own_cause:
            return Attribution(self.own_cause, "", "message")
        return attribution.attribute(case.value, case.data)

    def without(self, case: ValidCase, culprit: Attribution) -> tuple[bytes, bytes]:
        if culprit.cause == self.own_cause:
            return self.schema.generator.smallest(case.value.message_type), b""
        return attribution.without(self.schema.generator, case.value, case.data, culprit), b""

    def notes(self, case: ValidCase) -> Collection[str]:
        if case.value.has_unknown_fields:
            return ["holds fields that the schema does not have; they are checked as unknown fields"]
        return ()
