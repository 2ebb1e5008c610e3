"""Which version of its runtime a Rust project locks. Cargo is asked, but builds and downloads nothing."""

import pytest

from conformance.model.errors import ConformanceError
from conformance.runtimes.shipped.selection import ShippedRunners

pytestmark = pytest.mark.toolchains

CODE = "#[derive(Clone, PartialEq, ::prost::Message)]\npub struct Order {}\n"
CRATES_IO = "registry+https://github.com/rust-lang/crates.io-index"
WORKSPACE = '[workspace]\nmembers = ["app"]\n[workspace.dependencies]\nprost = "0.13.2"\n'


def package(name, version, *dependencies, source=CRATES_IO):
    origin = f'source = "{source}"\n' if source else ""
    return f'[[package]]\nname = "{name}"\nversion = "{version}"\n{origin}dependencies = {[*dependencies]}\n'


def shop(*dependencies):
    return package("shop", "1.0.0", *dependencies, source="")


def manifest(dependencies):
    return f'[package]\nname = "shop"\nversion = "1.0.0"\n[dependencies]\n{dependencies}\n'


OLD, NEW = package("prost", "0.12.6"), package("prost", "0.13.5")
LOCKED = shop("prost") + NEW


@pytest.fixture
def runners(project, tmp_path):
    def make(files):
        member = {"app/Cargo.toml": manifest("prost.workspace = true"), "app/src/lib.rs": ""}
        for name, text in {"Cargo.toml": WORKSPACE, **member, "app/src/shop.rs": CODE, **files}.items():
            project(name, text)
        return ShippedRunners(tmp_path, tmp_path, ())

    return make


@pytest.mark.parametrize(
    "files",
    [
        {"Cargo.lock": "\ufeff" + LOCKED.replace("\n", "\r\n")},
        {"Cargo.lock": LOCKED, "app/Cargo.lock": shop("prost") + package("prost", "0.13.3")},
        {"Cargo.lock": OLD + shop("prost 0.13.5") + NEW},
        {
            "Cargo.lock": shop("prost 0.12.6", "prost 0.13.5") + OLD + NEW,
            "app/Cargo.toml": manifest('prost = "0.13"\n[build-dependencies]\nprost = "0.12"'),
        },
        {"Cargo.lock": LOCKED, "app/rust-toolchain.toml": '[toolchain]\npath = "/no/such/folder"\n'},
    ],
    ids=["BOM and CRLF", "a member's leftover", "another package's", "a build script's", "own toolchain"],
)
def test_the_version_that_the_package_gets(runners, files):
    assert runners(files).select("prost:app").version == "0.13.5"


@pytest.mark.parametrize(
    ("files", "reason"),
    [
        ({}, "cargo generate-lockfile"),
        ({"Cargo.lock": shop("prost") + OLD}, "no one version for prost"),
        ({"Cargo.lock": shop("prost") + package("prost", "0.13.1")}, "no one version for prost"),
        ({"Cargo.lock": NEW}, "does not list the package shop"),
        ({"Cargo.lock": "[[package]]\n"}, "without a name"),
        ({"Cargo.lock": LOCKED, "app/Cargo.toml": manifest("")}, "does not depend on prost"),
        ({"Cargo.lock": shop("prost") + package("prost", "0.13.5", source="")}, "prost from a folder"),
        (
            {
                "Cargo.lock": shop("prost")
                + package("prost", "0.13.5", "prost-derive")
                + package("prost-derive", "0.13.5", source="git+file:///fork#1a2b")
            },
            "prost-derive from git",
        ),
        (
            {"Cargo.lock": LOCKED, "Cargo.toml": WORKSPACE + '[patch.crates-io]\nprost.path = "fork"\n'},
            "patches prost",
        ),
    ],
)
def test_no_version_is_guessed(runners, files, reason):
    shipped = runners(files)

    with pytest.raises(ConformanceError, match=f"{reason}.*prost@VERSION:app"):
        shipped.select("prost:app")
    assert shipped.select("prost@0.13.4:app").version == "0.13.4"


@pytest.mark.parametrize(
    ("script", "found"),
    [
        ('fn main() { tonic_build::compile_protos("shop.proto").unwrap(); }', ["prost:app"]),
        ("use protobuf_codegen::{Customize, Codegen};", ["rust-protobuf:app"]),
        ("// Once, prost_build::compile_protos ran here.", []),
    ],
)
def test_code_that_a_build_script_generates(runners, script, found):
    shipped = runners({"app/src/shop.rs": "", "app/build.rs": script})

    assert [str(label) for label, _ in shipped.discover()] == found
