"""`conformance init && conformance check` is the whole set-up, in one language or in six."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.shipped import cargo_project, cpp_project, go_project, jvm_project, node_project, python_project

pytestmark = pytest.mark.toolchains

ORDER = 'syntax = "proto3"; package shop; message Order { string payer = 1; string payee = 2; }'
OURS = {"conformance.toml", "conformance-baseline.toml", "golden"}
PARTS = {
    "go": go_project,
    "python-upb": python_project,
    "protobuf-es": node_project,
    "java": jvm_project,
    "prost": cargo_project,
    "cpp": cpp_project,
}


def failing(cli, *arguments, status):
    report = json.loads(cli("check", *arguments, "--json", "-", status=status).stdout)
    assert report["problems"] == []
    return [each for each in report["findings"] if each["fails"]], report


def test_stale_code_in_any_of_six_languages_turns_the_gate_red(project, cli, snapshot):
    schema = project("proto/order.proto", ORDER)
    stale = project(
        ".old/order.proto", ORDER.replace("= 1", "= 3").replace("= 2", "= 1").replace("= 3", "= 2")
    )
    for runner, part in PARTS.items():
        part.write_project(Path(f"{runner} part"), schema)
    before = snapshot()

    cli("init")
    found, report = failing(cli, status=1)

    assert {label.partition(":")[0] for label in report["versions"]} == {"protoc", *PARTS}
    assert {(each["runner"].partition(":")[0], each["cause"]) for each in found} == {
        ("prost", "unknown-dropped")
    }
    assert {path.parts[0] for path in snapshot().keys() - before} <= OURS
    assert snapshot().items() >= before.items()
    cli("check", "--accept")
    for runner, part in PARTS.items():
        part.write_project(Path(f"{runner} part"), stale)
        found, _ = failing(cli, status=1)
        assert {each["runner"].partition(":")[0] for each in found} == {runner}
        assert found[0]["fields"] == ["shop.Order.payee", "shop.Order.payer"]
        part.write_project(Path(f"{runner} part"), schema)
    cli("check")


def copy_module(module: str, folder: str) -> None:
    go = shutil.which("go") or pytest.skip("no Go on PATH")
    # Away from the copy, whose go.work names modules that are not there yet.
    command = [go, "mod", "download", "-json", module]
    said = subprocess.run(command, cwd=Path.cwd().parent, stdout=subprocess.PIPE, check=True).stdout
    source = Path(json.loads(said)["Dir"])
    # The module cache is read-only, and so would a copy of its folders be.
    for file in filter(Path.is_file, source.rglob("*")):
        (copy := folder / file.relative_to(source)).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, copy)


@pytest.mark.parametrize(
    ("modules", "runner", "cause"),
    [
        ({".": "github.com/containerd/containerd/api@v1.12.0"}, "go:.", None),
        (
            {".": "github.com/cometbft/cometbft@v1.0.1", "api": "github.com/cometbft/cometbft/api@v1.0.0"},
            "gogoproto:api",
            "unknown-dropped",
        ),
    ],
    ids=["containerd", "cometbft"],
)
def test_a_real_repository_needs_no_edit(project, cli, snapshot, modules, runner, cause):
    for folder, module in modules.items():
        copy_module(module, folder)
    before = snapshot()

    cli("init")
    found, report = failing(cli, "--cases", 2, status=1 if cause else 0)

    assert any(
        each["runner"] == runner and each["check"] == "read" and each["cases"] for each in report["results"]
    )
    assert not cause or cause in {each["cause"] for each in found}
    assert {path.parts[0] for path in snapshot().keys() - before} <= OURS
    assert snapshot().items() >= before.items()
