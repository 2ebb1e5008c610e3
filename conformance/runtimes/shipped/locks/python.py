"""Python: the version in a lock file, or else an exact pin in requirements files or pyproject.toml.

The files are parsed, since pip, uv, Poetry and PDM may run a project's build backend to answer.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from packaging.markers import Marker
from packaging.utils import canonicalize_name
from packaging.version import Version

from conformance.files import read_bytes, read_text
from conformance.model.errors import ConformanceError
from conformance.repository import own_files
from conformance.runtimes.shipped.locks.ecosystem import Ecosystem, Lock, Question, UnknownVersionError
from conformance.runtimes.shipped.locks.python_files import LOCK_FILES, Dependency, read_dependencies

_REQUIREMENTS = ("requirements*.txt", "requirements*.lock", "*[-_]requirements.txt", "requirements/*.txt")
_RANKS = (LOCK_FILES, ("requirements.txt",), ("pyproject.toml",), (*_REQUIREMENTS, "constraints*.txt"))
"""The first of these that pins the runtime counts. Files of one rank must agree."""

_STAMP = re.compile(rb"^# Protobuf Python Version: ([0-9]+(?:\.[0-9]+)+)", re.MULTILINE)


def _lock(question: Question) -> Lock:
    names = [canonicalize_name(name) for name in question.runtime]
    environment = _environment(question)
    declared = [each for rank in _ranks(question.root) for each in rank]
    wanted = _applicable([each for each in declared if each.name in names], environment)
    for folder in question.upwards():
        for rank in _ranks(folder):
            # A project with dependencies of its own is bound by a file further up only if that lists it.
            if folder != question.root and declared and all(each.folder != question.root for each in rank):
                continue
            for name in names:
                if pin := _only_pin([each for each in rank if each.name == name], environment):
                    _require_current(pin, wanted)
                    return _with_facts(pin, rank, question.root, environment)
    if wanted:
        asked = f"{wanted[0].name}{wanted[0].versions}"
        raise UnknownVersionError(f"{wanted[0].file} asks for {asked}, and no lock file gives its version")
    raise UnknownVersionError(f"no lock file, requirements file or pyproject.toml of {question.root} pins it")


def _ranks(folder: Path) -> Iterator[list[Dependency]]:
    for patterns in _RANKS:
        files = sorted({file for pattern in patterns for file in folder.glob(pattern) if file.is_file()})
        yield [each for file in files for each in read_dependencies(file)]


def _environment(question: Question) -> dict[str, str]:
    """Markers are judged for this machine, and for the Python that .python-version names or else ours."""
    for file in (folder / ".python-version" for folder in question.upwards()):
        if file.is_file() and (match := re.search(r"^[^#\n]*?\b(3\.\d+)(\.\d+)?", read_text(file), re.M)):
            return {"python_version": match[1], "python_full_version": match[1] + (match[2] or ".0")}
    return {}


def _applicable(entries: Sequence[Dependency], environment: Mapping[str, str]) -> Sequence[Dependency]:
    """All of them if none is for this machine, as when a project is locked for its servers alone."""
    return [each for each in entries if _holds(each, environment)] or entries


def _holds(entry: Dependency, environment: Mapping[str, str]) -> bool:
    # Nobody has told us which extras and groups are installed, so any may be.
    if not entry.marker or re.search(r"\b(extras?|dependency_groups)\b", entry.marker):
        return True
    try:
        return Marker(entry.marker).evaluate(dict(environment))
    except (ValueError, KeyError):
        raise ConformanceError(f"{entry.file}: {entry.marker!r} is not a valid marker") from None


def _only_pin(entries: Sequence[Dependency], environment: Mapping[str, str]) -> Dependency | None:
    entries = _applicable(entries, environment)
    for each in entries:
        if each.origin:
            raise UnknownVersionError(f"{each.file} takes it from {each.origin}, not from a package index")
    pins = {Version(each.pin): each for each in reversed(entries) if each.pin}
    if len(pins) > 1:
        listed = " and ".join(f"{each.pin} in {each.file}" for _, each in sorted(pins.items()))
        raise UnknownVersionError(f"it is pinned to {listed}")
    return next(iter(pins.values()), None)


def _require_current(pin: Dependency, wanted: Sequence[Dependency]) -> None:
    for name in ("pyproject.toml", "requirements.txt"):
        own = [each for each in wanted if each.name == pin.name and each.file.name == name]
        # A requirements.txt beside a lock file is often an old export of it.
        if name != "pyproject.toml" and pin.file.name in LOCK_FILES:
            continue
        if own and not any(each.versions.contains(pin.pin, prereleases=True) for each in own):
            raise UnknownVersionError(
                f"{pin.file} has {pin.pin}, but {own[0].file} asks for {pin.name}{own[0].versions}"
            )


def _with_facts(
    pin: Dependency, entries: Sequence[Dependency], root: Path, environment: Mapping[str, str]
) -> Lock:
    """Generated modules may import those of other `packages`, or the `modules` of local ones."""
    by_name = defaultdict(list)
    for each in entries:
        if each.pin:
            by_name[each.name].append(each)
    pins = {name: {each.pin for each in _applicable(own, environment)} for name, own in by_name.items()}
    packages = {name: min(versions) for name, versions in pins.items() if len(versions) == 1}
    folders = {
        each.folder for each in entries if each.folder and each.folder != root and each.folder.is_dir()
    }
    files = {file for folder in folders for file in own_files(folder, with_ignored=True)}
    modules = sorted(file for file in files if file.name.endswith("_pb2.py"))
    inputs = [*dict.fromkeys(each.file for each in entries), *modules]
    return Lock(pin.pin, pin.file, inputs, {"packages": packages, "modules": [*map(str, modules)]})


def _stamp(question: Question) -> str:
    """The newest, since a runtime refuses code that is newer than itself."""
    matches = (_STAMP.search(read_bytes(file)) for file in question.files)
    return max((match[1].decode() for match in matches if match), key=Version, default="")


ECOSYSTEM = Ecosystem(
    ("pyproject.toml", "setup.py", "setup.cfg", "Pipfile", *LOCK_FILES, *_REQUIREMENTS), _lock, _stamp
)
