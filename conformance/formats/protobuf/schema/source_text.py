"""The little that has to be known of a .proto file before a compiler can be called."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from conformance.files import read_bytes

_COMMENT = re.compile(rb"""("[^"\n]*"|'[^'\n]*')|//[^\n]*|/\*.*?(?:\*/|\Z)""", re.DOTALL)
_STRING = rb""""(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'"""
_IMPORT = re.compile(
    rb"""\bimport\s*(?:(?:public|weak|option)\s*)?["']([^"'\n\0]{1,255})["']\s*;|""" + _STRING
)
_PACKAGE = re.compile(rb"\bpackage\s+([\w.]+)\s*;")
_DECLARATION = re.compile(rb"\b(?:message|enum|service)\s+(\w+)\s*\{|([{}])|" + _STRING)


def imports_of(file: Path) -> list[str]:
    return [os.fsdecode(name) for name in _IMPORT.findall(_text(file)) if name]


def package_of(file: Path) -> str:
    package = _PACKAGE.search(_text(file))
    return package[1].decode() if package else ""


def declared_in(file: Path) -> Iterator[str]:
    """The full names of its outermost messages, enums and services."""
    package, depth = package_of(file), 0
    for name, brace in _DECLARATION.findall(_text(file)):
        if name and not depth:
            yield f"{package}.{name.decode()}".lstrip(".")
        depth += -1 if brace == b"}" else bool(name or brace)


def _text(file: Path) -> bytes:
    return _COMMENT.sub(rb"\1", read_bytes(file))
