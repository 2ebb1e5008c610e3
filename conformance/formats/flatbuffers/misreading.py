"""Compares what a writer meant with what a reader of another schema version finds, slot by slot."""

import re
from array import array
from typing import Any

from conformance.formats.flatbuffers.definitions import (
    Array,
    Field,
    NestedBuffer,
    Record,
    Scalar,
    String,
    Table,
    Type,
    Union,
    Vector,
    element_of,
    kind_of,
)
from conformance.formats.flatbuffers.pairing import Match, Pairing, records_in
from conformance.formats.flatbuffers.printer import brief
from conformance.formats.flatbuffers.reader import Reading
from conformance.formats.flatbuffers.scalars import same_float
from conformance.formats.flatbuffers.values import Fields, children, join, member_type, text_bytes
from conformance.model.errors import MalformedError
from conformance.model.verdicts import Difference, Verdict

_STEP = re.compile(r"(\w+)(?:\[(\d+)\])?")


class Misreading:
    """What goes wrong with one buffer."""

    def __init__(self, pairing: Pairing, sent: Reading, reader: Table) -> None:
        self.differences: list[Difference] = []
        self._pairing = pairing
        self._sent = sent
        self._reader = reader

    def compare(self, seen: Reading) -> None:
        self._record(self._sent.table, seen.table, self._sent.value.fields, seen.value.fields, "")
        for path in () if self._sent.unsorted else seen.unsorted:
            self._at(
                path, Verdict.LOSSY, "unsorted-keys", "not sorted by the reader's key, so a search can miss"
            )
        for path in () if self._sent.misaligned else seen.misaligned:
            self._at(path, Verdict.LOSSY, "misaligned", "not aligned as the reader's schema asks")

    def refusal(self, error: MalformedError) -> None:
        detail = f"the reader's verifier refuses the buffer: {error.problem}"
        if error.cause == "identifier":
            self.differences.append(Difference(Verdict.REJECTED, error.cause, "", self._reader.name, detail))
        else:
            self._at(error.path, Verdict.REJECTED, error.cause, detail)

    def _at(self, reader_path: str, verdict: Verdict, cause: str, detail: str) -> None:
        """Blames the field that the reader's path leads to, as far as the writer's value goes along."""
        written: Record = self._sent.table
        read: Record | None = self._reader
        fields, path, kind = self._sent.value.fields, "", written.name
        for name, index in _STEP.findall(reader_path):
            assert read is not None
            other = read.by_name[name]
            if other.id >= len(written.fields) or (field := written.fields[other.id]).name not in fields:
                read = None
                break
            path, kind = join(path, field.name) + (index and f"[{index}]"), _kind(written, field, other)
            inner = [each for each in children(field, fields) if each[2] == (int(index) if index else None)]
            tags = fields.get(field.tag, 0)
            read = records_in(other).get(tags if isinstance(tags, int) else tags[int(index or 0)])
            if not (inner and type(inner[0][0]) is type(read)):
                read = None
                break
            written, fields, _ = inner[0]
        if cause == "required" and read:
            stored = {written.by_name[name].id for name in fields}
            missing = [each.name for each in read.live_fields if each.required and each.id not in stored]
            for name in missing:
                detail = f"the reader requires {name}, and does not find it"
                place = join(path, name), f"{read.name}.{name}"
                self.differences.append(Difference(verdict, "missing-required", *place, detail))
            if missing:
                return
        cause = "refused" if verdict is Verdict.REJECTED else cause
        self.differences.append(Difference(verdict, cause, path, kind, detail))

    def _record(self, written: Record, read: Record, first: Fields, second: Fields, path: str) -> None:
        match = self._pairing[written, read]
        for name, (cause, detail) in match.lost.items():
            if name in first:
                self._loss(cause, join(path, name), f"{written.name}.{name}", detail)
        for other in match.beyond:
            detail = f"the reader finds {other.name} past the end of what was written"
            self._loss("struct-grown", path, f"{read.name}.{other.name}", detail)
        for field, other in match.partners.values():
            if field.name in first or other.name in second or field.default is not other.default:
                self._field(written, match, field, other, first, second, join(path, field.name))

    def _field(
        self,
        owner: Record,
        match: Match,
        field: Field,
        other: Field,
        first: Fields,
        second: Fields,
        path: str,
    ) -> None:
        meant, taken = first.get(field.name, field.default), second.get(other.name, other.default)
        ours, theirs = member_type(field, first), member_type(other, second)
        if field.name not in first and type(field.type) is not type(other.type):
            return
        if isinstance(ours, Vector | Array) and isinstance(theirs, Vector | Array) and meant and taken:
            if len(meant) != len(taken):
                detail = f"{len(meant)} elements are read as {len(taken)}"
                self._loss("value-changed", path, _kind(owner, field, other), detail)
                return
            items = [
                (member_type(field, first, at), member_type(other, second, at), *pair, f"{path}[{at}]")
                for at, pair in enumerate(zip(meant, taken, strict=True))
            ]
        else:
            items = [(ours, theirs, meant, taken, path)]
        for at, (ours, theirs, meant, taken, here) in enumerate(items):
            if field.tag and other.tag and _is_stranger(match, field, other, first, at):
                continue
            if field.name in match.enums and isinstance(meant, int) and meant in match.enums[field.name]:
                self.differences.append(match.enums[field.name][meant]._replace(path=here))
            elif (
                field.is_tag and isinstance(theirs, Scalar) and theirs.enum and meant not in theirs.enum.names
            ):
                continue
            elif not self._is_same(ours, theirs, meant, taken, here):
                detail = f"{_brief(ours, meant)} is read as {_brief(theirs, taken)}"
                if field.name in first:
                    self._loss("value-changed", here, _kind(owner, field, other), detail)
                else:
                    self._loss("default-changed", here, _kind(owner, field, other), f"left out, {detail}")

    def _is_same(self, ours: Type | None, theirs: Type | None, meant: Any, taken: Any, path: str) -> bool:
        """Tables and structs pass, and what differs inside them is blamed on their own fields."""
        if meant is None or taken is None:
            return meant is taken
        if isinstance(ours, Scalar) and isinstance(theirs, Scalar):
            if ours.is_float and theirs.is_float:
                return same_float(meant, taken)
            return bool(meant == (bool(taken) if theirs.name == "bool" else taken))
        if isinstance(ours, NestedBuffer) and isinstance(theirs, NestedBuffer):
            return self._is_same(ours.root, theirs.root, meant.fields, taken.fields, path)
        if isinstance(ours, Record) and isinstance(theirs, Record) and type(ours) is type(theirs):
            self._record(ours, theirs, meant, taken, path)
            return True
        if isinstance(ours, Vector) and isinstance(theirs, Vector):
            return len(meant) == len(taken)
        if isinstance(theirs, String) and not isinstance(ours, String) and not taken.isascii():
            return _octets(meant) == str.encode(taken, errors="ignore")
        return _octets(meant) is not None and _octets(meant) == _octets(taken)

    def _loss(self, cause: str, path: str, kind: str, detail: str) -> None:
        self.differences.append(Difference(Verdict.LOSSY, cause, path, kind, detail))


