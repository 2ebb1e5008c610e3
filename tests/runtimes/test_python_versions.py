"""The Python runners, at every version that they list."""

import sysconfig

import pytest

import conformance
from conformance.model.verdicts import Verdict
from conformance.runtimes.catalog.selection import list_runners

pytestmark = pytest.mark.toolchains

SUITES = ("proto2_features", "proto3_features", "editions_features", "well_known_types")
LABELS = [
    f"{runner.name}@{version}"
    for runner in list_runners()
    if runner.name in ("python-upb", "python-pure")
    for version in runner.versions
]


@pytest.mark.parametrize("label", LABELS)
def test_the_dialect_holds_and_every_loss_has_a_reason(label, project, monkeypatch):
    # Were the installed version to take over, an old one's dialect would not hold.
    monkeypatch.setenv("PYTHONPATH", sysconfig.get_path("purelib"))
    report = conformance.check(*SUITES, runners=[label], checks=["json"])
    losses = [each for each in report.findings if each.verdict is not Verdict.EQUIVALENT]
    assert not [problem for problem in report.problems if problem.fatal]
    assert not [each.key for each in losses if each.verdict is Verdict.UNEXPLAINED or not each.known]
    checked = {result.suite for result in report.results if result.runner == label and result.cases}
    assert set(SUITES) - checked == ({"editions_features"} if label.partition("@")[2] < "5" else set())


@pytest.mark.parametrize("label", ["python-upb@4.21.12", "python-pure@4.21.12"])
def test_a_version_that_is_not_listed(label, project):
    schema = project(
        "m.proto", 'syntax = "proto2"; message M { extensions 9; } extend M { optional M m = 9; }'
    )
    report = conformance.check(schema, runners=[label], checks=["json"], cases=10)
    assert not report.problems
    assert not report.failures


@pytest.mark.parametrize(
    ("label", "sentence"),
    [
        ("python-pure@3.19.6", "it needs protobuf 3.20 or newer"),
        ("python-upb@5.99.0", "pip finds no wheel of protobuf 5.99.0 for this Python"),
    ],
)
def test_a_version_that_cannot_work_gets_one_sentence(label, sentence, project):
    schema = project("m.proto", 'syntax = "proto3"; message M {}')
    assert sentence in conformance.check(schema, runners=[label], cases=1).problems[0].message
