"""Finds the field and the value that a path leads to, and takes a message's values one at a time."""

import re
from collections.abc import Callable, Iterator
from functools import partial

from conformance.formats.protobuf.codec.decode import UNKNOWN, read_field, read_level
from conformance.formats.protobuf.generate.random_values import Generator, entries, repeated
from conformance.formats.protobuf.wire.records import WireRecord, elements, split
from conformance.formats.protobuf.wire.scalars import SCALARS, spell
from conformance.formats.protobuf.wire.types import Field, MessageType
from conformance.model.differences import below
from conformance.model.sites import (
    ABSENT,
    ORDINARY,
    PLAIN,
    ZERO_VALUE,
    Site,
    Traits,
    traits_in_list,
    traits_of,
)

_STEP = re.compile(r"\.?(\([\w.]+\)|\w+)")
_INDEX = re.compile(r"\[(\d+)\]")


def site_at(message_type: MessageType, data: bytes, path: str, kind: str) -> Site:
    step = _STEP.match(path)
    field = step and next((each for each in message_type.fields.values() if each.name == step[1]), None)
    if not (step and field):
        file = message_type.descriptor.file
        # The path to a declaration, as in an embedded descriptor, starts at the file.
        is_declared = step and step[1] in (*file.message_types_by_name, *file.enum_types_by_name)
        return Site(
            below(file.package if is_declared else message_type.name, path) if step else message_type.name
        )
    name, rest = field.descriptor.full_name, path[step.end() :]
    records = read_level(message_type, data).records.get(field.number)
    if not records or (content := read_field(field, records, set())) is None:
        return Site(name, ABSENT)
    if field.map:
        return _in_map(field, content, rest, kind)
    by_place = PLAIN
    if field.repeated:
        bodies = elements(field.wire, content) if field.packable else content
        if not (index := _INDEX.match(rest)) or int(index[1]) >= len(bodies):
            return Site(name, traits_in_list(bodies, len(bodies) - 1) - {"repeated"})
        content, rest, by_place = (
            bodies[int(index[1])],
            rest[index.end() :],
            traits_in_list(bodies, int(index[1])),
        )
    if field.nested and rest:
        return site_at(field.message_type, content, rest, kind)
    is_enum = field.kind == "enum"
    return Site(name, _traits(field, content) | by_place, SCALARS["enum"].read(content) if is_enum else None)


def _in_map(field: Field, content: dict[bytes, bytes], path: str, kind: str) -> Site:
    """A fault of a whole entry goes by its key and whether its value is zero, and any other by its value."""
    name = field.descriptor.full_name
    for key, entry in content.items():
        if path.startswith(step := f"[{spell(field.map_key.kind, key)}]"):
            value, rest = _value_of(field, entry), path[len(step) :]
            if field.map_value.nested and rest:
                return site_at(field.map_value.message_type, value, rest, kind)
            if kind != "map":
                return Site(name, _traits(field.map_value, value))
            return Site(
                name, _traits(field.map_key, key) | ({ZERO_VALUE} if value == field.map_value.zero else set())
            )
    return Site(name, ABSENT if path else PLAIN)


def _value_of(field: Field, entry: bytes) -> bytes:
    return next((each[2] for each in split(entry) if each[0] == field.map_value.number), field.map_value.zero)


def _traits(field: Field, body: bytes) -> Traits:
    if field.nested:
        return frozenset([ORDINARY if body else "empty"])
    value = SCALARS[field.kind].read(body)
    if field.kind == "enum" and value not in field.descriptor.enum_type.values_by_number:
        return frozenset(["unnamed"])
    return traits_of(value)


def lone_values(
    generator: Generator, message_type: MessageType, data: bytes, kind: str
) -> Iterator[tuple[Site, Callable[[], bytes]]]:
    """Yields each value of that kind, with a maker of the message that holds it alone, where it lies."""

    def within(field: Field, write: Callable[[bytes], bytes], inner: Callable[[], bytes]) -> bytes:
        return generator.with_fields(message_type, {field.number: write(inner())})

    for number, records in read_level(message_type, data).records.items():
        if number == UNKNOWN:
            continue
        field = message_type.fields[number]
        for part, body, write in _parts(field, records):
            if kind in (part.kind, field.kind, "extension" if field.extension else None):
                site = Site(field.descriptor.full_name, _traits(part, body))
                yield site, partial(within, field, write, partial(_emptied, generator, part, body))
            for site, make in lone_values(generator, part.message_type, body, kind) if part.nested else ():
                yield site, partial(within, field, write, make)


def _emptied(generator: Generator, field: Field, body: bytes) -> bytes:
    """What a message holds are values of their own."""
    return generator.smallest(field.message_type) if field.nested else body


def _parts(
    field: Field, records: list[WireRecord]
) -> Iterator[tuple[Field, bytes, Callable[[bytes], bytes]]]:
    """Yields each value in a field: the field that describes it, its body, and what writes it there alone."""
    content = read_field(field, records, set())
    if field.map:
        for key, entry in content.items():
            yield field.map_value, _value_of(field, entry), partial(_entry, field, key)
    elif field.repeated:
        for body in elements(field.wire, content or b"") if field.packable else content:
            yield field, body, lambda each: repeated(field, [each])
    elif content is not None:
        yield field, content, field.write


def _entry(field: Field, key: bytes, value: bytes) -> bytes:
    return entries(field, {key: value})
