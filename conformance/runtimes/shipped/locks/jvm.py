"""Java projects, which Maven or Gradle builds."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from conformance.files import read_bytes
from conformance.repository import own_files
from conformance.runtimes.catalog.manifest import Sign
from conformance.runtimes.shipped.locks import gradle, maven
from conformance.runtimes.shipped.locks.ecosystem import Ecosystem, Lock, Question, UnknownVersionError
from conformance.runtimes.shipped.signs import Headers

_GENERATED = Sign(("*.java",), "[Gg]enerated by the (protocol buffer|FlatBuffers) compiler")
_IMPORTS = re.compile(r"FileDescriptor\[\]\s*\{([^}]*)\}")
_STAMP = re.compile(r"Protobuf Java Version: ([\w.-]+)|\bFLATBUFFERS_([0-9_]+)\(")


def _lock(question: Question) -> Lock:
    if (question.root / maven.POM).is_file():
        found = maven.dependencies(question)
    elif any((question.root / name).is_file() for name in gradle.SCRIPTS):
        found = gradle.dependencies(question)
    else:
        raise UnknownVersionError("no pom.xml or build.gradle lies at or above the code")
    if not question.files:
        return Lock(found.version, found.file, found.inputs)
    folders = (question.root, *found.modules)
    generated = Headers().matching(_GENERATED, (file for folder in folders for file in own_files(folder)))
    sources = sorted(set(generated) - set(question.files))
    facts: dict[str, object] = {"sources": [str(file) for file in sources]}
    if _imports_from_libraries([*question.files, *sources]):
        libraries = {name: each for name, each in found.libraries.items() if not maven.is_protobuf(name)}
        facts |= {"libraries": libraries, "repositories": found.repositories}
    return Lock(found.version, found.file, [*found.inputs, *sources], facts)


def _imports_from_libraries(files: Sequence[Path]) -> bool:
    """Whether a schema imports a file whose code is neither among these nor in the runtime."""
    held = {file.stem for file in files}
    return any(
        name.rpartition(".")[2] not in held and not name.startswith("com.google.protobuf.")
        for text in _texts(files)
        for imports in _IMPORTS.findall(text)
        for name in re.findall(r"([\w.]+)[.]getDescriptor\(", "".join(imports.split()))
    )


def _stamp(question: Question) -> str:
    match = next(filter(None, map(_STAMP.search, _texts(question.files))), None)
    return (match[1] or match[2].replace("_", ".")) if match else ""


def _texts(files: Iterable[Path]) -> Iterable[str]:
    return (read_bytes(file).decode(errors="replace") for file in files)


ECOSYSTEM = Ecosystem((maven.POM, *gradle.SCRIPTS), _lock, _stamp)
