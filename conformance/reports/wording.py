"""Small pieces of text that every report needs."""

from collections.abc import Collection
from itertools import islice


def printable(text: str) -> str:
    """One line in which control and invisible characters are spelt out, so that they cannot act."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else repr(char)[1:-1] for char in text)


def clipped(text: str, most: int = 16, width: int = 400) -> list[str]:
    """The printable lines of a text. A long one keeps both ends: a stack trace has its cause at either."""
    lines = text.rstrip().replace("\r\n", "\n").split("\n") if text.strip() else []
    if len(lines) > most + 1:
        half = most // 2
        lines = [*lines[:half], f"... {len(lines) - 2 * half:,} more lines", *lines[-half:]]
    return [printable(line[:width].expandtabs(4)) + (" ..." if len(line) > width else "") for line in lines]


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listed(names: Collection[str], most: int = 3) -> str:
    if len(names) <= most + 1:
        return ", ".join(names)
    return f"{', '.join(islice(names, most))} and {len(names) - most:,} more"
