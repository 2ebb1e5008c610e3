"""Go: the version that `go list -m` selects, with the project's replaces, workspace and vendor folder."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from conformance.files import read_bytes, write_atomically
from conformance.repository import own_files
from conformance.runtimes.catalog.manifest import without_v
from conformance.runtimes.install import cache
from conformance.runtimes.shipped.locks.ecosystem import Ecosystem, Lock, Question, UnknownVersionError

_ALONE = {"GOWORK": "off", "GOFLAGS": "-mod=readonly"}
_VTPROTOBUF = "github.com/planetscale/vtprotobuf"
_STAMP = re.compile(rb"^//\s+protoc-gen-go(?:-vtproto version:)?\s+v([0-9]\S*)", re.MULTILINE)


def _lock(question: Question) -> Lock:
    go_mod = question.root / "go.mod"
    if not go_mod.is_file():
        raise UnknownVersionError(f"there is no go.mod in {question.root}")
    go_work = _workspace(question)
    modules = _local_modules(question, go_work)
    manifests = [*filter(None, [go_work]), *(each / "go.mod" for each in modules)]
    vendor = (go_work or go_mod).with_name("vendor")
    inputs = [*manifests, *(each.with_name("go.sum") for each in manifests), vendor / "modules.txt"]
    inputs = [file for file in inputs if file.is_file()]

    if (vendor / "modules.txt").is_file():
        env = {"GOWORK": str(go_work or "off"), "GOFLAGS": "-mod=vendor"}
    else:
        env = {**_ALONE, "GOWORK": str(_copy_of(go_work, question))} if go_work else _ALONE
    for name in question.runtime:
        if (listed := _listed(name, question, inputs, env)).get("Version"):
            folders = [*(each for each in modules if each != question.root), vendor / name]
            sources = [file for folder in folders if folder.is_dir() for file in _go_files(folder)]
            facts = {"module": name, "selected": listed["Version"]}
            return Lock(_version(listed), go_work or go_mod, [*inputs, *sources], facts)
    # Before 0.6, all of vtprotobuf is in the code that it generates, which imports nothing of it.
    if question.runtime[0] == _VTPROTOBUF and (stamp := _stamp(question)):
        return Lock(stamp, question.files[0], inputs, {"module": _VTPROTOBUF})
    raise UnknownVersionError(f"{go_mod} does not require it")


def _listed(module: str, question: Question, inputs: list[Path], env: dict[str, str]) -> dict[str, Any]:
    """With -e, a module that is not required is no error. But Go then gives no answer on other errors."""
    command = ["go", "list", "-m", "-json"]
    answer = question.ask([*command, "-e", module], inputs, env) or question.ask(
        [*command, module], inputs, env
    )
    listed: dict[str, Any] = json.loads(answer)
    return listed


def _version(listed: dict[str, Any]) -> str:
    """A folder that replaces a module has no version, so the required one is marked."""
    replacement = listed.get("Replace", listed)
    version = without_v(replacement.get("Version") or listed["Version"]).removesuffix("+incompatible")
    return version if replacement.get("Version") else f"{version}+replaced"


def _workspace(question: Question) -> Path | None:
    """The nearest go.work, if it uses the project."""
    for folder in (question.root, *question.root.parents):
        if (file := folder / "go.work").is_file():
            return file if question.root.resolve() in _used(file, question) else None
    return None


def _parsed(file: Path, question: Question) -> dict[str, Any]:
    command = ["go", file.suffix.removeprefix("."), "edit", "-json", str(file)]
    parsed: dict[str, Any] = json.loads(question.ask(command, [file], _ALONE))
    return parsed


def _used(go_work: Path, question: Question) -> list[Path]:
    return [(go_work.parent / each["DiskPath"]).resolve() for each in _parsed(go_work, question)["Use"] or ()]


def _local_modules(question: Question, go_work: Path | None) -> list[Path]:
    """The folders of the modules that are built where they lie: those in use, and their replacements."""
    used = _used(go_work, question) if go_work else [question.root]
    replacements = [
        (file.parent / each["New"]["Path"]).resolve()
        for file in (*filter(None, [go_work]), *(folder / "go.mod" for folder in used))
        if file.is_file()
        for each in _parsed(file, question).get("Replace") or ()
        if "Version" not in each["New"]
    ]
    return list(dict.fromkeys([*used, *replacements]))


def _copy_of(go_work: Path, question: Question) -> Path:
    """Even `go list` writes a go.work.sum beside the go.work that it reads."""
    parsed = _parsed(go_work, question)
    lines = [f"go {parsed.get('Go', '1.18')}", *(f"use {_quoted(each)}" for each in _used(go_work, question))]
    for each in parsed.get("Replace") or ():
        old, new = each["Old"], each["New"]
        target = " ".join(new.values()) if "Version" in new else _quoted(go_work.parent / new["Path"])
        lines.append(f"replace {' '.join(old.values())} => {target}")
    copy = cache.place("locks", "workspace", lines) / "go.work"
    write_atomically(copy, "".join(f"{line}\n" for line in lines).encode())
    return copy


def _quoted(path: Path) -> str:
    return json.dumps(str(path), ensure_ascii=False)


def _go_files(folder: Path) -> Iterator[Path]:
    return (file for file in own_files(folder, with_ignored=True) if file.suffix == ".go")


def _stamp(question: Question) -> str:
    """Empty unless the files agree."""
    stamps = {match[1].decode() for file in question.files if (match := _STAMP.search(read_bytes(file)))}
    return stamps.pop() if len(stamps) == 1 else ""


ECOSYSTEM = Ecosystem(("go.mod",), _lock, _stamp)
