"""The check of values that are too large to repeat in every other check."""

from functools import cache

from conformance.model.agreement import Mode
from conformance.model.checks import Check, Concern

LONG, LONGEST = 2**16 + 16, 2**20 + 16
"""Each string and bytes field gets so many bytes, and one of each kind in a schema the larger number."""
LONG_LIST = 130
FIELDS_PER_CASE = 8

ADOPTED = "an extreme value"
"""The name of the cases that `read` and `build` get too. The others would cost too much in the notation."""

_WIDE = "\U0001f600"


class ExtremesCheck(Check):
    name = "extremes"
    concern = Concern.VALID
    summary = "Very long strings and bytes, long lists and the deepest nesting must come back."
    derived = False
    modes = tuple(Mode)


@cache
def long_text(size: int) -> str:
    """At least `size` bytes, with a wide character across each power of two in UTF-8 and UTF-16."""
    text, boundary = "", 2**7
    while boundary < size:
        text += "x" * (boundary - 2 - len(text.encode())) + _WIDE
        text += "x" * (boundary - 1 - len(text.encode("utf-16-le")) // 2) + _WIDE
        boundary *= 2
    return text + "x" * (size - len(text.encode()))


@cache
def long_bytes(size: int) -> bytes:
    """Its period is a prime, so a piece that moves by a power of two shows."""
    return (bytes(range(1, 252)) * (size // 251 + 1))[:size]
