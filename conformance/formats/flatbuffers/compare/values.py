"""Compares two values that were read from buffers."""

import marshal
from array import array
from functools import partial
from itertools import takewhile
from typing import Any

from conformance.formats.flatbuffers import causes
from conformance.formats.flatbuffers.codec.json_printer import brief
from conformance.formats.flatbuffers.codec.keys import is_sorted, keys_of
from conformance.formats.flatbuffers.codec.values import Fields, Nested, is_default, member_type, text_bytes
from conformance.formats.flatbuffers.wire.scalars import same_float
from conformance.formats.flatbuffers.wire.types import (
    Array,
    Field,
    NestedBuffer,
    Record,
    Scalar,
    Type,
    Union,
    Vector,
    element_of,
)
from conformance.model import causes as shared
from conformance.model.causes import Cause
from conformance.model.changes import ERASED, REPLACED, RESIZED, changes_between
from conformance.model.differences import Difference, below, losses
from conformance.model.excerpts import parting

_CHUNK = 4096
_MOST_TIES = 64


def _same(first: Any, second: Any) -> bool:
    """Bit for bit, which `==` is not for floats. Version 2 of marshal writes equal values alike."""
    return marshal.dumps(first, 2) == marshal.dumps(second, 2)


class Comparison:
    """How the second value departs from the first."""

    def __init__(self, record: Record, first: Fields, second: Fields) -> None:
        self.differences: list[Difference] = []
        self.moved: dict[str, str] = {}
        """For elements that sorting moved: from the path with the second's index to that with the first's."""
        self.rekeyed: set[str] = set()
        """The keyed vectors in which a key was changed."""
        if not _same(first, second):
            self._record(record, first, second, "")

    @property
    def losses(self) -> list[Difference]:
        return losses(self.differences)

    def _add(self, cause: Cause, path: str, kind: str, detail: str, *changes: str) -> None:
        self.differences.append(Difference.of(cause, path, kind, detail).changed(*changes or [REPLACED]))

    def _record(self, record: Record, first: Fields, second: Fields, path: str) -> None:
        for field in record.live_fields:
            name = field.name
            if field.is_tag or not (name in first or name in second or field.tag):
                continue
            here = below(path, name)
            if field.tag and not self._same_tags(field, first, second, here):
                continue
            if name in first and name in second:
                self._field(field, first, second, here)
            elif name in first or name in second:
                self._one_sided(field, first, second, here)

    def _same_tags(self, field: Field, first: Fields, second: Fields, path: str) -> bool:
        union = element_of(field.type)
        assert isinstance(union, Union)
        if union is not field.type:
            same = field.tag not in first or field.tag not in second or first[field.tag] == second[field.tag]
            if not same:
                self._add(shared.VALUE_CHANGED, path, field.kind, "the vector holds other members")
            return same
        before, after = first.get(field.tag, 0), second.get(field.tag, 0)
        if before == after:
            if (field.tag in first) != (field.tag in second):
                self._add(causes.EXPLICIT_DEFAULT, path, "table", f"{field.tag}=NONE is stored in only one")
            return True
        if not after and before not in union.members:
            self._add(causes.UNKNOWN_FIELD, path, "table", f"the unknown union member {before} was dropped")
        else:
            detail = "{} became {}".format(*(union.tags.names.get(tag, tag) for tag in (before, after)))
            self._add(shared.VALUE_CHANGED if after else shared.FIELD_DROPPED, path, field.kind, detail)
        return False

    def _one_sided(self, field: Field, first: Fields, second: Fields, path: str) -> None:
        dropped = field.name in first
        fields = first if dropped else second
        value, type_ = fields[field.name], member_type(field, fields)
        text = f"{field.name}={brief(type_, value)}"
        if is_default(field, value):
            self._add(
                causes.EXPLICIT_DEFAULT, path, "table", f"{text} is {'left out' if dropped else 'stored'}"
            )
        elif isinstance(value, float) and value == field.default:
            self._add(
                shared.NEGATIVE_ZERO, path, field.kind, f"{text} was {'dropped' if dropped else 'added'}"
            )
        elif (field.flexbuffer or isinstance(value, Nested)) and not value:
            self._add(causes.EMPTY_ADDED, path, "nested buffer", "absent became 0 bytes, which is no buffer")
        elif isinstance(value, str | list | array) and not value:
            cause = causes.EMPTY_DROPPED if dropped else causes.EMPTY_ADDED
            self._add(cause, path, _sequence_kind(field, value), _presence(text, dropped))
        elif dropped and field.default is None and value == 0:
            self._add(causes.ZERO_DROPPED, path, field.kind, _presence(text, dropped))
        else:
            self._add(
                shared.FIELD_DROPPED if dropped else shared.FIELD_ADDED,
                path,
                field.kind,
                _presence(text, dropped),
            )

    def _field(self, field: Field, first: Fields, second: Fields, path: str) -> None:
        before, after, type_ = first[field.name], second[field.name], field.type
        if not isinstance(type_, Vector | Array):
            self._item(field, member_type(field, first), before, after, path)
        elif len(before) != len(after):
            parted = (
                parting(bytes(before), bytes(after), is_text=False) if holds_bytes(field, before) else None
            )
            detail = parted.told() if parted else f"{len(before)} elements became {len(after)}"
            kept = sum(takewhile(bool, map(partial(_is_kept, type_.element), before, after)))
            self._add(shared.VALUE_CHANGED, f"{path}[{kept}]", field.kind, detail, RESIZED)
        elif isinstance(type_.element, Scalar):
            self._scalars(field, type_.element, before, after, path)
        elif not _same(before, after):
            keyed = isinstance(type_, Vector) and isinstance(type_.element, Record) and type_.element.key
            partners = self._partners(field, before, after, path) if keyed else range(len(before))
            for index, partner in enumerate(partners):
                if index != partner:
                    self.moved[f"{path}[{partner}]"] = f"{path}[{index}]"
                if not _same(before[index], after[partner]):
                    element = member_type(field, first, index)
                    self._item(field, element, before[index], after[partner], f"{path}[{index}]")

    def _scalars(self, field: Field, scalar: Scalar, before: Any, after: Any, path: str) -> None:
        """Names each cause once, at its first element, and stops soon after a changed value."""
        mark = len(self.differences)
        for start in range(0, len(before), _CHUNK):
            if _same(before[start : start + _CHUNK], after[start : start + _CHUNK]):
                continue
            for index in range(start, min(start + _CHUNK, len(before))):
                self._item(field, scalar, before[index], after[index], f"{path}[{index}]")
            firsts = {difference.cause: difference for difference in reversed(self.differences[mark:])}
            self.differences[mark:] = firsts.values()
            if shared.VALUE_CHANGED in firsts:
                return

    def _partners(self, field: Field, before: list[Fields], after: list[Fields], path: str) -> list[int]:
        """For each element of a keyed vector, its index in the second. Sorting is no change of value."""
        record = element_of(field.type)
        assert isinstance(record, Record)
        assert record.key
        places: dict[str, list[int]] = {}
        for index, key in enumerate(keys_of(record.key, after)):
            places.setdefault(_key_text(key), []).append(index)
        partners = []
        for item, key in zip(before, keys_of(record.key, before), strict=True):
            ties = places.get(_key_text(key))
            if not ties:
                self.rekeyed.add(path)
                return list(range(len(before)))
            partners.append(ties.pop(_best_tie(record, item, after, ties)))
        if partners != sorted(partners):
            if is_sorted(record.key, after):
                self._add(
                    causes.KEY_ORDER, path, "vector", "the same elements, in another order that is sorted"
                )
            elif not is_sorted(record.key, before):
                self._add(causes.KEY_ORDER, path, "vector", "the same elements; neither order is sorted")
        return partners

    def _item(self, field: Field, type_: Type | None, before: Any, after: Any, path: str) -> None:
        if isinstance(type_, NestedBuffer) and before and not after:
            self._add(shared.VALUE_CHANGED, path, field.kind, "the nested buffer was emptied", ERASED)
        elif isinstance(type_, NestedBuffer):
            self._record(type_.root, before.fields, after.fields, path)
        elif isinstance(type_, Record):
            self._record(type_, before, after, path)
        elif before != after or (isinstance(before, float) and not _same(before, after)):
            if isinstance(before, float) and same_float(before, after):
                if not _same(before, after):
                    self._add(shared.NAN_PAYLOAD, path, "float", "another NaN")
            elif isinstance(type_, Scalar) and type_.name == "bool" and before and after:
                self._add(causes.BOOL_BYTE, path, "bool", f"true is stored as {after}, not {before}")
            else:
                cause, kind = named_change(before, after, field.kind)
                self._add(cause, path, kind, _change(type_, before, after), *changes_between(before, after))


