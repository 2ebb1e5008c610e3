"""Differences that real runtimes show, each with the verdict and causes that it must get."""

import pytest

import conformance
from conformance import ConformanceError

MIXED = """
syntax = "proto3";
enum Open { ZERO = 0; ONE = 1; }
message Inner { int32 x = 1; int32 y = 2; }
message M {
  int32 a = 1;
  repeated uint64 numbers = 2;
  string text = 5;
  repeated Inner items = 4;
  oneof choice { int32 picked = 6; Inner nested = 8; }
  int32 after = 7;
  map<string, int32> counts = 10;
  Open open = 11;
  double real = 12;
  Inner inner = 13;
  float single = 14;
  bool flag = 15;
}
"""


def proto3(body):
    return f'syntax = "proto3"; message M {{ {body} }}'


def proto2(body, rest=""):
    return f'syntax = "proto2"; message M {{ {body} }} {rest}'


EXTENDED = proto2(
    "extensions 1 to 2; optional int32 c = 3;", "extend M { optional int32 a = 1; optional int32 b = 2; }"
)
CLOSED = proto2("repeated E e = 1 [packed = true]; optional int32 b = 2;", "enum E { A = 1; }")
ANY = """
syntax = "proto3";
import "google/protobuf/any.proto";
message M { google.protobuf.Any any = 1; int32 b = 2; int32 c = 3; }
"""
URL = "0a03612f4d"

HARMLESS = {
    "declaration order": (MIXED, "22020801 2a0178", "2a0178 22020801", "declaration-order"),
    "oneof last": (MIXED, "3001 3802", "3802 3001", "oneof-last"),
    "unpacked": (MIXED, "12020102", "1001 1002", "unpacked-repeated"),
    "two packed runs": (MIXED, "12020102", "120101 120102", "split-packed"),
    "unknowns sorted": (MIXED, "4801 1802", "1802 4801", "unknown-order"),
    "unknowns gathered": (MIXED, "1801 4802 1803", "1801 1803 4802", "unknown-order"),
    "unknowns by wire type": (MIXED, "1a0161 1d01020304 1801", "1801 1d01020304 1a0161", "unknown-order"),
    "unknowns by another": (MIXED, "1a0161 1d01020304 1801", "1d01020304 1801 1a0161", "unknown-order"),
    "unknown group first": (MIXED, "0801 1b08011c", "1b08011c 0801", "unknown-order"),
    "overlong unknown value": (MIXED, "1801", "188100", "overlong-varint"),
    "overlong unknown tag": (MIXED, "1801", "980001", "overlong-varint"),
    "overlong known tag": (MIXED, "0801", "880001", "overlong-varint"),
    "varint overflow": (MIXED, "08ffffffffffffffffff01", "08ffffffffffffffffff7f", "overlong-varint"),
    "bool over 32 bits": (MIXED, "7801", "788080808010", "overlong-varint"),
    "NaN payload": (MIXED, "61010000000000f87f", "61000000000000f87f", "nan-payload"),
    "signalling NaN replaced": (MIXED, "750100807f", "750000c07f", "nan-payload"),
    "signalling NaN quieted": (MIXED, "750100807f", "750100c07f", "nan-payload"),
    "split message": (MIXED, "6a0408011002", "6a020801 6a021002", "split-message"),
    "repeated scalar": (MIXED, "0802", "0801 0802", "duplicate-field"),
    "overridden member": (MIXED, "3001", "4200 3001", "duplicate-field"),
    "explicit zero": (MIXED, "", "0800", "explicit-default"),
    "empty map entry": (MIXED, "52040a001000", "5200", "map-entry-defaults"),
    "map order": (MIXED, "52050a01611001 52060a0261621001", "52060a0261621001 52050a01611001", "map-order"),
    "any other order": (MIXED, "0801 3802 7801", "7801 0801 3802", "field-order"),
    "oneof first": (proto3("oneof o { int32 a = 1; } int32 b = 2;"), "08011002", "10020801", "oneof-last"),
    "declared backwards": (proto3("int32 b = 2; int32 a = 1;"), "08011002", "10020801", "declaration-order"),
    "list unpacked": (proto3("repeated int32 r = 1;"), "0a020102", "08010802", "unpacked-repeated"),
    "list packed": (proto2("repeated int32 r = 1;"), "08010802", "0a020102", "packed-repeated"),
    "double NaN": (proto3("double d = 1;"), "09010000000000f07f", "09000000000000f87f", "nan-payload"),
    "map value left out": (
        proto3("map<int32, int32> m = 1;"),
        "0a0408011000",
        "0a020801",
        "map-entry-defaults",
    ),
    "unknowns swapped": (proto3("int32 a = 1;"), "18031002", "10021803", "unknown-order"),
    "extensions last": (EXTENDED, "0801 1001 1801", "1801 1001 0801", "extension-order"),
    "closed enum kept in place": (CLOSED, "0a0101 0805", "0a020105", "unknown-order"),
    "inside an Any": (ANY, f"0a0b{URL}120410011801", f"0a0b{URL}120418011001", "field-order"),
}

