"""Spells a message in the notation. It goes by the wire records, so no runtime has a say in it."""

from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from conformance.formats.protobuf.codec.decode import UNKNOWN, entry_key, read_level
from conformance.formats.protobuf.wire.records import LENGTH, WireRecord, elements, split
from conformance.formats.protobuf.wire.scalars import SCALARS
from conformance.formats.protobuf.wire.types import Field, MessageType
from conformance.model.notation import ABSENT, NULL

_Spell = Callable[[bytes], str]


class _Plan(NamedTuple):
    absent: list[str]
    """Each field's name and what a program sees of it when it is absent, in the order of the schema."""
    fields: dict[int, tuple[int, Field, _Spell]]
    """By number: the field's place, the field, and what spells one of its bodies."""


class Speller:
    """Raises UnicodeDecodeError for a string that is not UTF-8, which few languages can hold."""

    def __init__(self, is_report: bool) -> None:
        """A report has every field. Values to build from have only those that are set, with maps reversed."""
        self._is_report = is_report
        self._plans: dict[MessageType, _Plan] = {}

    def spell(self, message_type: MessageType, data: bytes) -> str:
        absent, fields = self._plans.get(message_type) or self._plan(message_type)
        parts = absent.copy() if self._is_report else [""] * len(absent)
        for number, records in read_level(message_type, data).records.items():
            if number != UNKNOWN:
                place, field, spell = fields[number]
                content = self._many(field, records, spell) if field.repeated else spell(records[-1][2])
                parts[place] = f"{field.name} {content} "
        return f"{{ {''.join(parts)}}}"

    def _many(self, field: Field, records: list[WireRecord], spell: _Spell) -> str:
        bodies = [each[2] for each in records]
        if field.map:
            if len(bodies) > 1:  # Of entries with one key, the last counts.
                bodies = list({entry_key(field, body): body for body in bodies}.values())
            return f"< {' '.join(map(spell, bodies if self._is_report else bodies[::-1]))} >"
        if field.packable and any(each[1] == LENGTH for each in records):
            bodies = elements(field.wire, b"".join(bodies))
        return f"[ {' '.join(map(spell, bodies))} ]"

    def _plan(self, message_type: MessageType) -> _Plan:
        fields = {
            field.number: (place, field, self._speller(field))
            for place, field in enumerate(message_type.fields.values())
        }
        absent = [f"{field.name} {_absent(field, spell)} " for _, field, spell in fields.values()]
        return self._plans.setdefault(message_type, _Plan(absent, fields))

    def _speller(self, field: Field) -> _Spell:
        if field.map:
            return self._entry_speller(field)
        if field.nested:
            # A long list repeats one message, and so do the steps of a sweep.
            return lru_cache(maxsize=1)(lambda body: self.spell(field.message_type, body))
        read = SCALARS[field.kind].read
        if field.kind == "enum":
            names = {value.number: value.name for value in reversed(field.descriptor.enum_type.values)}
            return lambda body: f"e:{(number := read(body))}:{names.get(number, '')}"
        return _SCALARS.get(field.kind) or (lambda body: str(read(body)))

    def _entry_speller(self, field: Field) -> _Spell:
        key, value = field.map_key, field.map_value
        spell_key, spell_value = self._speller(key), self._speller(value)

        def spell(entry: bytes) -> str:
            bodies = {1: key.zero, 2: value.zero} | {each[0]: each[2] for each in split(entry)}
            return f"{spell_key(bodies[1])} {spell_value(bodies[2])}"

        return spell


def _string(body: bytes) -> str:
    body.decode()
    return f"s:{body.hex()}"


_SCALARS: dict[str, _Spell] = {
    "string": _string,
    "bytes": lambda body: f"b:{body.hex()}",
    "bool": lambda body: "true" if SCALARS["bool"].read(body) else "false",
    "float": lambda body: f"f:{body[::-1].hex()}",
    "double": lambda body: f"d:{body[::-1].hex()}",
}


def _absent(field: Field, spell: _Spell) -> str:
    if field.repeated:
        return "< >" if field.map else "[ ]"
    if field.nested:
        return NULL
    if field.implicit:
        return spell(field.zero)
    default = field.descriptor.default_value
    if field.kind == "string":  # A proto2 default need not be UTF-8.
        return f"{ABSENT}s:{(default.encode() if isinstance(default, str) else default).hex()}"
    return ABSENT + spell(SCALARS[field.kind].write(default))
