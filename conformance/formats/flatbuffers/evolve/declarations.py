"""What two versions of a FlatBuffers schema show by themselves, without a value."""

from collections.abc import Iterator

from conformance.formats.flatbuffers.evolve.compare import declared
from conformance.formats.flatbuffers.evolve.pairing import Match
from conformance.formats.flatbuffers.wire.types import Definitions, Field, NestedBuffer, Record
from conformance.model import causes as shared
from conformance.model.differences import Difference
from conformance.model.evolution import Enumeration, Outline
from conformance.model.retirement import renamed


def outline(definitions: Definitions) -> Outline:
    records = [*definitions.tables.values(), *definitions.structs.values()]
    enums = [*definitions.enums.values(), *(union.tags for union in definitions.unions.values())]
    return Outline(
        {record.name: [field.name for field in record.fields] for record in records},
        {enum.name: Enumeration(enum.name, enum.values, underlying=enum.underlying.name) for enum in enums},
        definitions.calls,
        {
            name: [f"{declared(field.type)} at {field.offset}" for field in struct.fields]
            + [f"{struct.size} bytes"]
            for name, struct in definitions.structs.items()
        },
    )


def breaks(old: Record, new: Record, match: Match) -> Iterator[Difference]:
    for field in old.fields:
        if field.deprecated and not field.is_tag:
            yield from _retirement_breaks(
                old, field, new.fields[field.id] if field.id < len(new.fields) else None
            )
    for field, other in match.partners.values():
        if field.name != other.name and not field.is_tag:
            yield renamed(old.name, field.name, other.name)
        if field.flexbuffer != other.flexbuffer:
            change = f"{_content(field)} read as {_content(other)}"
            detail = f"{field.name} is written as {change.replace(' read as ', ' and read as ')}"
            yield Difference.of(
                shared.TYPE_REPLACED, field.name, f"{old.name}.{field.name}, {change}", detail
            )
        if field.hash and other.hash and field.hash != other.hash:
            kind = f"{old.name}.{field.name}, {field.hash} read as {other.hash}"
            detail = f"{field.name} is hashed with {field.hash}, and is then taken for a hash of {other.hash}"
            yield Difference.of(shared.TYPE_REPLACED, field.name, kind, detail)


def _retirement_breaks(old: Record, field: Field, other: Field | None) -> Iterator[Difference]:
    """A deprecated field may come back as it was."""
    if other is None:
        detail = f"the deprecated {field.name} is deleted, so a later field could take its slot unseen"
        yield Difference.of(shared.RESERVATION_DROPPED, field.name, f"{old.name}, {field.id}", detail)
    elif not other.deprecated and _signature(field) != _signature(other):
        detail = f"slot {field.id} was the deprecated {field.name}, which older data holds"
        kind = f"{old.name}, {field.id} reused by {other.name}"
        yield Difference.of(shared.NUMBER_REUSED, other.name, kind, f"{detail}; it is {other.name} now")


def _signature(field: Field) -> tuple[str, str, str]:
    return field.name, _content(field), repr(field.default)


def _content(field: Field) -> str:
    if field.flexbuffer:
        return "flexbuffer"
    return "nested_flatbuffer" if isinstance(field.type, NestedBuffer) else declared(field.type)
