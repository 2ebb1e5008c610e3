"""Holds an encoding to a canonical form: names the rules that it breaks, and writes it again."""

from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from conformance.formats.protobuf.canonical_rules import Rules
from conformance.formats.protobuf.dialect import PROTOC
from conformance.formats.protobuf.locating import record_path
from conformance.formats.protobuf.map_finder import MapFinder
from conformance.formats.protobuf.reading import UNKNOWN, entry_key, read_field, read_level
from conformance.formats.protobuf.shapes import Field, Reach, Shape
from conformance.formats.protobuf.values import read_message
from conformance.formats.protobuf.wire import LENGTH, Record
from conformance.formats.protobuf.writing import Writer
from conformance.model.verdicts import Difference, Verdict, below

_DETAILS = {
    "field-order": "it is written after a field that it must precede",
    "duplicate-field": "it is written more than once, or beside another member of its oneof",
    "explicit-default": "a default value must be left out",
    "unpacked-repeated": "the elements must be packed",
    "packed-repeated": "the elements must not be packed",
    "split-packed": "the elements must be in one packed run",
    "overlong-varint": "a tag, length or number is not written as its type's shortest varint",
    "map-order": "the entries must be sorted by key",
    "map-entry-defaults": "an entry must have both its key and its value",
    "unknown-field": "the schema has no such field, wire type or enum number",
    "map": "maps are forbidden",
}
_BEYOND_REPAIR = ("unknown-field", "map")
_PACKING = {"packed-repeated", "unpacked-repeated", "split-packed"}


class Canonical(NamedTuple):
    broken: list[Difference]
    """One for each rule and field, at its first place. Empty if the bytes are canonical."""
    data: bytes | None
    """The canonical encoding; None if it would lack some of the data."""


class _Breach(NamedTuple):
    rule: str
    shape: Shape
    number: int


class Form:
    def __init__(self, rules: Rules, maps: MapFinder) -> None:
        self.rules = rules
        self._maps = maps
        self._writer = Writer(rules.layout)
        self._ranks: dict[Shape, dict[int, int]] = {}
        self._uncovered = Reach(lambda shape: not rules.covers(shape))
        self._departs = Reach(self._departs_from_package)

    def obstacle(self, shape: Shape) -> str:
        """Why the form is not defined for this type, if it is not."""
        return f"{self.rules.name} is defined only for {self.rules.scope}" if self._uncovered[shape] else ""

    def examine(self, shape: Shape, data: bytes) -> Canonical:
        """Raises MalformedError."""
        written, is_canonical = self._rewritten(shape, data)
        paths: dict[_Breach, str] = {}
        counts: Counter[_Breach] = Counter()
        if not is_canonical:
            for breach, path in self._breaches(shape, data, ""):
                paths.setdefault(breach, path)
                counts[breach] += 1
        broken = [self._broken(breach.rule, paths[breach], count) for breach, count in counts.items()]
        if not (is_canonical or broken):
            broken = [
                Difference(Verdict.NONCANONICAL, "layout", "", self.rules.name, "not the canonical bytes")
            ]
        return Canonical(broken, None if any(each.cause in _BEYOND_REPAIR for each in broken) else written)

    def _broken(self, rule: str, path: str, count: int) -> Difference:
        more = f" (and {count - 1:,} more like it)" if count > 1 else ""
        return Difference(Verdict.NONCANONICAL, rule, path, self.rules.name, _DETAILS[rule] + more)

    def _rewritten(self, shape: Shape, data: bytes) -> tuple[bytes, bool]:
        """The known fields in this form's layout, and whether the data is that and breaks no ban."""
        message = read_message(shape, data)
        message.DiscardUnknownFields()
        written = message.SerializePartialToString(deterministic=True)
        del message  # It takes many times the room of its bytes.
        has_map = self._maps.holds_map(shape, written)
        if has_map or self._departs[shape]:
            written = self._writer.write(shape, written)
        return written, written == data and not (has_map and self.rules.forbids_maps)

    def _departs_from_package(self, shape: Shape) -> bool:
        layout = self.rules.layout
        return layout.ranks(shape) != PROTOC.ranks(shape) or any(
            field.extension or (field.packable and layout.packs(field) != field.packed)
            for field in shape.fields.values()
        )

    def _breaches(self, shape: Shape, data: bytes, path: str) -> Iterator[tuple[_Breach, str]]:
        level = read_level(shape, data)
        if shape not in self._ranks:
            self._ranks[shape] = self.rules.layout.ranks(shape)
        ranks = self._ranks[shape]
        known = [number for number in level.order if number != UNKNOWN]
        rules = [("field-order", late) for early, late in pairwise(known) if ranks[late] < ranks[early]]
        rules += [quirk for quirk in level.quirks if quirk[0] == "duplicate-field"]
        if shape.entry:
            rules += [("map-entry-defaults", number) for number in shape.fields if number not in known]
        for each in level.records.pop(UNKNOWN, ()):
            yield _Breach("unknown-field", shape, each[0]), below(path, f"#{each[0]}")
        for number, records in level.records.items():
            rules += [(rule, number) for rule in self._field_rules(shape.fields[number], records)]
        for rule, number in rules:
            yield _Breach(rule, shape, number), below(path, shape.fields[number].name)
        for number, records in level.records.items():
            if (field := shape.fields[number]).nested:
                for index, each in enumerate(records):
                    if self._is_suspect(field, each[2]):
                        yield from self._breaches(field.shape, each[2], record_path(path, shape, each, index))

    def _is_suspect(self, field: Field, body: bytes) -> bool:
        """The `protobuf` package clears a message much faster than a walk through it would."""
        return field.map or not self._rewritten(field.shape, body)[1]

    def _field_rules(self, field: Field, records: list[Record]) -> list[str]:
        quirks: set[str] = set()
        read_field(field, records, quirks)
        if "split-message" in quirks:
            quirks = quirks - {"split-message"} | {"duplicate-field"}
        if field.packable:
            quirks = quirks - _PACKING | self._packing_rules(field, records)
        elif field.map and self.rules.forbids_maps:
            quirks.add("map")
        elif field.map:
            keys = [entry_key(field, each[2]) for each in records]
            if keys != sorted(keys, key=self.rules.layout.key_order(field.map_key.kind)):
                quirks.add("map-order")
        return sorted(quirks)

    def _packing_rules(self, field: Field, records: list[Record]) -> set[str]:
        runs = [body for _, wire, body, _ in records if wire == LENGTH]
        if not self.rules.layout.packs(field):
            return {"packed-repeated"} if runs else set()
        broken = {"unpacked-repeated": len(runs) < len(records), "split-packed": len(runs) > 1}
        return {rule for rule, is_broken in broken.items() if is_broken}
