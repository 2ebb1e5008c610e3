"""The failing findings that a project has accepted."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

from conformance.files import read_text, read_toml, write_atomically
from conformance.model.changes import CHANGES, is_change
from conformance.model.errors import ConformanceError, nearest_or_all
from conformance.model.sites import TRAITS, Site, Traits
from conformance.model.verdicts import Verdict
from conformance.suites.field_list import FieldList
from conformance.validation import Table, read_table, require_known_format

_OPENING = re.compile(r"^(?:[ \t]*#.*\n)*+(?P<header>[ \t]*\[\[[ \t]*accepted[ \t]*\]\])?", re.MULTILINE)
"""An entry's header, with the comments right above it."""
_INLINE = re.compile(r"^[ \t]*accepted[ \t]*=", re.MULTILINE)
_HEADER = """\
# Findings that the gate accepts. `conformance check --accept` writes it, and keeps reasons and comments.
format = 2
"""
FORMAT = 2
_FORMAT_LINE = re.compile(r"^([ \t]*format[ \t]*=[ \t]*)1\b", re.MULTILINE)


Key = tuple[str, Verdict, str, str, str]


def entry_key(runner: str, verdict: Verdict, cause: str, kind: str, suite: str) -> Key:
    """What an entry and the findings that it admits have in common."""
    return runner, verdict, cause, kind, suite if verdict is Verdict.UNSUPPORTED else ""


@dataclass(frozen=True)
class Entry:
    """Admits one cause, on some fields and values, on one runner; if it is `unsupported`, in one suite."""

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
    fields: FieldList | None = None
    """None admits what the entry's own case shows."""
    values: tuple[str, ...] = ()
    """The traits that a value must have."""
    numbers: tuple[int, ...] = ()
    """The only values of an enum that it admits. Empty for any."""
    becomes: tuple[str, ...] = ()
    """The ways in which the value must have been changed."""
    place: str = ""
    """Where the suite lies, seen from the project. Suites in different folders can have one name."""

    def __lt__(self, other: "Entry") -> bool:
        return self._rank < other._rank

    @property
    def _rank(self) -> tuple[object, ...]:
        return (
            self.key,
            self.versions,
            self.values,
            self.becomes,
            self.suite,
            self.type,
            self.check,
            self.input,
        )

    @property
    def traits(self) -> Traits:
        return frozenset([*self.values, *self.becomes])

    def admits(self, site: Site) -> bool:
        """The traits of the site are those of its value, and the ways in which that was changed."""
        is_listed = self.fields is not None and site.field in self.fields
        return is_listed and site.traits >= self.traits and (not self.numbers or site.number in self.numbers)

    def holds_for(self, runner: str, version: str) -> bool:
        return self.runner == runner and (not self.versions or bool(self.versions_for(version)))

    def is_of(self, suite: str, place: str) -> bool:
        return self.place == place if self.place else self.suite == suite

    @property
    def key(self) -> Key:
        return entry_key(self.runner, self.verdict, self.cause, self.kind, self.suite)

    def versions_for(self, version: str) -> list[str]:
        return [each for each in self.versions if f"{version}.".startswith(f"{each}.")]


class _StoredCase(Table, frozen=True):
    suite: str
    type: str
    check: str
    input: str
    argument: str = ""
    place: str = ""


class _OtherFields(Table, frozen=True):
    count: int
    checksums: str


class _StoredEntry(Table, frozen=True):
    runner: str
    verdict: Verdict
    cause: str
    kind: str
    case: _StoredCase
    versions: tuple[str, ...] = ()
    reason: str = ""
    fields: tuple[str, ...] | None = None
    other_fields: _OtherFields | None = None
    values: tuple[str, ...] = ()
    numbers: tuple[int, ...] = ()
    becomes: tuple[str, ...] = ()


class _BaselineFile(Table, frozen=True):
    format: int = 1
    accepted: tuple[dict[str, Any], ...] = ()


