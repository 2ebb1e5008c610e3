"""Rewrites a value file, in text format or ProtoJSON, from one version of its type to the next."""

import json
from collections.abc import Mapping
from contextlib import suppress

from google.protobuf import any_pb2, json_format, text_encoding, text_format
from google.protobuf.message import DecodeError

from conformance.formats.protobuf.evolve.pairing import Pairing
from conformance.formats.protobuf.generate.random_values import ANY, Generator
from conformance.formats.protobuf.wire.types import Field, MessageType
from conformance.model.value_tree import Member, Node, read_tree


class Carrier:
    def __init__(self, generator: Generator, renamed: Mapping[str, str], is_json: bool) -> None:
        """`generator` is the new version's. `renamed` has the new names of types."""
        self.dropped: list[str] = []
        """The fields whose values have no place in the new version."""
        self._generator = generator
        self._renamed = renamed
        self._is_json = is_json
        self._pairing = Pairing(is_older=True)

    def carry(self, old: MessageType, new: MessageType, text: str) -> str:
        before, root, after = read_tree(text, braces=self._is_json)
        return before + self._message(old, new, root) + after

    def _message(self, old: MessageType, new: MessageType, node: Node) -> str:
        if old.name == new.name == ANY:
            return self._any(old, new, node)
        if self._is_json and (old.name.startswith("google.protobuf.") or not node.is_object):
            return node.text
        fields = {key: field for field in old.fields.values() for key in _keys(field)}
        taken: set[Field] = set()
        edits: dict[int, tuple[str, str] | None] = {}
        for member in node.members:
            if not (field := fields.get(member.name)):
                edits[id(member)] = member.key, member.value.text
                continue
            heir = self._heir(old, new, field)
            edit = self._field(new, field, heir, member) if heir and not _collides(heir, taken) else None
            if heir and edit:
                taken.add(heir)
            else:
                self.dropped.append(field.descriptor.full_name)
            edits[id(member)] = edit
        missing = [field for field in new.fields.values() if field.required and field not in taken]
        return node.edited(lambda member: edits[id(member)], [self._simplest(new, each) for each in missing])

    def _heir(self, old: MessageType, new: MessageType, field: Field) -> Field | None:
        """A value follows its field's name if that has moved, and otherwise its number."""
        match = self._pairing[old, new]
        if field.number in match.moved:
            return match.moved[field.number]
        heir = new.fields.get(field.number)
        return None if heir in match.moved.values() else heir

    def _field(self, new: MessageType, field: Field, heir: Field, member: Member) -> tuple[str, str] | None:
        key = member.key if member.name in _keys(heir) else member.key_for(self._key(field, heir, member))
        if field.nested != heir.nested:
            return None
        if self._is_json and field.map and heir.map:
            ours, theirs = field.map_value, heir.map_value
            value = member.value.edited(lambda entry: (entry.key, self._item(ours, theirs, entry.value)))
        else:
            value = member.value.each_edited(lambda item: self._item(field, heir, item))
        if self._is_json and heir.repeated and not (field.repeated or heir.map):
            value = f"[{value}]"
        return (key, value) if self._fits(new, f"{key}: {value}") else None

    def _key(self, field: Field, heir: Field, member: Member) -> str:
        name, json_name, *group_name = _keys(heir)
        if self._is_json:
            return name if member.name == field.name != field.descriptor.json_name else json_name
        return group_name[0] if group_name else name

    def _item(self, field: Field, heir: Field, node: Node) -> str:
        if field.nested and heir.nested:
            return self._message(field.message_type, heir.message_type, node)
        ours, theirs, name = field.descriptor.enum_type, heir.descriptor.enum_type, node.text.strip('"')
        if not ours or name not in ours.values_by_name or (theirs and name in theirs.values_by_name):
            return node.text
        number = ours.values_by_name[name].number
        value = theirs.values_by_number.get(number) if theirs else None
        return node.text.replace(name, value.name) if value else str(number)

    def _any(self, old: MessageType, new: MessageType, node: Node) -> str:
        """Its content is spelt as a message, under the URL of that message's type."""
        typed = next((each for each in node.members if each.name.startswith(("@type", "["))), None)
        if typed is None:
            return node.text if self._is_json else self._raw_any(old, new, node)
        url = typed.value.text if self._is_json else typed.key
        name = url.rpartition("/")[2].strip('"] ')
        heir = self._renamed.get(name, name)
        if name not in old.message_types.declarations or heir not in new.message_types.declarations:
            return node.text
        ours, theirs, url = old.message_types[name], new.message_types[heir], heir.join(url.rsplit(name, 1))
        if not self._is_json:
            return node.edited(lambda member: (url, self._message(ours, theirs, member.value)))
        typed.value.text = url
        return node.text if name == ANY else self._message(ours, theirs, node)

    def _raw_any(self, old: MessageType, new: MessageType, node: Node) -> str:
        """Its content is spelt as `type_url` and the bytes of `value`."""
        spelt = " ".join(f"{each.key}: {each.value.text}" for each in node.members)
        try:
            held = text_format.Parse(spelt, any_pb2.Any())
        except text_format.Error:
            return node.text
        name = held.type_url.rpartition("/")[2]
        heir = self._renamed.get(name, name)
        if name not in old.message_types.declarations or heir not in new.message_types.declarations:
            return node.text
        data = self._bytes(old.message_types[name], new.message_types[heir], held.value)
        edits = {"type_url": (held.type_url.removesuffix(name) + heir).encode()} if heir != name else {}
        edits |= {"value": data} if data != held.value else {}
        texts = {key: f'"{text_encoding.CEscape(value, False)}"' for key, value in edits.items()}
        added = (
            [f"value: {texts['value']}"]
            if "value" in texts and "value" not in (each.name for each in node.members)
            else []
        )
        return node.edited(lambda member: (member.key, texts.get(member.name, member.value.text)), added)

    def _bytes(self, old: MessageType, new: MessageType, data: bytes) -> bytes:
        """They stay as they are if they are malformed, or mean the same to the new version."""

        def spell(message_type: MessageType, encoded: bytes) -> str:
            message = message_type.message_class.FromString(encoded)
            return text_format.MessageToString(message, descriptor_pool=message_type.message_types.pool)

        carrier = Carrier(self._generator, self._renamed, is_json=False)
        try:
            text = carrier.carry(old, new, spell(old, data))
            carried = text_format.Parse(text, new.message_class(), descriptor_pool=new.message_types.pool)
        except (DecodeError, text_format.Error, ValueError):
            return data
        encoded: bytes = carried.SerializePartialToString(deterministic=True)
        with suppress(DecodeError):
            if spell(new, data) == spell(new, encoded):
                return data
        self.dropped += carrier.dropped
        known = old.message_class.FromString(data)
        size = len(known.SerializePartialToString())
        known.DiscardUnknownFields()
        if len(known.SerializePartialToString()) < size:
            self.dropped.append(f"the unknown fields of {old.name}")
        return encoded

    def _fits(self, message_type: MessageType, member: str) -> bool:
        message, pool = message_type.message_class(), message_type.message_types.pool
        try:
            if self._is_json:
                json_format.Parse(f"{{{member}}}", message, descriptor_pool=pool)
            else:
                text_format.Parse(member, message, descriptor_pool=pool)
        except (json_format.Error, text_format.Error, ValueError):
            return False
        return True

    def _simplest(self, message_type: MessageType, field: Field) -> str:
        message = message_type.message_class.FromString(self._generator.least(message_type)[field.number])
        if self._is_json:
            return json.dumps(json_format.MessageToDict(message))[1:-1]
        return text_format.MessageToString(message, as_one_line=True)


def _keys(field: Field) -> list[str]:
    """Its name, its name in JSON, and for a group its type's name."""
    descriptor = field.descriptor
    if field.extension:
        return [f"[{descriptor.full_name}]"] * 2
    is_group = field.kind == "group" and descriptor.message_type.name.lower() == field.name
    return [field.name, descriptor.json_name, *([descriptor.message_type.name] if is_group else [])]


def _collides(field: Field, taken: set[Field]) -> bool:
    if field in taken:
        return not field.repeated
    return field.oneof is not None and any(each.oneof == field.oneof for each in taken)
