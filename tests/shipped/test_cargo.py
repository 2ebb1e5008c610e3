"""A Rust project's own generated code, as it lies."""

import re
import shutil
from pathlib import Path

import pytest

from tests.shipped.cargo_project import cargo, generated_by, write_package, write_project
from tests.shipped.native_schemas import (
    FBS,
    NEWER_FBS,
    NEWER_PROTO,
    PROTO,
    STALE_FBS_FIELDS,
    STALE_PROTO_FIELDS,
    assert_sound,
    assert_stale,
    flatc,
    problem,
)

pytestmark = pytest.mark.toolchains

SERDE = '#[derive(serde::Serialize)]\n#[serde(with = "crate::json")]\n'
SERVICE = "pub mod shop_client { #![allow(dead_code)] use tonic::codegen::*; pub struct Client; }\n"


def test_prost(project, check_shipped):
    schema = project("shop.proto", PROTO)
    write_project("my app", schema)
    code = Path("my app/src/shop.rs")
    code.write_text(re.sub(r"(?m)^(?=pub (struct|enum))", SERDE, code.read_text()) + SERVICE)
    write_package("my app", 'prost = "=0.14.1"\nprost-types = "=0.14.1"')
    assert_sound(check_shipped(schema, "prost:my app", cases=5), "prost:my app", "0.14.1")

    write_package("my app", 'prost = "0.14"\nprost-types = "=0.14.1"')
    cargo("my app", "update", "prost", "--precise=0.14.3")
    report = check_shipped(project("shop.proto", NEWER_PROTO), "prost:my app", cases=60, only=["valid"])
    assert_stale(report, STALE_PROTO_FIELDS)
    assert report.versions["prost:my app"] == "0.14.3"

    project("my app/old/shop.rs", code.read_text())
    assert "name a folder that holds only one of them" in problem(schema, "prost:my app")


def test_rust_protobuf(project, check_shipped):
    schema = project("shop.proto", PROTO)
    generated, version = generated_by("rust-protobuf", schema)
    write_package("app", f'protobuf = "={version}"')
    shutil.copyfile(generated / "file_shop.rs", "app/src/shop.rs")
    assert_sound(check_shipped(schema, "rust-protobuf:app", cases=5), "rust-protobuf:app", version)

    report = check_shipped(project("shop.proto", NEWER_PROTO), "rust-protobuf:app", cases=60, only=["valid"])
    assert_stale(report, STALE_PROTO_FIELDS)

    write_package("app", 'protobuf = "=3.7.1"')
    assert f"compiles only with protobuf {version}, not with 3.7.1" in problem(schema, "rust-protobuf:app")


def test_flatbuffers(project, check_shipped):
    schema, runner = project("shop.fbs", FBS), "flatbuffers-rust:app"
    write_package("app", 'flatbuffers = "=23.5.26"')
    flatc("23.5.26", "--rust", "-o", "app/src/gen", schema)
    assert_sound(check_shipped(schema, runner, cases=10), runner, "23.5.26")

    write_package("app", 'flatbuffers = "=25.12.19"')
    shutil.rmtree("app/src/gen")
    flatc("25.12.19", "--rust", "--gen-object-api", "--rust-module-root-file", "-o", "app/src/gen", schema)
    assert_sound(check_shipped(schema, runner, cases=10), runner, "25.12.19")

    report = check_shipped(project("shop.fbs", NEWER_FBS), runner, cases=60, only=["valid"])
    assert_stale(report, STALE_FBS_FIELDS)
