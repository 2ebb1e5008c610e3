"""The JavaScript and TypeScript code that projects ship."""

import json
import re
import subprocess
from pathlib import Path

import pytest

import conformance
from conformance.runtimes.install.compilers import install_compiler
from tests.shipped.node_project import RUNTIME, generate, lock, npm

pytestmark = pytest.mark.toolchains

# The schema has the left side of each «|», and stale code the right.
COMMON = 'syntax = "proto3"; package common; message Money { int64 cents = 1; }'
PROTO = """
syntax = "proto3";
package shop;
import "common.proto";
import "google/protobuf/timestamp.proto";
enum State { OPEN = 0; PAID = 1; «VOID = 2;|» }
message Sound { common.Money list_price = 1; google.protobuf.Timestamp at = 2; map<int32, bool> tags = 3; }
message Ratio { double ratio = 1; }
message Swapped { string payer = «1|2»; string payee = «2|1»; }
message Unsigned { «uint64|int64» count = 1; }
message Grown { int32 id = 1; «bool gift = 2;|» }
message Named { State state = 1; }
message Listed { «repeated|» string notes = 1; }
«message Added { int32 id = 1; }|»
service Till { rpc Pay(Sound) returns (Sound); }
"""
PROTO_FIELDS = {"Swapped": "payer", "Unsigned": "count", "Grown": "gift", "Named": "state", "Listed": "notes"}
FBS = """
namespace my.Shop;
enum State: byte { Open, Paid }
struct Point { «x: float; y: float;|y: float; x: float;» }
struct Pair { one: short; two: short; }
struct Halves { two: short; one: short; }
table Row { name: string (key); }
table Other { name: int; }
union Choice { Row, Pair }
union Aliased { Pick: «Row|Other» }
table Sound { rows: [Row]; pairs: [Pair]; choice: Choice; state: State; big: ulong; halves: Halves; }
table Swapped { at: Point; }
table Narrow { count: «int|short»; }
table Unsigned { count: «ulong|long»; }
table Floating { ratio: «float|int»; }
table Defaulted { timeout: int = «30|60»; }
table Grown { id: int; «gift: bool;|» }
table Listed { notes: «[ubyte]|string»; }
table Single { notes: «int|[int]»; }
table Nested { inner: «Pair|Halves»; }
table Unnamed { state: «State|byte»; }
table Chosen { choice: Aliased; }
«table Added { id: int; }|»
"""
FBS_FIELDS = {
    "Point": "x",
    "Narrow": "count",
    "Unsigned": "count",
    "Floating": "ratio",
    "Defaulted": "timeout",
    "Grown": "gift",
    "Listed": "notes",
    "Single": "notes",
    "Pair": "one",
    "Unnamed": "state",
    "Chosen": "choice(Pick)",
}
VALUES = ["read", "build"]
APP = Path("web app")


def version_of(source: str, is_stale: bool) -> str:
    return re.sub("«(.*?)»", lambda choice: choice[1].split("|")[is_stale], source)


def protos(project, is_stale=False) -> list[Path]:
    folder = "old" if is_stale else "proto"
    shop = project(f"{folder}/shop.proto", version_of(PROTO, is_stale))
    return [shop, project(f"{folder}/common.proto", COMMON)]


def assert_sound(report, runner):
    ran = {each.check for each in report.results if each.runner == runner and each.cases}
    assert ran >= {"generated", *VALUES}
    assert [each for each in report.failures if not each.known] == []


def assert_stale(report, fields):
    names = {name for each in report.failures if not each.known for name in each.fields}
    found = {tuple(name.split(".")[-2:]) for name in names}
    assert found >= set(fields.items())
    assert "Sound" not in {name for name, _ in found}
    assert "Added" in {
        each.type.rpartition(".")[2] for each in report.findings if each.cause == "missing-type"
    }


def loses_negative_zero(report) -> bool:
    return any((each.cause, each.path) == ("negative-zero", "ratio") for each in report.failures)


