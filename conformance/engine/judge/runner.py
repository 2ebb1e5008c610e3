"""Gives a runner's answers their verdicts."""

from collections.abc import Sequence
from random import Random

from conformance.engine.judge.outcomes import Judge, Outcome, unsupported
from conformance.engine.judge.triage import Triage
from conformance.model import causes
from conformance.model.checks import Case, Skip, ValidCase
from conformance.model.differences import Difference, Scope, losses
from conformance.model.errors import MalformedError
from conformance.model.requests import ROUNDTRIP, Answer, Request, Status
from conformance.model.round_trips import EXCHANGE
from conformance.model.schema import Dialect, left_to_chance
from conformance.model.verdicts import Verdict
from conformance.runtimes.catalog.runner import Runner
from conformance.runtimes.protocol.connection import Connection
from conformance.suites.loading import LoadedSuite


class RunnerJudge(Judge):
    triages = True

    def __init__(self, suite: LoadedSuite, runner: Runner, connection: Connection) -> None:
        self.label = runner.label
        self._connection = connection
        self._schema = suite.schema
        self._plain = suite.check_named(EXCHANGE)
        self._dialects = {operation: runner.dialect(operation) for operation in runner.operations}
        self._is_held = runner.is_held_to_dialect
        self._triage = Triage(self._plain, self.ask)
        self._missing: dict[str, bool] = {}

    def close(self) -> None:
        self._connection.close()

    def ask(self, cases: Sequence[Case]) -> list[Answer]:
        return self.exchange([case.check.request(case) for case in cases])

    def exchange(self, requests: Sequence[Request]) -> list[Answer]:
        return self._connection.exchange(requests) if requests else []

    def examine(self, cases: Sequence[Case], triage: bool = True) -> list[Outcome | Skip]:
        answers = self.ask(cases)
        outcomes = [self._judge(case, answer) for case, answer in zip(cases, answers, strict=True)]
        failed = {
            at: (case, answers[at])
            for at, outcome in enumerate(outcomes)
            if outcome is None and isinstance(case := cases[at], ValidCase)
        }
        traced = self._triage.trace(failed) if triage else {}
        judged = [each or traced.get(at) or Skip(answers[at].note) for at, each in enumerate(outcomes)]
        self._run_controls(cases, judged)
        return judged

    def fails_for_its_value(self, case: ValidCase, like: Difference) -> Outcome | None:
        """Gives the outcome of a case of one value, if it fails as another did, and not without it."""
        (answer,) = self.ask([case])
        if answer.status is not (Status.CRASHED if like.verdict is Verdict.CRASHED else Status.REFUSED):
            return None
        culprit = case.check.attribute(case)
        rest = case.check.case(
            case.type, case.name, *case.check.without(case, culprit._replace(kind=like.kind))
        )
        if (
            isinstance(rest, ValidCase)
            and rest.data != case.data
            and self.ask([rest])[0].status is answer.status
        ):
            return None
        return Outcome([like._replace(path=culprit.path, detail=answer.note)], witness=case)

    def _judge(self, case: Case, answer: Answer) -> Outcome | Skip | None:
        """None for a failure whose cause has yet to be traced."""
        status, output, note, _ = answer
        if status is Status.OK and isinstance(case, ValidCase):
            if output == case.data and output != case.expected and case.check.is_echo(case):
                detail = "it hands back an encoding that no encoder writes"
                return Outcome([Difference.of(causes.ECHO, "", "any", detail)], output)
            if reason := case.check.unchecked(case, answer):
                return Skip(reason)
            differences = case.check.compare(case, answer)
            if case.check.predicted and (dialect := self._dialects[case.check.operation.name]) is not None:
                return self._hold_to_dialect(case, output, differences, dialect)
            return Outcome(differences, output)
        if status is Status.UNSENT:
            return Skip(note)
        if status is Status.SKIPPED:
            return self._skipped(case, note)
        if isinstance(case, ValidCase):
            return None
        if status is Status.REFUSED or (status is Status.OK and case.check.tolerates(case, answer)):
            return Outcome()
        verdict = Verdict.CRASHED if status is Status.CRASHED else Verdict.LENIENT
        detail = note if status is Status.CRASHED else "it takes this malformed input"
        cause, path, kind, _ = case.check.attribute(case)
        return Outcome([Difference(verdict, cause, path, kind, detail)], output)

    def _skipped(self, case: Case, note: str) -> Skip:
        """A runner may skip what its runtime lacks, but it must read and write every valid value."""
        note = note.replace(case.type, "this type") if "." in case.type else note  # One reason for all types.
        if not isinstance(case, ValidCase) or not case.check.operation.binding:
            return Skip(note)
        if case.type not in self._missing:
            simplest = self._schema.encode(case.type, self._schema.generate(case.type, Random(0), 0))
            (answer,) = self.ask([self._control(case.type, simplest)])
            self._missing[case.type] = answer.status is Status.SKIPPED
        return unsupported(
            causes.MISSING_TYPE if self._missing[case.type] else causes.SKIPPED_VALUE, case, note
        )

    def _control(self, type_name: str, data: bytes) -> Case:
        case = self._plain.case(type_name, "control", data)
        assert not isinstance(case, Skip)
        return case

    def _hold_to_dialect(
        self, case: ValidCase, output: bytes, found: Sequence[Difference], dialect: Dialect
    ) -> Outcome:
        predicted = self._schema.encode(case.type, case.value, dialect)
        if predicted == output:
            return Outcome(found, output)
        try:
            # A loss is a finding of its own. What is left must still be laid out as predicted.
            if losses(found):
                predicted = self._schema.encode(case.type, self._schema.decode(case.type, output), dialect)
            if predicted == case.expected and all(each.cause in left_to_chance(dialect) for each in found):
                return Outcome(found, output, predicted)
            departures = self._schema.diff(case.type, predicted, output, dialect)
        except MalformedError:
            return Outcome(found, output)
        unexpected = [
            each._replace(verdict=Verdict.UNEXPLAINED, detail=f"not what its dialect predicts: {each.detail}")
            for each in departures
            if each.cause
            not in (*left_to_chance(dialect), causes.NAN_PAYLOAD)  # Languages have their own NaN.
        ]
        if unexpected and not self._is_held:
            return Outcome(found, output)
        return Outcome([*found, *unexpected], output, predicted)

    def _run_controls(self, cases: Sequence[Case], outcomes: list[Outcome | Skip]) -> None:
        """Tells a loss that the input's layout or the operation caused from one that the value did."""
        suspects = [
            (at, case, outcome)
            for at, (case, outcome) in enumerate(zip(cases, outcomes, strict=True))
            if case.check.controlled
            and isinstance(case, ValidCase)
            and isinstance(outcome, Outcome)
            and losses(outcome.differences)
        ]
        controls = [self._control(case.type, case.expected) for _, case, _ in suspects]
        for (at, case, outcome), control, answer in zip(suspects, controls, self.ask(controls), strict=True):
            if answer.status is Status.OK and isinstance(control, ValidCase):
                outcomes[at] = self._beside_control(case, outcome, control, answer)

    def _beside_control(
        self, case: ValidCase, outcome: Outcome, control: ValidCase, answer: Answer
    ) -> Outcome:
        try:
            extra = losses(self._schema.diff(case.type, answer.output, outcome.output))
        except MalformedError:
            return Outcome(self._plain.compare(control, answer), answer.output, witness=control)
        if not extra:
            return outcome
        culprit = case.check.attribute(case)
        cause = culprit.cause.mishandled()
        mishandled = [
            each._replace(cause=cause, kind=_kind_lost(case, each) or culprit.kind or "any", changes=())
            for each in extra
        ]
        plain = losses(self._plain.compare(control, answer))
        harmless = [each for each in outcome.differences if each.verdict is not Verdict.LOSSY]
        return outcome._replace(differences=[*mishandled, *plain, *harmless])


def _kind_lost(case: Case, loss: Difference) -> str:
    """An operation's losses go by the kind of field, but only at the top: below, whole messages may go."""
    is_own_field = case.check.operation is not ROUNDTRIP and loss.scope is Scope.TOP
    return loss.kind if is_own_field else ""
