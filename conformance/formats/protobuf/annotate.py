"""Walks every byte of a message: to label it, or to say exactly where it is malformed."""

from collections import Counter, deque
from collections.abc import Iterator

from conformance.formats.protobuf.locating import field_of, record_path
from conformance.formats.protobuf.scalars import spell
from conformance.formats.protobuf.shapes import Field, Shape
from conformance.formats.protobuf.wire import (
    GROUP,
    MAX_DEPTH,
    VARINT,
    WIRE_NAMES,
    Record,
    elements,
    read_varint,
    split,
    too_deep,
)
from conformance.model.errors import MalformedError
from conformance.model.verdicts import Span

_SHOWN_ELEMENTS = 8


def validate(shape: Shape, data: bytes) -> None:
    deque(annotate(shape, data), maxlen=0)


def annotate(shape: Shape, data: bytes, path: str = "", at: int = 0, depth: int = 0) -> Iterator[Span]:
    place = path
    seen: Counter[int] = Counter()
    try:
        if depth > MAX_DEPTH:
            raise too_deep()
        for each in split(data):
            field = field_of(shape, each)
            place = record_path(path, shape, each, seen[each[0]])
            seen[each[0]] += 1
            _, wire, body, raw = each
            if wire == GROUP or (field and field.nested):
                start = at + (read_varint(raw)[1] if wire == GROUP else len(raw) - len(body))
                yield Span(at, start, place, f"{field.kind if field else 'unknown group'}, {len(body)} bytes")
                yield from annotate(field.shape if field else shape.shapes[""], body, place, start, depth + 1)
                if wire == GROUP:
                    yield Span(start + len(body), at + len(raw), place, "end of group")
            else:
                yield Span(at, at + len(raw), place, _meaning(shape, field, each))
            at += len(raw)
    except MalformedError as error:
        if depth > MAX_DEPTH or error.path or error.cause == "too-deep":
            raise
        raise MalformedError(error.problem, error.cause, place) from None


def _meaning(shape: Shape, field: Field | None, each: Record) -> str:
    _, wire, body, _ = each
    if field is None:
        return (
            f"unknown {WIRE_NAMES[wire]} {read_varint(body)[0] if wire == VARINT else spell('bytes', body)}"
        )
    if wire != field.wire:
        bodies = elements(field.wire, body)
        more = f", ... ({len(bodies)} in all)" if len(bodies) > _SHOWN_ELEMENTS else ""
        return f"packed [{', '.join(spell(field.kind, one) for one in bodies[:_SHOWN_ELEMENTS])}{more}]"
    if field.kind == "string" and not field.extension and shape.proto3:
        try:
            body.decode()
        except UnicodeDecodeError:
            raise MalformedError("a string is not valid UTF-8", "invalid-utf8") from None
    return spell(field.kind, body)
