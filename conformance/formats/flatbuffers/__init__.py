"""FlatBuffers. Importing this package is cheap: each function brings in what it needs."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from conformance.model.causes import Cause, causes_in
from conformance.model.checks import Check
from conformance.model.format import CompilerSpec, Format
from conformance.model.schema import Compiler, Dialect, Schema
from conformance.model.sources import Clash, Discovery, Supplies

_CONTROL_SCHEMA = """
namespace control;
enum Colour: byte { Red, Green }
struct Point { across: int; }
table Part { number: int; }
union Choice { Part }
table Whole { name: string; colour: Colour; point: Point; parts: [Part]; counts: [int]; choice: Choice; }
root_type Whole;
"""


def _package(version: str) -> str:
    return f"flatbuffers={version}"


def _load(
    files: Sequence[Path],
    import_paths: Sequence[Path],
    compiler: Callable[[], Compiler],
    _: Supplies | None = None,
) -> Schema:
    from conformance.formats.flatbuffers.loaded_schema import FlatBuffersSchema
    from conformance.formats.flatbuffers.schema.loading import load_definitions

    return FlatBuffersSchema(load_definitions(files, import_paths, compiler), compiler)


def _clashes(files: Sequence[Path], _: Sequence[Path]) -> Iterable[Clash]:
    from conformance.formats.flatbuffers.schema.clashes import clashes

    return clashes(files)


def _list_checks() -> Sequence[type[Check]]:
    from conformance.formats.flatbuffers.checks import CHECKS

    return CHECKS


def _list_causes() -> Sequence[Cause]:
    from conformance.formats.flatbuffers import causes

    return causes_in(causes)


def _check_dialect(dialect: Dialect, where: str) -> object:
    from conformance.formats.flatbuffers.codec.dialect import layout_of

    return layout_of(dialect, where)


FORMAT = Format(
    name="flatbuffers",
    suffixes=(".fbs", ".bfbs"),
    compiler=CompilerSpec("flatc", ("2.0.8", "23.5.26", "24.12.23", "25.12.19"), "flatc version", _package),
    control_schema=_CONTROL_SCHEMA,
    load=_load,
    discovery=Discovery(_clashes),
    list_checks=_list_checks,
    list_causes=_list_causes,
    check_dialect=_check_dialect,
)
