"""Copies the user's .fbs files for a build, without what would put their text into the generated code.

Declarations, namespaces and includes stay as they are. Comments go, and so do the attributes that name a
project's own C++ types or headers: flatc pastes those into its output unchecked.
"""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import count
from pathlib import Path

from conformance.formats.flatbuffers.codec.tokens import STRING_OR_COMMENT, parse_string
from conformance.formats.flatbuffers.codec.values import text_bytes
from conformance.formats.flatbuffers.schema.source import included_names, uncommented_text

_KEPT_ATTRIBUTES = {
    "bit_flags", "deprecated", "flexbuffer", "force_align", "hash", "id", "key", "native_default",
    "native_inline", "nested_flatbuffer", "original_order", "private", "required", "shared",
}  # fmt: skip
_PLAIN_VALUE = re.compile(r"[\w.+ -]*", re.ASCII)
_FUNCTION = r"[=(]\s*[-+]?\s*(?:deg|rad|a?sin|a?cos|a?tan)\s*(?=\()"
_TEXT = rf"(?:{STRING_OR_COMMENT})"
_PIECES = re.compile(
    rf"\b(?P<statement>include|native_include|file_extension|file_identifier)\s*(?P<subject>{_TEXT})\s*;"
    rf"|(?P<service>\brpc_service\s+\w+\s*(?:\((?:{_TEXT}|[^\"')])*\)\s*)?\{{(?:{_TEXT}|[^\"'}}])*\}})"
    rf"|(?:{_FUNCTION})+\([^\"'()]*\)+"
    rf"|\((?P<attributes>(?:{_TEXT}|[^\"')])*)\)"
    rf"|{_TEXT}"
)
_ATTRIBUTE = re.compile(rf"(?P<name>{_TEXT}|\w+)\s*(?::\s*(?P<value>{_TEXT}|[^,\s]+))?")


class PlainCopies:
    """The named files and all that they include, side by side under names that are safe in any command."""

    def __init__(self, files: Sequence[Path], import_paths: Sequence[Path]) -> None:
        self._import_paths = import_paths
        self.names: dict[Path, str] = {}
        """By each file's resolved path. A file comes after those that it includes."""
        self._includes: dict[Path, dict[str, Path]] = {}
        for path in files:
            self._add(path)

    def texts(self) -> Iterator[tuple[str, str]]:
        for path, name in self.names.items():
            includes = {given: self.names[found] for given, found in self._includes[path].items()}
            yield name, _PIECES.sub(partial(_plain, includes), uncommented_text(path).removeprefix("\ufeff"))

    def _add(self, path: Path) -> None:
        if (real := path.resolve()) in self._includes:
            return
        includes = self._includes[real] = {}
        for name in included_names(path):
            places = (root / name for root in (path.parent, *self._import_paths))
            if found := next(filter(Path.is_file, places), None):
                includes[name] = found.resolve()
                self._add(found)
        stem = re.sub(r"\W|^(?![A-Za-z])", "x", path.stem, flags=re.ASCII)
        taken = {name.lower() for name in self.names.values()}
        choices = (f"{stem}{number if number > 1 else ''}.fbs" for number in count(1))
        self.names[real] = next(name for name in choices if name.lower() not in taken)


def identifier_statement(identifier: bytes) -> str:
    """Empty if there is none, or if it is not safe to paste into code."""
    text = identifier.decode("latin-1")
    return f'file_identifier "{text}";' if text and _PLAIN_VALUE.fullmatch(text) else ""


def _plain(includes: dict[str, str], piece: re.Match[str]) -> str:
    if piece["statement"] == "include":
        name = includes.get(parse_string(piece["subject"]))
        return f'include "{name}";' if name else ""
    if piece["statement"] == "file_identifier":
        return identifier_statement(text_bytes(parse_string(piece["subject"])))
    if piece["statement"]:
        return ""
    if piece["attributes"] is not None:
        kept = [each[0] for each in _ATTRIBUTE.finditer(piece["attributes"]) if _is_kept(each)]
        return f"({', '.join(kept)})" if kept else ""
    return "" if piece["service"] else piece[0]


def _is_kept(attribute: re.Match[str]) -> bool:
    name, value = (re.sub(r"""^["']|["']$""", "", attribute[part] or "") for part in ("name", "value"))
    return name in _KEPT_ATTRIBUTES and _PLAIN_VALUE.fullmatch(value) is not None
