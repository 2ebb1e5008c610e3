"""What release 0.1.0 wrote still works. It made `0.1.0/` from the two schemas there: leave that as it is."""

import json
import shlex
import shutil
import tomllib
from pathlib import Path

import pytest

import conformance

RELEASED = Path(__file__).parent / "0.1.0"


@pytest.fixture(autouse=True)
def released(project):
    shutil.copytree(RELEASED, ".", dirs_exist_ok=True)


def test_its_suites_locks_baseline_and_runner_pass_the_gate_unchanged(cli, snapshot):
    before = snapshot()
    report = conformance.check()
    assert report.passed
    assert {each.runner for each in report.findings if each.accepted} >= {"shop-python", "flatbuffers-python"}
    assert "up to date" in cli("golden", "--check").stdout
    assert snapshot() == before
    cli("golden")
    changed = {path.name for path, data in snapshot().items() if before.get(path) != data}
    assert changed == {"schema.lock", "goldens.lock"}


def test_its_baseline_is_rewritten_with_its_reasons():
    def reasons():
        return {each["reason"] for each in tomllib.loads(file.read_text())["accepted"]}

    file = Path("conformance-baseline.toml")
    before = reasons()
    assert conformance.check(accept=True).passed
    assert (tomllib.loads(file.read_text())["format"], reasons()) == (2, before)
    assert conformance.check().passed


def test_its_report_opens_whole(cli):
    cli("report", "report.json", "--json", "again.json", "--html", "again.html", status=1)
    stored, again = (json.loads(Path(name).read_text()) for name in ("report.json", "again.json"))

    def holds(new, old):
        if isinstance(old, dict):
            return all(key in new and holds(new[key], value) for key, value in old.items())
        return len(new) == len(old) and all(map(holds, new, old)) if isinstance(old, list) else new == old

    members = {each["id"]: each for root in again["findings"] for each in root["members"] or [root]}
    again["findings"] = [members.pop(each["id"]) for each in stored["findings"]]
    assert stored["findings"]
    assert not members
    assert holds(again, stored)


def test_its_shards_merge_and_its_report_shows_no_drift(cli):
    assert "1 of 2 missing" in cli("report", "shard-1.json", "--json", "half.json", status=2).stdout
    cli("report", "half.json", "shard-2.json", "--json", "whole.json", status=1)
    cli("report", "whole.json", "--against", "report.json")
    cli("check", "frames", "--json", "today.json")
    assert "NO DRIFT" in cli("report", "today.json", "--against", "report.json").stdout


@pytest.mark.parametrize(
    "line", (RELEASED / "replays.txt").read_text().splitlines(), ids=lambda line: line[19:90]
)
def test_its_replay_lines_show_their_findings(cli, line):
    findings = [
        each for each in json.loads(Path("report.json").read_text())["findings"] if each["replay"] == line
    ]
    for arguments in (shlex.split(line)[1:], ["replay", f"report.json#{findings[0]['id']}"]):
        shown = cli(*arguments, status=1).stdout
        assert all(f"{each['verdict']}, {each['cause']}" in shown for each in findings)


@pytest.mark.toolchains
def test_its_copy_of_a_compiled_runner_builds_and_runs():
    report = conformance.check("orders", runners=["shop-go"])
    assert report.passed
    assert any(each.cases for each in report.results if each.runner == "shop-go")
