"""gogoproto on fresh code, with the options that change its Go types."""

import pytest

import conformance
from tests.shipped.gogoproto_project import import_root

pytestmark = pytest.mark.toolchains

HEAD = """syntax = "proto3"; package shop; import "gogoproto/gogo.proto";
import "google/protobuf/timestamp.proto"; import "google/protobuf/duration.proto";
import "google/protobuf/wrappers.proto";
"""
OPTIONS = """
enum State { OPEN = 0; PAID = 1 [(gogoproto.enumvalue_customname) = "Settled"]; }
message Coin { option (gogoproto.goproto_getters) = false; option (gogoproto.equal) = true; string unit = 1; }
message Vote {
  google.protobuf.Timestamp time = 1 [(gogoproto.nullable) = false, (gogoproto.stdtime) = true];
}
message Purse { Coin fee = 1 [(gogoproto.embed) = true, (gogoproto.nullable) = false]; }
message Order {
  int64 id = 1 [(gogoproto.customname) = "ID", (gogoproto.casttype) = "time.Duration"];
  string payer = 2 [(gogoproto.casttype) = "Name"];
  repeated Coin coins = 3 [(gogoproto.castrepeated) = "Coins", (gogoproto.nullable) = false];
  map<string, State> states = 4;
  google.protobuf.Int32Value count = 5 [(gogoproto.wktpointer) = true];
  repeated google.protobuf.Timestamp times = 6 [(gogoproto.stdtime) = true, (gogoproto.nullable) = false];
  map<string, google.protobuf.Timestamp> steps = 7 [(gogoproto.stdtime) = true];
  oneof due { google.protobuf.Timestamp at = 8 [(gogoproto.stdtime) = true]; State state = 10; }
  bool between = 9;
}
message Wait { google.protobuf.Duration span = 1 [(gogoproto.stdduration) = true]; }
"""


def check(project, body, runner="gogoproto", **options):
    schema = project("shop.proto", HEAD + body)
    report = conformance.check(schema, runners=[runner], import_paths=[import_root()], jobs=1, **options)
    assert report.problems == []
    return report


@pytest.mark.parametrize("runner", ["gogoproto", "gogoproto@1.3.2"])
def test_an_absent_timestamp_becomes_year_one(project, runner):
    body = "message Vote { %s time = 1 [(gogoproto.nullable) = false, (gogoproto.stdtime) = true]; }"

    report = check(project, body % "google.protobuf.Timestamp", runner, cases=20)

    [found] = [each for each in report.failures if "year 1" in each.reason]
    assert (found.fields, found.input) == ({"shop.Vote.time"}, b"")
    assert found.actual == bytes.fromhex("0a0b 088092b8c398feffffff01")


def test_values_pass_through_the_types_that_options_choose(project):
    report = check(project, OPTIONS, only=["valid", "clone", "size"], cases=60)

    assert [each for each in report.failures if not each.known] == []
    valid = [each for each in report.failures if each.concern == "valid"]
    assert {name for each in valid for name in each.fields} == {
        "shop.Vote.time",
        "shop.Purse.fee",
        "google.protobuf.Duration.seconds",
    }
    results = [each for each in report.results if each.runner == "gogoproto" and each.type == "shop.Order"]
    assert {each.check for each in results if each.cases and not each.skipped} >= {"read", "build"}


@pytest.mark.parametrize(
    "field",
    [
        'bytes x = 1 [(gogoproto.customtype) = "Hash"]',
        'string x = 1 [(gogoproto.casttype) = "example.com/shop/names.Name"]',
        'int64 x = 1 [(gogoproto.casttype) = "Height"]',
    ],
)
def test_a_type_that_the_project_wrote_needs_its_code(project, field):
    [found] = check(project, f"message T {{ {field}; }}", cases=1).failures

    assert found.verdict is conformance.Verdict.UNSUPPORTED
    assert "shop.T.x has the" in found.detail
    assert "--runners gogoproto:DIR" in found.detail