def _is_stranger(match: Match, field: Field, other: Field, fields: Fields, index: int) -> bool:
    """Whether the reader lacks this union member, or numbers it otherwise. Its tag is judged instead."""
    tags, union = fields.get(field.tag, 0), element_of(other.type)
    tag = tags if isinstance(tags, int) else tags[index] if tags else 0
    return isinstance(union, Union) and (tag not in union.members or tag in match.enums.get(field.tag, ()))


def _octets(value: Any) -> bytes | None:
    """A string, a nested buffer and a vector of bytes can stand for each other."""
    if isinstance(value, str):
        return text_bytes(value)
    is_octets = isinstance(value, bytes) or (isinstance(value, array) and value.itemsize == 1)
    return bytes(memoryview(value)) if is_octets else None


def _brief(type_: Type | None, value: Any) -> str:
    return "null" if value is None else brief(type_, value)


def _kind(owner: Record, field: Field, other: Field) -> str:
    meant, taken = _declared(field.type), _declared(other.type)
    return f"{owner.name}.{field.name}" + (f", {meant} read as {taken}" if meant != taken else "")


def _declared(type_: Type) -> str:
    if isinstance(type_, Vector | Array):
        return f"[{_declared(element_of(type_))}]"
    return type_.name if isinstance(type_, Scalar) else kind_of(type_)