def _is_kept(type_: Type, before: Any, after: Any) -> bool:
    return _same(before, after) or (isinstance(type_, Record) and not Comparison(type_, before, after).losses)


def holds_bytes(field: Field, value: Any) -> bool:
    return field.kind == "scalar vector" and value.itemsize == 1


def _change(type_: Type | None, before: Any, after: Any) -> str:
    if isinstance(before, str) and (parted := parting(text_bytes(before), text_bytes(after), is_text=True)):
        return parted.told()
    return f"{brief(type_, before)} became {brief(type_, after)}"


def named_change(before: Any, after: Any, kind: str) -> tuple[Cause, str]:
    """Cause and kind. Known changes have their own, so that accepting one admits no other."""
    if isinstance(before, str) and before == "\ufeff" + after:
        return causes.BOM_DROPPED, "string"
    if isinstance(before, str) and before.startswith(after + "\0"):
        return causes.CUT_AT_NUL, "string"
    return shared.NEGATIVE_ZERO if before == after else shared.VALUE_CHANGED, kind


def _sequence_kind(field: Field, value: Any) -> str:
    if isinstance(value, str):
        return "string" if field.default is None else "string with a default"
    return "vector"


def _presence(text: str, dropped: bool) -> str:
    return f"{text} became absent" if dropped else f"absent became {text}"


def _key_text(key: Any) -> str:
    return repr(key + 0 if isinstance(key, float) else key)  # Adding turns -0.0 into 0.0.


def _best_tie(record: Record, item: Fields, others: list[Fields], ties: list[int]) -> int:
    """Which of the elements with an equal key is this one: the first that has lost least."""
    if len(ties) == 1:
        return 0
    for place, index in enumerate(ties):
        if _same(item, others[index]):
            return place
    lost = [Comparison(record, item, others[index]).losses for index in ties[:_MOST_TIES]]
    return min(range(len(lost)), key=lambda place: len(lost[place]))
