"""Reads the dependencies out of Python's lock files, requirements files and pyproject.toml."""

import codecs
import json
import os
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from packaging.requirements import InvalidRequirement, Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name
from packaging.version import InvalidVersion, Version

from conformance.files import read_bytes, read_text, read_toml
from conformance.model.errors import ConformanceError
from conformance.runtimes.shipped.locks.ecosystem import UnknownVersionError

LOCK_FILES = ("uv.lock", "poetry.lock", "pdm.lock", "pylock.toml", "pylock.*.toml", "Pipfile.lock")

_INCLUDE = re.compile(r"""(?:-[rc]|--(?:requirement|constraint)\b=?)\s*["']?(.+?)["']?""")
_LOCAL = re.compile(r"(?:(?:-e|--editable=?)\s*(?:file:)?|file:|(?=\.))([^\[;:]+?)\s*(?:[\[;].*)?")
_ORIGINS = ("git", "vcs", "url", "archive", "file", "path", "directory", "editable", "virtual")


class Dependency(NamedTuple):
    file: Path
    name: str
    versions: SpecifierSet = SpecifierSet()
    marker: str = ""
    origin: str = ""
    """Where it comes from, unless that is a package index."""
    folder: Path | None = None
    """That of a local package."""

    @property
    def pin(self) -> str:
        """Its version, if it names just one from an index."""
        for each in () if self.origin else self.versions:
            if each.operator in ("==", "==="):
                with suppress(InvalidVersion):  # As in `==5.*`.
                    return str(Version(each.version))
        return ""


def read_dependencies(file: Path) -> list[Dependency]:
    read = _READERS.get(file.name, _pylock if file.suffix == ".toml" else _requirements)
    try:
        return list(read(file))
    except (AttributeError, LookupError, TypeError, ValueError, RecursionError) as error:
        raise ConformanceError(f"{file}: cannot read its dependencies: {error!r}") from None


def _entry(file: Path, name: str, version: str, marker: str, source: Mapping[str, Any]) -> Dependency:
    """`source` has one of the keys of `_ORIGINS`, unless the package comes from an index."""
    kind = next((key for key in _ORIGINS if isinstance(source.get(key), str | dict)), "")
    place = source.get(kind, "")
    if isinstance(place, dict):
        place = place.get("path") or place["url"]
    is_local = kind in ("path", "directory", "editable", "virtual")
    versions = SpecifierSet(f"=={version}" if version[:1].isdigit() else version)
    folder = _beside(file, place) if is_local else None
    # A URL may hold a password, so it is not shown.
    origin = place if is_local else "a repository or an archive" if kind else ""
    return Dependency(file, canonicalize_name(name), versions, marker, origin, folder)


def _beside(file: Path, path: str) -> Path:
    return Path(os.path.normpath(file.parent / path))


def _any_of(markers: Any) -> str:
    """Of one marker, a list of them, or one for each group."""
    if isinstance(markers, str):
        return markers
    return " or ".join(f"({each})" for each in (markers.values() if isinstance(markers, dict) else markers))


def _uv(file: Path) -> Iterator[Dependency]:
    for each in read_toml(file).get("package", ()):
        marker = _any_of(each.get("resolution-markers", ""))
        yield _entry(file, each["name"], each.get("version", ""), marker, each.get("source", {}))


def _poetry(file: Path) -> Iterator[Dependency]:
    for each in read_toml(file).get("package", ()):
        source = {each["source"].get("type"): each["source"]["url"]} if "source" in each else {}
        yield _entry(file, each["name"], each["version"], _any_of(each.get("markers", "")), source)


def _pdm(file: Path) -> Iterator[Dependency]:
    for each in read_toml(file).get("package", ()):
        yield _entry(file, each["name"], each.get("version", ""), _any_of(each.get("marker", "")), each)


def _pylock(file: Path) -> Iterator[Dependency]:
    for each in read_toml(file).get("packages", ()):
        yield _entry(file, each["name"], each.get("version", ""), _any_of(each.get("marker", "")), each)


def _pipfile(file: Path) -> Iterator[Dependency]:
    lock = json.loads(read_text(file))
    for name, each in (lock.get("develop", {}) | lock.get("default", {})).items():
        yield _entry(file, name, each.get("version", ""), _any_of(each.get("markers", "")), each)


def _pyproject(file: Path) -> Iterator[Dependency]:
    table = read_toml(file)
    project, tools = table.get("project", {}), table.get("tool", {})
    uv = tools.get("uv", {})
    lists = [project.get("dependencies", ())]  # An extra is an offer, and locks nothing.
    lists += [uv.get("constraint-dependencies", ()), uv.get("override-dependencies", ())]
    yield from (each for lines in lists for line in lines for each in _requirement(file, line))
    for name, entries in tools.get("poetry", {}).get("dependencies", {}).items():
        for entry in entries if isinstance(entries, list) else [entries]:
            each = entry if isinstance(entry, dict) else {"version": entry}
            # Poetry spells ranges in its own way, and a bare version is exact.
            exact = re.fullmatch(r"=*\s*([0-9]+(\.[0-9]+)*)", each.get("version", ""))
            yield _entry(file, name, exact[1] if exact else "", _any_of(each.get("markers", "")), each)


def _requirements(file: Path, including: tuple[Path, ...] = ()) -> Iterator[Dependency]:
    data = read_bytes(file)
    # PowerShell writes the output of `pip freeze` in UTF-16, which pip takes.
    is_wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    text = data.decode("utf-16" if is_wide else "utf-8-sig", errors="replace")
    text = re.sub(r"(^|[ \t])#.*", "", text, flags=re.MULTILINE)
    for line in map(str.strip, re.sub(r"\\\r?\n", "", text).splitlines()):
        if include := _INCLUDE.fullmatch(line):
            if "://" in include[1]:  # What it says cannot contradict a pin here, or pip would fail.
                continue
            if not (other := _beside(file, include[1])).is_file():
                raise UnknownVersionError(f"{file} includes {other}, which is not there")
            if other not in (*including, file):
                yield from _requirements(other, (*including, file))
        elif local := _LOCAL.fullmatch(line):
            yield _entry(file, "", "", "", {"path": local[1]})
        else:
            yield from _requirement(file, re.sub(r"\s--.*", "", line))


def _requirement(file: Path, line: str) -> Iterator[Dependency]:
    """Nothing for one of pip's options, or a URL without a name."""
    try:
        each = Requirement(line)
    except InvalidRequirement:
        return
    yield _entry(file, each.name, str(each.specifier), str(each.marker or ""), {"url": each.url})


_READERS: dict[str, Callable[[Path], Iterator[Dependency]]] = {
    "uv.lock": _uv,
    "poetry.lock": _poetry,
    "pdm.lock": _pdm,
    "Pipfile.lock": _pipfile,
    "pyproject.toml": _pyproject,
}
