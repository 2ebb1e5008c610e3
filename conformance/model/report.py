"""The outcome of a run: what was checked, what was found, and whether the gate passes."""

import hashlib
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import StrEnum

from conformance.model.agreement import Writing
from conformance.model.checks import Concern
from conformance.model.differences import Span
from conformance.model.programs import BUILD
from conformance.model.requests import Encoding, Exchange
from conformance.model.round_trips import GENERATED, GOLDEN
from conformance.model.sites import Site
from conformance.model.verdicts import Verdict

NEW = "new"


class Standing(StrEnum):
    """What a finding means for the gate. Reports go in this order."""

    FAILED = "failed"
    ACCEPTED = "accepted"
    REPORTED = "reported"
    """A runtime's known handling of malformed input, without `--strict`."""
    HARMLESS = "harmless"


@dataclass(slots=True)
class Result:
    """The tally of one check, on one type, on one runner. The reference's name is `protoc` or `flatc`."""

    suite: str
    type: str
    runner: str
    """`go`, or `go@1.36.0` where a version was asked for."""
    check: str
    bytes: int = 0
    verdicts: Counter[Verdict] = field(default_factory=Counter)
    """Each case counts once, under its worst verdict."""
    skips: Counter[str] = field(default_factory=Counter)
    """Skipped cases by reason."""
    outputs: dict[str, str] = field(default_factory=dict)
    """For drift: the name of a case, or of a range of them, to `CHECKSUM CAUSE...` of what was written."""
    concern: Concern = Concern.VALID

    @property
    def key(self) -> tuple[str, str, str, str]:
        return self.suite, self.type, self.runner, self.check

    @property
    def cases(self) -> int:
        return self.verdicts.total()

    @property
    def skipped(self) -> int:
        return self.skips.total()

    def absorb(self, other: "Result") -> None:
        self.bytes += other.bytes
        self.verdicts.update(other.verdicts)
        self.skips.update(other.skips)
        self.outputs.update(other.outputs)


@dataclass(slots=True)
class Finding:
    """One cause, on one kind of field, on one runner, in one suite; with its smallest case.

    Reports join those that have one root cause.
    """

    suite: str
    runner: str
    verdict: Verdict
    cause: str
    kind: str
    type: str
    check: str
    case: str
    """The name of the case that the smallest one was cut from."""
    path: str
    detail: str
    input: bytes
    argument: bytes = b""
    expected: bytes = b""
    actual: bytes = b""
    encoding: Encoding = Encoding.BINARY
    """Of `actual`. Only binary is set beside `expected`."""
    types: Counter[str] = field(default_factory=Counter)
    """How many cases of each type showed it."""
    goldens: set[str] = field(default_factory=set)
    """The golden cases that showed it."""
    generated: set[str] = field(default_factory=set)
    """The types of the other cases that showed it."""
    value: str = ""
    """The smallest case as text."""
    expected_spans: list[Span] = field(default_factory=list)
    actual_spans: list[Span] = field(default_factory=list)
    replay: str = ""
    """The command that runs the smallest case again."""
    reason: str = ""
    """Why the runtime does this, where that is known."""
    fix: str = ""
    """What ends it, where anything does: an option, a version or a change to the schema."""
    known: bool = False
    """Whether the runner's known behaviour explains it."""
    accepted: bool = False
    """Whether the baseline lists it; in a built-in suite, also whether it is known."""
    part: str = ""
    """`new` if the baseline admits this cause and kind only on other fields or values."""
    fields: set[str] = field(default_factory=set)
    """The full names of the fields that show it. If it is `new`, those where the baseline lacks it."""
    concern: Concern = Concern.VALID
    """The first of those whose checks showed it."""
    is_special: bool = False
    """Whether its case needs a value that is out of the ordinary, such as a NUL in a string."""
    change: str = ""
    """How the value of its case was changed, if it was."""
    sites: set[Site] = field(default_factory=set, compare=False)
    """Only while accepting: what a baseline must list to admit it."""

    @property
    def key(self) -> tuple[str, ...]:
        key = self.suite, self.runner, self.verdict, self.cause, self.kind
        return (*key, self.part) if self.part else key

    @property
    def id(self) -> str:
        return hashlib.sha256("\0".join(self.key).encode()).hexdigest()[:10]

    @property
    def count(self) -> int:
        return self.types.total()

    @property
    def size(self) -> tuple[int | bytes | str, ...]:
        """Smaller is graver, then simpler. The order is total, so one case wins however a run is split."""
        gravity = self.concern.rank, self.is_special
        is_derived = self.check not in (GOLDEN, GENERATED)
        is_built = self.check.endswith(BUILD.name)  # What a program sees tells more than what it wrote.
        length = len(self.input) + len(self.argument)
        case = self.input, self.argument, self.type, self.check, self.case
        return *gravity, is_derived, is_built, length, *case

    def add_cases_of(self, other: "Finding") -> None:
        self.types.update(other.types)
        self.goldens |= other.goldens
        self.generated |= other.generated
        self.fields |= other.fields
        self.sites |= other.sites


@dataclass(frozen=True, slots=True, order=True)
class Problem:
    """Something wrong that is no runtime's doing: a stale golden or baseline entry, a failed build."""

    suite: str
    subject: str
    """The golden case or the runner."""
    message: str
    fatal: bool = False
    """A part of the run could not take place: exit status 2."""
    from_gate: bool = False
    """The gate drew it from the report as a whole, so it does not carry over from the parts of a run."""


