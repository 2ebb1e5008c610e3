"""A signal at the worst moment: when a new file is written, but has not yet replaced the old one."""

import subprocess
import sys
from pathlib import Path

import pytest

INTERRUPTED = """
import os, signal, sys
from conformance.cli import main

name, replace = sys.argv.pop(1), os.replace
signal.signal(signal.SIGINT, signal.default_int_handler)

def interrupted(source, target):
    if os.path.abspath(target).startswith(os.getcwd()):
        signal.raise_signal(getattr(signal, name))
    replace(source, target)

os.replace = interrupted
main()
"""


def interrupt(name, *arguments):
    done = subprocess.run(
        [sys.executable, "-c", INTERRUPTED, name, *arguments], capture_output=True, text=True
    )
    assert done.returncode == {"SIGINT": 130, "SIGKILL": -9}[name], done.stdout + done.stderr
    assert "Traceback" not in done.stderr


@pytest.mark.parametrize("name", ["SIGINT", "SIGKILL"])
def test_golden_leaves_the_old_bytes_and_the_next_run_works(project, cli, name):
    cli("init", "suite", project("p.proto", 'syntax = "proto3"; message P { int32 x = 1; }'))
    project("suite/P/smallest.txtpb", "x: 7")
    interrupt(name, "golden")
    assert Path("suite/P/smallest.bin").read_bytes() == b""
    cli("golden")
    assert Path("suite/P/smallest.bin").read_bytes() == b"\x08\x07"
    cli("check", "--runners", "none")


@pytest.mark.parametrize("name", ["SIGINT", "SIGKILL"])
def test_accept_leaves_the_old_baseline_and_the_next_run_works(plant, cli, name):
    plant("negative-zero")
    cli("check", "--accept")
    before = Path("conformance-baseline.toml").read_bytes()
    plant("negative-zero", "member-at-zero")
    interrupt(name, "check", "--accept")
    assert Path("conformance-baseline.toml").read_bytes() == before
    cli("check", "--accept")
    cli("check")
