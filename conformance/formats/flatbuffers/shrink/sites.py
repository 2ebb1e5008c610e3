"""Finds the field and the value that a path leads to, and takes a buffer's values one at a time."""

from collections.abc import Callable, Iterator
from typing import Any

from conformance.formats.flatbuffers.codec.values import Fields, Nested, children, member_type, with_item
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
)
from conformance.model.differences import below
from conformance.model.sites import ABSENT, ORDINARY, PLAIN, Site, Traits, traits_in_list, traits_of


def site_at(record: Record, fields: Fields, path: str) -> Site:
    step, _, rest = path.partition(".")
    name, _, index_text = step.removesuffix("]").partition("[")
    if (field := record.by_name.get(name)) is None:
        return Site(below(record.name, path) if path else record.name)
    full_name = below(record.name, name)
    if name not in fields:
        return Site(full_name, ABSENT)
    value, type_, by_place, index = fields[name], member_type(field, fields), PLAIN, None
    if isinstance(type_, Vector | Array) and index_text.isdigit() and int(index_text) < len(value):
        index = int(index_text)
        value, type_, by_place = value[index], member_type(field, fields, index), traits_in_list(value, index)
    if rest and isinstance(type_, NestedBuffer):
        return site_at(type_.root, value.fields, rest)
    if rest and isinstance(type_, Record):
        return site_at(type_, value, rest)
    is_enum = isinstance(type_, Scalar) and type_.enum
    return Site(
        _name(record, field, fields, index), _traits(type_, value) | by_place, value if is_enum else None
    )


def _name(record: Record, field: Field, fields: Fields, index: int | None = None) -> str:
    """Each member of a union counts as a field of its own."""
    name, union = below(record.name, field.name), field.type if index is None else element_of(field.type)
    if not isinstance(union, Union) or field.tag not in fields:
        return name
    tag = _tag(field, fields, index)
    return f"{name}({union.tags.names.get(tag, tag)})"


def _is_zero(value: Any) -> bool:
    parts = value.values() if isinstance(value, dict) else value
    return not value if isinstance(value, int | float) else all(map(_is_zero, parts))


def _traits(type_: Type | None, value: Any) -> Traits:
    if isinstance(type_, Scalar) and type_.enum and value not in type_.enum.names:
        return frozenset(["unnamed"])
    if isinstance(value, str | int | float):
        return traits_of(value)
    if isinstance(type_, Vector) and len(value):
        return traits_in_list(value, len(value) - 1) - {"repeated"}
    if isinstance(type_, Struct):
        return frozenset(["zero" if _is_zero(value) else ORDINARY])
    return frozenset([ORDINARY if isinstance(type_, NestedBuffer) or value else "empty"])


def lone_values(
    smallest: Callable[[Table], Fields], table: Table, fields: Fields, kind: str
) -> Iterator[tuple[Site, Fields]]:
    """Yields each value of that kind, with the table that holds it alone, where it lies."""
    for name, value in fields.items():
        field = table.by_name[name]
        if field.kind == kind and not field.is_tag:
            alone = smallest(table) | {each: fields[each] for each in (field.tag, name) if each in fields}
            ordered = {each.name: alone[each.name] for each in table.fields if each.name in alone}
            yield Site(_name(table, field, fields), _traits(member_type(field, fields), value)), ordered
        for child, its_fields, index in children(field, fields):
            for site, inner in (
                lone_values(smallest, child, its_fields, kind) if isinstance(child, Table) else ()
            ):
                item = Nested.of(inner) if isinstance(field.type, NestedBuffer) else inner
                yield site, with_item(table, smallest(table), field, _tag(field, fields, index), item)


def _tag(field: Field, fields: Fields, index: int | None) -> int:
    if not field.tag:
        return 0
    return int(fields[field.tag] if index is None else fields[field.tag][index])
