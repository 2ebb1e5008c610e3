"""The values at which encoders go wrong, as record bodies. The first of each list is the simplest."""

import math
from functools import cache

from conformance.formats.protobuf.wire.records import LENGTH, VARINT, record, varint
from conformance.formats.protobuf.wire.scalars import LARGEST_FLOAT, SCALARS
from conformance.formats.protobuf.wire.types import Field

LONG_LENGTHS = (16_383, 16_384)
"""Where a length grows to three bytes."""

_INTEGERS = (
    0, 1, -1, 127, 128, 2**31 - 1, -(2**31), 2**31, -(2**31) - 1,
    2**32 - 1, 2**32, 2**53 + 1, -(2**53) - 1, 2**63 - 1, -(2**63), 2**63, 2**64 - 1,
)  # fmt: skip
_REALS = (0.0, 1.0, -0.0, -1.5, 0.1, math.inf, -math.inf, math.nan)
_OTHERS: dict[str, tuple[object, ...]] = {
    "bool": (False, True),
    # The last float rounds to the wrong neighbour if its shortest decimal is read as a double first.
    "float": (*_REALS, 2.0**-149, 2.0**-126, LARGEST_FLOAT, 2.0**24 - 1, 7.038530691851209e-26),
    "double": (*_REALS, 5e-324, 2.0**-1022, 1.7976931348623157e308, 2.0**53 - 1, 0.1 + 0.2, 1e21),
    "string": (
        "",
        "a",
        "ab",
        "é€e\u0301",
        "🌳",
        "\0",
        "a\0b",
        "\ufeffa",
        "\"'\\\r\n\t",
        "10",
        "9",
        "\uffff",
        " a",
        " ",
        "a ",
        "x" * 127,
        "é" * 64,
    ),
    "bytes": (
        b"",
        b"a",
        b"\0",
        b"\xff\xfe\xfb",
        b"\x08\x01",
        b"\xc3",
        bytes(range(127)),
        bytes(range(128, 256)),
    ),
}
_RESTRICTED = {
    "google.protobuf.Value.number_value": [real for real in _OTHERS["double"] if math.isfinite(real)],  # type: ignore[arg-type]
}


def edges(field: Field) -> list[bytes]:
    if field.kind == "enum":
        return [varint(number) for number in _enum_numbers(field)]
    write = SCALARS[field.kind].write
    if restricted := _RESTRICTED.get(field.descriptor.full_name):
        return [write(value) for value in restricted]
    declared = [write(field.descriptor.default_value)] if field.descriptor.has_default_value else []
    return list(dict.fromkeys([*_scalar_edges(field.kind), *declared]))


def takes_any_value(field: Field) -> bool:
    """Whether random values may be added to the edges."""
    return field.kind not in ("bool", "enum") and field.descriptor.full_name not in _RESTRICTED


def unknown_enum_numbers(field: Field) -> list[int]:
    known = field.descriptor.enum_type.values_by_number
    candidates = (max(known) + 1, -1, 2**31 - 1, -(2**31))
    return [number for number in dict.fromkeys(candidates) if number not in known and number < 2**31]


@cache
def _scalar_edges(kind: str) -> list[bytes]:
    scalar = SCALARS[kind]
    if not scalar.bits:
        return [scalar.write(value) for value in _OTHERS[kind]]
    low = -(2 ** (scalar.bits - 1)) if scalar.signed else 0
    bodies = [scalar.write(number) for number in _INTEGERS if low <= number < low + 2**scalar.bits]
    if scalar.wire == VARINT:  # Each width's last number on the wire, and the first of the next.
        bodies += [varint(2**bits + step) for bits in range(7, scalar.bits - 1, 7) for step in (-1, 0)]
    if kind == "sint64":
        bodies += [varint(2**63 - 1), varint(2**63)]
    return list(dict.fromkeys(bodies))


def _enum_numbers(field: Field) -> list[int]:
    enum = field.descriptor.enum_type
    numbers = [value.number for value in enum.values]
    if not enum.is_closed and enum.full_name != "google.protobuf.NullValue":
        numbers += unknown_enum_numbers(field)
    return list(dict.fromkeys(numbers))


def _time(seconds: int, nanos: int) -> bytes:
    return b"".join(
        record(number, VARINT, varint(part))[3] for number, part in ((1, seconds), (2, nanos)) if part
    )


def _mask(*paths: str) -> bytes:
    return b"".join(record(1, LENGTH, path.encode())[3] for path in paths)


WELL_KNOWN = {
    "google.protobuf.Timestamp": [
        _time(0, 0),
        _time(1, 1),
        _time(-1, 500_000_000),
        _time(951_782_400, 1_000),
        _time(2**31, 1_000_000),
        _time(-62_135_596_800, 0),
        _time(253_402_300_799, 999_999_999),
    ],
    "google.protobuf.Duration": [
        _time(0, 0),
        _time(1, 1),
        _time(0, -1),
        _time(-1, -500_000_000),
        _time(3_600, 1_000),
        _time(315_575_999_999, 999_999_999),
        _time(-315_576_000_000, 0),
    ],
    "google.protobuf.FieldMask": [_mask(), _mask("a"), _mask("first_name", "b.inner_field", "a")],
}
"""Whole messages of the types whose fields are valid only together."""
