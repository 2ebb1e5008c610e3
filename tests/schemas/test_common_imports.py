"""Imports that come from their makers' packages."""

import pytest

import conformance
from conformance import ConformanceError
from conformance.runtimes.install.compilers import find_compiler

pytestmark = pytest.mark.toolchains

SCHEMA = """
import "google/api/field_behavior.proto";
import "google/longrunning/operations.proto";
import "google/type/date.proto";
import "gogoproto/gogo.proto";
import "cosmos_proto/cosmos.proto";
import "validate/validate.proto";
import "buf/validate/validate.proto";
import "nanopb.proto";
import "protoc-gen-openapiv2/options/annotations.proto";
message A {
  google.longrunning.Operation a = 1 [(google.api.field_behavior) = REQUIRED, (gogoproto.nullable) = false];
  string b = 2 [(cosmos_proto.scalar) = "x", (validate.rules).string.min_len = 1, (nanopb).max_size = 8];
  string c = 3 [(grpc.gateway.protoc_gen_openapiv2.options.openapiv2_field).title = "C"];
  google.type.Date d = 4 [(buf.validate.field).required = true];
}"""


@pytest.mark.parametrize("is_workspace", [False, True])
def test_they_are_imports_and_the_projects_copy_wins(project, proto3, is_workspace):
    proto3("api/a.proto", SCHEMA)
    if is_workspace:
        project("api/buf.yaml", "version: v2")
    report = conformance.check(".", runners=["none"], cases=2, jobs=1)
    assert report.passed
    assert {each.type for each in report.results} == {"A"}
    assert "year" in conformance.load_schema(".").layout("google.type.Date")
    proto3("third_party/google/type/date.proto", "package google.type; message Date { bool own = 1; }")
    assert conformance.load_schema(".").layout("google.type.Date").keys() == {"own"}


def test_gogo_under_its_long_name(proto3, types_at):
    proto3("a.proto", 'import "github.com/gogo/protobuf/gogoproto/gogo.proto"; message A {}')
    assert types_at(".") == {".": ["A"]}


@pytest.mark.parametrize("name", ["google/api/nothing.proto", "acme/id.proto"])
def test_an_import_that_no_package_has(proto3, types_at, name):
    proto3("a.proto", f'import "{name}";')
    with pytest.raises(ConformanceError, match=f"(?s)a.proto: its import {name} was not found.*-I"):
        types_at(".")


@pytest.mark.parametrize("name", ["nanopb.proto", "cosmos_proto/cosmos.proto"])
def test_the_users_settings_decide_where_packages_come_from(project, proto3, monkeypatch, tmp_path, name):
    protoc = find_compiler("protoc").path
    proto3("a.proto", f'import "{name}"; message A {{}}')
    conformance.load_schema("a.proto")
    for key, value in {"PIP_NO_INDEX": "1", "GOPROXY": "off", "GOMODCACHE": tmp_path / ".go"}.items():
        monkeypatch.setenv(key, str(value))
    assert conformance.load_schema("a.proto").types == ["A"]
    monkeypatch.setenv("CONFORMANCE_CACHE", str(tmp_path / ".cache"))
    with pytest.raises(ConformanceError, match=f"(?s)its import {name} was not found; cannot fetch.*-I"):
        conformance.load_schema("a.proto", protoc=str(protoc))
