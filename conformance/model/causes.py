"""Why a case was not identical: what a cause is, and the causes that all formats share."""

from types import ModuleType
from typing import Any, Self

from conformance.model.requests import Encoding
from conformance.model.verdicts import Verdict


class Cause(str):
    """A named cause. As a string it is the spelling in output and files, such as `json-value-changed`."""

    name: str
    verdict: Verdict
    """What it means by itself. A harmless quirk is still `rejected` if a runtime refuses input for it."""
    summary: str
    encoding: Encoding
    """What the value went through: JSON for a loss in ProtoJSON."""
    within: "Cause | None"
    """For a loss that a plain round trip lacks, the operation or quirk that brought it about."""

    def __new__(
        cls,
        name: str,
        verdict: Verdict,
        summary: str,
        encoding: Encoding = Encoding.BINARY,
        within: "Cause | None" = None,
    ) -> Self:
        words = [encoding if encoding is not Encoding.BINARY else None, within, name]
        cause = super().__new__(cls, "-".join(filter(None, words)))
        cause.name, cause.verdict, cause.summary = name, verdict, summary
        cause.encoding, cause.within = encoding, within
        return cause

    def __getnewargs__(self) -> tuple[Any, ...]:
        return self.name, self.verdict, self.summary, self.encoding, self.within

    def through(self, encoding: Encoding) -> "Cause":
        return Cause(self.name, self.verdict, self.summary, encoding, self.within)

    def mishandled(self) -> "Cause":
        """The cause of a loss that only this operation or quirk brings about."""
        return Cause("mishandled", Verdict.LOSSY, f"Something is lost only with {self}", within=self)


def causes_in(module: ModuleType) -> list[Cause]:
    """The causes that a catalogue module defines, in its order."""
    return [each for each in vars(module).values() if isinstance(each, Cause)]


# fmt: off
NAN_PAYLOAD = Cause("nan-payload", Verdict.EQUIVALENT, "A NaN has other bits")

FIELD_DROPPED = Cause("field-dropped", Verdict.LOSSY, "A field or an element is gone")
FIELD_ADDED = Cause("field-added", Verdict.LOSSY, "An absent field has a value")
FIELD_MISSING = Cause("field-missing", Verdict.LOSSY, "The program does not know a field")
DEFAULT_CHANGED = Cause("default-changed", Verdict.LOSSY, "An absent field means something else")
ENUM_NAME = Cause("enum-name", Verdict.LOSSY, "Generated code gives an enum's number the wrong name")
VALUE_CHANGED = Cause("value-changed", Verdict.LOSSY, "A reader gets another value")
NEGATIVE_ZERO = Cause("negative-zero", Verdict.LOSSY, "A zero changed its sign")
MALFORMED_OUTPUT = Cause("malformed-output", Verdict.LOSSY, "The runner's bytes do not parse or verify")

MALFORMED = Cause("malformed", Verdict.LENIENT, "The bytes are malformed, in a way without a name of its own")
TOO_DEEP = Cause("too-deep", Verdict.LENIENT, "The nesting is past the format's limit")

VALUE = Cause("value", Verdict.REJECTED, "The runtime fails on a value of this kind of field")
UNTRACED = Cause("untraced", Verdict.REJECTED, "The runtime fails, and no smaller case tells why")
REFUSED = Cause("refused", Verdict.REJECTED, "The compiler, or another version's reader, refuses the value")
MISSING_REQUIRED = Cause("missing-required", Verdict.REJECTED, "A required field is absent")

UNSUPPORTED_FEATURE = Cause(
    "unsupported-feature", Verdict.UNSUPPORTED, "The runtime lacks a feature that the schema uses")
DOES_NOT_BUILD = Cause(
    "does-not-build", Verdict.UNSUPPORTED, "Its generator refuses the schema, or its code does not compile")
NO_CODE = Cause("no-code", Verdict.UNSUPPORTED, "The shipped code has none of the schema's types")
MISSING_TYPE = Cause("missing-type", Verdict.UNSUPPORTED, "The runner does not have this type")
SKIPPED_VALUE = Cause("skipped-value", Verdict.UNSUPPORTED, "The runner has the type, but skips valid values")

ECHO = Cause("echo", Verdict.ECHOED, "The runner hands back its input without decoding it")
UNEXPLAINED = Cause("unexplained", Verdict.UNEXPLAINED, "No quirk accounts for the bytes")

# Between two versions of a schema.
FIELD_MOVED = Cause("field-moved", Verdict.LOSSY, "A name has another number or slot")
ENUM_VALUE_LOST = Cause("enum-value-lost", Verdict.LOSSY, "The reader lacks an enum value or union member")
ENUM_RENUMBERED = Cause("enum-renumbered", Verdict.LOSSY, "An enum value or union member has another number")
TYPE_REPLACED = Cause("type-replaced", Verdict.LOSSY, "A field has another type, whose bytes happen to fit")
NUMBER_REUSED = Cause("number-reused", Verdict.LOSSY, "A retired number or slot has a new meaning")
RESERVATION_DROPPED = Cause("reservation-dropped", Verdict.LOSSY, "What was retired is free for reuse")
RENAMED = Cause("renamed", Verdict.LOSSY, "A field or enum value has another name, which JSON goes by")
RPC_CHANGED = Cause("rpc-changed", Verdict.REJECTED, "An RPC is gone, or is called in another way")
# fmt: on

SCHEMA_UNSUPPORTED = (UNSUPPORTED_FEATURE, DOES_NOT_BUILD, NO_CODE)
"""The causes that hold for all types of a schema."""
