"""What the runners share, and who gets the blame when a build fails."""

import subprocess
import tomllib
from pathlib import Path
from uuid import uuid4

import pytest

import conformance
from conformance import Verdict
from conformance.files import bundled
from conformance.model.requests import Answer, Request, Status
from conformance.runtimes.build.builder import BuildError, build
from conformance.runtimes.catalog.selection import copy_runner, select_runners
from conformance.runtimes.catalog.sources import read_sources
from conformance.runtimes.install.toolchains import find_tool
from conformance.runtimes.protocol.runner import connect

RUNNERS = {runner.name: runner for runner in select_runners(["all"])}


@pytest.mark.parametrize("name", RUNNERS)
def test_a_runner_extends_a_recipe_and_includes_nothing(name):
    table = tomllib.loads((bundled("runners") / name / "runner.toml").read_text())

    assert {"extends", "format", "versions"} <= table.keys()
    assert "include" not in table


@pytest.mark.parametrize("name", RUNNERS)
def test_a_copy_is_built_from_the_same_files_and_steps(name, tmp_path):
    runner = RUNNERS[name]

    copy_runner(name, tmp_path / "mine")

    [copy] = select_runners(["mine"], [tmp_path])
    assert not copy.recipes
    assert read_sources(copy.folder, (), copy.manifest) == read_sources(
        runner.folder, runner.recipes, runner.manifest
    )
    for key in set(runner.manifest.__struct_fields__) - {"default"}:
        assert getattr(copy.manifest, key) == getattr(runner.manifest, key)


@pytest.mark.toolchains
@pytest.mark.usefixtures("project")
@pytest.mark.parametrize("label", ["flatbuffers-cpp@1.12.0", "flatbuffers-ts@1.12.0"])
def test_a_version_that_the_recipe_cannot_build_is_not_the_schemas_fault(cli, label):
    done = cli("check", "tflite_gpu", "--runners", label, "--cases", 0, status=2)

    assert f"cannot build {label}" in done.stdout + done.stderr
    assert "does-not-build" not in done.stdout


@pytest.mark.toolchains
@pytest.mark.parametrize(
    ("runner", "source", "error"),
    [
        ("java", "enum E { VALUES = 0; } message M { E e = 1; }", "variable VALUES is already defined"),
        ("java", "message M { string descriptor = 1; }", "getDescriptor() is already defined"),
        ("csharp", "message M { int32 a_b = 1; int32 AB_field_number = 2; }", "error CS0102"),
        ("cpp", "enum E { EOF = 0; } message M { E e = 1; }", "error: expected identifier"),
        ("go", "message M { int32 proto_reflect = 1; }", "ProtoReflect"),
        ("prost", "message foo_bar {} message FooBar {}", "defined multiple times"),
    ],
)
def test_generated_code_that_does_not_compile_is_unsupported(project, runner, source, error):
    schema = project("clash.proto", f'syntax = "proto3"; {source}')

    report = conformance.check(schema, runners=[runner], cases=1, jobs=1)

    [found] = report.failures
    assert (found.verdict, found.cause, found.kind) == (Verdict.UNSUPPORTED, "does-not-build", "schema")
    assert error in found.detail
    assert report.exit_status == 1


@pytest.mark.toolchains
@pytest.mark.parametrize(
    ("name", "glue"),
    [
        ("flatbuffers-cpp", "schema.cc"),
        ("flatbuffers-go", "schema.go.j2"),
        ("flatbuffers-rust", "src/walker.rs"),
    ],
)
def test_glue_that_fails_for_one_schema_is_not_that_schemas_fault(project, name, glue):
    copy_runner(name, Path("mine"))
    template = Path("mine", glue).rename(f"mine/{glue.removesuffix('.j2')}.j2")
    with template.open("a") as file:
        file.write("{% if schema.tables[0].name == 'Unlucky' %}\nthis is no code\n{% endif %}\n")
    [runner] = select_runners(["mine"], [Path("mine")])

    with pytest.raises(BuildError, match=Path(glue).stem):
        build(runner, conformance.load_schema(project("unlucky.fbs", "table Unlucky { a: int; }")))


@pytest.mark.toolchains
def test_each_schema_gets_its_own_binary_when_cargo_has_a_target(project, monkeypatch):
    runner = RUNNERS["prost"]
    cargo = find_tool("cargo", runner.manifest.tools["cargo"])
    host = subprocess.check_output([cargo, "-vV"], text=True).split("host: ")[1].split()[0]
    package = f"p{uuid4().hex}"  # So that neither build is found in the cache.
    first, second = (
        conformance.load_schema(
            project(f"{name}.proto", f'syntax = "proto3"; package {package}; message {name} {{}}')
        )
        for name in ("First", "Second")
    )
    build(runner, first)
    monkeypatch.setenv("CARGO_BUILD_TARGET", host)

    with connect(build(runner, second)) as connection:
        assert connection.exchange([Request("roundtrip", second.types[0], b"")]) == [Answer(Status.OK)]
