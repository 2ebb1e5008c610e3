"""A project's own gogoproto code."""

import pytest

from tests.shipped.go_project import go, write_module
from tests.shipped.gogoproto_project import COSMOS, ORIGINAL, generate, import_root

pytestmark = pytest.mark.toolchains

PATH = "proto/shop/shop.proto"
SCHEMA = """syntax = "proto3"; package shop; import "gogoproto/gogo.proto";
enum State { OPEN = 0; PAID = 1; }
enum Mood { option (gogoproto.goproto_enum_stringer) = false; CALM = 0; GLAD = 1; }
message Part { int32 id = 1; }
message Order {
  int32 count = 1; int32 price = 2; Part first = 3; Part second = 4; State state = 5; Mood mood = 6;
  repeated bytes hashes = 7 [(gogoproto.customtype) = "Blob", (gogoproto.nullable) = false];
  Part third = 8 [(gogoproto.customtype) = "Boxed"];
}
"""
OWN_TYPES = """package shop

import (
	"bytes"
	"fmt"
)

func (Mood) String() string { return "some mood" }

type Blob struct{ data []byte }

func (b Blob) Marshal() ([]byte, error)          { return b.data, nil }
func (b *Blob) MarshalTo(to []byte) (int, error) { return copy(to, b.data), nil }
func (b *Blob) Size() int                        { return len(b.data) }
func (b *Blob) Unmarshal(data []byte) error      { b.data = bytes.Clone(data); return nil }

type Boxed struct{ Part }

func init() { fmt.Println("WARNING: this is no answer") }
"""
STALE = [
    ("count = 1; int32 price = 2", "count = 2; int32 price = 1", "shop.Order.count"),
    ("first = 3; Part second = 4", "first = 4; Part second = 3", "shop.Order.first"),
    ("int32 id = 1;", "uint32 id = 1;", "shop.Part.id"),
    ("Mood mood = 6;", "Mood mood = 6; string note = 9;", "shop.Order.note"),
    ("PAID = 1;", "PAID = 1; SENT = 2;", "shop.Order.state"),
]


def write_project(project, module, version):
    """It requires both runtimes, as many projects do."""
    write_module("api", f"{COSMOS} v1.7.2", f"{ORIGINAL} v1.3.2")
    project("api/both.go", f'package api\nimport _ "{COSMOS}/proto"\nimport _ "{ORIGINAL}/proto"\n')
    project("api/shop/own.go", OWN_TYPES)
    generate("api", project(PATH, SCHEMA), module, version, "gogofast")
    go("api", "mod", "tidy")


@pytest.fixture
def check(check_shipped):
    def run(runner, **options):
        return check_shipped("proto", runner, import_paths=[import_root()], cases=30, **options)

    return run


def version_in(report):
    [version] = [each for label, each in report.versions.items() if label.startswith("gogoproto")]
    return version


def test_it_passes_goes_stale_and_follows_its_lock(project, check):
    write_project(project, ORIGINAL, "1.3.2")

    report = check("shipped", only=["valid", "skew"])
    assert (report.failures, version_in(report)) == ([], "1.3.2")

    stale = SCHEMA
    for old, new, _ in STALE:
        stale = stale.replace(old, new)
    project(PATH, stale)
    failures = check("gogoproto:api", only=["valid"]).failures
    assert {name for each in failures for name in each.fields} >= {field for _, _, field in STALE}
    assert [each.reason for each in failures if each.known] == []

    with pytest.raises(AssertionError, match=f"the code imports {ORIGINAL}, but 1.7.2 is a version of"):
        check("gogoproto@1.7.2:api", only=["valid"])

    generate("api", project(PATH, SCHEMA), COSMOS, "1.7.2", "gogofast")
    report = check("gogoproto:api", only=["valid", "skew"])
    assert (report.failures, version_in(report)) == ([], "1.7.2")


def test_code_of_build_time_comes_from_the_plugin_in_buf_gen_yaml(project, check):
    write_module(".", f"{COSMOS} v1.7.2")
    project("uses.go", f'package shop\nimport _ "{COSMOS}/proto"\n')
    go(".", "mod", "tidy")
    project(PATH, 'syntax = "proto3"; package shop; message Part { int32 id = 1; }')

    def causes(plugin):
        project("buf.gen.yaml", f"version: v1\nplugins: [{{name: {plugin}, out: api, opt: plugins=grpc}}]\n")
        return {each.cause for each in check("shipped", only=["valid", "skew"]).failures}

    assert causes("gocosmos") == {"unknown-dropped"}
    assert causes("gogofast") == set()
