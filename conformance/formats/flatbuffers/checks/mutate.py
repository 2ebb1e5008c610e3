"""The check `mutate`."""

import math
from collections.abc import Container, Iterator, Sequence
from copy import copy
from itertools import cycle
from typing import Any

from conformance.formats.flatbuffers.checks.base import FlatBuffersCheck
from conformance.formats.flatbuffers.codec.decode import read_output
from conformance.formats.flatbuffers.codec.notation import scalar_token
from conformance.formats.flatbuffers.codec.values import Fields, member_type
from conformance.formats.flatbuffers.compare.values import Comparison
from conformance.formats.flatbuffers.wire.scalars import narrowed
from conformance.formats.flatbuffers.wire.types import Array, Field, Record, Scalar, Type, Vector
from conformance.model.causes import Cause
from conformance.model.checks import Case, Concern, Skip, ValidCase
from conformance.model.choices import Choices
from conformance.model.differences import Difference, below
from conformance.model.errors import MalformedError
from conformance.model.notation import NULL
from conformance.model.programs import BriefSweepCheck
from conformance.model.requests import Answer, Encoding, Operation, Request
from conformance.model.verdicts import Verdict

MUTATION = Cause("mutation", Verdict.LOSSY, "A change in place fails, or alters something else")

_MOST_ELEMENTS = 4
_HALVES = (b"\0", b"\1")


class Mutate(BriefSweepCheck, FlatBuffersCheck):
    """Every other scalar that a buffer stores is changed. The argument of a case says which half."""

    name = "mutate"
    concern = Concern.OPERATIONS
    summary = "A change in place must alter that field alone."
    operation = Operation(
        "mutate",
        "Makes the argument's changes in place, and gives the buffer. "
        "The note has the paths of the fields that have no mutator.",
        gives=Encoding.OTHER,
    )
    causes = (MUTATION,)
    every = 32

    def derive(self, source: ValidCase, turn: int, choices: Choices) -> Case | Skip | None:
        case = self.case(source.type, source.name, self.data_for(source, turn, choices), _HALVES[turn % 2])
        return case if isinstance(case, ValidCase) and self._changed(case)[0] != NULL else None

    def _changed(self, case: ValidCase, fixed: Container[str] = ()) -> tuple[str, Fields]:
        return _Changer(case.argument == _HALVES[0], fixed).record(
            self.schema.table(case.type), case.value.fields
        )

    def request(self, case: Case) -> Request:
        request = super().request(case)
        changes = self._changed(case)[0] if isinstance(case, ValidCase) else NULL
        return request._replace(argument=request.argument[:1] + changes.encode())

    def unchecked(self, case: ValidCase, answer: Answer) -> str:
        if answer.note and answer.output == case.data:
            _, expected = self._changed(case, fixed=set(answer.note.split()))
            if not Comparison(self.schema.table(case.type), case.value.fields, expected).losses:
                return "the generated code has no mutator for any of the fields to change"
        return ""

    def compare(self, case: ValidCase, answer: Answer) -> Sequence[Difference]:
        table = self.schema.table(case.type)
        try:
            written = read_output(table, answer.output, case.value.size_prefixed).value.fields
        except MalformedError as error:
            return [
                Difference.of(MUTATION, error.path, "buffer", f"after a change in place, {error.problem}")
            ]
        _, expected = self._changed(case, fixed=set(answer.note.split()))
        return [
            each._replace(cause=MUTATION, detail=f"after changes in place, what should be {each.detail}")
            for each in Comparison(table, expected, written).losses
        ]

    def smaller(self, case: Case) -> Iterator[tuple[bytes, bytes]]:
        return ((data, half) for data, _ in super().smaller(case) for half in _HALVES)


class _Changer:
    """Each method gives the notation of its changes, `null` if there are none, and the changed value."""

    def __init__(self, changes_first: bool, fixed: Container[str]) -> None:
        """The fields with a `fixed` path, and all that they hold, take their turns but stay as they are."""
        self._turns = cycle([changes_first, not changes_first])
        self._fixed = fixed

    def record(self, record: Record, fields: Fields, path: str = "") -> tuple[str, Fields]:
        parts, changed = [], dict(fields)
        for name in fields:
            field, here = record.by_name[name], below(path, name)
            if not (field.key or field.is_tag or field.flexbuffer):
                text, value = self._field(field, fields, here)
                if text != NULL:
                    parts += [name, text]
                    if here not in self._fixed:
                        changed[name] = value
        return " ".join(["{", *parts, "}"]) if parts else NULL, changed

    def _field(self, field: Field, fields: Fields, path: str) -> tuple[str, Any]:
        value = fields[field.name]
        if not isinstance(field.type, Vector | Array):
            return self._item(member_type(field, fields), value, path)
        texts, changed = [], copy(value)
        for index, item in enumerate(value[:_MOST_ELEMENTS]):
            text, changed[index] = self._item(member_type(field, fields, index), item, f"{path}[{index}]")
            texts.append(text)
        return " ".join(["[", *texts, "]"]) if set(texts) - {NULL} else NULL, changed

    def _item(self, type_: Type | None, value: Any, path: str) -> tuple[str, Any]:
        if isinstance(type_, Record):
            return self.record(type_, value, path)
        if not isinstance(type_, Scalar) or not next(self._turns):
            return NULL, value
        other = _another(type_, value)
        return scalar_token(type_, other), other


def _another(scalar: Scalar, number: Any) -> Any:
    """A value of the type that differs in every byte, where there is one."""
    if scalar.enum:
        return next((each for each in scalar.enum.names if each != number), number)
    if scalar.name == "bool":
        return int(not number)
    if scalar.is_float:
        return narrowed(scalar, math.pi if number < 0 else -math.e)
    return sum(scalar.limits) - number
