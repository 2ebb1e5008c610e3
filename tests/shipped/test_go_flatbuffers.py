"""A project's own FlatBuffers code in Go, with and without the object API."""

import subprocess

import pytest

from conformance.runtimes.install.compilers import find_compiler
from tests.shipped.go_project import write_module

pytestmark = pytest.mark.toolchains

ORDER = """namespace shop.parts;
enum State: byte { Open, Paid = -1 }
struct Point { x: short; state: State; }
table Note { text: string (key); }
namespace shop;
table Note { count: int = 3; old: int (deprecated); }
union Choice { Note, Other: shop.parts.Note }
table Order {
  cents: int; tax: int; choice: Choice; at: shop.parts.Point; raw_data: [ubyte]; notes: [shop.parts.Note];
}
root_type Order;"""
LABEL = "flatbuffers-go:internal/gen"


def write_project(schema, version, *flags):
    write_module(".", f"github.com/google/flatbuffers v{version}+incompatible")
    module = ["--go-module-name", "example.com/shop/internal/gen", "-o", "internal/gen"]
    subprocess.run([find_compiler("flatc").path, "--go", *flags, *module, schema], check=True)


def faults(report):
    return {(each.cause, each.path or each.type) for each in report.failures}


def test_code_without_an_object_api_passes_until_it_is_stale(project, check_shipped):
    schema = project("order.fbs", ORDER)
    write_project(schema, "24.3.25")

    report = check_shipped(schema, LABEL, cases=20)
    assert (faults(report), report.versions[LABEL]) == (set(), "24.3.25")
    ran = {each.check for each in report.results if each.runner == LABEL and each.cases}
    assert ran >= {"generated", "read", "build", "lookup", "mutate"}

    changed = ORDER.replace("cents: int; tax: int;", "tax: int; cents: int;").replace("= 3", "= 4")
    project(
        schema, changed.replace("Note];", "Note]; gift: bool;") + "namespace other; table Note { x: int; }"
    )
    assert faults(check_shipped(schema, LABEL, cases=20)) >= {
        ("value-changed", "cents"),
        ("field-missing", "gift"),
        ("default-changed", "count"),
        ("missing-type", "other.Note"),
    }


def test_the_object_api_is_used_where_the_code_has_it(project, check_shipped):
    schema = project("order.fbs", ORDER)
    write_project(schema, "25.12.19", "--gen-object-api")

    report = check_shipped(schema, LABEL, cases=20)

    assert ("empty-added", "notes") in faults(report)
    assert all(each.known for each in report.failures)
