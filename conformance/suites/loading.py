"""Loads suites: their schemas, goldens and real files, and the checks that they get."""

import codecs
import os
from collections import defaultdict
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from conformance.config.settings import Settings
from conformance.files import read_bytes, visible_files
from conformance.formats import FORMATS, format_of
from conformance.model.checks import Check, Concern
from conformance.model.errors import ConformanceError, SchemaError, nearest_or_all, suggestion
from conformance.model.format import Format
from conformance.model.schema import Compiler, Schema
from conformance.model.selection import Selection
from conformance.runtimes.install.compilers import Compilers
from conformance.suites.goldens import Goldens, find_goldens
from conformance.suites.record import RECORD_FILE, Record, read_record, record_of, recorded_schema
from conformance.suites.schema_change import SchemaChange
from conformance.suites.suite import Suite
from conformance.suites.type_names import find_type, matching_types


class OpenSchema:
    """A schema, with its format's checks. A spawned worker gets only its files' names, and loads it again."""

    def __init__(self, suite: Suite, compilers: Compilers) -> None:
        self._suite = suite
        self._compilers = compilers
        self._focus: Sequence[str] | None = None

    def __getstate__(self) -> dict[str, Any]:
        loaded = ("schema", "checks", "record", "change")
        return {key: value for key, value in vars(self).items() if key not in loaded}

    def _read(self) -> Schema:
        return read_schema(self._suite, self._compilers)

    @property
    def format_name(self) -> str:
        return format_of(self._suite.schemas[0]).name

    def load(self) -> None:
        """For threads: before Python 3.12, all instances take turns in a cached property."""
        self.schema = self._read()

    @cached_property
    def schema(self) -> Schema:
        schema = self._read()
        if self._focus is not None:
            schema.focus(self._focus)
        return schema

    @cached_property
    def checks(self) -> Mapping[str, Check]:
        return {check.name: check(self.schema) for check in FORMATS[self.schema.format].checks}

    @cached_property
    def record(self) -> Record:
        """Of the schema as it is today."""
        return record_of(self.schema)

    @cached_property
    def change(self) -> SchemaChange | None:
        """None unless the suite has a record, and today's schema differs from it."""
        record = read_record(self._suite.folder) if self._suite.folder else None
        if record is None or record == self.record:
            return None
        return SchemaChange(record, self.version(record), self.schema)

    def version(self, record: Record) -> Schema:
        return recorded_schema(record, self.schema, (self._suite.folder or Path()) / RECORD_FILE)

    def focus(self, types: Sequence[str]) -> None:
        self._focus = types
        self.schema.focus(types)


class RecordedSchema(OpenSchema):
    """A version of a suite's schema that comes from a record."""

    def __init__(self, today: OpenSchema, record: Record) -> None:
        super().__init__(today._suite, today._compilers)
        self._today = today
        self._record = record

    def _read(self) -> Schema:
        return self._today.version(self._record)


@dataclass
class LoadedSuite:
    suite: Suite
    opened: OpenSchema
    compilers: Compilers
    types: Sequence[str]
    """Those that get generated cases."""
    goldens: Goldens
    inputs: Sequence[Path] = ()
    switches: Sequence[str] = ()
    """The optional checks that are turned on."""
    narrowed: bool = False
    """Whether the user asked for some of its types only."""
    selection: Selection = field(default_factory=Selection)

    @property
    def name(self) -> str:
        return self.suite.name

    @property
    def format(self) -> Format:
        return format_of(self.suite.schemas[0])

    @property
    def schema(self) -> Schema:
        return self.opened.schema

    @property
    def reference_name(self) -> str:
        return self.format.compiler.name

    @property
    def compiler(self) -> Compiler:
        return self.compilers[self.reference_name]

    @property
    def checks(self) -> list[Check]:
        """Those that run."""
        return self.selection.of(self.switched_on)

    @property
    def switched_on(self) -> list[Check]:
        return [
            each for each in self.opened.checks.values() if not each.switch or each.switch in self.switches
        ]

    def check_named(self, name: str) -> Check:
        if name not in (checks := self.opened.checks):
            raise ConformanceError(f"{self.name}: no check {name!r}{suggestion(name, checks)}")
        return checks[name]