LOSSES = {
    "unknown group dropped": (MIXED, "0801 1b08011c", "0801", "unknown-dropped", "#3"),
    "wrong wire type misread": (MIXED, "0a020801", "0801", "unknown-dropped value-changed", "#1"),
    "negative zero": (MIXED, "610000000000000080", "", "negative-zero", "real"),
    "split message replaced": (MIXED, "6a0408011002", "6a021002", "field-dropped", "inner.x"),
    "bool cut to 32 bits": (MIXED, "7801", "", "field-dropped", "flag"),
    "unknown in a map entry": (
        MIXED,
        "52070a016110011807",
        "52050a01611001",
        "unknown-dropped",
        "counts['a'].#3",
    ),
    "unknowns of one number swapped": (MIXED, "1801 1802", "1802 1801", "unknown-changed", "#3"),
    "elements swapped": (MIXED, "12020102", "12020201", "value-changed", "numbers"),
    "element dropped": (MIXED, "1203010203", "12020103", "field-dropped", "numbers[1]"),
    "deep change": (MIXED, "2200 22020801", "2200 22020802", "value-changed", "items[1].x"),
    "member at zero dropped": (MIXED, "3000", "", "field-dropped", "picked"),
    "NaN to infinity": (
        proto3("double d = 1;"),
        "09010000000000f07f",
        "09000000000000f07f",
        "value-changed",
        "d",
    ),
    "unknown field dropped": (proto3("int32 a = 1;"), "08011002", "0801", "unknown-dropped", "#2"),
    "int64 as a double": (
        proto3("int64 n = 1;"),
        "088180808080808010",
        "088080808080808010",
        "value-changed",
        "n",
    ),
    "bad UTF-8 replaced": (proto2("optional string s = 1;"), "0a01ff", "0a03efbfbd", "value-changed", "s"),
    "inside an Any": (ANY, f"0a09{URL}12021001", f"0a09{URL}12021002", "value-changed", "any.value.b"),
}


@pytest.fixture(scope="module")
def compare(tmp_path_factory):
    schemas = {}

    def run(source, first, second):
        if source not in schemas:
            path = tmp_path_factory.mktemp("schema") / "m.proto"
            path.write_text(source)
            schemas[source] = conformance.load_schema(path)
        return conformance.diff(schemas[source], bytes.fromhex(first), bytes.fromhex(second), "M")

    return run


@pytest.mark.parametrize(("source", "first", "second", "quirk"), HARMLESS.values(), ids=HARMLESS)
def test_harmless_difference(compare, source, first, second, quirk):
    for pair in ((first, second), (second, first)):
        verdict, differences = compare(source, *pair)
        assert (verdict, {each.cause for each in differences}) == ("equivalent", {quirk})


@pytest.mark.parametrize(("source", "first", "second", "causes", "path"), LOSSES.values(), ids=LOSSES)
def test_loss(compare, source, first, second, causes, path):
    verdict, differences = compare(source, first, second)
    assert (verdict, {each.cause for each in differences}) == ("lossy", set(causes.split()))
    assert differences[0].path == path


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ("1b24", "ends but did not begin"),
        ("2a01ff", "not valid UTF-8"),
        ("6a0308", "cut short"),
        ("0000", "number 0"),
        ("6a020e00", "wire type 6"),
        ("08" + "80" * 10 + "00", "longer than ten bytes"),
    ],
)
def test_malformed_input_is_refused_with_its_cause(compare, data, cause):
    with pytest.raises(ConformanceError, match=cause):
        compare(MIXED, "", data)


def test_equal_bytes_are_identical(compare):
    assert compare(MIXED, "0d01000000", "0d01000000") == ("identical", [])


def test_every_cause_is_named_and_a_harmless_one_hides_no_loss(compare):
    verdict, differences = compare(
        MIXED, "12020102 22020801 2a0178 3001 3802", "1001 1002 2a0178 22020802 3802 3001"
    )
    assert verdict == "lossy"
    causes = {each.cause for each in differences}
    assert causes == {"unpacked-repeated", "declaration-order", "oneof-last", "value-changed"}


def test_an_order_is_told_with_the_fields_names(compare):
    (difference,) = compare(MIXED, "22020801 2a0178", "2a0178 22020801").differences
    assert difference.detail == "text=5 written before items=4"
