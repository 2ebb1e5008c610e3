"""The check `json`."""

from collections.abc import Callable, Sequence

from conformance.formats.protobuf.checks.json_base import JsonCheck
from conformance.formats.protobuf.codec.protojson import read_json, towards_single
from conformance.formats.protobuf.wire.types import EXTENSION
from conformance.model import causes as shared
from conformance.model.checks import ValidCase
from conformance.model.differences import Difference
from conformance.model.errors import ConformanceError
from conformance.model.requests import Answer, Encoding, Operation
from conformance.model.verdicts import Verdict


class JsonOutput(JsonCheck):
    name = "json"
    summary = "The ProtoJSON that the runner prints must hold the value."
    operation = Operation(
        "to-json", "Decodes, and prints ProtoJSON with the default options.", gives=Encoding.JSON
    )

    def compare(self, case: ValidCase, answer: Answer) -> Sequence[Difference]:
        def read_with(read_real: Callable[[str], float]) -> list[Difference]:
            message = read_json(case.value.message_type, answer.output, read_real)
            return self.failures(case, message.SerializePartialToString())

        if answer.output == self.printed(case):
            return []
        try:
            found = read_with(float)
            if any(each.kind in ("float", EXTENSION) for each in found):
                # A float's decimal is right whether it rounds to the float directly or through a double.
                paths = {each.path for each in read_with(towards_single)}
                found = [each for each in found if each.path in paths]
        except ConformanceError as error:
            cause = shared.MALFORMED.through(Encoding.JSON)
            return [Difference(Verdict.LOSSY, cause, "", "message", str(error))]
        return found
