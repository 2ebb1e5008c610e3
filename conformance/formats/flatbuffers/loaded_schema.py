"""A loaded FlatBuffers schema, as the engine sees it."""

import math
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import cached_property, partial
from pathlib import Path
from random import Random
from typing import Any, Self

from conformance.formats.flatbuffers.codec.annotate import annotate
from conformance.formats.flatbuffers.codec.decode import read
from conformance.formats.flatbuffers.codec.dialect import FLATC, layout_of
from conformance.formats.flatbuffers.codec.encode import encode
from conformance.formats.flatbuffers.codec.json_printer import show_record
from conformance.formats.flatbuffers.codec.values import Fields, Nested, Value, walk
from conformance.formats.flatbuffers.compare.diff import diff
from conformance.formats.flatbuffers.generate.random_values import Generator
from conformance.formats.flatbuffers.generate.sweep import Sweep
from conformance.formats.flatbuffers.reference.batches import reference
from conformance.formats.flatbuffers.reference.texts import SIZE_PREFIXED, read_texts
from conformance.formats.flatbuffers.shrink.sites import lone_values, site_at
from conformance.formats.flatbuffers.suite.examples import Distinct, choice_examples
from conformance.formats.flatbuffers.suite.record import from_record, to_record
from conformance.formats.flatbuffers.wire.type_graph import TypeGraph
from conformance.formats.flatbuffers.wire.types import Definitions, Scalar, Table, element_of
from conformance.model.agreement import Explanation
from conformance.model.checks import Skip
from conformance.model.choices import Choices
from conformance.model.differences import Difference, Span
from conformance.model.errors import ConformanceError, MalformedError, suggestion
from conformance.model.evolution import Crossing, Outline
from conformance.model.schema import Carried, Compiled, Compiler, Dialect, Refusal
from conformance.model.sites import Site
from conformance.model.value_texts import ValueText

_BUDGET = 28


