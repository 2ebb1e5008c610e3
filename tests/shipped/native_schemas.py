"""Schemas that have moved on since their code was generated, for the tests of Rust and C++."""

import subprocess

import conformance
from conformance.runtimes.install.compilers import find_compiler

PROTO = """syntax = "proto3"; package shop;
import "google/protobuf/timestamp.proto";
enum State { NEW = 0; PAID = 1; }
message Order {
  message Line { bytes code = 1; }
  string payer = 1; string payee = 2; int64 count = 3; State state = 4;
  google.protobuf.Timestamp at = 5; map<string, Line> lines = 6;
}
"""
NEWER_PROTO = """syntax = "proto3"; package shop;
import "google/protobuf/timestamp.proto";
enum State { NEW = 0; PAID = 1; VOID = 2; }
message Order {
  message Line { bytes code = 1; }
  string payer = 2; string payee = 1; uint64 count = 3; State state = 4;
  google.protobuf.Timestamp at = 5; map<string, Line> lines = 6; bool gift = 7;
}
message Refund { bool whole = 1; }
"""
FBS = """namespace shop;
enum State: byte { New, Paid }
enum Marks: ubyte (bit_flags) { Fragile, Cold }
table Line { name: string (key); }
table Card { number: long; }
union Payment { Card, Line }
table Order { count: long; days: int = 30; state: State; marks: Marks; lines: [Line]; payment: Payment; }
"""
NEWER_FBS = (
    FBS.replace("count: long", "count: ulong")
    .replace("= 30", "= 60")
    .replace("New, Paid", "New, Paid, Void")
    .replace("Payment; }", "Payment; gift: bool; } table Refund { whole: bool; }")
)
STALE_PROTO_FIELDS = {"payer", "count", "state", "gift"}
STALE_FBS_FIELDS = {"count", "days", "state", "gift"}


def flatc(version, *arguments):
    subprocess.run([find_compiler("flatc", version).path, *arguments], check=True)


def assert_sound(report, runner, version):
    """Known behaviour aside."""
    assert [each for each in report.failures if not each.reason] == []
    ran = {each.check for each in report.results if each.runner == runner and each.cases}
    assert ran >= {"generated", "read", "build"}
    assert report.versions[runner] == version


def assert_stale(report, fields):
    failing = {name.rpartition(".")[2] for each in report.failures for name in (each.path, *each.fields)}
    assert failing >= fields
    assert {each.type for each in report.failures if each.cause == "missing-type"} == {"shop.Refund"}


def problem(schema, runner):
    [found] = conformance.check(schema, runners=[runner], jobs=1, cases=1).problems
    return str(found)
