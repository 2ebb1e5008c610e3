"""Tells generated files by their names and their generators' headers."""

import re
from collections.abc import Iterable
from fnmatch import translate
from functools import cache, partial
from pathlib import Path

from conformance.files import read_bytes
from conformance.model.errors import ConformanceError
from conformance.runtimes.catalog.manifest import Sign

_HEADER_BYTES = 2**14
"""A licence may come before the generator's line."""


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


def mentions_any(files: Iterable[Path], type_names: Iterable[str]) -> bool:
    """Whether generated code has one of the types, in whatever style its language spells names."""
    wanted = {name.rpartition(".")[2].replace("_", "").lower().encode() for name in type_names}
    for file in files:
        words = set(re.findall(rb"\w+", read_bytes(file).lower()))
        if not wanted.isdisjoint(
            each for word in words for each in (word.replace(b"_", b""), *word.split(b"_"))
        ):
            return True
    return False


def _header(file: Path, size: int) -> str:
    try:
        with file.open(encoding="utf-8-sig", errors="replace") as text:
            return text.read(size)
    except OSError as error:
        raise ConformanceError(f"{file}: {error.strerror}") from None
