"""The check `json-input`."""

from collections.abc import Sequence

from conformance.formats.protobuf.checks.json_base import JsonCheck
from conformance.model.checks import Case, ValidCase
from conformance.model.differences import Difference
from conformance.model.requests import Answer, Encoding, Operation, Request


class JsonInput(JsonCheck):
    name = "json-input"
    summary = "The runner must read the value from the ProtoJSON that Python prints."
    operation = Operation("from-json", "Parses the input as ProtoJSON, and encodes it.", takes=Encoding.JSON)

    def request(self, case: Case) -> Request:
        if isinstance(case, ValidCase) and isinstance(text := self.printed(case), bytes):
            return Request(self.operation.name, case.type, text)
        return super().request(case)

    def compare(self, case: ValidCase, answer: Answer) -> Sequence[Difference]:
        return self.failures(case, answer.output)
