"""What C++ programs see and build, where a round trip or a flattened schema would hide it."""

import pytest

import conformance

pytestmark = pytest.mark.toolchains

INCLUDED = """
namespace shop.parts;
enum Size : ulong { Small, Huge = 18446744073709551615 }
struct Point { x: short; }
struct Grid { flags: [bool:2]; sizes: [Size:2]; points: [Point:2]; origin: Point; }
table Row { name: string (key); }
union Part { Row, Point, text: string }
union IndexVector { Row }
"""
# The types without a namespace have the names of the runner's own.
FLATBUFFERS = """
include "parts.fbs";
struct S { a: int; }
table T { s: S (native_inline); }
table Value { class: int; builder: shop.parts.Grid; record: shop.parts.Part; index: shop.parts.IndexVector; }
table Root { rows: [shop.parts.Row]; }
"""
# A Root whose rows are named "a\0b" and "a\0c".
KEYS_WITH_NUL = """
04000000 daffffff 04000000 02000000 20000000 04000000 eeffffff 04000000 03000000
61006300 00000600 08000400 06000000 04000000 03000000 61006200
"""
LITE = """
syntax = "proto2";
package shop.int;
option optimize_for = LITE_RUNTIME;
enum The1StCase { ZERO = 0; }
message Value {
  enum Kind { new = 0; OTHER = 1; }
  optional Kind kind = 1 [default = OTHER];
  optional string Class = 2;
  map<string, Kind> kinds = 3;
  oneof the_1st { int32 x_1y = 4; Value next = 5; }
  optional bytes cord = 6 [ctype = CORD];
  optional string piece = 7 [ctype = STRING_PIECE];
  optional group Part = 8 { optional int32 descriptor = 1; }
  optional int32 message = 9;
  optional The1StCase other_case = 10;
  optional int32 major = 11;
  extensions 100 to 199;
  extend Value { optional Kind inner = 100; }
}
extend Value { repeated string delete = 101; }
"""


@pytest.fixture
def check_table(project):
    project("parts.fbs", INCLUDED)
    schema = project("shop.fbs", FLATBUFFERS)

    def check(name, **options):
        report = conformance.check(schema, types=[name], runners=["flatbuffers-cpp"], jobs=1, **options)
        assert not report.problems
        assert [each for each in report.failures if not each.reason] == []
        return report

    return check


def checks_that_ran(report):
    return {each.check for each in report.results if each.cases and "cpp" in each.runner}


def test_an_absent_native_inline_struct_is_added(check_table):
    [found] = check_table("T", cases=5).failures

    assert (found.cause, found.path) == ("field-added", "s")
    assert "native_inline" in found.reason


def test_keywords_arrays_and_unions_are_read_built_and_changed(check_table):
    report = check_table("Value", cases=30)

    assert checks_that_ran(report) >= {"read", "build", "mutate"}
    assert not [each for each in report.failures if each.check in ("read", "build", "mutate")]


def test_a_search_misses_a_key_that_differs_only_after_a_nul(check_table, project):
    rows = project("rows.bin", bytes.fromhex(KEYS_WITH_NUL))

    report = check_table("Root", inputs=[rows], cases=0)

    assert "lookup-missed" in {each.cause for each in report.failures}


@pytest.mark.parametrize("runner", ["cpp", "cpp@5.28.3"])
def test_a_lite_file_is_read_and_built_through_its_accessors(project, runner):
    report = conformance.check(project("lite.proto", LITE), runners=[runner], cases=30, jobs=1)

    assert not report.problems
    assert not report.failures
    assert checks_that_ran(report) >= {"read", "build", "reuse", "arena", "swap"}
