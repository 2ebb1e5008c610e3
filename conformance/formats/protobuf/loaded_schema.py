"""A protobuf schema, as the engine sees it."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property, lru_cache, partial
from pathlib import Path
from typing import Any, Self

from conformance.formats.protobuf import causes
from conformance.formats.protobuf.codec.annotate import annotate
from conformance.formats.protobuf.codec.dialect import PROTOC, Layout, View
from conformance.formats.protobuf.codec.editing import top
from conformance.formats.protobuf.codec.encode import Writer
from conformance.formats.protobuf.codec.values import (
    Value,
    generated_value,
    read_foreign_value,
    read_message,
    read_value,
)
from conformance.formats.protobuf.compare.diff import diff
from conformance.formats.protobuf.compare.obstacles import explain
from conformance.formats.protobuf.generate.random_values import Descent, Generator
from conformance.formats.protobuf.generate.sweep import Sweep
from conformance.formats.protobuf.reference.batches import Encoded, Reference
from conformance.formats.protobuf.reference.texts import without_overridden_entries
from conformance.formats.protobuf.reference.value_files import ValueReader
from conformance.formats.protobuf.schema.export import export
from conformance.formats.protobuf.schema.loading import Descriptors
from conformance.formats.protobuf.shrink.sites import lone_values, site_at
from conformance.formats.protobuf.suite.examples import Distinct, choice_examples
from conformance.formats.protobuf.suite.record import from_record, to_record
from conformance.formats.protobuf.wire.types import Field, MessageType, Reaches
from conformance.model.agreement import Explanation
from conformance.model.choices import Choices
from conformance.model.differences import Difference, Span
from conformance.model.errors import MalformedError
from conformance.model.evolution import Crossing, Outline
from conformance.model.schema import Carried, Compiled, Compiler, Dialect
from conformance.model.sites import Site
from conformance.model.value_texts import ValueText

_REMEMBERED_VALUES, _LARGEST_REMEMBERED = 1024, 1 << 14
_REMEMBERED_LONG_VALUES = 1


def _is_open(field: Field) -> bool:
    return field.map or field.extension


class ProtobufSchema:
    format = "protobuf"
    root_type = None
    value_suffixes = (".txtpb", ".json", ".textproto", ".pbtxt")

    def __init__(self, descriptors: Descriptors, protoc: Callable[[], Compiler]) -> None:
        self._protoc = protoc
        self.files = descriptors.files
        self.message_types = descriptors.message_types
        self.types = descriptors.named_types
        self.checked_types: Sequence[str] = self.types
        self.writer = Writer(PROTOC)
        self._dialects: dict[str, tuple[View, Writer]] = {}
        self.generator = Generator(lambda: (self.message_types[name] for name in self.types))
        self._reference = Reference(self.files)
        self._remembered = lru_cache(_REMEMBERED_VALUES)(partial(read_value, writer=self.writer))
        self._last_long = lru_cache(_REMEMBERED_LONG_VALUES)(partial(read_value, writer=self.writer))
        self._reaches_open = Reaches(lambda each: any(map(_is_open, each.fields.values())))
        self._value_reader = ValueReader(self.message_types, self._reference, self.writer, protoc)

    @cached_property
    def all_types(self) -> Sequence[str]:
        return [
            name for name, message in self.message_types.declarations.items() if not message.options.map_entry
        ]

    def parse(self, type_name: str, text: str, suffix: str) -> Value:
        return self.parse_all([ValueText(type_name, text, suffix)])[0]

    def parse_all(self, texts: Sequence[ValueText]) -> Sequence[Value]:
        return self._value_reader.read(texts)

    def compiled(self, value: Value) -> Compiled | None:
        return value.compiled

    def is_same_encoding(self, value: Value, ours: bytes, compilers: bytes) -> bool:
        if value.compiled and ours != compilers:
            with suppress(MalformedError):
                compilers = without_overridden_entries(value.message_type, compilers)
        return ours == compilers

    def show(self, type_name: str, value: Value) -> str:
        return value.text

    def encode(self, type_name: str, value: Value, dialect: Dialect | None = None) -> bytes:
        if not dialect:
            return value.encoded
        view, writer = self._speak(dialect)
        return writer.write(view[type_name], value.encoded)

    def decode(self, type_name: str, data: bytes) -> Value:
        return read_foreign_value(self.message_types[type_name], data, self.writer)

    def value_of(self, message_type: MessageType, data: bytes) -> Value:
        """Several checks take the same values in turn. Raises MalformedError."""
        if len(data) > _LARGEST_REMEMBERED:
            return self._last_long(message_type, data)
        return self._remembered(message_type, data)

    def reference(self, values: Sequence[tuple[str, Value]], compiler: Compiler) -> Sequence[Encoded]:
        return self._reference.encode([value for _, value in values], compiler)

    def diff(
        self, type_name: str, first: bytes, second: bytes, dialect: Dialect | None = None
    ) -> Sequence[Difference]:
        message_type = self.message_types[type_name]
        for data in (first, second):
            read_message(message_type, data)
        return diff(self._speak(dialect)[0][type_name] if dialect else message_type, first, second)

    def annotate(self, type_name: str, data: bytes) -> Iterator[Span]:
        return annotate(self.message_types[type_name], data)

    def focus(self, types: Sequence[str]) -> None:
        self.checked_types = types
        for name in ("_sweep", "_brief_sweep", "_fields_by_name", "_open_orders"):
            self.__dict__.pop(name, None)

    def sweep_length(self, type_name: str, brief: bool = False) -> int:
        return len((self._brief_sweep if brief else self._sweep).steps(self.message_types[type_name]))

    def brief_step(self, type_name: str, choices: Choices, index: int) -> bytes:
        return self._brief_sweep.steps(self.message_types[type_name])[index]

    def generate(self, type_name: str, choices: Choices, index: int | None = None) -> Value:
        message_type = self.message_types[type_name]
        if index is not None and index < len(steps := self._sweep.steps(message_type)):
            return generated_value(message_type, steps[index], self.writer)
        return generated_value(message_type, self.generator.message(message_type, choices), self.writer)

    def places(self, type_name: str) -> Iterator[tuple[MessageType, Descent]]:
        return self._sweep.places(self.message_types[type_name])

    def fields(self, type_name: str) -> Collection[str]:
        message_types = self._sweep.reached.get(
            self.message_types[type_name], [self.message_types[type_name]]
        )
        return {
            field.descriptor.full_name
            for message_type in message_types
            if not message_type.entry
            for field in message_type.fields.values()
        }

    def fields_in(self, type_name: str, value: Value) -> Collection[str]:
        found: set[str] = set()
        pending = [value.message]
        while pending:
            for field, content in pending.pop().ListFields():
                found.add(field.full_name)
                if (inner := field.message_type) is None:
                    continue
                if not inner.GetOptions().map_entry:
                    pending += content if field.is_repeated else [content]
                elif inner.fields_by_number[2].message_type:
                    pending += content.values()
        return found

    def types_in(self, type_name: str, data: bytes) -> Collection[str]:
        return {site.message_type.name for site in top(self.message_types[type_name], data).walk()}

    def site_of(self, type_name: str, value: Value, difference: Difference) -> Site:
        return site_at(value.message_type, value.encoded, difference.path, difference.kind)

    def lone_values(
        self, type_name: str, value: Value, kind: str
    ) -> Iterator[tuple[Site, Callable[[], bytes]]]:
        return lone_values(self.generator, value.message_type, value.encoded, kind)

    def open_orders(self) -> Mapping[str, set[str]]:
        return self._open_orders

    def reaches_open_order(self, type_name: str) -> bool:
        return self._reaches_open[self.message_types[type_name]]

    def has_open_order(self, type_name: str, value: Value) -> bool:
        if not self.reaches_open_order(type_name):
            return False
        fields = self.fields_in(type_name, value)
        return any(not each.isdisjoint(fields) for each in self._open_orders.values())

    def explain(self, cause: str, field: str) -> Explanation:
        return (
            explain(cause, *self._fields_by_name[field]) if field in self._fields_by_name else Explanation()
        )

    def options_of(self, field: str) -> Collection[str]:
        if field not in self._fields_by_name:
            return ()
        descriptor = self._fields_by_name[field][1].descriptor
        file = next(each for each in self.files.file if each.name == descriptor.file.name)
        found = [f"syntax={file.syntax or 'proto2'}"]
        if (name := "google.protobuf.FieldOptions") in self.message_types.declarations:
            # Only the schema's own class of options knows its extensions.
            options = self.message_types[name].message_class()
            options.ParseFromString(descriptor.GetOptions().SerializeToString())
            found += [
                f"{option.full_name}={str(value).lower() if isinstance(value, bool) else value}"
                for option, value in options.ListFields()
                if option.is_extension
            ]
        return found

    def outline(self) -> Outline:
        from conformance.formats.protobuf.evolve.declarations import outline

        return outline(self.files, self.types)

    def crossing(self, reader: Self, roots: Mapping[str, str], is_older: bool) -> Crossing:
        from conformance.formats.protobuf.evolve.crossing import ProtobufCrossing

        message_types = {
            self.message_types[ours]: reader.message_types[theirs] for ours, theirs in roots.items()
        }
        return ProtobufCrossing(self.generator, message_types, is_older)

    def to_record(self) -> Mapping[str, Any]:
        return to_record(self.files.file, self.types, self.message_types.pool)

    def from_record(self, record: Mapping[str, Any], path: Path) -> "ProtobufSchema":
        return ProtobufSchema(from_record(record, self.files.file, path), self._protoc)

    def layout(self, type_name: str) -> Mapping[str, str]:
        fields = self.message_types[type_name].fields.values()
        return {field.name: f"{field.number} {field.kind} {field.repeated}" for field in fields}

    def carry(
        self, text: str, suffix: str, type_name: str, heir: Self, renamed: Mapping[str, str]
    ) -> Carried:
        from conformance.formats.protobuf.suite.carrying import Carrier

        carrier = Carrier(heir.generator, renamed, is_json=suffix == ".json")
        new_type = heir.message_types[renamed.get(type_name, type_name)]
        return Carried(carrier.carry(self.message_types[type_name], new_type, text), tuple(carrier.dropped))

    def distinct(self, type_name: str, value: Value) -> Value:
        message = value.message_type.message_class.FromString(value.encoded)
        Distinct().fill(message)
        return generated_value(value.message_type, message.SerializeToString(), self.writer)

    def choice_examples(self, types: Sequence[str]) -> Iterator[tuple[str, str, Value]]:
        for root, title, data in choice_examples(
            self.generator, [self.message_types[each] for each in types]
        ):
            yield root.name, title, generated_value(root, data, self.writer)

    def export(self, folder: Path) -> Mapping[str, Any]:
        return export(self.files, folder)

    def _speak(self, dialect: Dialect) -> tuple[View, Writer]:
        if (key := repr(dialect)) not in self._dialects:
            layout = Layout.of(dialect)
            self._dialects[key] = View(self.message_types, layout), Writer(layout)
        return self._dialects[key]

    @cached_property
    def _fields_by_name(self) -> Mapping[str, tuple[MessageType, Field]]:
        """Of the types that the checked ones reach."""
        return {
            field.descriptor.full_name: (message_type, field)
            for reached in self._sweep.reached.values()
            for message_type in reached
            for field in message_type.fields.values()
        }

    @cached_property
    def _open_orders(self) -> Mapping[str, set[str]]:
        """Some runtimes keep extensions as unknown fields."""
        maps = {name for name, (_, field) in self._fields_by_name.items() if field.map}
        extensions = {name for name, (_, field) in self._fields_by_name.items() if field.extension}
        return {causes.MAP_ORDER: maps, causes.EXTENSION_ORDER: extensions, causes.UNKNOWN_ORDER: extensions}

    @cached_property
    def _sweep(self) -> Sweep:
        return Sweep(self.generator, [self.message_types[name] for name in self.checked_types])

    @cached_property
    def _brief_sweep(self) -> Sweep:
        return Sweep(self.generator, [self.message_types[name] for name in self.checked_types], brief=True)
