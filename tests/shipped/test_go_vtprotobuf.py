"""A project's vtprotobuf code is tested through the methods that it has."""

import pytest

from tests.shipped.go_project import PROTOBUF, VERSION, generate, write_module, write_project

pytestmark = pytest.mark.toolchains

VTPROTOBUF = "github.com/planetscale/vtprotobuf"
ORDER = 'syntax = "proto3"; package shop; message Order { string id = 1; optional bytes note = 2; }'


def generate_both(schema, version, *options):
    generate(".", schema)
    generate(".", schema, *options, plugin=f"{VTPROTOBUF}/cmd/protoc-gen-go-vtproto@v{version}")


def faults(report):
    return {(each.cause, each.path, each.known) for each in report.failures}


def test_old_code_that_needs_no_module_drops_empty_optional_bytes(project, check_shipped):
    schema = project("order.proto", ORDER)
    write_project(".", schema)
    generate_both(schema, "0.3.0", "features=marshal+unmarshal+size")

    report = check_shipped(schema, "vtprotobuf:.", cases=20, only=["valid"])

    assert report.versions["vtprotobuf:."] == "0.3.0"
    assert faults(report) == {("field-dropped", "note", True)}


def test_methods_behind_a_build_tag_that_were_not_generated_again(project, check_shipped):
    schema = project("order.proto", ORDER)
    write_module(".", f"{PROTOBUF} v{VERSION}", f"{VTPROTOBUF} v0.6.0")
    generate_both(schema, "0.6.0", "features=marshal_strict+size", "buildTag=fast")
    assert faults(check_shipped(schema, "vtprotobuf:.", cases=5)) == set()

    generate(".", project(schema, ORDER.replace("string id", "bool gift = 3; string id")))

    assert ("field-dropped", "gift", False) in faults(check_shipped(schema, "vtprotobuf:.", cases=20))


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("features=marshal+unmarshal+size+grpc", set()),
        ("features=all, pool=example.com/shop/gen.Order", {("reuse-mishandled", "note", True)}),
    ],
)
def test_buf_gen_yaml_chooses_features_and_pools(project, check_shipped, options, expected):
    schema = project("order.proto", ORDER)
    write_module(".", f"{PROTOBUF} v{VERSION}", f"{VTPROTOBUF} v0.6.0")
    project("buf.gen.yaml", f"version: v1\nplugins: [{{name: go-vtproto, out: gen, opt: [{options}]}}]")

    report = check_shipped(schema, "vtprotobuf:.", cases=50, only=["operations"])

    assert faults(report) == expected
    assert any(each.skipped for each in report.results if each.check == "clone") == ("all" not in options)
