import tomllib
from pathlib import Path

import pytest

import conformance
from conformance import ConformanceError

BASELINE = Path("conformance-baseline.toml")


def entries():
    return tomllib.loads(BASELINE.read_text()).get("accepted", [])


def test_a_known_loss_says_why_and_fails_until_it_is_accepted(plant):
    plant("negative-zero")
    (finding,) = conformance.check().failures
    assert finding.reason == "It compares with zero."
    assert not BASELINE.exists()
    assert conformance.check(accept=True).passed
    (entry,) = entries()
    assert (entry["cause"], entry["kind"], entry["reason"]) == ("negative-zero", "double", finding.reason)
    assert all(conformance.check(seed=seed).passed for seed in (1, 2))


def test_an_entry_admits_nothing_else(plant):
    plant("member-at-zero")
    conformance.check(accept=True)
    plant("member-at-zero", "optional-zero")
    assert [(each.cause, each.kind) for each in conformance.check().failures] == [
        ("field-dropped", "fixed32")
    ]


def test_a_mended_fault_is_stale_even_if_no_generated_case_would_show_it(plant):
    plant("refuse-min")
    conformance.check(accept=True)
    assert conformance.check(cases=1).passed
    plant()
    report = conformance.check(cases=1)
    assert report.exit_status == 1
    assert "stale" in report.problems[0].message
    assert conformance.check(accept=True).passed
    assert not entries()


def test_reasons_that_people_wrote_are_kept(plant):
    plant("member-at-zero")
    conformance.check(accept=True)
    BASELINE.write_text(BASELINE.read_text().replace('reason = ""', 'reason = "Cards start at 1."'))
    plant("member-at-zero", "crash")
    conformance.check(accept=True)
    assert [entry["reason"] for entry in entries()] == ["", "Cards start at 1."]


def test_a_partial_run_leaves_alone_what_it_did_not_try(plant):
    plant("negative-zero")
    conformance.check(accept=True)
    before = BASELINE.read_bytes()
    plant()
    for partial in (
        {"runners": ["python-upb"]},
        {"runners": ["planted@1.0"]},
        {"shard": (2, 2)},
        {"types": ["Line"]},
    ):
        assert conformance.check(accept=True, **partial).passed
        assert BASELINE.read_bytes() == before, partial


def test_an_entry_for_one_version_admits_no_other(plant):
    plant("negative-zero")
    conformance.check(runners=["planted@1.0"], accept=True)
    assert entries()[0]["versions"] == ["1.0"]
    assert conformance.check(runners=["planted@1"]).passed
    assert not conformance.check().passed


def test_unexplained_cannot_be_accepted(plant):
    plant("id-last", "negative-zero")
    assert conformance.check(accept=True).exit_status == 1
    assert [entry["verdict"] for entry in entries()] == ["lossy"]
    BASELINE.write_text(BASELINE.read_text().replace("lossy", "unexplained"))
    with pytest.raises(ConformanceError, match="cannot be accepted"):
        conformance.check()


def test_exact_fails_on_a_harmless_quirk_and_chance_never_makes_its_entry_stale(plant):
    plant()
    assert {each.cause for each in conformance.check(exact=True, cases=500).failures} == {"map-order"}
    assert conformance.check(exact=True, cases=500, accept=True).passed
    BASELINE.write_text(BASELINE.read_text().replace(entries()[0]["case"]["input"], ""))
    assert conformance.check(exact=True, cases=1).passed


def test_a_baseline_that_was_named_must_exist(plant):
    with pytest.raises(ConformanceError, match=r"typo\.toml"):
        conformance.check(baseline="typo.toml")
