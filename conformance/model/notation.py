"""The notation in which runners are given values and report them. docs/reference/notation.md defines it."""

import math
import struct
from array import array
from itertools import takewhile

from conformance.model.changes import RESIZED, changes_between
from conformance.model.excerpts import parting

ABSENT = "?"
"""Goes before the default that an absent field gives."""
NULL = "null"

_LONGEST_SHOWN = 40
_REALS = {"f": struct.Struct(">f"), "d": struct.Struct(">d")}


class Entries(dict[str, "Node"]):
    """A map, by the tokens of its keys."""


Members = dict[str, "Node"]
"""A message, table or struct, by the names of its fields."""
Node = str | Members | list["Node"] | Entries
"""A scalar stays the token that it was."""

_CLOSERS = {"{": "}", "[": "]", "<": ">"}
_BRACKETS = frozenset("{}[]<>")


def real_token(code: str, number: float) -> str:
    """`code` is `f` or `d`."""
    return f"{code}:{_REALS[code].pack(number).hex()}"


def parse(text: bytes) -> Node:
    """Raises ValueError."""
    items: list[Node] = []
    around: list[tuple[str, list[Node]]] = []
    for token in text.decode().split():
        if token not in _BRACKETS:
            items.append(token)
        elif token in _CLOSERS:
            around.append((_CLOSERS[token], items))
            items = []
        elif around and around[-1][0] == token:
            node = items if token == "]" else _paired(items, Entries if token == ">" else dict)
            items = around.pop()[1]
            items.append(node)
        else:
            raise ValueError(f"{token} closes nothing")
    if around or len(items) != 1:
        raise ValueError("it is not one whole value")
    return items[0]


def _paired(items: list[Node], make: type[Members]) -> Members:
    try:
        return make(zip(items[::2], items[1::2], strict=True))  # type: ignore[arg-type]
    except (TypeError, ValueError):
        raise ValueError("names and values do not pair up") from None


def is_members(node: Node) -> bool:
    return type(node) is dict


def member(members: Members, name: str) -> Node | None:
    """Generated code may spell a name in its language's style, so case and underscores do not count."""
    if name in members:
        return members[name]
    alike = [node for other, node in members.items() if _folded(other) == _folded(name)]
    return alike[0] if len(alike) == 1 else None


def _folded(name: str) -> str:
    return name.replace("_", "").lower()


def scalar_of(token: Node) -> int | float | bytes | None:
    """What a token stands for, without an enum's name. None for anything that is no scalar."""
    if not isinstance(token, str):
        return None
    code, _, rest = token.partition(":")
    try:
        if code in ("s", "b"):
            return bytes.fromhex(rest)
        if code in _REALS:
            return float(_REALS[code].unpack(bytes.fromhex(rest))[0])
        if code in ("true", "false"):
            return int(code == "true")
        return int(rest.partition(":")[0] if code == "e" else token)
    except (ValueError, struct.error):
        return None


def enum_name(token: Node) -> str | None:
    """Empty if the program has no name for the number; None if it sees a plain number."""
    return token.split(":")[-1] if isinstance(token, str) and token.startswith("e:") else None


def is_same_scalar(sent: str, seen: Node) -> bool:
    """Whether a program has the value, in any of its language's types. Any NaN is as good as another."""
    first, second = scalar_of(sent), scalar_of(seen)
    if isinstance(first, float) and isinstance(second, float):
        if sent.startswith("f:"):  # Some languages have only doubles, so a float's default is one.
            second = array("f", [second])[0]
        return (math.isnan(first) and math.isnan(second)) or repr(first) == repr(second)
    return first is not None and first == second and str(first) != "-0.0"


def is_zero_of_other_sign(sent: str, seen: Node) -> bool:
    return scalar_of(sent) == 0 == scalar_of(seen) and not is_same_scalar(sent, seen)


def first_departure(sent: list[Node], seen: list[Node]) -> int:
    """The place at which two lists of different lengths part."""
    return sum(takewhile(bool, map(_is_alike, sent, seen)))


def _is_alike(sent: Node, seen: Node) -> bool:
    if isinstance(sent, str):
        return sent == seen or is_same_scalar(sent, seen)
    if isinstance(sent, list) and isinstance(seen, list):
        return len(sent) == len(seen) == first_departure(sent, seen)
    if isinstance(sent, dict) and isinstance(seen, dict):
        return all(_is_alike(node, member(seen, name) or node) for name, node in sent.items())
    return not sent or seen != NULL  # A language may have no list until it is filled, or bytes in its place.


def changes_in(sent: Node | None, seen: Node) -> tuple[str, ...]:
    """Names the ways in which what a program sees was changed."""
    if isinstance(sent, list | Entries) or sent is None:
        return (RESIZED,)
    return changes_between(scalar_of(sent), scalar_of(seen))


def spell(node: Node) -> str:
    """Puts a value into a few words for people."""
    if isinstance(node, Entries | list):
        return f"{len(node)} {'element' if len(node) == 1 else 'elements'}"
    if isinstance(node, dict):
        return "{...}"
    if node.startswith(ABSENT):
        return f"that it is absent, with the default {spell(node.lstrip(ABSENT))}"
    value = scalar_of(node)
    if isinstance(value, bytes):
        start = value[:_LONGEST_SHOWN]
        shown = repr(start.decode(errors="backslashreplace") if node.startswith("s") else start)
        return shown if start == value else f"{shown}... ({len(value)} bytes)"
    if name := enum_name(node):
        return f"{name[:80]} ({value})"
    return node[:_LONGEST_SHOWN] if value is None or node in ("true", "false") else repr(value)


def sighting(path: str, sent: Node | None, seen: Node) -> str:
    """Says what was sent, or None for nothing, and what the program sees."""
    first, second = scalar_of(sent or NULL), scalar_of(seen)
    if (
        isinstance(first, bytes)
        and isinstance(second, bytes)
        and (parted := parting(first, second, is_text=str(sent).startswith("s")))
    ):
        return f"sent {path or 'the value'} = {parted.told(', the program sees')}"
    given = f"no {path}" if sent is None else f"{path or 'the value'} = {spell(sent)}"
    return f"sent {given}, the program sees {'nothing' if seen == NULL else spell(seen)}"