def read_baseline(path: Path) -> list[Entry]:
    table = read_toml(path)
    require_known_format(table, FORMAT, path)
    entries = read_table(table, _BaselineFile, path).accepted
    return [_entry(each, f"{path}: entry {number}") for number, each in enumerate(entries, 1)]


def write_baseline(path: Path, entries: Iterable[Entry]) -> None:
    """An entry that stays keeps its text, and with it the comments that people put above and in it."""
    head, written = _blocks(path)
    wanted = sorted(entries)
    gone = {entry: written[entry] for entry in written.keys() - set(wanted)}

    def earlier_text(entry: Entry) -> str:
        """That of the entry which this one takes the place of."""
        alike = sorted(each for each in gone if each.key == entry.key)
        alike.sort(key=lambda each: (each.versions != entry.versions, each.traits != entry.traits))
        return gone.pop(alike[0]) if alike else "[[accepted]]\n"

    blocks = [written.get(entry) or _spelt(entry, earlier_text(entry)) for entry in wanted]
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
    head = _FORMAT_LINE.sub(rf"\g<1>{FORMAT}", head) if "format" in head else head + _HEADER
    return head, dict(zip(entries, blocks, strict=True))


def _spelt(entry: Entry, earlier: str) -> str:
    import tomlkit

    case = tomlkit.inline_table()
    case.update(suite=entry.suite, type=entry.type, check=entry.check, input=entry.input.hex())
    if entry.argument:
        case["argument"] = entry.argument.hex()
    if entry.place:
        case["place"] = entry.place
    others = tomlkit.inline_table()
    if entry.fields and entry.fields.others:
        others.update(count=entry.fields.other_count, checksums=entry.fields.others)
    wanted: dict[str, Any] = {
        "runner": entry.runner,
        "versions": list(entry.versions),
        "verdict": entry.verdict.value,
        "cause": str(entry.cause),
        "kind": entry.kind,
        "fields": list(entry.fields.names) if entry.fields else [],
        "other_fields": others or [],
        "values": list(entry.values),
        "numbers": list(entry.numbers),
        "becomes": list(entry.becomes),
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
    stored = read_table(table, _StoredEntry, where)
    case = stored.case
    if not stored.verdict.is_acceptable:
        others = ", ".join(verdict for verdict in Verdict if verdict.is_acceptable)
        raise ConformanceError(f"{where}: '{stored.verdict}' cannot be accepted; {others} can")
    try:
        data, argument = bytes.fromhex(case.input), bytes.fromhex(case.argument)
    except ValueError:
        raise ConformanceError(f"{where}: the case's bytes are not hexadecimal") from None
    for trait in set(stored.values).difference(TRAITS):
        raise ConformanceError(f"{where}: no sort of value {trait!r}{nearest_or_all(trait, TRAITS)}")
    for change in (each for each in stored.becomes if not is_change(each)):
        raise ConformanceError(f"{where}: no change {change!r}{nearest_or_all(change, CHANGES)}")
    return Entry(
        runner=stored.runner,
        verdict=stored.verdict,
        cause=stored.cause,
        kind=stored.kind,
        versions=stored.versions,
        reason=stored.reason,
        suite=case.suite,
        type=case.type,
        check=case.check,
        input=data,
        argument=argument,
        fields=_fields(stored, where),
        values=stored.values,
        numbers=stored.numbers,
        becomes=stored.becomes,
        place=case.place,
    )


def _fields(stored: _StoredEntry, where: str) -> FieldList | None:
    if stored.other_fields is None:
        return None if stored.fields is None else FieldList(stored.fields)
    fields = FieldList(stored.fields or (), stored.other_fields.checksums)
    with suppress(ValueError):
        if fields.other_count == stored.other_fields.count:
            return fields
    raise ConformanceError(f"{where}: other_fields is damaged; remove it, and run with --accept")
