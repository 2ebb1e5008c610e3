"""Every known behaviour of a runner's default version must still happen, and nothing else may."""

import pytest

import conformance
from conformance.api.replaying import replay
from conformance.files import bundled
from conformance.runtimes.catalog.manifest import version_key
from conformance.runtimes.catalog.selection import select_runners
from tests.shipped.gogoproto_project import import_root

pytestmark = pytest.mark.toolchains

PROTO3 = 'syntax = "proto3"; '
WRAPPERS = PROTO3 + 'import "google/protobuf/wrappers.proto"; '
GOGO = (
    PROTO3 + 'import "gogoproto/gogo.proto"; '
    'import "google/protobuf/duration.proto"; import "google/protobuf/timestamp.proto"; '
)

# What a short run of the built-in suites does not show: schemas with a type T, each with inputs for it.
EXTRAS = {
    "csharp": {
        'syntax = "proto2"; import "google/protobuf/wrappers.proto"; message T { extensions 1 to 2; } '
        "extend T { optional google.protobuf.Int32Value one = 1; }": [],
        WRAPPERS + "message T { oneof choice { google.protobuf.StringValue text = 1; } }": [],
        PROTO3 + 'import "google/protobuf/any.proto"; message T { google.protobuf.Any any = 1; }': [
            b"\x0a\x00"
        ],
        PROTO3 + 'import "google/protobuf/struct.proto"; message T { google.protobuf.Struct s = 1; }': [],
    },
    "gogoproto": {
        GOGO + "message T { google.protobuf.Timestamp t = 1 "
        "[(gogoproto.stdtime) = true, (gogoproto.nullable) = false]; }": [],
        GOGO + "message T { google.protobuf.Duration d = 1 "
        "[(gogoproto.stdduration) = true, (gogoproto.nullable) = false]; }": [],
        GOGO + "message T { map<bool, google.protobuf.Timestamp> m = 1 [(gogoproto.stdtime) = true]; }": [],
        GOGO + 'message T { uint32 n = 1 [(gogoproto.casttype) = "uint8"]; }': [],
        'syntax = "proto2"; message T { optional double d = 1; optional int32 n = 2; }': [],
        'syntax = "proto2"; message T { required int32 a = 1; required int32 b = 2; optional T t = 3; }': [],
        'syntax = "proto2"; enum E { Z = 0; } message T { extensions 1 to 3; } '
        "extend T { optional T inner = 1; optional E e = 2; repeated string tags = 3; }": [],
    },
    "java": {
        'edition = "2023"; enum E { Z = 0; } message T { extensions 1 to 2; } '
        "extend T { E one = 1; repeated E many = 2; }": []
    },
    "protobuf-es": {
        WRAPPERS + "message T { google.protobuf.StringValue text = 1; }": [],
        PROTO3 + 'import "google/protobuf/struct.proto"; message T { google.protobuf.Struct s = 1; }': [],
        PROTO3 + "message T { T t = 1; string s = 2; }": [],
    },
    "protobufjs": {PROTO3 + "message T { map<fixed64, bool> m = 1; }": [b"\x0a\x0b\x0912345678\x10\x01"]},
    "rust-protobuf": {
        PROTO3 + 'import "google/protobuf/duration.proto"; message T { google.protobuf.Duration d = 1; }': [
            bytes.fromhex("0a0b 10ffffffffffffffffff01")
        ],
        PROTO3 + "message T { repeated int64 packed = 1; }": [],
        'syntax = "proto2"; message T { extensions 1; } extend T { optional int32 n = 1 [default = 7]; }': [],
    },
    "vtprotobuf": {
        'syntax = "proto2"; message T { optional int32 n = 1; extensions 2; optional int32 late = 3; } '
        "extend T { optional int32 one = 2; }": [],
        'syntax = "proto2"; message T { optional group Part = 1 {} }': [],
        'syntax = "proto2"; message T { required int32 a = 1; required int32 b = 2; optional T t = 3; }': [],
        PROTO3 + 'import "google/protobuf/type.proto"; message T { google.protobuf.EnumValue v = 1; }': [],
    },
    "flatbuffers-cpp": {
        "enum E: byte { class } struct S { a: int; } table R { k: string (key); } "
        "table T { rows: [R]; s: S (native_inline); e: E; names: [string] (force_align: 16); }": [
            bytes.fromhex(
                "04000000 daffffff 04000000 02000000 20000000 04000000 eeffffff 04000000 03000000 61006300"
                "00000600 08000400 06000000 04000000 03000000 61006200"
            )
        ]
    },
    "flatbuffers-java": {"table E { k: long (key); } table T { rows: [E]; }": []},
    "flatbuffers-rust": {"enum E: byte { type } table T { e: E; }": []},
    "flatbuffers-python": {
        "table T { next: T; type: string; numbers: [long]; }": [],
        "struct S { x: int; } union U { S } table T { u: U; }": [],
    },
}
# Cases that chance seldom comes upon.
REPLAYS = {
    "csharp": [
        "extra1.proto,T,csharp,merge,0a030a0161,0a00",
        "extra1.proto,T,csharp,malformed,0a02",
        "extra2.proto,T,csharp,json-input,0a00",
    ],
    "protobuf-es": ["extra2.proto,T,protobuf-es,malformed,0a02120161"],
    "flatbuffers-rust": [
        "flatbuffers_features,features.Unions,flatbuffers-rust,damaged,"
        "100000000c000c00000000000700080010000000000000030800000004000400,00"
    ],
}
CASES = {"flatbuffers": 150, "protobuf": 20}


@pytest.mark.parametrize("runner", select_runners(["all"]), ids=lambda runner: runner.name)
def test_each_loss_explains_a_finding(project, runner):
    is_protobuf = runner.format == "protobuf"
    options = {"runners": [runner.name], "checks": ["json"] if "to-json" in runner.operations else []}
    report = conformance.check(*suites(runner.format), cases=CASES[runner.format], **options)
    assert report.passed, (report.problems, report.failures)
    findings = report.findings
    if is_protobuf:  # Some checks run only once a type's sweep is complete.
        findings += conformance.check(*suites(runner.format), runners=[runner.name]).findings
    for number, (source, inputs) in enumerate(EXTRAS.get(runner.name, {}).items()):
        schema = project(f"extra{number}.{'proto' if is_protobuf else 'fbs'}", source)
        files = [project(f"input{index}.bin", data) for index, data in enumerate(inputs)]
        roots = [import_root()] if source.startswith(GOGO) else []
        findings += conformance.check(
            schema, types=["T"], inputs=files, import_paths=roots, cases=300, jobs=1, **options
        ).findings
    for case in REPLAYS.get(runner.name, []):
        findings += replay(case).findings

    losses = [
        (loss.verdict, loss.cause, loss.reason)
        for loss in runner.manifest.losses
        if not loss.before or version_key(runner.version) < version_key(loss.before)
    ]
    assert len(set(losses)) == len(losses), "a finding would not tell which of two entries explains it"
    assert set(losses) - {(each.verdict, each.cause, each.reason) for each in findings} == set()


def suites(wire_format):
    """The built-in ones."""
    pattern = "*.proto" if wire_format == "protobuf" else "*.fbs"
    folders = sorted(path.parent for path in bundled("golden").glob("*/suite.toml"))
    return [folder.name for folder in folders if any(folder.rglob(pattern))]
