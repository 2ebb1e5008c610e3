"""Code that was generated from another schema must fail at the field, though its round trips are sound."""

import json
import os
import re
from pathlib import Path

import pytest

import conformance
from conformance.runtimes.build.builder import build
from conformance.runtimes.catalog.selection import select_runners

PROTOBUF = """
syntax = "proto2";
package stale;
enum State { OPEN = 0; PAID = «1|2»; VOID = «2|1»; }
message Swapped { optional string payer = «1|2»; optional string payee = «2|1»; }
message Signed { optional «sint32|int32» delta = 1; }
message Unsigned { optional «uint64|int64» count = 1; }
message Defaulted { optional int32 timeout = 1 [default = «30|60»]; }
message Grown { optional int32 id = 1; «optional bool gift = 3;|» }
message Shifted { optional State state = 1; }
message Sound { optional int32 id = 1; optional string name = 2; }
"""
FLATBUFFERS = """
namespace stale;
table Swapped { «payer: int; payee: int;|payee: int; payer: int;» }
table Signed { delta: «float|uint»; }
table Unsigned { count: «ulong|long»; }
table Defaulted { timeout: int = «30|60»; }
table Grown { id: int; «gift: bool;|» }
table Gross { cents: int; tax: int; }
table Net { tax: int; cents: int; }
table Retyped { amount: «Gross|Net»; }
table Listed { amounts: [«Gross|Net»]; }
struct Wide { x: int; y: int; }
struct Tall { y: int; x: int; }
struct Outer { inner: «Wide|Tall»; }
table Inline { size: «Wide|Tall»; }
table Nested { outer: Outer; }
enum Rights: ubyte (bit_flags) { Read«, Write, Admin|» }
table Flagged { rights: Rights = Read; }
enum High: ushort (bit_flags) { Low, Top = 15 }
table Sound { id: int; name: string; high: High = Low; }
"""
FIELDS = {
    "Swapped": {"payer", "payee"},
    "Signed": {"delta"},
    "Unsigned": {"count"},
    "Defaulted": {"timeout"},
    "Grown": {"gift"},
    "Shifted": {"state"},
    "Retyped": {"amount.cents", "amount.tax"},
    "Listed": {"amounts[0].cents", "amounts[0].tax"},
    "Inline": {"size.x", "size.y"},
    "Nested": {"outer.inner.x", "outer.inner.y"},
    "Flagged": {"rights"},
}
# In Python, only the function that builds the outer struct shows which inner one it has.
CHECKS = {"Swapped": {"read", "build"}, "Grown": {"read", "build"}, "Nested": {"build"}}
# Java has no unsigned long, so its FlatBuffers code is the same for both.
SAME_CODE = {("flatbuffers-java", "Unsigned")}

# The default plugin of gogoproto loses the presence of proto2's scalars, stale or not.
LABELS = [
    "gogoproto+gogofast" if runner.name == "gogoproto" else runner.label for runner in select_runners(["all"])
]
RUNNERS = [
    pytest.param(runner, id=runner.name, marks=() if runner.installed else pytest.mark.toolchains)
    for runner in select_runners(LABELS)
]


def version_of(source: str, side: int) -> str:
    return re.sub("«(.*?)»", lambda choice: choice[1].split("|")[side], source)


def plant(project, runner, stale_schema: Path, operations=("read", "build")) -> None:
    """Makes the runner `stale`, which starts what `runner` built from the other schema."""
    launch = build(runner, conformance.load_schema(stale_schema))
    path = os.pathsep.join([*launch.path, os.environ["PATH"]])
    variables = [f"{name}={value}" for name, value in (*launch.env, ("PATH", path))]
    command = ["sh", "-c", 'cd "$0" && exec env "$@"', str(launch.folder), *variables, *launch.command]
    project(
        "stale/runner.toml",
        f'format = "{runner.format}"\noperations = {json.dumps(operations)}\nrun = {json.dumps(command)}\n',
    )
    project("conformance.toml", 'runner_folders = ["stale"]\nrunners = ["stale"]\n')


@pytest.mark.parametrize("runner", RUNNERS)
def test_each_kind_of_stale_code_fails_at_its_field(project, runner):
    source, suffix = (PROTOBUF, "proto") if runner.format == "protobuf" else (FLATBUFFERS, "fbs")
    plant(project, runner, project(f"old/shop.{suffix}", version_of(source, 1)))
    schema = project(f"shop.{suffix}", version_of(source, 0))

    def failures(name: str):
        report = conformance.check(schema, types=[f"stale.{name}"], jobs=1)
        assert not report.problems
        return [each for each in report.findings if each.verdict == "lossy"], report.results

    for name, fields in FIELDS.items():
        if name in source and (runner.name, name) not in SAME_CODE:
            lost, results = failures(name)
            assert fields & {each.path for each in lost}, name
            failing = {each.check for each in results if each.verdicts["lossy"]}
            assert failing >= CHECKS.get(name, {"read"}), name
    assert not [each for each in failures("Sound")[0] if each.check in ("read", "build")]