@dataclass(slots=True)
class Coverage:
    fields: set[str] = field(default_factory=set)
    exercised: set[str] = field(default_factory=set)


@dataclass(slots=True)
class Report:
    seed: int = 0
    exact: bool = False
    strict: bool = False
    left_out: set[str] = field(default_factory=set)
    """The concerns and checks that `--only` and `--skip` took out."""
    untested: set[str] = field(default_factory=set)
    """What else was there and was not checked, in words: schemas, generated code, or the end of a sweep."""
    shards: list[tuple[int, int]] = field(default_factory=list)
    """The parts (I, N) of a split run that this report holds; empty for a whole run."""
    seconds: float = 0.0
    versions: dict[str, str] = field(default_factory=dict)
    """Of compilers and runners, by the names that results use."""
    compilers: set[str] = field(default_factory=set)
    """Which of those names are the compilers'."""
    chosen_compilers: set[str] = field(default_factory=set)
    """The compilers that the user chose. One of those may be too old for some of the schemas."""
    asked_checks: set[tuple[str, str]] = field(default_factory=set)
    """The optional checks that must get cases, each after its suite, or after "" if any suite will do."""
    scope: dict[str, str] = field(default_factory=dict)
    """What else the shards of one run have in common, such as their suites, under titles for a message."""
    schemas: dict[str, str] = field(default_factory=dict)
    """For drift: a checksum of each suite's schema."""
    results: list[Result] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    writings: list[Writing] = field(default_factory=list)
    coverage: dict[str, Coverage] = field(default_factory=dict)
    """By suite."""
    notes: Counter[tuple[str, str]] = field(default_factory=Counter)
    """How many cases gave each (suite, text)."""
    exchanges: list[Exchange] = field(default_factory=list)
    """Only a replay keeps what was sent and answered."""

    @property
    def is_partial(self) -> bool:
        """Whether it is only some shards of a run, or the one case of a replay."""
        return bool(self.shards or self.exchanges)

    @property
    def is_evolution(self) -> bool:
        """Whether it sets two versions of a schema side by side, which takes no reference."""
        return not self.compilers

    def tolerates(self, finding: Finding) -> bool:
        """Whether it is a runtime's known handling of malformed input, which fails only if `strict`."""
        return (
            finding.concern is Concern.MALFORMED
            and finding.known
            and finding.verdict.is_acceptable
            and finding.verdict is not Verdict.CRASHED
            and not self.strict
        )

    def standing(self, finding: Finding) -> Standing:
        if finding.accepted:
            return Standing.ACCEPTED
        if not finding.verdict.fails(self.exact):
            return Standing.HARMLESS
        return Standing.REPORTED if self.tolerates(finding) else Standing.FAILED

    def fails(self, finding: Finding) -> bool:
        return self.standing(finding) is Standing.FAILED

    @property
    def failures(self) -> list[Finding]:
        return [finding for finding in self.findings if self.fails(finding)]

    @property
    def exit_status(self) -> int:
        if any(problem.fatal for problem in self.problems):
            return 2
        return 1 if self.problems or self.failures else 0

    @property
    def passed(self) -> bool:
        return self.exit_status == 0


def combine(parts: Iterable[Report]) -> Report:
    """Adds up the parts of one run, in any order, and uses them up. The sum has yet to pass the gate."""
    whole = Report()
    results: dict[tuple[str, ...], Result] = {}
    findings: dict[tuple[str, ...], Finding] = {}
    writings: dict[tuple[str, ...], Writing] = {}
    problems: set[Problem] = set()
    for part in parts:
        whole.seed = part.seed
        whole.exact |= part.exact
        whole.strict |= part.strict
        whole.left_out |= part.left_out
        whole.untested |= part.untested
        whole.shards = sorted(whole.shards + part.shards)
        whole.seconds += part.seconds
        whole.versions |= part.versions
        whole.schemas |= part.schemas
        whole.notes.update(part.notes)
        whole.compilers |= part.compilers
        whole.chosen_compilers |= part.chosen_compilers
        whole.asked_checks |= part.asked_checks
        whole.scope |= part.scope
        whole.exchanges += part.exchanges
        problems.update(problem for problem in part.problems if not problem.from_gate)
        for result in part.results:
            if (earlier := results.setdefault(result.key, result)) is not result:
                earlier.absorb(result)
        for writing in part.writings:
            if (first := writings.setdefault(writing.key, writing)) is not writing:
                first.absorb(writing)
        for finding in part.findings:
            add_finding(findings, finding)
        for suite, coverage in part.coverage.items():
            total = whole.coverage.setdefault(suite, Coverage())
            total.fields |= coverage.fields
            total.exercised |= coverage.exercised
    whole.results = [results[key] for key in sorted(results)]
    whole.findings = [findings[key] for key in sorted(findings)]
    whole.writings = [writings[key] for key in sorted(writings)]
    whole.problems = sorted(problems)
    return whole


def add_finding(findings: dict[tuple[str, ...], Finding], finding: Finding) -> None:
    """Joins a finding with the one of the same cause, if any; the smaller case stays."""
    earlier = findings.setdefault(finding.key, finding)
    if earlier is not finding:
        kept, other = (finding, earlier) if finding.size < earlier.size else (earlier, finding)
        kept.add_cases_of(other)
        findings[finding.key] = kept
