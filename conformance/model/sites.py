"""Where in a schema a difference shows, and on what sort of value. A baseline admits by both."""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple

from conformance.model import causes
from conformance.model.causes import Cause

EVERY_FIELD = "*"

Traits = frozenset[str]
"""What is out of the ordinary about a value. One that has them all, or more, is like it."""
PLAIN: Traits = frozenset()
ABSENT: Traits = frozenset(["absent"])
ORDINARY = "ordinary"
"""The trait of a value that has no other."""
ZERO_VALUE = "zero value"
"""Of a map's entry, which otherwise goes by its key."""

_LONG_LIST = 16
_SMALLEST_FLOAT = 2.0**-126
_PATTERNS = {
    "NUL": re.compile(rb"\x00"),
    "control character": re.compile(rb"[\x01-\x1f\x7f]"),
    "not ASCII": re.compile(rb"[\x80-\xff]"),
}
_TEXT_PATTERNS = {
    "beyond U+FFFF": re.compile(rb"[\xf0-\xf4]"),
    "outer space": re.compile(rb"\A\s|\s\Z"),
    "byte order mark": re.compile(rb"\A\xef\xbb\xbf"),
}
_LENGTHS = {"over 127 bytes": 127, "over 64 KiB": 2**16, "over 1 MiB": 2**20}
_MAGNITUDES = {"over 7 bits": 2**7, "over 31 bits": 2**31, "over 53 bits": 2**53}
_OTHERS = (
    ORDINARY,
    "absent",
    "empty",
    "zero",
    "negative",
    "NaN",
    "infinite",
    "tiny",
    "unnamed",
    "repeated",
    "late in a list",
    ZERO_VALUE,
)
TRAITS = (*_OTHERS, *_PATTERNS, *_TEXT_PATTERNS, *_LENGTHS, *_MAGNITUDES)

_GENERAL_CAUSES = (
    causes.FIELD_DROPPED,
    causes.FIELD_ADDED,
    causes.FIELD_MISSING,
    causes.VALUE_CHANGED,
    causes.DEFAULT_CHANGED,
    causes.ENUM_NAME,
    causes.MALFORMED_OUTPUT,
    causes.VALUE,
    causes.UNTRACED,
)


class Site(NamedTuple):
    field: str
    """Its full name. For an unknown field, or a message as a whole, that of the type."""
    traits: Traits = PLAIN
    number: int | None = None
    """The value, if the field is an enum."""


def is_general(cause: Cause) -> bool:
    """Whether the cause leaves open which values it befalls. `negative-zero`, for one, does not."""
    return cause.name in _GENERAL_CAUSES or cause.within is not None


def traits_of(value: str | bytes | float) -> Traits:
    """Of a scalar. A string may hold bytes that are not UTF-8, as lone surrogates."""
    if isinstance(value, str):
        data = value.encode(errors="surrogateescape")
        found = {name: bool(pattern.search(data)) for name, pattern in _TEXT_PATTERNS.items()}
        found |= dict.fromkeys(traits_of(data) - {ORDINARY}, True)
    elif isinstance(value, bytes):
        found = {name: bool(pattern.search(value)) for name, pattern in _PATTERNS.items()}
        found |= {name: len(value) > length for name, length in _LENGTHS.items()} | {"empty": not value}
    elif isinstance(value, float):
        found = {
            "zero": value == 0,
            "negative": math.copysign(1, value) < 0 and not math.isnan(value),
            "NaN": math.isnan(value),
            "infinite": math.isinf(value),
            "tiny": 0 < abs(value) < _SMALLEST_FLOAT,
        }
    else:
        found = {name: abs(value) >= bound for name, bound in _MAGNITUDES.items()}
        found |= {"zero": value == 0, "negative": value < 0}
    return frozenset(name for name, holds in found.items() if holds) or frozenset([ORDINARY])


def traits_in_list(items: Sequence[object], index: int) -> Traits:
    """What an element has by its place."""
    found = {
        "repeated": items[index] in items[max(0, index - _LONG_LIST) : index],
        "late in a list": index >= _LONG_LIST,
    }
    return frozenset(name for name, holds in found.items() if holds)
