"""Generated Java as Maven and Gradle projects hold it."""

import subprocess
from pathlib import Path

import pytest

from conformance.runtimes.install.compilers import install_compiler
from tests.shipped.jvm_project import VERSION, dependencies, generate, pom, write_project

pytestmark = pytest.mark.toolchains

ORDER = """
syntax = "proto3"; package shop;
enum State { OPEN = 0; %s }
message Order { string payer = %d; string payee = %d; optional uint64 count = 3; State state = 4; %s }
%s
"""
FRAME = """
namespace game;
struct Point { x: short; y: float; }
table Row { key: int (key); }
table Note { text: string; }
union Extra { Note, Row }
table Frame { at: Point; rows: [Row]; path: [Point]; tags: [string]; data: [ubyte]; extra: Extra; %s }
root_type Frame;
"""
FLATBUFFERS = "25.2.10"


def cases_of(report, runner, *checks):
    return sum(each.cases for each in report.results if each.runner == runner and each.check in checks)


def paths_of(report):
    return {each.path for each in report.failures}


def flatc(schema, *options):
    program = install_compiler("flatc", FLATBUFFERS).path
    subprocess.run([program, "--java", "-o", "game/src", *options, schema], check=True)


def test_code_passes_until_it_is_stale_and_follows_its_lock(project, check_shipped):
    schema = project("shop.proto", ORDER % ("", 1, 2, "", ""))
    write_project(Path("my shop"), schema)

    report = check_shipped(schema, "java:my shop", cases=10)

    assert report.passed, report.failures
    assert report.versions["java:my shop"] == VERSION
    assert all(cases_of(report, "java:my shop", check) for check in ("generated", "read", "build", "merge"))

    project("shop.proto", ORDER % ("PAID = 1;", 2, 1, "bool gift = 5;", "message Refund { int32 id = 1; }"))
    project("my shop/pom.xml", pom("shop", dependencies("com.google.protobuf:protobuf-java:3.21.12")))

    report = check_shipped(schema, "java:my shop")

    assert report.versions["java:my shop"] == "3.21.12"
    assert paths_of(report) >= {"payee", "gift", "state"}
    assert [each.type for each in report.failures if each.cause == "missing-type"] == ["shop.Refund"]


def test_imports_come_from_other_modules_and_from_artifacts(project, check_shipped):
    date = project(
        "protos/google/type/date.proto",
        'syntax = "proto3"; package google.type; option java_package = "com.google.type"; '
        'option java_outer_classname = "DateProto"; option java_multiple_files = true; '
        "message Date { int32 year = 1; int32 month = 2; int32 day = 3; }",
    )
    money = project("protos/money.proto", 'syntax = "proto3"; package bank; message Money { int64 n = 1; }')
    schema = project(
        "protos/shop.proto",
        f"""syntax = "proto3"; package shop; option java_package = "com.example";
        option java_multiple_files = true;
        import "money.proto"; import "google/type/{date.name}"; import "google/protobuf/timestamp.proto";
        message Order {{
          bank.Money total = 1; google.type.Date due = 2; google.protobuf.Timestamp at = 3;
        }}""",
    )
    generate(Path("bank"), money)
    generate(Path("shop"), schema)
    project("shop/src/main/java/module-info.java", "module shop { requires io.grpc; }")
    project("shop/src/main/java/com/example/ShopGrpc.java", "class ShopGrpc extends io.grpc.Stub {}")
    modules = "<packaging>pom</packaging><modules><module>bank</module><module>shop</module></modules>"
    project("pom.xml", pom("all", modules))
    project("bank/pom.xml", pom("bank", dependencies(f"com.google.protobuf:protobuf-java:{VERSION}")))
    common = "com.google.api.grpc:proto-google-common-protos:2.41.0"
    project("shop/pom.xml", pom("shop", dependencies("com.example:bank:1", common)))

    report = check_shipped(schema, "java:shop", cases=10, checks=["json"])

    assert report.passed, report.failures
    assert report.versions["java:shop"] == VERSION
    assert not any(each.skipped for each in report.results if each.check in ("generated", "read", "build"))


def test_lite_code_is_not_taken(project, cli):
    schema = project("shop.proto", "option java_multiple_files = true; enum E { A = 0; } message M {}")
    generate(Path("app"), schema, "lite")

    done = cli("check", schema, "--runners", f"java@{VERSION}:app", status=2)

    assert "holds no code that java generated" in done.stderr


@pytest.mark.parametrize(
    "options",
    [["--java-package-prefix", "com.example", "--gen-nullable"], ["--gen-object-api", "--gen-mutable"]],
)
def test_flatbuffers_code_with_and_without_an_object_api(project, check_shipped, options):
    schema = project("game.fbs", FRAME % "speed: int = 30;")
    flatc(schema, *options)
    runtime = f"com.google.flatbuffers:flatbuffers-java:{FLATBUFFERS}"
    project("game/build.gradle", f"dependencies {{ implementation '{runtime}' }}")
    label, has_api = "flatbuffers-java:game", "--gen-object-api" in options

    report = check_shipped(schema, label, cases=10)

    assert [each for each in report.failures if not each.reason] == []
    assert ("empty-added" in {each.cause for each in report.failures}) == has_api
    assert all(cases_of(report, label, check) for check in ("generated", "read", "build"))
    assert bool(cases_of(report, label, "mutate")) == has_api

    project("game.fbs", FRAME % "speed: int = 60; gift: bool;")

    assert paths_of(check_shipped(schema, label, cases=10)) >= {"speed", "gift"}
