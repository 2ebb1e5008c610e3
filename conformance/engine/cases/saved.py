"""A case as one word for the command line. It names things and holds bytes, and never a command."""

import base64
import zlib
from typing import NamedTuple, Self
from urllib.parse import quote, unquote

from conformance.model.errors import ConformanceError

_LONGEST_HEX = 96
_MOST_BYTES = 1 << 28
_PACKED = "z"
_PLACE = ",in="
_SIDES = ("old", "new")

BREAK_PREFIX = "evolve:"
"""No other token starts so, since a colon in a target is quoted."""
Origin = tuple[tuple[str, str], ...]
"""The options that find both versions of a schema again. A key may repeat."""


class SavedCase(NamedTuple):
    target: str
    type: str
    runner: str
    check: str
    input: bytes
    argument: bytes = b""
    import_paths: tuple[str, ...] = ()
    place: str = ""
    """The project's folder that the paths hold from; empty for the working folder."""

    def token(self) -> str:
        """TARGET,TYPE,RUNNER,CHECK,INPUT[,ARGUMENT[,IMPORT_PATH...]][,in=PLACE]"""
        runner = _quote(self.runner).replace("%3A", ":")
        words = [_quote(self.target), _quote(self.type), runner, _quote(self.check), _spell(self.input)]
        if self.argument or self.import_paths:
            words += [_spell(self.argument), *map(_quote, self.import_paths)]
        return _with_place(",".join(words), self.place)

    @classmethod
    def from_token(cls, token: str) -> Self:
        words, _, place = token.partition(_PLACE)
        try:
            target, type_name, runner, check, data, *extra = map(unquote, words.split(","))
            return cls(
                target,
                type_name,
                runner,
                check,
                _read(data),
                _read(extra[0] if extra else ""),
                tuple(extra[1:]),
                _read_place(place),
            )
        except (ValueError, zlib.error):
            raise not_saved(token) from None


class SavedBreak(NamedTuple):
    """A finding of `evolve`. The input of one that has no value is its kind."""

    side: int
    """0 if the old version wrote the input, 1 if the new one did."""
    type: str
    runner: str
    check: str
    input: bytes
    origin: Origin
    place: str = ""

    def token(self) -> str:
        """evolve:SIDE,TYPE,RUNNER,CHECK,INPUT[,KEY=VALUE...][,in=PLACE]"""
        words = [_SIDES[self.side], *map(_quote, (self.type, self.runner, self.check)), _spell(self.input)]
        words += (f"{key}={_quote(value)}" for key, value in self.origin)
        return _with_place(BREAK_PREFIX + ",".join(words), self.place)

    @classmethod
    def from_token(cls, token: str) -> Self:
        words, _, place = token.removeprefix(BREAK_PREFIX).partition(_PLACE)
        try:
            side, type_name, runner, check, data, *rest = words.split(",")
            origin = tuple((key, unquote(value)) for key, value in (word.split("=") for word in rest))
            return cls(
                _SIDES.index(side),
                unquote(type_name),
                unquote(runner),
                unquote(check),
                _read(data),
                origin,
                _read_place(place),
            )
        except (ValueError, zlib.error):
            raise not_saved(token) from None


def not_saved(token: str) -> ConformanceError:
    return ConformanceError(
        f"{token[:80]}: not a saved finding; copy the whole replay command, or name REPORT.json#ID"
    )


def _with_place(token: str, place: str) -> str:
    """Only this name need not be UTF-8, since no report holds it."""
    return token + _PLACE + quote(place, errors="surrogateescape") if place else token


def _read_place(word: str) -> str:
    return unquote(word, errors="surrogateescape")


def _quote(name: str) -> str:
    return quote(name, safe="/@+")


def _spell(data: bytes) -> str:
    if len(data) <= _LONGEST_HEX:
        return data.hex()
    return _PACKED + base64.urlsafe_b64encode(zlib.compress(data)).decode()


def _read(word: str) -> bytes:
    if not word.startswith(_PACKED):
        return bytes.fromhex(word)
    stream = zlib.decompressobj()
    data = stream.decompress(base64.urlsafe_b64decode(word[1:]), _MOST_BYTES)
    if not stream.eof:
        raise ValueError
    return data
