"""Rust. Cargo tells a package's workspace and dependencies, and Cargo.lock their versions.

Cargo itself reads the lock only with the registry's index at hand, so that file is parsed here.
"""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from conformance.files import read_text, read_toml
from conformance.repository import own_files
from conformance.runtimes.catalog.manifest import version_key
from conformance.runtimes.shipped.locks.ecosystem import Ecosystem, Lock, Question, UnknownVersionError

_MANIFEST = "Cargo.toml"
_CRATES_IO = "registry+https://github.com/rust-lang/crates.io-index"
_REQUIREMENT = re.compile(r"(?P<sign>[=^~])(?P<version>[0-9]+(\.[0-9]+){0,2})")

Entry = dict[str, Any]


class _LockFile:
    def __init__(self, file: Path) -> None:
        if not file.is_file():
            raise UnknownVersionError(f"there is no {file}, which `cargo generate-lockfile` writes")
        self.file = file
        table = read_toml(file)
        self._packages = _entries(table.get("package", []), file)
        unused = _entries(table.get("patch", {}).get("unused", []), file)
        self.patches = {
            each["name"] for each in (*self._packages, *unused) if each.get("source") != _CRATES_IO
        }

    def member(self, name: str) -> Entry:
        for package in self._packages:
            if package["name"] == name and "source" not in package:
                return package
        raise UnknownVersionError(f"{self.file} does not list the package {name}")

    def dependencies(self, package: Entry) -> Iterator[Entry]:
        """Each is written `NAME [VERSION [(SOURCE)]]`, with as many words as tell it from the others."""
        for words in (str(each).split() for each in package.get("dependencies", ())):
            for each in self._packages:
                source = each.get("source", "").partition("#")[0]
                if [each["name"], each["version"], f"({source})"][: len(words)] == words:
                    yield each

    def choice(self, package: Entry, declared: Entry) -> Entry | None:
        """What the lock gives the package for a dependency that it declares."""
        fitting = [
            each
            for each in self.dependencies(package)
            if each["name"] == declared["name"] and _allows(declared["req"], each["version"])
        ]
        return fitting[0] if len(fitting) == 1 else None


def _entries(value: Any, file: Path) -> list[Entry]:
    if isinstance(value, list) and all(
        isinstance(each, dict) and all(isinstance(each.get(key), str) for key in ("name", "version"))
        for each in value
    ):
        return value
    raise UnknownVersionError(f"{file} has a package without a name or a version")


def _allows(requirement: str, version: str) -> bool:
    """Only the usual requirements, of one part, rule a version out."""
    if not (match := _REQUIREMENT.fullmatch(requirement)):
        return True
    least, actual = version_key(match["version"]).release, version_key(version).release
    first_not_zero = next((place for place, number in enumerate(least, 1) if number), len(least))
    fixed = {"=": len(least), "~": min(len(least), 2), "^": first_not_zero}[match["sign"]]
    return actual[:fixed] == least[:fixed] and actual >= least


def _workspace(question: Question) -> tuple[Path, Entry, list[Path]]:
    """Its root, the project's own package, and the manifests that bear on that."""
    manifest = question.root / _MANIFEST
    if not manifest.is_file():
        raise UnknownVersionError(f"there is no {_MANIFEST} in or above {question.root}")
    manifests = [file for each in question.upwards() if (file := each / _MANIFEST).is_file()]
    command = ["cargo", "metadata", "--no-deps", "--offline", "--format-version=1", "--manifest-path"]
    # From outside, neither the project's rust-toolchain.toml nor its .cargo folder picks a program to run.
    outside = question._replace(root=Path(question.root.anchor))
    metadata = json.loads(outside.ask([*command, str(manifest)], manifests))
    for package in metadata["packages"]:
        if Path(package["manifest_path"]).resolve() == manifest.resolve():
            return Path(metadata["workspace_root"]), package, manifests
    raise UnknownVersionError(f"{manifest} is a workspace, and the code lies in none of its packages")


def _require_published(runtime: Entry, lock: _LockFile) -> None:
    """A runtime's helpers, such as prost-derive, are part of it."""
    manifest = lock.file.with_name(_MANIFEST)
    patches = read_toml(manifest).get("patch", {}).get("crates-io", {})
    patched = {each.get("package", name) for name, each in patches.items() if isinstance(each, dict)}
    helpers = [each for each in lock.dependencies(runtime) if each["name"].startswith(runtime["name"])]
    for crate in (runtime, *helpers):
        if (source := crate.get("source", "a folder")) != _CRATES_IO:
            raise UnknownVersionError(f"{lock.file} takes {crate['name']} from {source}, not from crates.io")
        if crate["name"] in patched - lock.patches:
            raise UnknownVersionError(f"{manifest} patches {crate['name']}, and {lock.file} is older")


def _lock(question: Question) -> Lock:
    workspace, package, inputs = _workspace(question)
    lock = _LockFile(workspace / "Cargo.lock")
    member = lock.member(package["name"])
    # By the names that the code uses. A library's own come last, and so win over those of its tests.
    declared = {
        (each["rename"] or each["name"]).replace("-", "_"): each
        for each in sorted(package["dependencies"], key=lambda each: (not each["kind"], each["kind"]))
    }
    name = question.runtime[0]
    if name not in declared:
        raise UnknownVersionError(f"{package['manifest_path']} does not depend on {name}")
    if not (runtime := lock.choice(member, declared[name])):
        raise UnknownVersionError(
            f"{lock.file} has no one version for {name} {declared[name]['req']}, which {_MANIFEST} asks for"
        )
    if runtime["name"] != name:
        raise UnknownVersionError(f"in {package['manifest_path']}, {name} is the crate {runtime['name']}")
    _require_published(runtime, lock)

    code = "".join(map(read_text, question.files))
    crates: dict[str, Entry] = {}
    for crate, each in declared.items():
        if each.get("path") and f"{crate}::" in code:
            sources = [file for file in own_files(Path(each["path"]), True) if file.suffix == ".rs"]
            crates[crate] = {"files": [str(file) for file in sources]}
            inputs += sources
        elif (chosen := lock.choice(member, each)) and chosen.get("source") == _CRATES_IO:
            crates[crate] = {
                "package": chosen["name"],
                "version": f"={chosen['version']}",
                "features": each["features"],
            }
    return Lock(runtime["version"], lock.file, inputs, {"file": str(lock.file), "crates": crates})


def _stamp(question: Question) -> str:
    for file in question.files:
        if match := re.match(r"// This file is generated by rust-protobuf (\S+)\. ", read_text(file)):
            return match[1]
    return ""


ECOSYSTEM = Ecosystem((_MANIFEST,), _lock, _stamp)