def read_schema(suite: Suite, compilers: Compilers) -> Schema:
    paths = suite.schemas
    for path in paths:
        if not path.is_file():
            raise SchemaError(f"{path}: no such file")
        is_source = path.suffix.lower() == format_of(path).suffixes[0]
        if is_source and read_bytes(path).startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            raise SchemaError(f"{path}: the compiler cannot read UTF-16; save it as UTF-8")
    for path in suite.import_paths:
        if not path.is_dir():
            raise SchemaError(f"{path}: no such folder of imports")
    wire_format = format_of(paths[0])
    if other := next((path for path in paths if format_of(path) is not wire_format), None):
        raise SchemaError(f"{other}: not a {wire_format.name} schema like {paths[0]}")
    return compilers.load(wire_format, paths, suite.import_paths, suite.project)


def load_suites(suites: Sequence[Suite], settings: Settings) -> list[LoadedSuite]:
    """If the settings name types, only those, in the suites that have them."""
    if settings.inputs and (len(suites) > 1 or len(settings.types) > 1):
        raise ConformanceError("--input needs one schema and one type")
    for key in ("only", "skip"):
        for name in getattr(settings, key):
            _require_check(name, f"--{key}" if key in settings.given else f"{settings.file}: {key}")
    compilers = Compilers(settings.compilers)
    opened = [OpenSchema(suite, compilers) for suite in suites]
    schemas = _schemas(opened)
    for name in settings.types:
        if not any(matching_types(schema, name) for schema in schemas):
            nearest = max(range(len(suites)), key=lambda at: bool(suggestion(name, schemas[at].all_types)))
            find_type(schemas[nearest], name, suites[nearest].target)
    loaded = [_load(suite, each, compilers, settings) for suite, each in zip(suites, opened, strict=True)]
    return [each for each in loaded if each.types or not settings.types]


def _schemas(opened: Sequence[OpenSchema]) -> list[Schema]:
    """Compilers run side by side. Each format's first schema goes alone, since it may have to install one."""
    by_format: dict[str, list[OpenSchema]] = defaultdict(list)
    for each in opened:
        by_format[each.format_name].append(each)
    with ThreadPoolExecutor(os.cpu_count()) as threads:
        for first, *others in by_format.values():
            first.load()
            list(threads.map(OpenSchema.load, others))
    return [each.schema for each in opened]


def _load(suite: Suite, opened: OpenSchema, compilers: Compilers, settings: Settings) -> LoadedSuite:
    schema, asked, inputs = opened.schema, settings.types, settings.inputs
    goldens = find_goldens(suite, schema, opened.change)
    listed = [opened.change.new_name(name) for name in suite.types] if opened.change else suite.types
    names: Sequence[str | None] = (
        [name for name in asked if matching_types(schema, name)] if asked else listed
    )
    if inputs and len(names) != 1:
        names = [None]
    types = list(dict.fromkeys(find_type(schema, name, suite.target) for name in names))
    if asked or inputs:
        goldens = goldens.of_types(types, schema)
    else:
        types = types or list(schema.types)
    opened.focus(types)
    switches = (*suite.checks, *settings.checks)
    for name in switches:
        is_stored = name not in suite.checks and "checks" not in settings.given
        _require_switch(name, suite, settings.file if is_stored else suite.target)
    named = (each.switch for each in opened.checks.values() if each.switch and each.name in settings.only)
    return LoadedSuite(
        suite,
        opened,
        compilers,
        types,
        goldens,
        input_files(inputs, suite),
        (*switches, *named),
        narrowed=bool(asked or inputs),
        selection=Selection(settings.only, settings.skip),
    )


def _require_check(name: str, where: str) -> None:
    if name not in list(Concern) and not any(name == c.name for f in FORMATS.values() for c in f.checks):
        known = [*map(str, Concern), *{check.name: 0 for each in FORMATS.values() for check in each.checks}]
        raise ConformanceError(f"{where}: no concern or check {name!r}{nearest_or_all(name, known)}")


def _require_switch(name: str, suite: Suite, where: object) -> None:
    """The suite's own format comes first, since asking another means importing it."""
    if not any(name in each.switches for each in (format_of(suite.schemas[0]), *FORMATS.values())):
        known = [switch for each in FORMATS.values() for switch in each.switches]
        raise ConformanceError(f"{where}: no optional check {name!r}{nearest_or_all(name, known)}")


def input_files(inputs: Sequence[Path], suite: Suite) -> list[Path]:
    schemas = {path.resolve() for path in suite.schemas}
    files = []
    for path in inputs:
        found = (
            [each for each in visible_files(path) if each.resolve() not in schemas]
            if path.is_dir()
            else [path]
        )
        if not (found and path.exists()):
            raise ConformanceError(f"{path}: {'holds no files' if path.exists() else 'no such file'}")
        files += found
    return list(dict.fromkeys(files))
