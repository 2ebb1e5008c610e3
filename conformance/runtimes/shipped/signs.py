"""Tells generated files by their names and their generators' headers."""

import re
from collections.abc import Iterable
from fnmatch import translate
from functools import cache, partial
from pathlib import Path

from conformance.files import read_bytes
from conformance.model.errors import ConformanceError
from conformance.model.schema import Schema
from conformance.runtimes.catalog.manifest import Sign

_HEADER_BYTES = 2**14
"""A licence may come before the generator's line."""
_ESCAPE = re.compile(r"\\x([0-9a-f]{2})")


class Headers:
    """Reads each file's start once, however many signs are tried on it."""

    def __init__(self, size: int = _HEADER_BYTES) -> None:
        self._header = cache(partial(_header, size=size))

    def matching(self, sign: Sign, files: Iterable[Path]) -> list[Path]:
        header = re.compile(sign.header, re.MULTILINE)
        return [file for file in named(sign.files, files) if header.search(self._header(file))]

    def runtimes(self, sign: Sign, files: Iterable[Path]) -> list[str]:
        """What the group `runtime` matches in the files, if the sign has one."""
        header = re.compile(sign.header, re.MULTILINE)
        matches = (header.search(self._header(file)) for file in files if "runtime" in header.groupindex)
        return sorted({match["runtime"] for match in matches if match})


def named(patterns: Iterable[str], files: Iterable[Path]) -> list[Path]:
    names = re.compile("|".join(map(translate, patterns)) or "(?!)", re.IGNORECASE)
    return [file for file in files if names.match(file.name) and file.is_file()]


def has_code_for(files: Iterable[Path], schema: Schema) -> bool:
    """Whether a generated file has one of the schema's types: by its full name, or by its name and fields.

    A name alone tells too little, since any generated code has words such as Message.
    """
    wanted = {name: [*map(_folded, schema.layout(name))] for name in schema.types}
    is_fieldless = not any(wanted.values())
    for file in files:
        # Python's descriptor is a literal, in which some letters of a name are escapes.
        text = _ESCAPE.sub(lambda match: chr(int(match[1], 16)), read_bytes(file).decode("latin-1"))
        folded, names = _folded(text), set(re.findall(r"\w+(?:\.\w+)+", text))
        words = {
            _folded(part)
            for word in set(re.findall(r"[A-Za-z0-9_]+", text))
            for part in (word, *word.split("_"))
        }
        for name, fields in wanted.items():
            is_named = _folded(name.rpartition(".")[2]) in words and (fields or is_fieldless)
            if name in names or (is_named and 2 * sum(each in folded for each in fields) >= len(fields)):
                return True
    return False


def _folded(name: str) -> str:
    """Each language spells names in a style of its own."""
    return name.replace("_", "").lower()


def _header(file: Path, size: int) -> str:
    try:
        with file.open(encoding="utf-8-sig", errors="replace") as text:
            return text.read(size)
    except OSError as error:
        raise ConformanceError(f"{file}: {error.strerror}") from None
