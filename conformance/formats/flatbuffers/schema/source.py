"""The little that has to be read from a .fbs file's text, because flatc does not pass it on."""

import re
from contextlib import suppress
from pathlib import Path

from conformance.files import read_bytes
from conformance.formats.flatbuffers.codec.tokens import STRING, STRING_OR_COMMENT, parse_string
from conformance.formats.flatbuffers.codec.values import text_bytes


def uncommented_text(path: Path) -> str:
    text = read_bytes(path).decode("utf-8", "surrogateescape")
    return re.sub(STRING_OR_COMMENT, lambda match: " " if match[0][0] == "/" else match[0], text)


def included_names(path: Path) -> list[str]:
    names = []
    for literal in filter(None, re.findall(rf"\binclude\s*({STRING})\s*;|{STRING}", uncommented_text(path))):
        with suppress(ValueError):  # flatc will name the bad escape.
            names.append(parse_string(literal))
    return [name for name in names if 0 < len(name) <= 255 and "\0" not in name]


def declared_identifier(path: Path) -> bytes:
    literals = re.findall(rf"\bfile_identifier\s*({STRING})\s*;|{STRING}", uncommented_text(path))
    return text_bytes(parse_string(given[-1])) if (given := [*filter(None, literals)]) else b""


def declared_defaults(path: Path) -> dict[tuple[str, str], str]:
    """The defaults as written, without quotes, by full table name and field name."""
    pattern = (
        rf"\b(?P<field>\w+)\s*:\s*[\w.]+\s*=\s*(?P<default>{STRING_OR_COMMENT}|[-+\w.]+)"
        rf"|\bnamespace\b\s*(?P<namespace>[\w.]*)\s*;|\btable\s+(?P<table>\w+)|{STRING_OR_COMMENT}"
    )
    namespace = table = ""
    defaults = {}
    for match in re.finditer(pattern, uncommented_text(path)):
        if match["namespace"] is not None:
            namespace = match["namespace"]
        elif match["table"]:
            table = f"{namespace}.{match['table']}".lstrip(".")
        elif text := match["default"]:
            defaults[table, match["field"]] = parse_string(text) if text[0] in "\"'" else text
    return defaults
