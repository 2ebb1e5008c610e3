"""The failing findings that a project has accepted."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

from conformance.files import read_text, read_toml, write_atomically
from conformance.model.errors import ConformanceError
from conformance.model.tables import check_format, check_table
from conformance.model.verdicts import Verdict

DEFAULT_BASELINE = "conformance-baseline.toml"
ACCEPTABLE = [verdict for verdict in Verdict if verdict not in (Verdict.IDENTICAL, Verdict.UNEXPLAINED)]

_ENTRY = {
    "runner": str,
    "versions": list[str],
    "verdict": str,
    "cause": str,
    "kind": str,
    "reason": str,
    "case": dict,
}
_CASE = {"suite": str, "type": str, "check": str, "input": str, "argument": str}
_OPENING = re.compile(r"^(?:[ \t]*#.*\n)*+(?P<header>[ \t]*\[\[[ \t]*accepted[ \t]*\]\])?", re.MULTILINE)
"""An entry's header, with the comments right above it."""
_INLINE = re.compile(r"^[ \t]*accepted[ \t]*=", re.MULTILINE)
_HEADER = """\
# Findings that the gate accepts. `conformance check --accept` writes it, and keeps reasons and comments.
format = 1
"""


@dataclass(frozen=True, order=True)
class Entry:
    """Admits one cause, on one kind of field, on one runner."""

    runner: str
    verdict: Verdict
    cause: str
    kind: str
    versions: tuple[str, ...]
    """Versions, or the starts of versions. Empty for any."""
    reason: str
    suite: str
    type: str
    check: str
    input: bytes
    argument: bytes

    @property
    def key(self) -> tuple[str, Verdict, str, str]:
        return self.runner, self.verdict, self.cause, self.kind

    def versions_for(self, version: str) -> list[str]:
        return [each for each in self.versions if f"{version}.".startswith(f"{each}.")]


def read_baseline(path: Path) -> list[Entry]:
    table = read_toml(path)
    check_table(table, {"format": int, "accepted": list[dict]}, path)  # type: ignore[type-arg]
    check_format(table, path)
    return [
        _entry(each, f"{path}: entry {number}") for number, each in enumerate(table.get("accepted", ()), 1)
    ]


def write_baseline(path: Path, entries: Iterable[Entry]) -> None:
    """An entry that stays keeps its text, and with it the comments that people put above and in it."""
    head, written = _blocks(path)
    similar = {entry.key: block for entry, block in written.items()}
    blocks = [
        written.get(entry) or _spelt(entry, similar.get(entry.key, "[[accepted]]\n"))
        for entry in sorted(entries)
    ]
    write_atomically(path, "\n".join(block.strip() + "\n" for block in (head, *blocks) if block).encode())


def _blocks(path: Path) -> tuple[str, dict[Entry, str]]:
    """The text before the first entry, and that of each entry."""
    if not path.exists():
        return _HEADER, {}
    text, entries = read_text(path).replace("\r\n", "\n"), read_baseline(path)
    starts = [match.start() for match in _OPENING.finditer(text) if match["header"]]
    if len(starts) != len(entries) or _INLINE.search(text):
        return _HEADER, {}
    head, *blocks = (text[start:end] for start, end in pairwise([0, *starts, len(text)]))
    return head or _HEADER, dict(zip(entries, blocks, strict=True))


def _spelt(entry: Entry, earlier: str) -> str:
    import tomlkit

    case = tomlkit.inline_table()
    case.update(suite=entry.suite, type=entry.type, check=entry.check, input=entry.input.hex())
    if entry.argument:
        case["argument"] = entry.argument.hex()
    wanted: dict[str, Any] = {
        "runner": entry.runner,
        "versions": list(entry.versions),
        "verdict": entry.verdict.value,
        "cause": entry.cause,
        "kind": entry.kind,
        "reason": entry.reason,
        "case": case,
    }
    document: Any = tomlkit.parse(earlier.strip() + "\n")
    (table,) = document["accepted"]
    for key, value in wanted.items():
        if value == []:
            table.pop(key, None)
        elif table.get(key) != value:
            table[key] = value
    return tomlkit.dumps(document)


def _entry(table: dict[str, Any], where: str) -> Entry:
    check_table(table, _ENTRY, where, required=["runner", "verdict", "cause", "kind", "case"])
    case = table["case"]
    check_table(case, _CASE, f"{where}: case", required=["suite", "type", "check", "input"])
    if table["verdict"] not in ACCEPTABLE:
        raise ConformanceError(
            f"{where}: {table['verdict']!r} cannot be accepted; {', '.join(ACCEPTABLE)} can"
        )
    try:
        data, argument = bytes.fromhex(case["input"]), bytes.fromhex(case.get("argument", ""))
    except ValueError:
        raise ConformanceError(f"{where}: the case's bytes are not hexadecimal") from None
    return Entry(
        runner=table["runner"],
        verdict=Verdict(table["verdict"]),
        cause=table["cause"],
        kind=table["kind"],
        versions=tuple(table.get("versions", ())),
        reason=table.get("reason", ""),
        suite=case["suite"],
        type=case["type"],
        check=case["check"],
        input=data,
        argument=argument,
    )
