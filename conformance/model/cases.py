"""Cases, the checks that they belong to, and what is said to and by a runner about them."""

from dataclasses import dataclass
from enum import IntEnum
from typing import Any, NamedTuple

ROUNDTRIP = "roundtrip"


@dataclass(frozen=True, slots=True)
class Check:
    """One question that is put to the runtimes."""

    name: str
    operation: str = ROUNDTRIP
    """What the runner is asked to do."""
    vital: bool = False
    """A runner without the operation gets counted skips. Other checks only concern runners that have it."""
    every: int = 1
    """One case is derived from every so many generated ones..."""
    first: int = 12
    """...and from each of the first so many, which are rich and let every variant have its turn."""
    referenced: bool = False
    """Python's result is held to the compiler's."""
    predicted: bool = False
    """A runner's output is held to its dialect."""
    controlled: bool = False
    """A loss that a plain round trip of the value lacks is put down to what `Probes.blame` names."""
    exchanged: bool = False
    """It also gets whatever any runner wrote for a golden case."""
    on_request: bool = False
    """Runs only when a suite or a flag turns it on."""


GOLDEN = Check("golden", referenced=True, predicted=True)
GENERATED = Check("generated", referenced=True, predicted=True)
INPUT = Check("input", referenced=True)
EXCHANGE = Check("exchange", exchanged=True)
"""Runners read what other runners wrote for the golden cases."""


@dataclass(slots=True)
class Case:
    """One value of one type. `Probes.case` rebuilds it from its check, type, data and argument."""

    check: Check
    type: str
    name: str
    data: bytes
    """The encoding under test."""
    value: Any
    """The format's own object for the value in `data`; None if `data` is malformed."""
    expected: bytes | None
    """Python's encoding of `value` in the reference's layout; None if `data` must be refused."""
    argument: bytes = b""
    """A second input, such as the message to merge in."""


class Skip(NamedTuple):
    """Something that was not checked. It is counted, never passed."""

    reason: str


class Refusal(NamedTuple):
    """The compiler would not encode a value that Python did."""

    message: str


class Request(NamedTuple):
    operation: str
    type: str
    data: bytes
    argument: bytes = b""


class Status(IntEnum):
    """The first three are the runner protocol's status bytes."""

    OK = 0
    REFUSED = 1
    SKIPPED = 2
    CRASHED = 3


class Answer(NamedTuple):
    status: Status
    output: bytes = b""
    note: str = ""
    """The error, the reason for a skip, a crashed runner's stderr, or an operation's side result."""
