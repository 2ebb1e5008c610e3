"""Protocol Buffers. Importing this package is cheap: each function brings in what it needs."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path

from conformance.formats.protobuf.schema import GENERATED, LOCK_FILE, WORKSPACE_FILES
from conformance.model.causes import Cause, causes_in
from conformance.model.checks import Check
from conformance.model.format import CompilerSpec, Format
from conformance.model.schema import Compiler, Dialect, Schema
from conformance.model.sources import Clash, Discovery, Role, Supplies

_CONTROL_SCHEMA = """
syntax = "proto3";
package control;
enum Colour { COLOUR_UNSPECIFIED = 0; COLOUR_RED = 1; }
message Part { int32 number = 1; }
message Whole { string name = 1; Colour colour = 2; repeated Part parts = 3; }
"""


def _package(version: str) -> str:
    release = int(version.partition(".")[0])
    if release < 21:  # Already the library's spelling: 3.21.12, 5.28.3.
        return f"libprotobuf={version}"
    # The C++ library puts a major version in front, which rises every fourth release: 28.3 is 5.28.3.
    return f"libprotobuf={(release - 6) // 4}.{version}"


def _load(
    paths: Sequence[Path],
    import_paths: Sequence[Path],
    compiler: Callable[[], Compiler],
    supplies: Supplies | None = None,
) -> Schema:
    from conformance.formats.protobuf.loaded_schema import ProtobufSchema
    from conformance.formats.protobuf.schema.loading import load_descriptors

    return ProtobufSchema(load_descriptors(paths, import_paths, compiler, supplies), compiler)


def _clashes(files: Sequence[Path], import_paths: Sequence[Path]) -> Iterable[Clash]:
    from conformance.formats.protobuf.schema.discovery import clashes

    return clashes(files, import_paths)


def _roles(files: Sequence[Path]) -> Mapping[Path, Role]:
    from conformance.formats.protobuf.schema.discovery import roles

    return dict(roles(files))


def _embedding(files: Sequence[Path]) -> Sequence[Path]:
    from conformance.formats.protobuf.schema.generated_code import embedding

    return embedding(files)


def _list_checks() -> Sequence[type[Check]]:
    from conformance.formats.protobuf.checks import CHECKS

    return CHECKS


def _list_causes() -> Sequence[Cause]:
    from conformance.formats.protobuf import causes

    return causes_in(causes)


def _check_dialect(dialect: Dialect, where: str) -> object:
    from conformance.formats.protobuf.codec.dialect import Layout

    return Layout.of(dialect, where)


FORMAT = Format(
    name="protobuf",
    suffixes=(".proto", ".binpb", ".pb", ".desc", ".protoset", ".fds"),
    compiler=CompilerSpec("protoc", ("3.21.12", "25.3", "28.3", "33.5", "35.1"), "libprotoc", _package),
    control_schema=_CONTROL_SCHEMA,
    load=_load,
    discovery=Discovery(_clashes, _roles, WORKSPACE_FILES, GENERATED, _embedding, (LOCK_FILE,)),
    list_checks=_list_checks,
    list_causes=_list_causes,
    check_dialect=_check_dialect,
)
