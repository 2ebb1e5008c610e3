"""Finds the .fbs files that declare one name in different ways, and so cannot be one schema."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from conformance.formats.flatbuffers.schema.source import uncommented_text
from conformance.model.sources import Clash

_DECLARATION = re.compile(
    r"\bnamespace\b\s*([\w.]*)\s*;|\b(?:table|struct|enum|union)\s+(\w+)[^{};]*+\{([^{}]*+)\}"
)


def clashes(files: Sequence[Path]) -> Iterator[Clash]:
    first: dict[str, tuple[Path, str]] = {}
    for file in files:
        namespace = ""
        for declared, name, body in _DECLARATION.findall(uncommented_text(file)):
            if not name:
                namespace = declared
                continue
            members = "".join(body.split())
            owner, known = first.setdefault(f"{namespace}.{name}", (file, members))
            if known != members and owner != file:
                yield owner, file
