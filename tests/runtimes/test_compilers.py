import socket
import subprocess
import sys
import time

import pytest

from conformance.model.errors import ConformanceError
from conformance.runtimes.compilers import PINNED, find_compiler, package


@pytest.mark.parametrize(
    ("version", "spec"),
    [("3.21", "3.21"), ("21.12", "3.21.12"), ("25.3", "4.25.3"), ("26.1", "5.26.1"), ("34", "7.34")],
)
def test_protoc_versions_name_their_library(version, spec):
    assert package("protoc", version) == f"libprotobuf={spec}"


@pytest.mark.parametrize("name", PINNED)
def test_a_pinned_compiler_needs_no_process_once_warm(name, monkeypatch):
    compiler = find_compiler(name)
    assert compiler.version == PINNED[name]
    assert find_compiler(name, str(compiler.path)) == compiler
    monkeypatch.delattr(subprocess, "Popen")
    assert find_compiler(name) == compiler


@pytest.mark.parametrize(
    ("script", "message"),
    [
        (None, "No such file"),
        ("kill -9 $$", "killed by signal 9"),
        ("echo flatc version 2.0.8", "is not protoc"),
    ],
)
def test_a_missing_dying_or_wrong_program_is_named(tmp_path, script, message):
    program = tmp_path / "protoc"
    if script:
        program.write_text(f"#!/bin/sh\n{script}\n")
        program.chmod(0o755)
    with pytest.raises(ConformanceError, match=message):
        find_compiler("protoc", str(program))


def test_two_installs_at_once_follow_a_killed_one(empty_cache):
    code = "from conformance.runtimes.compilers import *; print(find_compiler('flatc').version)"
    command = [sys.executable, "-c", code]
    with subprocess.Popen(command) as killed:
        while killed.poll() is None and not any(empty_cache.glob("downloads/packages/*")):
            time.sleep(0.01)
        killed.kill()
    rivals = [subprocess.Popen(command, stdout=subprocess.PIPE, text=True) for _ in range(2)]
    assert [rival.communicate()[0].strip() for rival in rivals] == [PINNED["flatc"]] * 2


def test_no_network_with_a_cold_cache_names_the_way_out(empty_cache, monkeypatch):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        for name in ("https_proxy", "HTTPS_PROXY"):
            monkeypatch.setenv(name, f"http://127.0.0.1:{deaf.getsockname()[1]}")
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        with pytest.raises(ConformanceError, match=r"^cannot install .* --protoc and --flatc"):
            find_compiler("protoc")
