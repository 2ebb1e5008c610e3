"""A replay line works from any folder of its project."""

import os
import shlex
import sys
from pathlib import Path

import pytest

import conformance
from conformance.runtimes.install.compilers import find_compiler

MAIN = 'syntax = "proto3"; import "part.proto"; message M { Part part = 1; }'
TESTEE = """
import struct, sys

while header := sys.stdin.buffer.read(4):
    request = sys.stdin.buffer.read(struct.unpack("<I", header)[0])
    sys.stdout.buffer.write(b"\\2\\0\\0\\0" + (b"\\x2a\\0" if b"NoSuchType" in request else b"\\x1a\\0"))
    sys.stdout.buffer.flush()
"""


@pytest.fixture(params=["conformance.toml", ".git"])
def root(request, project, monkeypatch):
    """The working folder is `my app`. The root and `other` hold other files of the same names."""
    if request.param != ".git":
        project(request.param, "")
        Path(".git").rmdir()
    for name, text in {"m.proto": MAIN, "testee.py": TESTEE}.items():
        project(f"my app/{name}", text)
        project(name, "broken")
        project(f"other/{name}", "broken")
    for folder, kind in {"wide": "int64", "narrow": "int32"}.items():
        project(f"{folder}/part.proto", f'syntax = "proto3"; message Part {{ {kind} a = 1; }}')
    Path("my app/protoc").symlink_to(find_compiler("protoc").path)
    root = Path.cwd()
    monkeypatch.chdir("my app")
    return root


def lost_by_a_testee():
    testees = {"mine": shlex.join([sys.executable, "-S", "testee.py"])}
    report = conformance.check(
        "m.proto", import_paths="../wide", runners="none", testees=testees, cases=1, jobs=1
    )
    return shlex.split(next(each.replay for each in report.failures if each.cause == "field-dropped"))[1:]


def test_a_finding_of_check(root, cli):
    line = lost_by_a_testee()
    for folder in (root, root / "other"):
        assert "field-dropped" in cli(*line, cwd=folder, status=1).stdout


def test_a_finding_of_evolve(root, cli):
    imports = {"old_import_paths": ["../wide"], "new_import_paths": ["../narrow"]}
    (finding,) = conformance.evolve("m.proto", "m.proto", protoc="./protoc", jobs=1, **imports).failures
    assert "is read as" in cli(*shlex.split(finding.replay)[1:], cwd=root / "other", status=1).stdout


def test_a_line_without_a_folder_holds_from_the_working_one(root, cli):
    command, token, *rest = lost_by_a_testee()
    released = token.removesuffix(",in=my%20app")
    assert "field-dropped" in cli(command, released, *rest, status=1).stdout
    for place in ("gone", "..", os.fspath(root)):
        assert "which the project" in cli(command, f"{released},in={place}", *rest, status=2).stderr
