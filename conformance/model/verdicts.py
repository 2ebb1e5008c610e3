"""How a case can turn out, and what each outcome means for the gate."""

from collections.abc import Iterable
from enum import StrEnum


class Verdict(StrEnum):
    """Ordered from best to worst."""

    IDENTICAL = "identical"
    EQUIVALENT = "equivalent"
    NONCANONICAL = "noncanonical"
    INVALID = "invalid"
    UNEXPLAINED = "unexplained"
    LENIENT = "lenient"
    REJECTED = "rejected"
    UNSUPPORTED = "unsupported"
    LOSSY = "lossy"
    ECHOED = "echoed"
    CRASHED = "crashed"

    def fails(self, exact: bool = False) -> bool:
        return self is not Verdict.IDENTICAL and (exact or self is not Verdict.EQUIVALENT)

    @property
    def is_acceptable(self) -> bool:
        """Whether a baseline can admit it."""
        return self not in (Verdict.IDENTICAL, Verdict.INVALID, Verdict.UNEXPLAINED)


_SEVERITY = {verdict: rank for rank, verdict in enumerate(Verdict)}


def severity(verdict: Verdict) -> int:
    return _SEVERITY[verdict]


def worst(verdicts: Iterable[Verdict]) -> Verdict:
    return max(verdicts, key=severity, default=Verdict.IDENTICAL)
