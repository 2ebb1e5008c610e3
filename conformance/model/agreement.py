"""Which runtimes write the same bytes for every value, and what keeps the others from it."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

CHECKSUM_BITS = 64


class Mode(StrEnum):
    """A runtime without a deterministic mode has its only one under both names."""

    DEFAULT = "default"
    DETERMINISTIC = "deterministic"


class Explanation(NamedTuple):
    """What about a field makes runtimes differ, and the change to the schema that ends it."""

    what: str = ""
    fix: str = ""


@dataclass(slots=True)
class Obstacle:
    """One cause of other bytes than the reference's."""

    fields: dict[str, str] = field(default_factory=dict)
    """What there is to say of each field that shows it, by its full name."""
    schema_fix: str = ""
    runtime_fix: str = ""
    by_chance: bool = False
    is_loss: bool = False
    """Whether it is more than a layout, and so has a finding of its own."""

    def absorb(self, other: "Obstacle") -> None:
        self.fields |= other.fields
        self.schema_fix = max(self.schema_fix, other.schema_fix)
        self.by_chance |= other.by_chance
        self.is_loss |= other.is_loss


@dataclass(slots=True)
class Writing:
    """How one runner, or the reference, wrote one suite's values in one mode."""

    suite: str
    runner: str
    mode: Mode
    checksum: int = 0
    """The sum of a hash of each value that got other bytes than the reference's, with those bytes."""
    is_alone: bool = False
    """Its bytes cannot be relied on, or be known, whatever the checksum says."""
    has_mode: bool = False
    """Whether the runtime has this as a mode of its own, beside its default one."""
    obstacles: dict[str, Obstacle] = field(default_factory=dict)
    """By cause."""

    @property
    def key(self) -> tuple[str, str, Mode]:
        return self.suite, self.runner, self.mode

    def add(self, checksum: int) -> None:
        """A sum depends neither on the order of the cases nor on how a run was split."""
        self.checksum = (self.checksum + checksum) % 2**CHECKSUM_BITS

    def absorb(self, other: "Writing") -> None:
        self.add(other.checksum)
        self.is_alone |= other.is_alone
        self.has_mode |= other.has_mode
        for cause, obstacle in other.obstacles.items():
            if (earlier := self.obstacles.setdefault(cause, obstacle)) is not obstacle:
                earlier.absorb(obstacle)


def same_bytes(writings: Iterable[Writing], compilers: Collection[str]) -> list[list[str]]:
    """Groups the runners of writings of one mode. Those of a group agree in every suite.

    The reference and its group come first, and then the larger groups.
    """
    marks: dict[str, set[tuple[str, int | str]]] = defaultdict(set)
    for each in writings:
        marks[each.runner].add((each.suite, each.runner if each.is_alone else each.checksum))
    groups = defaultdict(list)
    for runner in sorted(marks, key=lambda runner: (runner not in compilers, runner)):
        groups[frozenset(marks[runner])].append(runner)
    return sorted(groups.values(), key=lambda group: (group[0] not in compilers, -len(group), group))
