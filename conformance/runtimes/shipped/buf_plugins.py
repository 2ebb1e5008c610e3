"""The plugins that a buf.gen.yaml runs, in its versions v1 and v2."""

import os
import re
from pathlib import Path
from typing import Any, NamedTuple

from conformance.files import read_yaml
from conformance.model.errors import ConformanceError

TEMPLATES = ("buf.gen.yaml", "buf.gen.*.yaml", "buf.*.gen.yaml")


class Plugin(NamedTuple):
    name: str
    """Without `protoc-gen-`, its owner or its path: `go`, `es`, `java`."""
    version: str
    """Empty unless the file pins one."""
    options: list[str]
    out: Path


def read_plugins(file: Path) -> list[Plugin]:
    match read_yaml(file):
        case {"plugins": list(entries)} if all(isinstance(each, dict) for each in entries):
            return [_plugin(each, file) for each in entries]
    raise ConformanceError(f"{file}: plugins must be a list of plugins")


def _plugin(entry: dict[str, Any], file: Path) -> Plugin:
    names = (entry.get(key) for key in ("remote", "local", "protoc_builtin", "plugin", "name"))
    if not (words := _words(next(filter(None, names), []))) or not isinstance(entry.get("out"), str):
        raise ConformanceError(f"{file}: each plugin needs a name and an out")
    # A local one may be a command, such as `go run .../protoc-gen-go@v1.36.0`.
    program = next((word for word in words if "protoc-gen-" in word), words[0])
    name, _, version = re.sub(r"[:@]v?(?=[0-9])", "\0", program).partition("\0")
    options = [each.strip() for word in _words(entry.get("opt") or []) for each in word.split(",")]
    out = Path(os.path.normpath(file.parent / entry["out"]))
    return Plugin(name.rpartition("/")[2].removeprefix("protoc-gen-"), version, [*filter(None, options)], out)


def _words(value: Any) -> list[str]:
    return [*map(str, value)] if isinstance(value, list) else [str(value)]
