"""What one test asks, and how a report on many tests answers it."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from enum import Enum, auto
from typing import NamedTuple

from conformance.engine.execute.batch import STORED
from conformance.model.report import Finding, Problem, Report
from conformance.model.root_causes import root_causes
from conformance.model.round_trips import EXCHANGE, GOLDEN
from conformance.reports.finding_text import describe
from conformance.reports.wording import clipped, listed, printable
from conformance.suites.loading import LoadedSuite


class Kind(Enum):
    GOLDEN = auto()
    """Is this golden case fresh, and do the reference and all runners agree on it?"""
    STRAY = auto()
    """A golden without a value. It always fails."""
    SCHEMA = auto()
    """Does data of the recorded schema still mean the same?"""
    TYPE = auto()
    """Does this runner, or the reference, pass the generated cases of this type?"""
    BASELINE = auto()
    """Do the accepted findings of this runner still happen?"""


class Question(NamedTuple):
    kind: Kind
    suite: str
    subject: str = ""
    """The golden case or the type."""
    runner: str = ""


class Answers:
    """One run's report, by question."""

    def __init__(self, report: Report, suites: Sequence[LoadedSuite]) -> None:
        self._golden_types = {
            (each.name, case.name): case.type for each in suites for case in each.goldens.cases
        }
        self._problems: dict[tuple[str, str], list[Problem]] = defaultdict(list)
        self._broken: dict[str, list[Problem]] = defaultdict(list)
        self._failures: dict[Question, set[int]] = defaultdict(set)
        self._checked: Counter[Question] = Counter()
        self._skips: dict[Question, Counter[str]] = defaultdict(Counter)
        for problem in report.problems:
            if problem.from_gate:
                continue  # It holds only if it does for the whole session.
            if problem.fatal:
                self._broken[problem.suite].append(problem)
            else:
                self._problems[problem.suite, problem.subject].append(problem)
        roots = root_causes(report, report.failures)
        self._descriptions = list(map(describe, roots))
        for place, root in enumerate(roots):
            for question in (question for each in root.members for question in self._showing(each)):
                self._failures[question].add(place)
        for result in report.results:
            key = Question(Kind.TYPE, result.suite, result.type, result.runner)
            if result.check in (GOLDEN, EXCHANGE):
                key = Question(Kind.GOLDEN, result.suite, result.type)
            self._checked[key] += result.cases
            self._skips[key].update(result.skips)

    def failure(self, question: Question) -> str:
        """Empty if there is none."""
        kind, suite, subject, runner = question
        problems = [
            each
            for each in (*self._broken[""], *self._broken[suite])
            if kind is Kind.GOLDEN or each.subject in ("", runner)
        ]
        if kind is not Kind.TYPE:
            problems += self._problems[suite, subject or runner]
        texts = [readable(f"{each.subject or suite}: {each.message}") for each in problems]
        texts += [self._descriptions[place] for place in sorted(self._failures[question])]
        return "\n\n".join(texts)

    def skip(self, question: Question) -> str:
        """Why no case ran. Empty if one did."""
        if question.kind is Kind.GOLDEN:
            question = question._replace(subject=self._golden_types[question.suite, question.subject])
        if question.kind in (Kind.BASELINE, Kind.SCHEMA) or self._checked[question]:
            return ""
        return printable(listed(self._skips[question])) or "there are no cases"

    def _showing(self, finding: Finding) -> Iterator[Question]:
        suite = finding.suite
        yield from (Question(Kind.GOLDEN, suite, name) for name in finding.goldens)
        yield from (Question(Kind.TYPE, suite, name, finding.runner) for name in finding.generated)
        if finding.case == STORED:
            yield Question(Kind.BASELINE, suite, runner=finding.runner)


def readable(message: str) -> str:
    return "\n".join(clipped(message, most=200, width=2000))
