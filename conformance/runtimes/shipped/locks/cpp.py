"""C++ has no lock file. Its generated headers state the one runtime version that they are for."""

import re
from pathlib import Path

from conformance.files import read_bytes
from conformance.runtimes.shipped.locks.ecosystem import Ecosystem, Lock, Question, UnknownVersionError

_PROTOBUF = re.compile(
    rb"^#if (?:PROTOBUF_VERSION != (\d+)|(\d+) < (?:GOOGLE_)?PROTOBUF_MIN_PROTOC_VERSION)", re.MULTILINE
)
_FLATBUFFERS = re.compile(rb"FLATBUFFERS_VERSION_(?:MAJOR|MINOR|REVISION) ==\s+(\d+)")


def _stated_version(header: Path) -> str:
    text = read_bytes(header)
    if match := _PROTOBUF.search(text):
        number = int(match[1] or match[2])
        return f"{number // 1_000_000}.{number // 1000 % 1000}.{number % 1000}"
    return b".".join(_FLATBUFFERS.findall(text)[:3]).decode()


def _lock(question: Question) -> Lock:
    headers: dict[str, Path] = {}
    for file in question.files:
        if file.suffix != ".cc":
            headers.setdefault(_stated_version(file), file)
    if not headers:
        raise UnknownVersionError(f"{question.root} holds no generated header that would state it")
    if "" in headers:
        raise UnknownVersionError(f"{headers['']} does not state it")
    if len(headers) > 1:
        stated = " and ".join(f"{file} is for {version}" for version, file in headers.items())
        raise UnknownVersionError(stated)
    [(version, file)] = headers.items()
    return Lock(version, file)


# A CMakeLists.txt is not among these, since each folder of a project may have one.
_PROJECT_FILES = (
    "CMakePresets.json",
    "MODULE.bazel",
    "WORKSPACE",
    "WORKSPACE.bazel",
    "conanfile.py",
    "conanfile.txt",
    "vcpkg.json",
)

ECOSYSTEM = Ecosystem(_PROJECT_FILES, _lock)
