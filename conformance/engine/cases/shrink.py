"""Cuts a case down for as long as it shows the same thing."""

import time
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from conformance.engine.activity import announce
from conformance.model.checks import Case, ValidCase

T = TypeVar("T")
C = TypeVar("C", bound=Case)

_PATIENCE_SECONDS = 60
_FIRST_ROUND, _LARGEST_ROUND = 16, 512
_LAST_BRIEF_ROUND = 128
_ROUND_BYTES = 1 << 20


def shrink(
    case: C,
    evidence: T,
    test: Callable[[Sequence[C]], Sequence[T | None]],
    singly: bool = False,
    briefly: bool = False,
) -> tuple[C, T]:
    """The smallest case for which `test` gives evidence, and that evidence.

    `briefly` gives up after a few rounds without progress.
    """
    deadline = time.monotonic() + _PATIENCE_SECONDS
    tried: set[int] = set()
    candidates, size = _candidates(case, tried), _FIRST_ROUND
    while time.monotonic() < deadline and (round_ := _take(candidates, 1 if singly else size)):
        announce(f"shrinking {case.type.rpartition('.')[2]}: {len(case.data):,} bytes, {len(tried):,} tried")
        shown = [(each, found) for each, found in zip(round_, test(round_), strict=True) if found is not None]
        if shown:
            case, evidence = min(shown, key=lambda pair: _size(pair[0].data, pair[0].argument))
            candidates, size = _candidates(case, tried), _FIRST_ROUND
        elif briefly and size >= _LAST_BRIEF_ROUND:
            break
        else:
            size = min(2 * size, _LARGEST_ROUND)
    announce("")
    return case, evidence


def _size(data: bytes, argument: bytes) -> tuple[int, bytes, bytes]:
    """Numbers are little-endian, so of two with one length the smaller sorts first when reversed."""
    return len(data) + len(argument), data[::-1], argument[::-1]


def _candidates(case: C, tried: set[int]) -> Iterator[C]:
    """Smaller cases that are valid if this one is, and malformed if it is not."""
    for pair in case.check.smaller(case):
        if _size(*pair) < _size(case.data, case.argument) and hash(pair) not in tried:
            tried.add(hash(pair))
            candidate = case.check.case(case.type, case.name, *pair)
            if isinstance(candidate, type(case)) and not _is_off_layout(candidate):
                yield candidate


def _is_off_layout(case: Case) -> bool:
    """A dialect speaks only of input in the reference's layout."""
    return case.check.predicted and isinstance(case, ValidCase) and case.expected != case.data


def _take(candidates: Iterator[C], most: int) -> list[C]:
    taken, size = [], 0
    for case in candidates:
        taken.append(case)
        size += len(case.data)
        if len(taken) >= most or size >= _ROUND_BYTES:
            break
    return taken
