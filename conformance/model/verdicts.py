"""How two encodings can differ, and what each difference means for the gate."""

from collections.abc import Iterable
from enum import StrEnum
from typing import NamedTuple


class Verdict(StrEnum):
    """Ordered from best to worst."""

    IDENTICAL = "identical"
    EQUIVALENT = "equivalent"
    NONCANONICAL = "noncanonical"
    UNEXPLAINED = "unexplained"
    LENIENT = "lenient"
    REJECTED = "rejected"
    LOSSY = "lossy"
    ECHOED = "echoed"
    CRASHED = "crashed"

    def fails(self, exact: bool = False) -> bool:
        return self is not Verdict.IDENTICAL and (exact or self is not Verdict.EQUIVALENT)


_SEVERITY = {verdict: rank for rank, verdict in enumerate(Verdict)}


def worst(verdicts: Iterable[Verdict]) -> Verdict:
    return max(verdicts, key=_SEVERITY.__getitem__, default=Verdict.IDENTICAL)


class Difference(NamedTuple):
    """One named cause at one field."""

    verdict: Verdict
    cause: str
    """A quirk (`map-order`) or a loss (`field-dropped`)."""
    path: str
    """`entries[0].algos`; empty for the whole value."""
    kind: str
    """The kind of field (`int64`, `map`). Baselines match on it, so it must not vary with the seed."""
    detail: str = ""
    """One phrase for people: `blas_version=5 written before algos=4`."""


def below(path: str, name: str) -> str:
    """The path of a field in the message or table at `path`."""
    return f"{path}.{name}" if path else name


def losses(differences: Iterable[Difference]) -> list[Difference]:
    return [each for each in differences if each.verdict is Verdict.LOSSY]


class Span(NamedTuple):
    """A run of bytes and what it means. The spans of an encoding are in order and cover all of it."""

    start: int
    end: int
    path: str
    meaning: str
