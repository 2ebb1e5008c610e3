"""What FlatBuffers' checks have in common: a buffer goes in, and the same value must come out."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from conformance.formats.flatbuffers import causes
from conformance.formats.flatbuffers.codec.decode import LimitError, read, read_output
from conformance.formats.flatbuffers.codec.dialect import FAITHFUL
from conformance.formats.flatbuffers.codec.encode import encode
from conformance.formats.flatbuffers.codec.parts import Reading
from conformance.formats.flatbuffers.codec.values import Value
from conformance.formats.flatbuffers.compare.diff import diff, losses_between
from conformance.formats.flatbuffers.compare.layout import quirk
from conformance.formats.flatbuffers.loaded_schema import FlatBuffersSchema
from conformance.formats.flatbuffers.reference.defects import flatc_notes
from conformance.formats.flatbuffers.shrink import attribution
from conformance.formats.flatbuffers.shrink.smaller import simpler
from conformance.formats.flatbuffers.wire.types import Table
from conformance.model import causes as shared
from conformance.model.checks import Case, Check, MalformedCase, Skip, ValidCase
from conformance.model.differences import Attribution, Difference
from conformance.model.errors import MalformedError
from conformance.model.requests import Answer, Request
from conformance.model.verdicts import Verdict

_INDEX = re.compile(r"(?<=\[)\d+")


class FlatBuffersCheck(Check):
    schema: FlatBuffersSchema

    def case(self, type_name: str, name: str, data: bytes, argument: bytes = b"") -> Case | Skip:
        table = self.schema.table(type_name)
        try:
            reading = read(table, data, self.framing(argument))
        except LimitError:
            raise
        except MalformedError:
            return MalformedCase(self, type_name, name, data, argument)
        value = replace(reading.value, reading=reading)
        expected = self.expected(table, value, data, argument)
        return ValidCase(self, type_name, name, data, argument, value, expected)

    def expected(self, table: Table, value: Value, data: bytes, argument: bytes) -> bytes:
        return encode(table, value)

    def framing(self, argument: bytes) -> bool | None:
        """Whether a case's buffer has a size prefix; None if the buffer itself tells."""
        return None

    def write(self, table: Table, value: Value, argument: bytes) -> bytes:
        """Writes a value in the layout that this check's cases have."""
        return encode(table, value, FAITHFUL)

    def reading(self, case: Case, data: bytes | None = None) -> Reading:
        """Reads the case's buffer, or another that is framed like it. Raises MalformedError."""
        table, data = self.schema.table(case.type), case.data if data is None else data
        if not (isinstance(case, ValidCase) and data == case.data):
            return read(table, data, self._is_prefixed(case))
        if case.value.reading is None or case.value.reading.data != data:
            case.value.reading = read(table, data, self._is_prefixed(case))
        reading: Reading = case.value.reading
        return reading

    def _is_prefixed(self, case: Case) -> bool:
        return bool(case.value.size_prefixed if isinstance(case, ValidCase) else self.framing(case.argument))

    def request(self, case: Case) -> Request:
        framing = bytes([self._is_prefixed(case)]) + self.schema.table(case.type).identifier
        return Request(self.operation.name, case.type, case.data, framing)

    def compare(self, case: ValidCase, answer: Answer) -> Sequence[Difference]:
        in_reference_layout = self.predicted or case.data == case.expected
        if in_reference_layout and answer.output == case.data:
            return []
        sent = self.reading(case)
        try:
            written = read_output(sent.table, answer.output, sent.value.size_prefixed)
        except MalformedError as error:
            kind = attribution.kind_at(sent, error.path)
            return [Difference.of(shared.MALFORMED_OUTPUT, error.path, kind, error.problem)]
        if case.value.stored is None:
            case.value.stored = sent.value.fields
        return diff(sent, written) if in_reference_layout else self._compare_relaid(case, sent, written)

    def _compare_relaid(self, case: ValidCase, sent: Reading, written: Reading) -> list[Difference]:
        """What is lost is judged against the input, and the layout against the reference's."""
        try:
            layout = diff(self.reading(case, case.expected), written)
        except MalformedError:  # A required union member that the schema lacks cannot be written again.
            layout = diff(sent, written)
        found = losses_between(sent, written) + [each for each in layout if each.verdict is not Verdict.LOSSY]
        if layout and not found:
            return [
                quirk(
                    causes.AS_INPUT, layout[0].path, "buffer", "the input's order or alignment, not flatc's"
                )
            ]
        return found

    def smaller(self, case: Case) -> Iterator[tuple[bytes, bytes]]:
        buffers = self._simpler_buffers(case) if isinstance(case, ValidCase) else self.shorter_buffers(case)
        return ((data, case.argument) for data in buffers)

    def _simpler_buffers(self, case: ValidCase) -> Iterator[bytes]:
        reading = self.reading(case)
        value, trailing = reading.value, reading.trailing
        if len(trailing) > 1:
            yield case.data[: -len(trailing)]
            yield case.data[: -len(trailing)] + b"\xff"
        if value.size_prefixed:
            yield self._rewritten(case, Value(value.fields)) + trailing
        for fields in simpler(reading.table, value.fields):
            data = self._rewritten(case, Value(fields, value.size_prefixed)) + trailing
            if data != case.data:  # A layout may store a default that was taken out.
                yield data

    def _rewritten(self, case: ValidCase, value: Value) -> bytes:
        """Another value in the case's layout. Shrinking may have taken that back to flatc's."""
        table = self.schema.table(case.type)
        if case.data == case.expected:
            return encode(table, value, FAITHFUL)
        return self.write(table, value, case.argument)

    def shorter_buffers(self, case: Case) -> Iterator[bytes]:
        """Damage cannot be carried over to another value, but the buffer can be cut while its fault stays."""
        fault, cut = self._damage(case, case.data), len(case.data) // 2
        while cut:
            if self._damage(case, case.data[:-cut]) == fault:
                yield case.data[:-cut]
            cut //= 2

    def _damage(self, case: Case, data: bytes) -> Attribution | None:
        try:
            self.reading(case, data)
        except MalformedError as error:
            return Attribution(error.cause, error.path, "buffer")
        return None

    def attribute(self, case: Case) -> Attribution:
        return self._damage(case, case.data) or attribution.attribute(self.reading(case))

    def without(self, case: ValidCase, culprit: Attribution) -> tuple[bytes, bytes]:
        reading = read(self.schema.table(case.type), case.data, self._is_prefixed(case))  # It gets edited.
        if culprit.cause == causes.LONE_UNION_TAG:
            return encode(reading.table, reading.value), case.argument  # flatc does not store NONE.
        attribution.remove_like(reading.table, reading.value.fields, culprit)
        size_prefixed = reading.value.size_prefixed and culprit.cause != causes.SIZE_PREFIX
        return self._rewritten(case, Value(reading.value.fields, size_prefixed)), case.argument

    def notes(self, case: ValidCase) -> Collection[str]:
        reading = self.reading(case)
        notes = {*self.schema.definitions.caveats, *flatc_notes(reading.table, case.value)}
        for paths, fault in (
            (reading.misaligned, "is not aligned as its schema asks"),
            (reading.unsorted, "is not sorted by key"),
        ):
            notes.update(f"{case.type}: the input's {_INDEX.sub('', path)} {fault}" for path in paths)
        if reading.trailing:
            notes.add(f"{case.type}: other bytes follow the input's buffer; flatc does not keep them")
        return notes
