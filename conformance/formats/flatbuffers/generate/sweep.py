"""The first values of a type: together they reach every field, union member and edge value.

In each step all fields take their next edge value at once, so a sweep is as long as its longest list of them.
A table that is not checked itself is swept under the first field that leads to it. In a small
schema, sweeps are also repeated wherever a table is nested, two levels down.
"""

import math
from array import array
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from random import Random
from typing import Any

from conformance.formats.flatbuffers.codec.values import Fields, Nested, with_item
from conformance.formats.flatbuffers.generate.edges import STRINGS, VECTOR_LENGTHS, scalar_edges
from conformance.formats.flatbuffers.generate.random_values import Generator
from conformance.formats.flatbuffers.wire.type_graph import tables_in
from conformance.formats.flatbuffers.wire.types import (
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
from conformance.model.choices import Choices

_DEEPEST = 24
_CHILD_BUDGET = 2
_LONG_VECTOR = 257
_FEW_TABLES = 24
_MOST_REPEATED_FIELDS = 24
_MOST_REPEATED_MEMBERS = 4


class Sweep:
    def __init__(self, generator: Generator, checked: Sequence[Table], brief: bool = False) -> None:
        self._generator = generator
        self._type_graph = generator.type_graph
        self._lengths: dict[tuple[Field, Type, int], int] = {}
        self._edge_steps = cache(self._count_edge_steps)
        self._repeated_levels = 2 if len(checked) <= _FEW_TABLES and not brief else 0
        self._adopted: set[tuple[Field, Type]] = set()
        seen, waiting = {table.name for table in checked}, [(table, 1) for table in checked]
        for table, depth in waiting:
            for field in self._type_graph.settable(table):
                for child in tables_in(field.type):
                    if (
                        child.name not in seen
                        and depth < _DEEPEST
                        and self._type_graph.height(child) < math.inf
                    ):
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
        for field in self._type_graph.settable(table):
            yield f"{table.name}.{field.name}"
            types = [element_of(field.type)]
            if isinstance(union := types[0], Union):
                tags = self._type_graph.tags(union)
                yield from (f"{union.tags.name}.{union.tags.names[tag]}" for tag in tags)
                types = [union.members[tag] for tag in tags]
            for struct in types:
                if isinstance(struct, Struct):
                    yield from (f"{owner.name}.{member.name}" for owner, member in inline_fields(struct))
            for child in tables_in(field.type):
                if (field, child) in self._adopted:
                    yield from self.names(child)

    def places(self, table: Table) -> Iterator[tuple[Table, Callable[[Fields], Fields]]]:
        """Yields the tables that are swept under this one, itself first, each with what puts it there."""
        yield table, lambda fields: fields
        for field in self._type_graph.settable(table):
            for tag, child in records_in(field).items():
                if isinstance(child, Table) and (field, child) in self._adopted:
                    for inner, wrap in self.places(child):
                        yield inner, partial(self._holding, table, field, tag, wrap)

    def _holding(
        self, table: Table, field: Field, tag: int, wrap: Callable[[Fields], Fields], fields: Fields
    ) -> Fields:
        item = Nested.of(wrap(fields)) if isinstance(field.type, NestedBuffer) else wrap(fields)
        return with_item(table, self._generator.fields(table, Random(0), 0), field, tag, item)

    def plain_vector(self, field: Field, count: int) -> Fields:
        """A field with so many small elements, and its tags if it has any."""
        element, choices = element_of(field.type), Random(0)
        if self._type_graph.height(element) == math.inf:
            return {}
        items = [self._generator.maker(element)(choices, 0) for _ in range(count)]
        if isinstance(element, Union):
            return {field.tag: array("B", [tag for tag, _ in items]), field.name: [item for _, item in items]}
        return {field.name: items}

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
        while len(chain) < depth - 1 and (link := self._type_graph.endless_link(table)):
            chain.append(link)
            table = link[1]
        return chain

    def _steps(self, record: Record, depth: int = 0) -> int:
        """After the edge values come the steps that tell any two fields apart."""
        count = len(self.settable(record))
        return self._edge_steps(record, depth) + (0 if depth or count < 2 else (count - 1).bit_length())

    def _count_edge_steps(self, record: Record, depth: int) -> int:
        return max((self._length(field, field.type, depth) for field in self.settable(record)), default=0)

    def settable(self, record: Record) -> list[Field]:
        return self._type_graph.settable(record) if isinstance(record, Table) else record.fields

    def _inner_depth(self, field: Field, table: Table, depth: int) -> int | None:
        """How many levels of repeated sweeps a child table lies in. None if it only gets random values."""
        if not depth and (field, table) in self._adopted:
            return 0
        union = element_of(field.type)
        is_crowded = isinstance(union, Union) and len(union.members) > _MOST_REPEATED_MEMBERS
        if depth >= self._repeated_levels or is_crowded or self._type_graph.height(table) == math.inf:
            return None
        return depth + 1 if len(self.settable(table)) <= _MOST_REPEATED_FIELDS else None

    def _length(self, field: Field, type_: Type, depth: int) -> int:
        if (field, type_, depth) not in self._lengths:
            self._lengths[field, type_, depth] = self._measure(field, type_, depth)
        return self._lengths[field, type_, depth]

    def _measure(self, field: Field, type_: Type, depth: int) -> int:
        if isinstance(type_, Scalar):
            return len(_edges(field, type_))
        if isinstance(type_, Vector):
            steps = max(len(VECTOR_LENGTHS), 1 + self._length(field, type_.element, depth))
            return steps + isinstance(type_.element, Scalar)
        if isinstance(type_, Array | NestedBuffer):
            return self._length(field, type_.element if isinstance(type_, Array) else type_.root, depth)
        if isinstance(type_, Union):
            return sum(self._length(field, type_.members[tag], depth) for tag in self._type_graph.tags(type_))
        if isinstance(type_, Table):
            if (inner := self._inner_depth(field, type_, depth)) is None:
                return 1 if field.tag else 4
            return 1 + self._steps(type_, inner)
        return max(1, self._steps(type_)) if isinstance(type_, Struct) else len(STRINGS)

    def _record(self, record: Record, step: int, choices: Choices, depth: int = 0) -> Fields:
        fields: Fields = {}
        first = self._edge_steps(record, depth)
        bit = step - first if first <= step < self._steps(record, depth) else None
        for index, field in enumerate(self.settable(record)):
            own_step = step if bit is None else index >> bit & 1
            is_done = step >= self._length(field, field.type, depth) if bit is None else not own_step
            if is_done and isinstance(record, Table) and not field.required:
                continue
            if field.flexbuffer or self._type_graph.height(element_of(field.type)) == math.inf:
                value = self._generator.field_maker(field)(choices, 0)
            elif bit is not None and isinstance(field.type, Scalar):
                usual = field.default or 0
                value = (
                    next(each for each in _edges(field, field.type) if each != usual) if own_step else usual
                )
                value = float(value) if field.type.is_float else value
            else:
                value = self._value(field, field.type, own_step, choices, depth)
            if field.tag:
                fields[field.tag], value = value
            fields[field.name] = value
        return fields

    def _value(self, field: Field, type_: Type, step: int, choices: Choices, depth: int) -> Any:
        length = self._length(field, type_, depth)
        step %= length
        if isinstance(type_, Scalar):
            return _edges(field, type_)[step]
        if isinstance(type_, Vector):
            count = VECTOR_LENGTHS[step] if step < len(VECTOR_LENGTHS) else 1
            is_long = step == length - 1 and isinstance(type_.element, Scalar)
            return self._vector(
                field, type_.element, _LONG_VECTOR if is_long else count, step, choices, depth
            )
        if isinstance(type_, Array):
            return [
                self._value(field, type_.element, step + at, choices, depth) for at in range(type_.length)
            ]
        if isinstance(type_, NestedBuffer):
            return Nested.of(self._value(field, type_.root, step, choices, depth))
        if isinstance(type_, Union):
            for tag in self._type_graph.tags(type_):
                if step < self._length(field, member := type_.members[tag], depth):
                    return tag, self._value(field, member, step, choices, depth)
                step -= self._length(field, member, depth)
        if isinstance(type_, Table):
            if (inner := self._inner_depth(field, type_, depth)) is None:
                return self._generator.fields(type_, choices, _CHILD_BUDGET * (step or bool(field.tag)))
            # In its last step no field has an edge left, so the table is as empty as it can be.
            return self._record(type_, step, choices, inner)
        return self._record(type_, step, choices) if isinstance(type_, Struct) else STRINGS[step]

    def _vector(
        self, field: Field, element: Type, count: int, step: int, choices: Choices, depth: int
    ) -> Any:
        """The first element takes the steps in turn. Tables after it are small, lest sizes multiply."""
        items = [
            self._generator.maker(element)(choices, _CHILD_BUDGET)
            if index and isinstance(element, Table | Union)
            else self._value(field, element, step - 1 + index, choices, depth)
            for index in range(count)
        ]
        if isinstance(element, Union):
            return array("B", [tag for tag, _ in items]), [item for _, item in items]
        return array(element.code, items) if isinstance(element, Scalar) else items


def _edges(field: Field, scalar: Scalar) -> list[Any]:
    edges = [edge for edge in scalar_edges(scalar) if not (field.key and math.isnan(edge))]
    return [field.default, *edges] if field.default and field.type is scalar else edges
