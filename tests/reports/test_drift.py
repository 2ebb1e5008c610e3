from copy import deepcopy
from dataclasses import replace

import pytest

from conformance.model.errors import ConformanceError
from conformance.model.report import Problem
from conformance.reports.drift import drift
from conformance.reports.markdown import render_drift
from conformance.reports.terminal import show_drift


@pytest.fixture
def old(report):
    return deepcopy(report)


def rename(report, runner, label):
    for item in report.results + report.findings:
        if item.runner == runner:
            item.runner = label
    report.versions[label] = label.partition("@")[2]


def test_equal_runs_have_no_drift_though_they_fail(report, old):
    found = drift(report, old)

    assert (found.exit_status, found.outcome) == (0, "NO DRIFT: 0 of 3 runners changed (5 outputs compared)")


@pytest.mark.parametrize(
    ("before", "after", "explanation"),
    [
        ("aaaa", "bbbb oneof-last", "now oneof-last"),
        ("aaaa map-order oneof-last", "bbbb oneof-last", "no longer map-order"),
        ("aaaa oneof-last", "bbbb oneof-last", "other bytes, still oneof-last"),
    ],
)
def test_an_upgrade_that_changes_bytes_names_the_case_and_quirk(
    report, old, printed, before, after, explanation
):
    rename(report, "go", "go@1.37.0")
    old.results[1].outputs["0-9"], report.results[1].outputs["0-9"] = before, after

    found = drift(report, old)

    assert found.exit_status == 1
    assert "go 1.36.0 -> 1.37.0: 1 of 1 output changed" in printed(show_drift, found)
    assert f"| {explanation} | 1 output | costs: demo.Cost, 0-9 |" in render_drift(found)


def test_findings_that_came_or_went_are_drift(report, old, loss, printed):
    old.findings.remove(loss)

    assert "new finding: lossy, negative-zero" in printed(show_drift, drift(report, old))
    assert "finding gone: lossy, negative-zero" in printed(show_drift, drift(old, report))
    assert drift(old, report).exit_status == 1


def test_a_finding_whose_check_did_not_run_has_not_gone(report, old, printed):
    del report.results[0], report.findings[0]

    text = printed(show_drift, drift(report, old))

    assert "finding gone" not in text
    assert "csharp 3.21.12: 1 output in only one of the runs" in text


def test_two_versions_in_one_run_each_meet_their_own(report):
    report.results.append(replace(report.results[1], runner="go@1.28.1", outputs={"0-9": "bbbb"}))

    assert drift(report, deepcopy(report)).exit_status == 0


def test_a_runner_that_cannot_be_compared_is_no_pass(report, old, printed):
    rename(report, "go", "java")

    found = drift(report, old)

    assert found.exit_status == 2
    assert "java: no case in common with the old run\n  go: only in the old run" in printed(show_drift, found)


def test_an_unfinished_run_is_no_pass(report, old):
    report.problems.append(Problem("costs", "prost", "build failed", fatal=True))

    assert drift(report, old).exit_status == 2


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"seed": 8}, "--seed 7"),
        ({"shards": [(1, 2)]}, "different shards"),
        ({"results": []}, "nothing to compare"),
    ],
)
def test_runs_that_put_other_questions_are_refused(report, old, changes, message):
    with pytest.raises(ConformanceError, match=message):
        drift(replace(report, **changes), old)
