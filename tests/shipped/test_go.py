"""A project's own Go code, on the versions that its module selects."""

import shutil
from pathlib import Path

import pytest

import conformance
from tests.shipped.go_project import PROTOBUF, VERSION, generate, go, write_module, write_project

pytestmark = pytest.mark.toolchains

ORDER = """syntax = "proto3"; package shop; import "google/protobuf/timestamp.proto";
message Order {
  string id = 1; int32 cents = 2; google.protobuf.Timestamp at = 3;
  oneof payment { string card = 4; bool cash = 5; }
}"""
OLD = "1.26.0"


def faults(report):
    return {(each.cause, each.path or each.type) for each in report.failures}


def test_a_module_passes_until_its_code_is_stale(project, check_shipped):
    schema = project("order.proto", ORDER)
    write_project("my shop", schema)

    report = check_shipped(schema, "go:my shop", cases=5)
    assert (faults(report), report.versions["go:my shop"]) == (set(), VERSION)

    project(schema, ORDER.replace("int32 cents", "bool gift = 6; int64 cents") + "message Refund {}")
    stale = {("field-missing", "gift"), ("value-changed", "cents"), ("missing-type", "shop.Refund")}
    assert faults(check_shipped(schema, "go:my shop", cases=20)) >= stale

    write_project("my shop", schema)
    assert faults(check_shipped(schema, "go:my shop", cases=5)) == set()


def test_internal_packages_with_the_opaque_api_beside_packages_that_cannot_be_linked(project, check_shipped):
    schema = project("order.proto", ORDER)
    write_module(".", f"{PROTOBUF} v{VERSION}")
    generate(".", schema, "default_api_level=API_OPAQUE", package="internal/api/internal/shop")
    generate(".", schema, package="example;main")
    generate(".", project("other/order.proto", 'syntax = "proto3"; message Other {}'), package="other")

    assert faults(check_shipped(schema, "go:.", cases=5)) == set()


def test_old_code_on_the_version_of_a_replace_and_on_a_named_one(project, check_shipped):
    schema = project("order.proto", ORDER)
    write_module(".", f"{PROTOBUF} v{VERSION}")
    generate(".", schema, plugin=f"{PROTOBUF}/cmd/protoc-gen-go@v{OLD}")
    go(".", "mod", "edit", f"-replace={PROTOBUF}={PROTOBUF}@v{OLD}")

    report = check_shipped(schema, "go:.", cases=5)
    assert (faults(report), report.versions["go:."]) == (set(), OLD)

    generate(".", schema, "default_api_level=API_OPAQUE")  # It needs a newer runtime.
    assert faults(check_shipped(schema, "go:.", cases=1)) == {("does-not-build", "shop.Order")}
    assert faults(check_shipped(schema, f"go@{VERSION}:.", cases=1)) == set()


def test_code_from_the_generator_before_this_runtime(project, check_shipped):
    schema = project("order.proto", ORDER)
    write_module(".", f"{PROTOBUF} v{VERSION}", "github.com/golang/protobuf v1.5.4")
    generate(".", schema, plugin="github.com/golang/protobuf/protoc-gen-go@v1.3.5")

    assert faults(check_shipped(schema, "go:.", cases=10)) == set()


def test_the_vendored_runtime_is_the_one_that_runs(project, check_shipped):
    schema = project("order.proto", ORDER)
    write_project(".", schema)
    go(".", "mod", "vendor")
    assert not Path("vendor", PROTOBUF, "encoding/protojson").exists()
    assert faults(check_shipped(schema, "go:.", cases=5)) == set()

    size = Path("vendor", PROTOBUF, "proto/size.go")
    size.write_text(size.read_text().replace("MarshalOptions{}.Size(m)", "MarshalOptions{}.Size(m) + 1"))
    assert {cause for cause, _ in faults(check_shipped(schema, "go:.", cases=5))} == {"wrong-size"}


def test_a_workspace_decides_the_version(project, check_shipped):
    schema = project("order.proto", ORDER)
    write_module("api", f"{PROTOBUF} v{OLD}")
    generate("api", schema)
    project("server/go.mod", f"module example.com/server\ngo 1.23\nrequire {PROTOBUF} v{VERSION}\n")
    project("go.work", "go 1.23\nuse (\n\t./api\n\t./server\n)\n")

    report = check_shipped(schema, "go:api", cases=1)

    assert (faults(report), report.versions["go:api"]) == (set(), VERSION)


def test_a_module_that_does_not_require_the_runtime_is_told_to_name_a_version(project):
    schema = project("order.proto", ORDER)
    write_module(".")
    generate(".", schema)

    with pytest.raises(
        conformance.ConformanceError, match=f"does not require it. Name one, as in go@{VERSION}:"
    ):
        conformance.check(schema, runners=["go:."])

    Path("go.mod").unlink()
    [problem] = conformance.check(schema, runners=[f"go@{VERSION}:."], jobs=1).problems
    assert "is in no module" in problem.message


def test_buf_gen_yaml_chooses_the_api(project, check_shipped):
    schema = project("order.proto", ORDER)
    write_project(".", schema)
    shutil.rmtree("shop")
    plugin = "{local: protoc-gen-go, out: gen, opt: [paths=source_relative, default_api_level=API_NONE]}"
    project("buf.gen.yaml", f"version: v2\nplugins: [{plugin}]")
    [problem] = conformance.check(schema, runners=["go:."], jobs=1).problems
    assert "API_NONE" in problem.message

    project("buf.gen.yaml", f"version: v2\nplugins: [{plugin.replace('NONE', 'HYBRID')}]")
    assert faults(check_shipped(schema, "go:.", cases=5)) == set()
