"""The first values of a type: together they reach every field, union member and edge value.

In each step all fields take their next edge value at once, so a sweep is as long as its longest list of them.
A table that is not checked itself is swept under the first field that leads to it.
"""

import math
from array import array
from collections.abc import Iterator, Sequence
from typing import Any

from conformance.formats.flatbuffers.definitions import (
    Array,
    Field,
    NestedBuffer,
    Record,
    Scalar,
    Struct,
    Table,
    Type,
    Union,
    Vector,
    element_of,
    inline_fields,
    records_in,
)
from conformance.formats.flatbuffers.edges import STRINGS, VECTOR_LENGTHS, scalar_edges
from conformance.formats.flatbuffers.generation import Generator
from conformance.formats.flatbuffers.reach import tables_in
from conformance.formats.flatbuffers.values import Fields, Nested, with_item
from conformance.model.format import Choices

_DEEPEST = 24
_CHILD_BUDGET = 2


class Sweep:
    def __init__(self, generator: Generator, checked: Sequence[Table]) -> None:
        self._generator = generator
        self._reach = generator.reach
        self._lengths: dict[tuple[Field, Type], int] = {}
        self._adopted: set[tuple[Field, Type]] = set()
        seen, waiting = {table.name for table in checked}, [(table, 1) for table in checked]
        for table, depth in waiting:
            for field in self._reach.settable(table):
                for child in tables_in(field.type):
                    if child.name not in seen and depth < _DEEPEST and self._reach.height(child) < math.inf:
                        seen.add(child.name)
                        self._adopted.add((field, child))
                        waiting.append((child, depth + 1))

    def length(self, table: Table) -> int:
        """An empty value, the steps, and a deep value."""
        return 2 + self._steps(table)

    def fields(self, table: Table, choices: Choices, index: int) -> Fields:
        if index == 0:
            return self._generator.fields(table, choices, 0)
        if index == self.length(table) - 1:
            return self.deep(table, choices, _DEEPEST) or self._record(table, 1, choices)
        return self._record(table, index - 1, choices)

    def names(self, table: Table) -> Iterator[str]:
        """The fields and the union members that the sweep sets."""
        for field in self._reach.settable(table):
            yield f"{table.name}.{field.name}"
            types = [element_of(field.type)]
            if isinstance(union := types[0], Union):
                tags = self._reach.tags(union)
                yield from (f"{union.tags.name}.{union.tags.names[tag]}" for tag in tags)
                types = [union.members[tag] for tag in tags]
            for struct in types:
                if isinstance(struct, Struct):
                    yield from (f"{owner.name}.{member.name}" for owner, member in inline_fields(struct))
            for child in tables_in(field.type):
                if (field, child) in self._adopted:
                    yield from self.names(child)

    def deep(self, table: Table, choices: Choices, depth: int) -> Fields | None:
        """A chain of so many tables, if a short way leads from the table to one that can hold itself."""
        chain = self._chain(table, depth)
        if not chain:
            return None
        fields = self._generator.fields(chain[-1][1], choices, 0)
        owners = [table, *(child for _, child in chain[:-1])]
        for owner, (field, child) in zip(reversed(owners), reversed(chain), strict=True):
            tag = next(tag for tag, record in records_in(field).items() if record is child)
            fields = with_item(owner, self._generator.fields(owner, choices, 0), field, tag, fields)
        return fields

    def _chain(self, table: Table, depth: int) -> list[tuple[Field, Table]]:
        chain: list[tuple[Field, Table]] = []
        while len(chain) < depth - 1 and (link := self._reach.endless_link(table)):
            chain.append(link)
            table = link[1]
        return chain

    def _steps(self, record: Record) -> int:
        return max((self._length(field, field.type) for field in self._settable(record)), default=0)

    def _settable(self, record: Record) -> list[Field]:
        return self._reach.settable(record) if isinstance(record, Table) else record.fields

    def _length(self, field: Field, type_: Type) -> int:
        if (field, type_) not in self._lengths:
            self._lengths[field, type_] = self._measure(field, type_)
        return self._lengths[field, type_]

    def _measure(self, field: Field, type_: Type) -> int:
        if isinstance(type_, Scalar):
            return len(_edges(field, type_))
        if isinstance(type_, Vector):
            return max(len(VECTOR_LENGTHS), 1 + self._length(field, type_.element))
        if isinstance(type_, Array | NestedBuffer):
            return self._length(field, type_.element if isinstance(type_, Array) else type_.root)
        if isinstance(type_, Union):
            return sum(self._length(field, type_.members[tag]) for tag in self._reach.tags(type_))
        if isinstance(type_, Table) and (field, type_) not in self._adopted:
            return 1 if field.tag else 4
        return max(1, self._steps(type_)) if isinstance(type_, Record) else len(STRINGS)

    def _record(self, record: Record, step: int, choices: Choices) -> Fields:
        fields: Fields = {}
        for field in self._settable(record):
            if step >= self._length(field, field.type) and isinstance(record, Table) and not field.required:
                continue
            if field.flexbuffer or self._reach.height(element_of(field.type)) == math.inf:
                value = self._generator.field_maker(field)(choices, 0)
            else:
                value = self._value(field, field.type, step, choices)
            if field.tag:
                fields[field.tag], value = value
            fields[field.name] = value
        return fields

    def _value(self, field: Field, type_: Type, step: int, choices: Choices) -> Any:
        step %= self._length(field, type_)
        if isinstance(type_, Scalar):
            return _edges(field, type_)[step]
        if isinstance(type_, Vector):
            return self._vector(field, type_.element, step, choices)
        if isinstance(type_, Array):
            return [self._value(field, type_.element, step + index, choices) for index in range(type_.length)]
        if isinstance(type_, NestedBuffer):
            return Nested.of(self._value(field, type_.root, step, choices))
        if isinstance(type_, Union):
            for tag in self._reach.tags(type_):
                if step < self._length(field, member := type_.members[tag]):
                    return tag, self._value(field, member, step, choices)
                step -= self._length(field, member)
        if isinstance(type_, Table) and (field, type_) not in self._adopted:
            return self._generator.fields(type_, choices, _CHILD_BUDGET * (step or bool(field.tag)))
        return self._record(type_, step, choices) if isinstance(type_, Record) else STRINGS[step]

    def _vector(self, field: Field, element: Type, step: int, choices: Choices) -> Any:
        """The first element takes the steps in turn. Tables after it are small, lest sizes multiply."""
        count = VECTOR_LENGTHS[step] if step < len(VECTOR_LENGTHS) else 1
        items = [
            self._generator.maker(element)(choices, _CHILD_BUDGET)
            if index and isinstance(element, Table | Union)
            else self._value(field, element, step - 1 + index, choices)
            for index in range(count)
        ]
        if isinstance(element, Union):
            return array("B", [tag for tag, _ in items]), [item for _, item in items]
        return array(element.code, items) if isinstance(element, Scalar) else items


def _edges(field: Field, scalar: Scalar) -> list[Any]:
    edges = [edge for edge in scalar_edges(scalar) if not (field.key and math.isnan(edge))]
    return [field.default, *edges] if field.default and field.type is scalar else edges
