"""Closed pipes, an early Ctrl-C, reports on standard output, and GitHub's step summary."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

COMMAND = [sys.executable, "-m", "conformance"]
PASSING = ["evolve", "old.proto", "old.proto", "--jobs=1"]
FAILING = ["evolve", "old.proto", "new.proto", "--jobs=1"]


@pytest.fixture(autouse=True)
def schemas(project):
    project("old.proto", 'syntax = "proto3"; message M { int64 a = 1; }')
    project("new.proto", 'syntax = "proto3"; message M { int32 a = 1; }')


@pytest.mark.parametrize(("arguments", "status"), [(PASSING, 0), (FAILING, 1)])
@pytest.mark.parametrize("redirection", ["", ">&-", "<&- >&- 2>&-", "--html - 2>&1", "--html /dev/stdout"])
def test_nobody_reads_the_output(arguments, status, redirection):
    reader, writer = os.pipe()
    os.close(reader)
    command = ["sh", "-c", f'"$@" --json r.json {redirection}', "sh", *COMMAND, *arguments]
    done = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE, check=False)
    os.close(writer)
    assert (done.returncode, done.stderr) == (status, b"")
    assert len(json.loads(Path("r.json").read_text())["findings"]) == status


def test_ctrl_c_during_the_imports(project, cli):
    project("click.py", "raise KeyboardInterrupt")
    assert cli("check", status=130).stderr == ""


def test_a_dash_is_standard_output(cli):
    done = cli("check", "old.proto", "--cases=1", "--runners=python-upb", "--rules=bazel", "--json", "-")
    assert json.loads(done.stdout)["results"]
    assert "PASSED" in done.stderr
    assert "Who writes bazel" in done.stderr
    assert cli(*PASSING, "--markdown", "-").stdout.startswith("#")
    assert "only one report" in cli(*PASSING, "--json", "-", "--junit", "-", status=2).stderr
    assert not Path("-").exists()


def test_markdown_is_added_to_a_step_summary_alone(cli, project, monkeypatch):
    summary, other = project("summary", "Earlier"), project("other.md", "Earlier")
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(summary.absolute()))
    cli(*FAILING, "--json=r.json", status=1)
    for path in (summary, other):
        cli("report", "r.json", "--markdown", path, status=1)
    assert summary.read_text() == "Earlier\n\n" + other.read_text()
    assert "Earlier" not in other.read_text()


@pytest.mark.parametrize("room", [0, 300])
@pytest.mark.parametrize(("more", "status"), [([], 1), (["--against=r.json"], 0)])
def test_a_step_summary_stays_under_its_limit(cli, project, monkeypatch, room, more, status):
    earlier = b"x" * (2**20 - 1 - room)
    summary = project("summary", earlier)
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", "summary")
    run = ["check", "old.proto", "--cases=1", "--runners=none"] if more else FAILING
    cli(*run, "--json=r.json", status=status)
    done = cli("report", "r.json", *more, "--markdown=summary", status=status)
    assert summary.read_bytes().startswith(earlier + b"\n\n#" * bool(room))
    assert summary.stat().st_size < 2**20
    assert ("is full" in done.stderr) == (not room)