class FlatBuffersSchema:
    format = "flatbuffers"
    value_suffixes = (".json", SIZE_PREFIXED)

    def __init__(self, definitions: Definitions, flatc: Callable[[], Compiler]) -> None:
        self._flatc = flatc
        self.definitions = definitions
        self.types = definitions.own_tables
        self.all_types = sorted(definitions.tables)
        self.root_type = definitions.root_types[0] if len(definitions.root_types) == 1 else None
        self.checked_types: Sequence[str] = self.types

    def table(self, name: str) -> Table:
        if table := self.definitions.tables.get(name):
            return table
        raise ConformanceError(f"the schema has no table {name!r}{suggestion(name, self.all_types)}")

    @cached_property
    def _generator(self) -> Generator:
        return Generator(TypeGraph(self.definitions.tables.values()))

    @cached_property
    def sweep(self) -> Sweep:
        return Sweep(self._generator, [self.table(name) for name in self.checked_types])

    @cached_property
    def _brief_sweep(self) -> Sweep:
        return Sweep(self._generator, [self.table(name) for name in self.checked_types], brief=True)

    def focus(self, types: Sequence[str]) -> None:
        self.checked_types = types
        for sweep in ("sweep", "_brief_sweep"):
            self.__dict__.pop(sweep, None)

    def parse(self, type_name: str, text: str, suffix: str) -> Value:
        return self.parse_all([ValueText(type_name, text, suffix)])[0]

    def parse_all(self, texts: Sequence[ValueText]) -> Sequence[Value]:
        for text in texts:
            self.table(text.type)  # For its error.
        return read_texts(self.definitions, texts, self._flatc()) if texts else []

    def compiled(self, value: Value) -> Compiled | None:
        return value.compiled

    def is_same_encoding(self, value: Value, ours: bytes, compilers: bytes) -> bool:
        return ours == compilers

    def show(self, type_name: str, value: Value) -> str:
        return show_record(self.table(type_name), value.fields) + "\n"

    def encode(self, type_name: str, value: Value, dialect: Dialect | None = None) -> bytes:
        table = self.table(type_name)
        if dialect is None or (layout := layout_of(dialect)) == FLATC:
            return encode(table, value)
        if value.stored is None:
            # A runtime writes what it has read, and it reads what flatc wrote.
            value.stored = read(table, encode(table, value), value.size_prefixed).value.fields
        return encode(table, Value(value.stored, value.size_prefixed), layout)

    def decode(self, type_name: str, data: bytes) -> Value:
        return read(self.table(type_name), data).value

    def reference(
        self, values: Sequence[tuple[str, Value]], compiler: Compiler
    ) -> Sequence[bytes | Skip | Refusal]:
        return reference(self.definitions, [(self.table(name), value) for name, value in values], compiler)

    def diff(
        self, type_name: str, first: bytes, second: bytes, dialect: Dialect | None = None
    ) -> Sequence[Difference]:
        table = self.table(type_name)
        return diff(read(table, first), read(table, second))

    def annotate(self, type_name: str, data: bytes) -> Iterator[Span]:
        return annotate(read(self.table(type_name), data))

    def sweep_length(self, type_name: str, brief: bool = False) -> int:
        return (self._brief_sweep if brief else self.sweep).length(self.table(type_name))

    def brief_step(self, type_name: str, choices: Choices, index: int) -> bytes:
        return self.encode(type_name, self._generate(self._brief_sweep, type_name, choices, index))

    def generate(self, type_name: str, choices: Choices, index: int | None = None) -> Value:
        return self._generate(self.sweep, type_name, choices, index)

    def _generate(self, sweep: Sweep, type_name: str, choices: Choices, index: int | None) -> Value:
        table, generator = self.table(type_name), self._generator
        if generator.type_graph.height(table) == math.inf:
            raise ConformanceError(f"{type_name} has no value: its required fields nest without end")
        if index is not None and index < sweep.length(table):
            fields, size_prefixed = sweep.fields(table, choices, index), index % 8 == 4
        else:
            fields = generator.fields(table, choices, _BUDGET * (0.25 + choices.random()))
            size_prefixed = choices.random() > 0.95
        if size_prefixed:
            # flatc cannot write both: see `defects`.
            items = (item for visit in walk(table, fields) for item in visit.fields.values())
            size_prefixed = not any(isinstance(item, Nested) for item in items)
        return Value(fields, size_prefixed, vetted=not generator.type_graph.requires_flexbuffer)

    def fields(self, type_name: str) -> Collection[str]:
        return set(self.sweep.names(self.table(type_name)))

    def fields_in(self, type_name: str, value: Value) -> Collection[str]:
        names = set()
        for record, fields, _, _ in walk(self.table(type_name), value.fields):
            for name, item in fields.items():
                field = record.by_name[name]
                if not field.is_tag:
                    names.add(f"{record.name}.{name}")
                elif isinstance(tags := element_of(field.type), Scalar) and (union := tags.enum):
                    numbers = [item] if isinstance(item, int) else item
                    names.update(
                        f"{union.name}.{union.names[tag]}" for tag in numbers if tag and tag in union.names
                    )
        return names

    def types_in(self, type_name: str, data: bytes) -> Collection[str]:
        try:
            value = self.decode(type_name, data)
        except MalformedError:
            return {type_name}
        return {visit.record.name for visit in walk(self.table(type_name), value.fields)}

    def site_of(self, type_name: str, value: Value, difference: Difference) -> Site:
        return site_at(self.table(type_name), value.stored or value.fields, difference.path)

    def lone_values(
        self, type_name: str, value: Value, kind: str
    ) -> Iterator[tuple[Site, Callable[[], bytes]]]:
        table = self.table(type_name)
        for site, fields in lone_values(self.smallest, table, value.fields, kind):
            yield site, partial(encode, table, Value(fields))

    def smallest(self, table: Table) -> Fields:
        return self._generator.fields(table, Random(0), 0)

    def open_orders(self) -> Mapping[str, set[str]]:
        return {}

    def has_open_order(self, type_name: str, value: Value) -> bool:
        return False

    def explain(self, cause: str, field: str) -> Explanation:
        """No change to a schema makes two languages' builders lay out a buffer alike."""
        return Explanation()

    def options_of(self, field: str) -> Collection[str]:
        return ()

    def outline(self) -> Outline:
        from conformance.formats.flatbuffers.evolve.declarations import outline

        return outline(self.definitions)

    def crossing(self, reader: Self, roots: Mapping[str, str], is_older: bool) -> Crossing:
        from conformance.formats.flatbuffers.evolve.crossing import FlatBuffersCrossing

        tables = {self.table(ours): reader.table(theirs) for ours, theirs in roots.items()}
        return FlatBuffersCrossing(self.smallest, tables, is_older)

    def to_record(self) -> Mapping[str, Any]:
        return to_record(self.definitions)

    def from_record(self, record: Mapping[str, Any], path: Path) -> "FlatBuffersSchema":
        return FlatBuffersSchema(from_record(record), self._flatc)

    def layout(self, type_name: str) -> Mapping[str, str]:
        return {field.name: f"{field.id} {field.kind}" for field in self.table(type_name).fields}

    def carry(
        self, text: str, suffix: str, type_name: str, heir: Self, renamed: Mapping[str, str]
    ) -> Carried:
        from conformance.formats.flatbuffers.suite.carrying import Carrier

        carrier, new_table = Carrier(heir.smallest), heir.table(renamed.get(type_name, type_name))
        return Carried(carrier.carry(self.table(type_name), new_table, text), tuple(carrier.dropped))

    def distinct(self, type_name: str, value: Value) -> Value:
        return Value(Distinct().filled(self.table(type_name), value.fields), value.size_prefixed)

    def choice_examples(self, types: Sequence[str]) -> Iterator[tuple[str, str, Value]]:
        for name, title, fields in choice_examples(self.smallest, [self.table(each) for each in types]):
            yield name, title, Value(fields)

    def export(self, folder: Path) -> Mapping[str, Any]:
        from conformance.formats.flatbuffers.schema.export import export

        return export(self.definitions, folder)
