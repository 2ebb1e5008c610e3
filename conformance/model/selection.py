"""The checks that `--only` and `--skip` leave in a run."""

from collections.abc import Sequence
from typing import NamedTuple

from conformance.model.checks import Check, Concern


class Selection(NamedTuple):
    """Each name is that of a concern or of a check."""

    only: tuple[str, ...] = ()
    skip: tuple[str, ...] = ()

    @property
    def is_all(self) -> bool:
        return not (self.only or self.skip)

    def has_concern(self, concern: Concern) -> bool:
        return concern not in self.skip and (concern in self.only or not self.only)

    def of(self, checks: Sequence[Check]) -> list[Check]:
        """A check that is named brings those that it needs, and goes where one of them is skipped."""
        asked = {*self.only, *(name for each in checks if each.name in self.only for name in each.needs)}
        return [
            check
            for check in checks
            if {check.name, check.concern, *check.needs}.isdisjoint(self.skip)
            and (not asked or check.name in asked or check.concern in asked)
        ]

    def left_out(self, checks: Sequence[Check]) -> set[str]:
        """Names what it takes from the checks: a whole concern, or else each check."""
        kept = self.of(checks)
        concerns = {check.concern for check in kept}
        return {
            check.name if check.concern in concerns else str(check.concern)
            for check in checks
            if check not in kept
        }
