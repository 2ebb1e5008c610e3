"""What a build's scripts know of a project's generated files."""

import json
import sys
from pathlib import Path
from typing import NamedTuple


class Project(NamedTuple):
    root: Path
    folder: Path
    files: list[Path]
    lock: dict
    version: str
    schema: dict


def shipped():
    """None if the code is generated in this build."""
    if not (facts := json.loads(Path("shipped.json").read_bytes())):
        return None
    root = Path(facts["root"])
    files = [root / name for name in facts["files"]]
    return Project(root, Path(facts["folder"]), files, facts["lock"], facts["version"], facts["schema"])


def refuse(reason):
    sys.exit(f"cannot take this code: {reason}")


def only_one(files, what):
    """Two copies may differ, so neither can stand for the other."""
    first, *others = dict.fromkeys(files)
    if others:
        refuse(f"both {first} and {others[0]} have {what}; name a folder that holds only one of them")
    return first


def read(file):
    return file.read_text(encoding="utf-8-sig", errors="replace")


def write(file, text):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text, encoding="utf-8")
