"""The Rust and JavaScript runtimes on a schema that was written with neither language in mind."""

import pytest

import conformance

pytestmark = pytest.mark.toolchains

FILES = {
    "mod.proto": """
        syntax = "proto3";
        package acme.type.class;
        import "google/protobuf/empty.proto";
        import "google/protobuf/timestamp.proto";
        import "new/common.proto";
        message function {
          message match { bool in = 1; }
          string self = 1;
          match loop = 2;
          map<int64, Result> constructor = 3;
          oneof enum { google.protobuf.Empty fn = 4; google.protobuf.Timestamp static = 5; }
          int32 renamed = 6 [json_name = "x-y"];
        }
    """,
    "new/common.proto": 'syntax = "proto3"; package acme; message Result { repeated sint32 type = 1; }',
    "old/common.proto": """
        syntax = "proto2";
        option optimize_for = LITE_RUNTIME;
        message Object { optional string super = 1; optional Object next = 2; extensions 10 to 19; }
        extend Object { optional int32 yield = 10; }
    """,
}
TYPES = ["acme.type.class.function", "acme.type.class.function.match", "acme.Result", "Object"]
RUST = {"read", "build", "merge", "clone", "size", "reuse", "equal"}


@pytest.mark.parametrize(
    ("runner", "own_checks", "known_loss"),
    [
        ("rust-protobuf@2.17.0", RUST, "split-message-mishandled"),
        ("rust-protobuf", RUST | {"json", "json-input"}, "split-message-mishandled"),
        ("prost", RUST, "unknown-dropped"),
        (
            "protobuf-es",
            {"read", "build", "merge", "clone", "equal", "json", "json-input"},
            "wrong-wire-type",
        ),
        ("protobufjs", {"read", "build", "json", "json-input"}, "unknown-dropped"),
    ],
)
def test_every_type_and_operation_runs_and_each_loss_has_a_reason(project, runner, own_checks, known_loss):
    for name, text in FILES.items():
        project(f"awkward/{name}", text)

    optional = ["json"] if "json" in own_checks else []
    report = conformance.check("awkward", runners=[runner], checks=optional, cases=60, jobs=1)

    ran = {(each.type, each.check) for each in report.results if each.runner == runner and each.cases}
    assert ran >= {(name, check) for name in TYPES for check in {"generated", *own_checks}}
    assert not report.problems
    assert known_loss in {finding.cause for finding in report.findings}
    assert [finding for finding in report.failures if not finding.reason] == []
