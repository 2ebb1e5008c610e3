"""A protobuf schema, as the engine sees it."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from conformance.formats.protobuf.annotate import annotate
from conformance.formats.protobuf.canonical_probes import CanonicalProbes
from conformance.formats.protobuf.dialect import PROTOC, Layout, View
from conformance.formats.protobuf.diff import diff
from conformance.formats.protobuf.export import export
from conformance.formats.protobuf.generation import Generator
from conformance.formats.protobuf.loading import Descriptors
from conformance.formats.protobuf.protojson import read_json
from conformance.formats.protobuf.reference import Encoded, Reference
from conformance.formats.protobuf.sweep import Sweep
from conformance.formats.protobuf.values import (
    Value,
    generated_value,
    read_foreign_value,
    read_message,
    read_text,
    read_value,
)
from conformance.formats.protobuf.writing import Writer
from conformance.model.evolution import Crossing
from conformance.model.format import Choices, Compiler, Dialect
from conformance.model.verdicts import Difference, Span


class ProtobufSchema:
    format = "protobuf"
    root_type = None
    value_suffixes = (".txtpb", ".json", ".textproto", ".pbtxt")

    def __init__(self, descriptors: Descriptors) -> None:
        self.files = descriptors.files
        self.shapes = descriptors.shapes
        self.types = descriptors.named_types
        self._focus: Sequence[str] = self.types
        self._writer = Writer(PROTOC)
        self._dialects: dict[str, tuple[View, Writer]] = {}
        self._generator = Generator(lambda: (self.shapes[name] for name in self.types))
        self._reference = Reference(self.files)
        self.probes = CanonicalProbes(self.shapes, self._generator, self._writer, self.files)

    @cached_property
    def all_types(self) -> Sequence[str]:
        return [name for name, message in self.shapes.declarations.items() if not message.options.map_entry]

    def parse(self, type_name: str, text: str, suffix: str) -> Value:
        shape = self.shapes[type_name]
        is_json = suffix == ".json" if suffix else text.lstrip().startswith("{")
        message = read_json(shape, text) if is_json else read_text(shape, text)
        value = read_value(shape, message.SerializePartialToString(), self._writer)
        if "-nan" not in text.lower():
            value.source = None
        return value

    def show(self, type_name: str, value: Value) -> str:
        return value.text

    def encode(self, type_name: str, value: Value, dialect: Dialect | None = None) -> bytes:
        if not dialect:
            return value.encoded
        view, writer = self._speak(dialect)
        return writer.write(view[type_name], value.encoded)

    def decode(self, type_name: str, data: bytes) -> Value:
        return read_foreign_value(self.shapes[type_name], data, self._writer)

    def reference(self, values: Sequence[tuple[str, Value]], compiler: Compiler) -> Sequence[Encoded]:
        return self._reference.encode([value for _, value in values], compiler)

    def diff(
        self, type_name: str, first: bytes, second: bytes, dialect: Dialect | None = None
    ) -> Sequence[Difference]:
        shape = self.shapes[type_name]
        for data in (first, second):
            read_message(shape, data)
        return diff(self._speak(dialect)[0][type_name] if dialect else shape, first, second)

    def annotate(self, type_name: str, data: bytes) -> Iterator[Span]:
        return annotate(self.shapes[type_name], data)

    def focus(self, types: Sequence[str]) -> None:
        self._focus = types
        self.__dict__.pop("_sweep", None)

    def sweep_length(self, type_name: str) -> int:
        return len(self._sweep.steps(self.shapes[type_name]))

    def generate(self, type_name: str, choices: Choices, index: int | None = None) -> Value:
        shape = self.shapes[type_name]
        if index is not None and index < len(steps := self._sweep.steps(shape)):
            return generated_value(shape, steps[index], self._writer)
        return generated_value(shape, self._generator.message(shape, choices), self._writer)

    def fields(self, type_name: str) -> Collection[str]:
        shapes = self._sweep.reached.get(self.shapes[type_name], [self.shapes[type_name]])
        return {
            field.descriptor.full_name
            for shape in shapes
            if not shape.entry
            for field in shape.fields.values()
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

    def crossing(self, reader: Self, roots: Mapping[str, str], is_older: bool) -> Crossing:
        from conformance.formats.protobuf.evolution import ProtobufCrossing

        shapes = {self.shapes[ours]: reader.shapes[theirs] for ours, theirs in roots.items()}
        return ProtobufCrossing(self._generator, shapes, is_older)

    def export(self, folder: Path) -> Mapping[str, Any]:
        return export(self.files, folder)

    def _speak(self, dialect: Dialect) -> tuple[View, Writer]:
        if (key := repr(dialect)) not in self._dialects:
            layout = Layout.of(dialect)
            self._dialects[key] = View(self.shapes, layout), Writer(layout)
        return self._dialects[key]

    @cached_property
    def _sweep(self) -> Sweep:
        return Sweep(self._generator, [self.shapes[name] for name in self._focus])
