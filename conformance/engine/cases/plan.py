"""The pieces of a run, which never change, and their grouping into batches."""

import math
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from conformance.suites.baseline import Entry
from conformance.suites.goldens import Golden

BLOCK = 256
"""Generated cases are seeded a block at a time, so they depend on neither jobs nor shards."""
RANDOM_CASES = 32
"""Per type, after its sweep, unless the user names a number."""

_LARGEST_BATCH = 8192
_SMALLEST_BATCH = 512
_BYTES_PER_CASE = 1024


class Block(NamedTuple):
    type: str
    start: int
    stop: int


class Stored(NamedTuple):
    """A baseline entry's case, for one runner."""

    entry: Entry
    runner: str


Piece = Block | Golden | Path | Stored


class Batch(NamedTuple):
    suite: int
    pieces: Sequence[Any]
    """Of whatever kind its job has."""
    weight: int
    """About how many cases' worth of work it is."""
    whole: bool
    """Whether it is all of its suite in this run."""


def in_batches(suites: Sequence[Sequence[Piece]], runners: Sequence[int], workers: int) -> list[Batch]:
    """Takes each suite's pieces, and its number of runners."""
    weights = [[_weight(piece) for piece in pieces] for pieces in suites]
    fair_share = max(sum(map(sum, weights)) // workers, _SMALLEST_BATCH)
    batches: list[Batch] = []
    for index, pieces in enumerate(suites):
        # Every batch costs a compiler process or two; with runners, it must also fit their answers.
        most = min(fair_share, max(_LARGEST_BATCH // (1 + runners[index]), 4 * BLOCK))
        parts = math.ceil(sum(weights[index]) / most)
        if parts > 1:
            parts += -parts % workers  # Up to a multiple, so that the workers end together.
        batches += _cut(index, pieces, weights[index], parts)
    return sorted(batches, key=lambda batch: -batch.weight)  # Or one worker would end on a long one alone.


def blocks(type_name: str, cases: int) -> Iterator[Block]:
    return (Block(type_name, start, min(start + BLOCK, cases)) for start in range(0, cases, BLOCK))


def _weight(piece: Piece) -> int:
    if isinstance(piece, Block):
        return piece.stop - piece.start
    return 1 + piece.stat().st_size // _BYTES_PER_CASE if isinstance(piece, Path) else 1


def _cut(suite: int, pieces: Sequence[Piece], weights: Sequence[int], parts: int) -> Iterator[Batch]:
    groups: dict[int, list[int]] = {}
    total, before = sum(weights), 0
    for index, weight in enumerate(weights):
        groups.setdefault(before * parts // total, []).append(index)
        before += weight
    for group in groups.values():
        yield Batch(suite, [pieces[at] for at in group], sum(weights[at] for at in group), len(groups) == 1)
