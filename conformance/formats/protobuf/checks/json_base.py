"""What the ProtoJSON checks share. A case holds its value in binary; only that value counts."""

from functools import lru_cache

from conformance.formats.protobuf.checks.base import ProtobufCheck
from conformance.formats.protobuf.codec.protojson import read_json, write_json
from conformance.formats.protobuf.compare.diff import diff
from conformance.formats.protobuf.wire.types import EXTENSION, MessageType
from conformance.model.checks import Case, Concern, Skip, ValidCase
from conformance.model.choices import Choices
from conformance.model.differences import Attribution, Difference, Scope
from conformance.model.errors import ConformanceError
from conformance.model.requests import Encoding


class JsonCheck(ProtobufCheck):
    concern = Concern.JSON
    switch = "json"
    vital = True

    def derive(self, source: ValidCase, turn: int, choices: Choices) -> Case | Skip | None:
        return self._obstacle(source) or super().derive(source, turn, choices)

    def case(self, type_name: str, name: str, data: bytes, argument: bytes = b"") -> Case | Skip:
        case = super().case(type_name, name, data, argument)
        return (self._obstacle(case) if isinstance(case, ValidCase) else None) or case

    def failures(self, case: ValidCase, output: bytes) -> list[Difference]:
        """The failing differences in a binary encoding of what came through JSON."""
        return [
            each._replace(cause=each.cause.through(Encoding.JSON), kind=_kind(each.kind, each.scope))
            for each in self.differences(case, output)
            if each.verdict.fails()
        ]

    def attribute(self, case: Case) -> Attribution:
        cause, path, kind, scope = super().attribute(case)
        return Attribution(cause.through(Encoding.JSON), path, _kind(kind, scope), scope)

    def without(self, case: ValidCase, culprit: Attribution) -> tuple[bytes, bytes]:
        return super().without(case, culprit._replace(cause=culprit.cause.through(Encoding.BINARY)))

    def printed(self, case: ValidCase) -> bytes | Skip:
        """Python's own ProtoJSON of the value, if that keeps it."""
        return _printed(case.value.message_type, case.expected)

    def _obstacle(self, case: ValidCase) -> Skip | None:
        return printed if isinstance(printed := self.printed(case), Skip) else None


@lru_cache(maxsize=4096)
def _printed(message_type: MessageType, data: bytes) -> bytes | Skip:
    """Both checks ask this of each value."""
    try:
        text = write_json(message_type, message_type.message_class.FromString(data))
        returned = read_json(message_type, text).SerializePartialToString()
    except ConformanceError:
        return Skip("ProtoJSON cannot express the value")
    if any(each.verdict.fails() for each in diff(message_type, data, returned)):
        return Skip("Python's own ProtoJSON changes the value")
    return text.encode()


def _kind(kind: str, scope: Scope) -> str:
    """The JSON of some runtimes has no extensions at all, so all that lies in one is of one kind."""
    return EXTENSION if Scope.IN_EXTENSION in scope else kind
