"""Where and why two encodings differ."""

from collections.abc import Iterable
from enum import IntFlag, auto
from typing import NamedTuple, Self

from conformance.model.causes import DEFAULT_CHANGED, VALUE_CHANGED, Cause
from conformance.model.verdicts import Verdict


class Scope(IntFlag):
    """What lies on the way to a field. Paths are for people, and may hold any text from a map's keys."""

    TOP = 0
    NESTED = auto()
    """The field is in a message or table below the root."""
    EXTENSION = auto()
    """The field is an extension."""
    IN_EXTENSION = auto()
    """The field is an extension, or lies below one."""
    IN_ANY = auto()


class Difference(NamedTuple):
    """One named cause at one field."""

    verdict: Verdict
    cause: Cause
    path: str
    """`entries[0].algos`; empty for the whole value."""
    kind: str
    """The kind of field (`int64`, `map`). Baselines match on it, so it must not vary with the seed."""
    detail: str = ""
    """One phrase for people: `blas_version=5 written before algos=4`."""
    scope: Scope = Scope.TOP
    changes: tuple[str, ...] = ()
    """For a field that has another value, the ways in which it was changed."""

    @classmethod
    def of(cls, cause: Cause, path: str, kind: str, detail: str, scope: Scope = Scope.TOP) -> Self:
        """With the cause's own verdict."""
        return cls(cause.verdict, cause, path, kind, detail, scope)

    def changed(self, *changes: str) -> Self:
        """Says how the value was changed, if the cause leaves that open."""
        return self._replace(changes=changes) if self.cause in (VALUE_CHANGED, DEFAULT_CHANGED) else self


class Attribution(NamedTuple):
    """What a refusal, a crash or a lenient answer is put down to."""

    cause: Cause
    path: str
    kind: str
    """Empty if the case has no field left to blame."""
    scope: Scope = Scope.TOP


def below(path: str, name: str) -> str:
    """The path of a field in the message or table at `path`."""
    return f"{path}.{name}" if path else name


def losses(differences: Iterable[Difference]) -> list[Difference]:
    return [each for each in differences if each.verdict is Verdict.LOSSY]


class Span(NamedTuple):
    """A run of bytes and what it means. The spans of an encoding are in order and cover all of it."""

    start: int
    end: int
    path: str
    meaning: str
