"""The scalars and strings that runtimes most often get wrong, and random ones that lean on them."""

import math
import struct
from collections.abc import Callable
from functools import cache
from typing import Any

from conformance.formats.flatbuffers.wire.scalars import narrowed
from conformance.formats.flatbuffers.wire.types import Enum, Scalar
from conformance.model.choices import Choices

STRINGS = (
    "",
    "a",
    "abc",
    "abcd",
    "é",
    "日本語",
    "😀",
    "a\0b",
    '"\\\n\x7f',
    "\ufeffa",
    "\ufffd",
    " ",
    " a",
    "a ",
    "x" * 300,
)
VECTOR_LENGTHS = (0, 1, 2, 3, 5, 4)
_FLOATS = (0.0, -0.0, 1.0, -1.5, 0.1, math.inf, -math.inf, math.nan)
_FLOAT_LIMITS = {
    4: (1e-45, 1.17549435e-38, 3.4028234e38, 1e-7, 16777217.0),
    8: (5e-324, 2.2250738585072014e-308, 1.7976931348623157e308, 0.30000000000000004, 2.0**53 + 2),
}
_ALPHABET = "abcdefghijklmnopqrstuvwxyz_ 0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ" * 2


@cache
def scalar_edges(scalar: Scalar) -> tuple[Any, ...]:
    if scalar.is_float:
        return tuple(narrowed(scalar, number) for number in _FLOATS + _FLOAT_LIMITS[scalar.size])
    if scalar.name == "bool":
        return 0, 1
    lowest, highest = scalar.limits
    if scalar.enum:
        numbers = [*reversed(scalar.enum.names), *unnamed_numbers(scalar.enum)]
    else:
        numbers = [0, 1, -1, highest, lowest, highest // 2 + 1, 2**31, 2**32, 2**53 + 1, -(2**53) - 1]
    return tuple(dict.fromkeys(number for number in numbers if lowest <= number <= highest))


def unnamed_numbers(enum: Enum) -> list[int]:
    """Numbers that the enum has no name for: beside its values, between them, and at its type's limits."""
    lowest, highest = enum.underlying.limits
    gap = next((number + 1 for number in sorted(enum.names) if number + 1 not in enum.names), 0)
    numbers = 0, gap, max(enum.names, default=0) + 1, min(enum.names, default=0) - 1, highest, lowest
    return [
        number
        for number in dict.fromkeys(numbers)
        if lowest <= number <= highest and number not in enum.names
    ]


@cache
def scalar_draw(scalar: Scalar) -> Callable[[Choices, float], Any]:
    edges = scalar_edges(scalar)
    if scalar.enum or scalar.name == "bool":
        pool = (*sorted(scalar.enum.names), *edges) if scalar.enum else edges
        return lambda choices, _: pool[int(choices.random() * len(pool))]
    bits, is_float = 8 * scalar.size, scalar.is_float
    unpack = struct.Struct("<" + scalar.code).unpack

    def draw(choices: Choices, _: float) -> Any:
        chance = choices.random()
        if chance < 0.3:
            small = int(chance * 400)
            return small / 4 if is_float else small
        if chance < 0.6:
            return edges[int((chance - 0.3) / 0.3 * len(edges)) % len(edges)]
        number = unpack(choices.getrandbits(bits).to_bytes(bits // 8, "little"))[0]
        return number if number == number else math.nan

    return draw


def draw_string(choices: Choices, _: float) -> str:
    chance = choices.random()
    if chance < 0.7:
        start = choices.getrandbits(6)
        return _ALPHABET[start : start + int(chance * 24)]
    if chance < 0.9:
        return STRINGS[int((chance - 0.7) * 5 * (len(STRINGS) - 0.9))]
    return "".join(_character(choices) for _ in range(1 + choices.getrandbits(2)))


def _character(choices: Choices) -> str:
    code = choices.getrandbits((7, 11, 16, 20)[choices.getrandbits(2)])
    return chr(code + 0x800 if code >= 0xD800 else code)
