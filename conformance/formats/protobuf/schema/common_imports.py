"""The files that many schemas import and few projects hold, and their makers' packages."""

import re
from pathlib import Path
from typing import NamedTuple

from conformance.model.errors import ConformanceError, SchemaError
from conformance.model.sources import Package, Supplies


class _Source(NamedTuple):
    imports: str
    """A pattern for the names under which its files are imported."""
    package: Package
    place: str = r"\g<0>"
    """A template for where the package has such a file."""


_GOOGLEAPIS = Package("pypi", "googleapis-common-protos", "1.76.0")
_SOURCES = (
    _Source(
        r"google/longrunning/operations\.proto", _GOOGLEAPIS, "google/longrunning/operations_proto.proto"
    ),
    _Source(r"google/(api|rpc|rpc/context|type|logging/type|cloud|cloud/location)/\w+\.proto", _GOOGLEAPIS),
    # The fork has every option of the original, and one more.
    _Source(r"gogoproto/gogo\.proto", Package("go", "github.com/cosmos/gogoproto", "v1.7.2")),
    _Source(
        r"github\.com/gogo/protobuf/(gogoproto/gogo\.proto)",
        Package("go", "github.com/gogo/protobuf", "v1.3.2"),
        r"\1",
    ),
    _Source(
        r"cosmos_proto/cosmos\.proto",
        Package("go", "github.com/cosmos/cosmos-proto", "v1.0.0-beta.5"),
        r"proto/\g<0>",
    ),
    _Source(
        r"buf/validate/validate\.proto",
        Package("go", "github.com/bufbuild/protovalidate", "v1.2.2"),
        r"proto/protovalidate/\g<0>",
    ),
    _Source(
        r"validate/validate\.proto",
        Package("pypi", "protoc-gen-validate", "1.3.3"),
        "protoc_gen_validate-1.3.3.data/data/data/validate.proto",
    ),
    _Source(r"nanopb\.proto", Package("pypi", "nanopb", "0.4.9.1"), r"nanopb/generator/proto/\g<0>"),
    _Source(
        r"protoc-gen-openapiv2/options/(annotations|openapiv2)\.proto",
        Package("go", "github.com/grpc-ecosystem/grpc-gateway/v2", "v2.27.1"),
    ),
)
_ENDING = re.compile(f"(?:^|/)({'|'.join(source.imports for source in _SOURCES)})$", re.ASCII)


def common_name(path: str) -> str | None:
    """The name under which a file at that path is commonly imported, if it is."""
    match = _ENDING.search(path)
    return match[1] if match else None


def published(name: str, importer: Path, supplies: Supplies) -> Path | None:
    """The makers' own file, in the cache."""
    for source in _SOURCES:
        if match := re.fullmatch(source.imports, name, re.ASCII):
            try:
                file = supplies.files(source.package, ".proto") / match.expand(source.place)
            except ConformanceError as error:
                raise missing_import(name, importer, f"; {error}") from None
            return file if file.is_file() else None
    return None


def missing_import(name: str, importer: Path, detail: str = "") -> SchemaError:
    return SchemaError(
        f"{importer}: its import {name} was not found{detail}\n"
        f"Put a copy into the project, or name the folder that holds {name} with -I."
    )
