"""Faults of the JavaScript runtimes that a round trip hides."""

from pathlib import Path

import pytest

import conformance
from conformance.runtimes.catalog.selection import copy_runner

pytestmark = pytest.mark.toolchains

PROTO = """
syntax = "proto2";
message Defaulted { optional uint64 n = 1 [default = 18446744073709551612]; }
"""
# For a schema without a namespace, the code of this flatc runs on today's runtime.
OLD_FLATC = """
extends = "node"
format = "flatbuffers"
operations = ["read", "build", "mutate"]
compiler = "1.12.0"
versions."25.9.23" = {}

[[generate]]
run = ["{{ compiler }}", "--ts", "--gen-mutable", "-o", "generated", "{{ glob('schema/files/*.fbs') }}"]

[[generate]]
run = ["node", "find_types.js"]
"""


def use_altered_copy(project, runner: str, manifest: str) -> None:
    copy_runner(runner, Path("altered"))
    project("altered/runner.toml", manifest)
    project("conformance.toml", 'runner_folders = ["altered"]\n')


def findings(schema: Path, runner: str, type_name: str, check: str):
    report = conformance.check(schema, runners=[runner], types=[type_name], jobs=1)
    assert not [each for each in report.problems if not each.from_gate]
    assert any(each.cases for each in report.results if (each.runner, each.check) == (runner, check))
    return [each for each in report.findings if each.check == check and each.verdict != "equivalent"]


def test_pbjs_rounds_a_uint64_default_but_its_protoc_plugin_does_not(project):
    schema = project("values.proto", PROTO)

    [found] = findings(schema, "protobufjs@7.5.0", "Defaulted", "read")

    assert (found.verdict, found.cause, found.path) == ("lossy", "default-changed", "n")
    assert "sees 18446744073709551615, not the default 18446744073709551612" in found.detail
    assert findings(schema, "protobufjs", "Defaulted", "read") == []


@pytest.mark.parametrize(
    ("runner", "reason"),
    [
        ("protobufjs@5.0.3", "it takes only the versions from 6.7 to 8"),
        ("protobuf-es@2.5", "2.5 is only part of a version"),
    ],
)
def test_a_version_that_cannot_work_gets_one_sentence(project, runner, reason):
    [problem] = conformance.check(project("values.proto", PROTO), runners=[runner], jobs=1).problems

    assert problem.message.startswith(f"cannot build {runner}: {reason}")


def test_protobufjs_writes_a_lone_surrogate(project):
    schema = project("text.proto", 'syntax = "proto3"; message Text { string text = 1; }')

    [found] = findings(schema, "protobufjs", "Text", "build-malformed")

    assert (found.verdict, found.cause, found.path) == ("lenient", "lone-surrogate", "text")
    assert found.reason


def test_the_mutators_of_a_struct_from_flatc_1_12_do_not_change_their_field(project):
    schema = project("body.fbs", "struct Point { x: float; y: float; } table Body { at: Point; }")
    use_altered_copy(project, "flatbuffers-ts", OLD_FLATC)

    found = findings(schema, "altered", "Body", "mutate")

    assert {each.cause for each in found} == {"mutation"}
    assert {each.path for each in found} & {"at.x", "at.y"}
    assert findings(schema, "flatbuffers-ts", "Body", "mutate") == []
