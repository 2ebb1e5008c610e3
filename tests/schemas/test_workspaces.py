"""buf workspaces as targets."""

import os
import shlex
import socket
import subprocess
import sys
from pathlib import Path

import pytest

import conformance
from conformance import ConformanceError

pytestmark = pytest.mark.toolchains

LAYOUTS = {
    "v2": {
        "buf.yaml": """
            version: v2
            modules:
              - {path: my api, excludes: [my api/old]}
              - {path: lib, includes: [lib/money]}
        """
    },
    "work": {
        "buf.work.yaml": "version: v1\ndirectories: [my api, lib]",
        "my api/buf.yaml": "\ufeffversion: v1\r\nbuild:\r\n  excludes: [old]\r\n",
        "lib/buf.yaml": "version: v1\nbuild: {excludes: [draft]}",
    },
    "v1beta1": {
        "buf.yaml": "version: v1beta1\nbuild: {roots: [my api, lib], excludes: [my api/old, lib/draft]}"
    },
}
ORDER = 'package shop; import "money/money.proto"; message Order {{ Money sum = 1; {} count = 2; }}'
TYPES = ["shop.Money", "shop.Order"]


@pytest.fixture
def write_workspace(project, proto3):
    def write(layout="v2"):
        proto3("my api/shop/order.proto", ORDER.format("int64"))
        proto3("lib/money/money.proto", "package shop; message Money { sint64 cents = 1; }")
        proto3("my api/old/order.proto", "package shop; message Order {}")
        proto3("lib/draft/broken.proto", "message {")
        return next(iter([str(project(name, text)) for name, text in LAYOUTS[layout].items()]))

    return write


@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_folder_the_file_and_a_part(write_workspace, types_at, sources_at, snapshot, layout):
    file = write_workspace(layout)
    before = snapshot()
    assert types_at(".") == {".": TYPES}
    assert types_at(file) == {file: TYPES}
    assert types_at("my api") == {"my api": ["shop.Order"]}
    assert types_at("my api/old") == {"my api/old": ["shop.Order"]}
    assert snapshot() == before
    assert sources_at(".") == [[file]]


def test_a_folder_above_workspaces_and_other_schemas(project, proto3, types_at, sources_at):
    for name, version in (("a", "v1"), ("b", "v2")):
        project(f"{name}/buf.yaml", f"version: {version}")
        proto3(f"{name}/s.proto", "message M {}")
    proto3("tools/t.proto", "message T {}")
    assert types_at(".") == {"tools": ["T"], "a/buf.yaml": ["M"], "b/buf.yaml": ["M"]}
    assert sources_at(".") == [["tools"], ["a/buf.yaml"], ["b/buf.yaml"]]


def test_a_suite_with_goldens_workers_and_pytest(write_workspace, proto3, cli, monkeypatch):
    monkeypatch.setenv("CONFORMANCE_WORKERS", "spawn")
    cli("init", "suite", write_workspace())
    assert "up to date" in cli("golden", "--check").stdout
    said = cli("check", "--runners=none", "--cases=2", "--jobs=2").stdout
    assert "2 schemas in . (excluded from the workspace)" in said
    options = ["-p", "no:cacheprovider", "--conformance-runners=none", "--conformance-cases=1"]
    subprocess.run([sys.executable, "-m", "pytest", *options, "suite", "buf.yaml"], check=True)
    proto3("my api/shop/order.proto", ORDER.format("string"))
    assert "shop.Order.count" in cli("check", "--runners=none", "--cases=0", status=1).stdout


@pytest.mark.parametrize("target", [".", "buf.work.yaml"])
def test_against_a_commit_and_its_replay(write_workspace, proto3, git, cli, target):
    write_workspace("work")
    git("add", "-A")
    git("commit", "-m", "Start")
    proto3("my api/shop/order.proto", ORDER.format("int32"))
    (finding,) = conformance.evolve(target, against="main", jobs=1).failures
    assert finding.path == "count"
    assert "is read as" in cli(*shlex.split(finding.replay)[1:], status=1).stdout


def test_what_buf_refuses(write_workspace, proto3, types_at):
    write_workspace()
    proto3("lib/money/more.proto", "message More { Nothing a = 1; }")
    with pytest.raises(ConformanceError, match=r"buf.yaml: buf refuses it: lib/money/more.proto:2.*Nothing"):
        types_at(".")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("version: v3", "no version 'v3'"),
        ("[", "not valid YAML"),
        ("- a", "must be a mapping"),
        ("version: v2\nmodules: a", "modules must be a list"),
        ("version: v2\nmodules: [{path: ..}]", "outside its folder"),
        ("version: v2\nmodules: [{path: elsewhere}]", "its modules hold no schemas"),
    ],
)
def test_a_broken_configuration(project, proto3, types_at, text, message):
    proto3("a.proto", "message A {}")
    with pytest.raises(ConformanceError, match=f"buf.yaml: .*{message}"):
        types_at(project("buf.yaml", text))


def test_an_import_that_only_a_dep_can_have(project, proto3, types_at, monkeypatch, tmp_path_factory):
    monkeypatch.setenv("BUF_CACHE_DIR", str(tmp_path_factory.mktemp("buf")))
    proto3("a.proto", 'import "acme/id.proto"; message A { acme.Id id = 1; }')
    with socket.socket() as registry:  # It is ours, and takes no connection.
        registry.bind(("127.0.0.1", 0))
        dep = f"127.0.0.1:{registry.getsockname()[1]}/acme/types"
        project("buf.yaml", f"version: v2\ndeps: [{dep}]")
        with pytest.raises(ConformanceError, match=r"a.proto: its import acme/id.proto.*buf dep update"):
            types_at(".")
        pin = f"{{name: {dep}, commit: {'a' * 32}, digest: 'b5:{'a' * 128}'}}"
        project("buf.lock", f"version: v2\ndeps: [{pin}]")
        with pytest.raises(ConformanceError, match=r"(?s)acme/id.proto.*cannot get it from .* deps.*-I"):
            types_at(".")
    copy = tmp_path_factory.mktemp("imports") / "acme/id.proto"
    copy.parent.mkdir()
    copy.write_text('syntax = "proto3"; package acme; message Id {}')
    assert types_at(".", import_paths=[copy.parent.parent]) == {".": ["A"]}


def test_buf_on_path_is_the_one_that_builds(write_workspace, project, types_at, monkeypatch):
    write_workspace()
    script = '#!/bin/sh\n[ "$1" = --version ] && echo 1.50.0 && exit\necho "mine says no" >&2; exit 1'
    project("bin/buf", script).chmod(0o755)
    monkeypatch.setenv("PATH", f"{Path('bin').absolute()}{os.pathsep}{os.environ['PATH']}")
    with pytest.raises(ConformanceError, match="mine says no"):
        types_at(".")
