"""Names the rule behind a different order of fields."""

from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import groupby

from conformance.formats.protobuf import causes
from conformance.formats.protobuf.codec.decode import UNKNOWN
from conformance.formats.protobuf.codec.dialect import PROTOC, Layout
from conformance.formats.protobuf.wire.types import MessageType
from conformance.model.causes import Cause

_RULES = (
    ((), PROTOC),
    ((causes.ONEOF_LAST,), Layout(oneofs="last")),
    ((causes.ONEOF_POSITION,), Layout(oneofs="at-lowest-number")),
    ((causes.DECLARATION_ORDER,), Layout(field_order="declaration")),
    ((causes.DECLARATION_ORDER, causes.ONEOF_LAST), Layout(field_order="declaration", oneofs="last")),
    ((causes.ONEOF_POSITION,), Layout(oneofs="at-highest-number")),
)


def order_quirks(
    message_type: MessageType, first: list[int], second: list[int]
) -> Iterator[tuple[Cause, int, int]]:
    """Each cause, with a field that `second` writes early and the one that it overtakes.

    Both lists must hold the same numbers.
    """
    for cause, is_moved in (
        (causes.UNKNOWN_ORDER, lambda number: number == UNKNOWN),
        (causes.EXTENSION_ORDER, lambda number: message_type.fields[number].extension),
    ):
        rest = _without(first, is_moved), _without(second, is_moved)
        if _places(first, is_moved) != _places(second, is_moved) or (first != second and rest[0] == rest[1]):
            yield cause, *_overtaking(first, second)
        first, second = rest
    if first != second:
        for cause in sorted(_rule(message_type, first) ^ _rule(message_type, second) or {causes.FIELD_ORDER}):
            yield cause, *_overtaking(first, second)


def _places(order: list[int], is_moved: Callable[[int], bool]) -> list[tuple[int, int]]:
    """Where the moved fields are, counted so that a repeat of another field shifts nothing."""
    seen: set[int] = set()
    places = []
    for number in order:
        if is_moved(number):
            places.append((number, len(seen)))
        seen.add(number)
    return places


def _without(order: list[int], is_moved: Callable[[int], bool]) -> list[int]:
    return [number for number, _ in groupby(number for number in order if not is_moved(number))]


def _overtaking(first: list[int], second: list[int]) -> tuple[int, int]:
    differing = ((early, late) for late, early in zip(first, second, strict=False) if early != late)
    return next(differing, (second[-1], first[-1]))


def _rule(message_type: MessageType, order: list[int]) -> set[Cause]:
    if len(set(order)) == len(order):
        for quirks, ranks in _rankings(message_type):
            if sorted(order, key=ranks.__getitem__) == order:
                return set(quirks)
    return {causes.FIELD_ORDER}


@lru_cache(maxsize=4096)
def _rankings(message_type: MessageType) -> list[tuple[tuple[Cause, ...], dict[int, int]]]:
    return [(quirks, layout.ranks(message_type)) for quirks, layout in _RULES]
