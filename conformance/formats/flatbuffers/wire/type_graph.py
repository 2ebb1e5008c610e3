"""Which tables lead to which, and which fields can be generated at all."""

import math
from collections.abc import Iterable, Iterator
from functools import cache, cached_property

from conformance.formats.flatbuffers.wire.types import (
    Field,
    NestedBuffer,
    Table,
    Type,
    Union,
    Vector,
    element_of,
)


def tables_in(type_: Type) -> list[Table]:
    """The tables that a field of this type can point to."""
    inner = element_of(type_)
    if isinstance(inner, Union):
        return [member for member in inner.members.values() if isinstance(member, Table)]
    if isinstance(inner, NestedBuffer):
        return [inner.root]
    return [inner] if isinstance(inner, Table) else []


def _reachable(roots: Iterable[Table]) -> Iterator[Table]:
    found = list(roots)
    seen = set(found)
    for table in found:
        yield table
        for field in table.live_fields:
            found += (child for child in tables_in(field.type) if child not in seen)
            seen.update(tables_in(field.type))


class TypeGraph:
    """A type's height is the depth of its smallest value: infinite for a table that requires itself."""

    def __init__(self, tables: Iterable[Table]) -> None:
        self.settable = cache(self._settable)
        self._heights: dict[Table, float] = dict.fromkeys(_reachable(tables), math.inf)
        self.requires_flexbuffer = any(
            field.flexbuffer and field.required for table in self._heights for field in table.fields
        )
        changed = True
        while changed:
            changed = False
            for table, known in self._heights.items():
                height = 1 + max(
                    (self.height(field.type) for field in table.live_fields if field.required), default=0
                )
                if height < known:
                    self._heights[table], changed = height, True

    def height(self, type_: Type) -> float:
        if isinstance(type_, Union):
            return min(map(self.height, type_.members.values()), default=math.inf)
        if isinstance(type_, NestedBuffer):
            return self._heights[type_.root]
        return self._heights[type_] if isinstance(type_, Table) else 0

    def endless_link(self, table: Table) -> tuple[Field, Table] | None:
        """A field and a table in it from which such links go on for ever, within one buffer."""
        return next((link for link in self._links(table) if link[1] in self._endless), None)

    def _links(self, table: Table) -> Iterator[tuple[Field, Table]]:
        for field in self.settable(table):
            if not isinstance(field.type, NestedBuffer):
                yield from (
                    (field, child) for child in tables_in(field.type) if self.height(child) < math.inf
                )

    @cached_property
    def _endless(self) -> set[Table]:
        """What is left once tables without children are taken away, again and again."""
        children = {table: {child for _, child in self._links(table)} for table in self._heights}
        parents: dict[Table, list[Table]] = {table: [] for table in children}
        for table, its_children in children.items():
            for child in its_children:
                parents[child].append(table)
        leaves = [table for table in children if not children[table]]
        for leaf in leaves:
            for parent in parents[leaf]:
                children[parent].remove(leaf)
                if not children[parent]:
                    leaves.append(parent)
        return children.keys() - leaves

    def tags(self, union: Union) -> list[int]:
        """Those of the members that have a value, the shallowest first."""
        possible = [tag for tag, member in union.members.items() if self.height(member) < math.inf]
        return sorted(possible, key=lambda tag: self.height(union.members[tag]))

    def _settable(self, table: Table) -> list[Field]:
        """Tags go with their unions, and flexbuffers are not generated unless they are required."""
        return [
            field
            for field in table.live_fields
            if not field.is_tag
            and (field.required or not field.flexbuffer)
            and (isinstance(field.type, Vector) or self.height(field.type) < math.inf)
        ]
