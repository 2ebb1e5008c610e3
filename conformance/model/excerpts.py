"""Shows where two long strings, or runs of bytes, part."""

from bisect import bisect_left
from typing import NamedTuple

_LONGEST_WHOLE = 40
_AROUND = 16


class Parting(NamedTuple):
    offset: int
    """Of the first byte that differs."""
    first: str
    second: str

    def told(self, verb: str = " became") -> str:
        return f"{self.first}{verb} {self.second}; they part at byte {self.offset}"


def parting(first: bytes, second: bytes, is_text: bool) -> Parting | None:
    """None if they are equal, or both short enough to be shown whole."""
    if max(len(first), len(second)) <= _LONGEST_WHOLE or first == second:
        return None
    offset = common_start(first, second)
    return Parting(offset, _excerpt(first, offset, is_text), _excerpt(second, offset, is_text))


def common_start(first: bytes, second: bytes) -> int:
    size = min(len(first), len(second))
    return bisect_left(range(size), True, key=lambda n: not second.startswith(memoryview(first)[: n + 1]))


def _excerpt(data: bytes, offset: int, is_text: bool) -> str:
    start, end = max(offset - _AROUND, 0), offset + _AROUND
    if is_text:
        start, end = _character_start(data, start), _character_start(data, end)
    shown = repr(data[start:end].decode(errors="backslashreplace") if is_text else data[start:end])
    if start == 0 and end >= len(data):
        return shown
    return f"{'...' if start else ''}{shown}{'...' if end < len(data) else ''} ({len(data)} bytes)"


def _character_start(data: bytes, at: int) -> int:
    """A character has at most three continuation bytes."""
    places = range(at, max(at - 4, -1), -1)
    return next((each for each in places if not b"\x80" <= data[each : each + 1] <= b"\xbf"), at)
