"""The plain round trip on each source of cases. Every format has these four checks."""

from conformance.model.agreement import Mode
from conformance.model.checks import Check, Concern


class GoldenCheck(Check):
    name = "golden"
    concern = Concern.VALID
    summary = "A golden value in the compiler's layout must come back, as the runner's dialect predicts."
    derived = False
    referenced = predicted = True
    modes = tuple(Mode)


class GeneratedCheck(GoldenCheck):
    name = "generated"
    summary = "The same, for generated values."


class InputCheck(Check):
    name = "input"
    concern = Concern.VALID
    summary = "A real file, as it is, must come back as the same value."
    derived = False
    referenced = True


class ExchangeCheck(Check):
    name = "exchange"
    concern = Concern.VALID
    summary = "Each other encoding that any runner wrote for a golden must come back as the same value."
    derived = False
    exchanged = True
    needs = (GoldenCheck.name,)


GOLDEN, GENERATED, INPUT, EXCHANGE = (
    check.name for check in (GoldenCheck, GeneratedCheck, InputCheck, ExchangeCheck)
)
