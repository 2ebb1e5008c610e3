"""A check, which is one question about a schema's values, and its cases."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, ClassVar, NamedTuple

from conformance.model.agreement import Mode
from conformance.model.causes import Cause
from conformance.model.choices import Choices
from conformance.model.differences import Attribution, Difference
from conformance.model.requests import ROUNDTRIP, Answer, Encoding, Operation, Request


class Concern(StrEnum):
    """In the order in which users get hurt."""

    VALID = "valid"
    SKEW = "skew"
    OPERATIONS = "operations"
    JSON = "json"
    TEXT = "text"
    MALFORMED = "malformed"

    @property
    def rank(self) -> int:
        return _RANKS[self]


_RANKS = {concern: rank for rank, concern in enumerate(Concern)}


@dataclass(slots=True)
class _Case:
    check: "Check"
    type: str
    name: str
    data: bytes
    """With the check, the type and the argument, these bytes rebuild the case."""
    argument: bytes
    """A second input, such as the message to merge in."""

    @property
    def encoding(self) -> Encoding:
        """How a runner gets the input."""
        return self.check.operation.takes


@dataclass(slots=True)
class ValidCase(_Case):
    """Input that a runtime must take, and keep."""

    value: Any
    """The format's own object for the value."""
    expected: bytes
    """The right answer: in most checks, Python's encoding of the value in the reference's layout."""
    sent: bytes | None = None
    """The input as a runner gets it, once a check has had to spell `data` in another way."""


@dataclass(slots=True)
class MalformedCase(_Case):
    """Input that a runtime must refuse."""


Case = ValidCase | MalformedCase


class Skip(NamedTuple):
    """Something that was not checked. It is counted, never passed."""

    reason: str
    differences: Sequence[Difference] = ()
    """The `unsupported` verdict, if the skip is the runtime's failing."""


class Check(ABC):
    """A subclass is one check, and an instance is that check on one schema. Its format lists it."""

    name: ClassVar[str]
    concern: ClassVar[Concern]
    summary: ClassVar[str]
    """For the manual: what the runner gets, and what it must do."""
    operation: ClassVar[Operation] = ROUNDTRIP
    causes: ClassVar[Sequence[Cause]] = ()
    """Those that only this check gives."""
    switch: ClassVar[str] = ""
    """The name under which `--check` turns it on. Without one, it always runs."""
    needs: ClassVar[Sequence[str]] = ()
    """The checks that it makes no sense without, for `--only` and `--skip`."""

    derived: ClassVar[bool] = True
    """Its cases are derived from generated ones..."""
    every: ClassVar[int] = 1
    """...from one in so many..."""
    first: ClassVar[int] = 12
    """...and from each of the first so many, which are rich and let every variant have its turn."""
    exchanged: ClassVar[bool] = False
    """It gets whatever any runner wrote for a golden case."""

    vital: ClassVar[bool] = False
    """A runner without the operation gets counted skips. Other checks only concern runners that have it."""
    detours: ClassVar[bool] = False
    """A testee lacks the operation, but can be asked through JSON or text."""
    unless: ClassVar[Operation | None] = None
    """It is only for the runners without this operation."""
    referenced: ClassVar[bool] = False
    """Python's expected bytes are held to the compiler's."""
    predicted: ClassVar[bool] = False
    """A runner's output is held to its dialect."""
    controlled: ClassVar[bool] = False
    """A loss is compared with a plain round trip of the value, to tell whether this check caused it."""
    modes: ClassVar[Sequence[Mode]] = ()
    """Those in which its outputs tell who writes the same bytes.

    Where it has both, a value whose order the format leaves open counts for the default mode alone.
    """

    def __init__(self, schema: Any) -> None:
        self.schema = schema

    def first_turns(self, type_name: str) -> int:
        """Takes the place of `first`, for a check whose count depends on the type."""
        return self.first

    def derive(self, source: ValidCase, turn: int, choices: Choices) -> Case | Skip | None:
        """Makes a case from a generated one, or None if that value offers none.

        `turn` counts the type's cases of this check, so that variants can take turns.
        """
        return ValidCase(self, source.type, source.name, source.data, b"", source.value, source.expected)

    def own_cases(self, type_name: str) -> Iterator[Case | Skip]:
        """Yields the cases that it makes from a type alone. They run once the type's sweep is complete."""
        return iter(())

    def adopt(self, source: ValidCase) -> Case | Skip | None:
        """Makes a case from a golden, a real file or an extreme value, if this check takes those."""
        return None

    @abstractmethod
    def case(self, type_name: str, name: str, data: bytes, argument: bytes = b"") -> Case | Skip:
        """Rebuilds a case from its bytes. A skip says why this check cannot take their value."""

    def revived(self, type_name: str, data: bytes) -> bytes:
        """Gives the bytes that ask today's schema what a baseline's stored case asked an earlier one."""
        return data

    @abstractmethod
    def request(self, case: Case) -> Request: ...

    def detour(self, case: ValidCase, encoding: Encoding) -> Request | None:
        """Gives the request that asks a testee through this encoding, if that can carry the value."""
        return None

    @abstractmethod
    def compare(self, case: ValidCase, answer: Answer) -> Sequence[Difference]:
        """Lists every way in which an OK answer departs from the expected one."""

    def concern_of(self, difference: Difference) -> Concern:
        """Its own, unless its cases also show a loss that belongs to another."""
        return self.concern

    def unchecked(self, case: ValidCase, answer: Answer) -> str:
        """Says why an OK answer shows nothing, if so. The case then counts as skipped."""
        return ""

    def tolerates(self, case: MalformedCase, answer: Answer) -> bool:
        """Whether an OK answer is as good as a refusal."""
        return False

    def is_echo(self, case: ValidCase) -> bool:
        """Whether a runner that answers with `case.data` cannot have decoded it."""
        return False

    @abstractmethod
    def smaller(self, case: Case) -> Iterator[tuple[bytes, bytes]]:
        """Yields data and argument of simpler cases in the same layout, boldest cuts first."""

    @abstractmethod
    def attribute(self, case: Case) -> Attribution:
        """Names what is wrong with a malformed case, or what is left in a smallest valid one."""

    @abstractmethod
    def without(self, case: ValidCase, culprit: Attribution) -> tuple[bytes, bytes]:
        """Gives data and argument of the case, less every value of the culprit's cause and kind."""

    def notes(self, case: ValidCase) -> Collection[str]:
        """What a user should know about a golden, real or sweep case, though it fails nothing."""
        return ()


class ValueCheck(Check):
    """Holds golden values and real files to rules of their own. Python judges them; no runner is asked."""

    derived = False

    @abstractmethod
    def applies_to(self, case: ValidCase) -> bool: ...

    @abstractmethod
    def inspect(self, case: ValidCase) -> Sequence[Difference]:
        """Lists the rules that the value breaks."""
