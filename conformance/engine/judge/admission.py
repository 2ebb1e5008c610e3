"""Tells, for each difference that one runner shows in one suite, whether the baseline admits it.

The workers do this, so that a new loss gets a finding and a smallest case of its own beside an accepted one.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from conformance.engine.judge.outcomes import Judge, Outcome
from conformance.engine.judge.runner import RunnerJudge
from conformance.model import causes
from conformance.model.checks import Case, Concern, Skip, ValidCase
from conformance.model.differences import Difference
from conformance.model.report import NEW
from conformance.model.requests import ROUNDTRIP
from conformance.model.sites import EVERY_FIELD, ORDINARY, Site, is_general
from conformance.model.verdicts import Verdict
from conformance.runtimes.catalog.runner import Runner
from conformance.suites.baseline import Entry
from conformance.suites.field_list import FieldList
from conformance.suites.loading import LoadedSuite

_FAILURES = (Verdict.REJECTED, Verdict.CRASHED)
_BY_FIELD = (Verdict.LOSSY, Verdict.NONCANONICAL, *_FAILURES)


class Admission:
    def __init__(
        self, suite: LoadedSuite, runner: Runner, judge: Judge, entries: Sequence[Entry], is_accepting: bool
    ) -> None:
        """`entries` are those that hold for this runner and its version."""
        self._suite = suite
        self._runner = runner
        self._judge = judge
        self._given = entries
        self._keys = {(each.verdict, each.cause, each.kind) for each in entries}
        self.is_accepting = is_accepting
        self._tried: set[tuple[Verdict, str, Site]] = set()

    def concerns(self, difference: Difference) -> bool:
        """Without an entry of its kind, a difference is new wherever it shows."""
        if difference.verdict is Verdict.UNSUPPORTED:
            return False
        return self.is_accepting or (difference.verdict, difference.cause, difference.kind) in self._keys

    def site(self, case: Case, difference: Difference, found: Site | None = None) -> Site:
        """Gives what an entry must list. `found` is the site in the value, if the caller has it."""
        if not isinstance(case, ValidCase) or not _lies_in_a_field(case, difference):
            return Site(EVERY_FIELD)
        is_everywhere = self._runner.loses_everywhere(difference)
        if is_everywhere and not is_general(difference.cause):
            return Site(EVERY_FIELD)
        field, traits, number = found or self._suite.schema.site_of(case.type, case.value, difference)
        if not is_general(difference.cause):
            return Site(field)
        if is_everywhere:
            return Site(EVERY_FIELD, traits - {ORDINARY})
        # Only a sweep is sure to meet every value of an enum.
        is_swept = difference.verdict is Verdict.LOSSY and not difference.cause.within
        return Site(field, traits.union(difference.changes), number if is_swept else None)

    def admits(self, difference: Difference, site: Site) -> bool:
        """Nothing is admitted while accepting, since any entry may turn out stale and need replacing."""
        key = difference.verdict, difference.cause, difference.kind
        return not self.is_accepting and any(each.admits(site) for each in self._entries[key])

    def part(self, difference: Difference, site: Site) -> str:
        """Gives the part of a finding that a difference belongs to. Each new entry needs its own case."""
        if self.admits(difference, site):
            return ""
        return ", ".join([NEW, *sorted(site.traits)]) if self.is_accepting else NEW

    @cached_property
    def _entries(self) -> dict[tuple[Verdict, str, str], list[Entry]]:
        found = defaultdict(list)
        for entry in self._given:
            if entry.fields is not None:
                found[entry.verdict, entry.cause, entry.kind].append(entry)
            elif entry.verdict is not Verdict.UNSUPPORTED:
                found[entry.verdict, entry.cause, entry.kind] += [
                    replace(entry, fields=FieldList((field,)), values=tuple(traits - {ORDINARY}))
                    for field, traits, _ in self._shown_by(entry)
                ]
        return found

    def _shown_by(self, entry: Entry) -> Iterator[Site]:
        """An entry that lists no fields admits what its own case shows."""
        cause = self._suite.format.spellings.get(entry.cause)
        if cause and (not is_general(cause) or entry.verdict not in _BY_FIELD):
            yield Site(EVERY_FIELD)
        if entry.type not in self._suite.schema.all_types or entry.check not in self._suite.opened.checks:
            return
        case = self._suite.check_named(entry.check).case(entry.type, "", entry.input, entry.argument)
        if not isinstance(case, Skip) and self._runner.takes(case.check):
            (outcome,) = self._judge.examine([case])
            for each in outcome.differences:
                if (each.verdict, each.cause, each.kind) == (entry.verdict, entry.cause, entry.kind):
                    # A failure comes with the path of the first case that was traced to its cause.
                    is_traced = each.verdict in _FAILURES and isinstance(case, ValidCase)
                    yield self.site(
                        case, each._replace(path=case.check.attribute(case).path) if is_traced else each
                    )

    def lone_failures(self, case: Case, outcome: Outcome) -> Iterator[tuple[Case, Outcome]]:
        """A refusal is traced to one value of a kind. This tries the case's others, which it may hide."""
        (difference, *_), witness = outcome.differences, outcome.witness
        if not (
            witness
            and isinstance(case, ValidCase)
            and isinstance(self._judge, RunnerJudge)
            and difference.verdict in _FAILURES
            and difference.cause.name == causes.VALUE
            and not self._runner.loses_everywhere(difference)
        ):
            return
        is_listed = self.concerns(difference)
        if difference.verdict is Verdict.CRASHED and not is_listed:
            return  # Each try would cost a restart, only to name more fields.
        for site, make in self._suite.schema.lone_values(case.type, case.value, difference.kind):
            if (difference.verdict, difference.cause, site) in self._tried or self.admits(difference, site):
                continue
            self._tried.add((difference.verdict, difference.cause, site))
            alone = witness.check.case(case.type, case.name, make())
            if isinstance(alone, ValidCase) and (
                failure := self._judge.fails_for_its_value(alone, difference)
            ):
                yield alone, failure


def _lies_in_a_field(case: Case, difference: Difference) -> bool:
    """Otherwise it comes of the input's layout or damage, which can strike any field."""
    if difference.verdict not in _BY_FIELD or case.check.concern is Concern.MALFORMED:
        return False
    if difference.verdict in _FAILURES:
        return is_general(difference.cause)
    return not (difference.cause.within and case.check.operation is ROUNDTRIP)