def test_protobuf_es_runs_on_the_locked_version_and_not_the_installed_one(project, check_shipped):
    runner, files = f"protobuf-es:{APP}/gen", protos(project)
    lock(APP, RUNTIME, "2.17.0")
    generate(APP / "gen", files, "2.2.3", "target=ts")
    npm(APP, "ci")
    report = check_shipped(files[0], runner)
    assert_sound(report, runner)
    assert not loses_negative_zero(report)

    lock(APP, RUNTIME, "2.2.3")
    assert loses_negative_zero(check_shipped(files[0], runner, types=["shop.Ratio"]))

    generate(APP / "gen", protos(project, is_stale=True), "2.2.3", "target=js,import_extension=js")
    failures = check_shipped(files[0], runner, types=["shop.Swapped"], only=["read"]).failures
    assert any("gen/shop_pb.js and gen/shop_pb.ts" in each.detail for each in failures)

    for file in APP.glob("gen/*.ts"):
        file.unlink()
    assert_stale(check_shipped(files[0], runner, only=VALUES), PROTO_FIELDS)


def test_protobuf_es_1_in_commonjs_imports_another_package(project, check_shipped):
    runner, files = f"protobuf-es:{APP}", protos(project)
    options = "target=js,js_import_style=legacy_commonjs,rewrite_imports=./common_pb.js:@acme"
    lock(APP, RUNTIME, "1.10.1")
    generate(APP, files[:1], "1.10.1", options)
    [problem] = conformance.check(files[0], runners=[runner], jobs=1).problems
    assert 'imports "@acme/common_pb.js", which is not there; install' in problem.message

    generate(APP / "node_modules" / "@acme", files[1:], "1.10.1", options)
    assert_sound(check_shipped(files[0], runner), runner)

    generate(APP, protos(project, is_stale=True)[:1], "1.10.1", options)
    assert_stale(check_shipped(files[0], runner, only=VALUES), PROTO_FIELDS)


def test_code_that_buf_generates_comes_from_its_pinned_plugin(project, check_shipped):
    lock(APP, RUNTIME, "2.10.2")
    project("buf.gen.yaml", f"plugins: [{{remote: buf.build/bufbuild/es:v2.2.3, out: {APP}/gen}}]")

    assert loses_negative_zero(check_shipped(protos(project)[0], "shipped", types=["shop.Ratio"]))


@pytest.fixture(scope="module")
def pbjs(tmp_path_factory):
    tools = tmp_path_factory.mktemp("pbjs")
    needs = {"protobufjs": "7.4.0", "protobufjs-cli": "1.1.3"}
    (tools / "package.json").write_text(json.dumps({"dependencies": needs}))
    npm(tools, "install")

    def run(schema, *options):
        command = [tools / "node_modules/.bin/pbjs", *options, f"--out={APP}/shop.js", schema]
        subprocess.run(command, check=True)

    return run


@pytest.mark.parametrize(
    ("sound", "stale"),
    [
        ("-t static-module -w es6", "-t static-module --keep-case --no-convert"),
        ("-t json-module -w commonjs", "-t json-module -w es6"),
    ],
    ids=["static", "json"],
)
def test_protobufjs(project, check_shipped, pbjs, sound, stale):
    runner, [schema, _] = f"protobufjs:{APP}", protos(project)
    lock(APP, "protobufjs", "7.4.0")
    pbjs(schema, *sound.split())
    assert_sound(check_shipped(schema, runner), runner)

    pbjs(protos(project, is_stale=True)[0], *stale.split())
    assert_stale(check_shipped(schema, runner, only=VALUES), PROTO_FIELDS)


@pytest.mark.parametrize("options", [[], ["--gen-object-api", "--gen-mutable"]], ids=["plain", "object API"])
def test_flatbuffers(project, check_shipped, options):
    def flatc(name, is_stale):
        file = project(name, version_of(FBS, is_stale))
        program = install_compiler("flatc", "25.9.23").path
        subprocess.run([program, "--ts", *options, "-o", APP / "gen", file], check=True)
        return file

    runner = f"flatbuffers-ts:{APP}/gen"
    lock(APP, "flatbuffers", "25.9.23")
    schema = flatc("shop.fbs", is_stale=False)
    report = check_shipped(schema, runner, types=["my.Shop.Sound"])
    assert_sound(report, runner)
    assert any(each.cases for each in report.results if each.check == "mutate") == bool(options)

    (APP / "gen/my/shop/added.ts").unlink()
    flatc("old/shop.fbs", is_stale=True)
    assert_stale(check_shipped(schema, runner, only=VALUES), FBS_FIELDS)
