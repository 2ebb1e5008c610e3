"""Default settings find each subtle fault, name its cause, and shrink it to the bytes that matter."""

import shlex
from pathlib import Path

import pytest

import conformance

# The verdict, cause and kind of a finding that the fault must give, its path, and the most bytes in its case.
FAULTS = {
    "echo": ("echoed echo any", "", 3),
    "int64-as-double": ("lossy value-changed int64", "id", 9),
    "negative-zero": ("lossy negative-zero double", "total", 9),
    "subnormal-flushed": ("lossy field-dropped float", "weight", 5),
    "double-as-float": ("lossy value-changed double", "total", 9),
    "cut-at-nul": ("lossy field-dropped string", "note", 3),
    "long-bytes-cut": ("lossy value-changed bytes", "token", 16_388),
    "duplicates-dropped": ("lossy field-dropped uint32", "codes[1]", 4),
    "member-at-zero": ("lossy field-dropped int32", "card", 2),
    "optional-zero": ("lossy field-dropped fixed32", "stamp", 5),
    "empty-key": ("lossy field-dropped map", "stock['']", 6),
    "unknown-enum": ("lossy field-dropped enum", "state", 2),
    "empty-message": ("lossy field-dropped message", "gift", 2),
    "nested-only": ("lossy field-dropped sint32", "gift.part.count", 6),
    "nested-unknown": ("lossy unknown-dropped", "lines[0].#", 8),
    "deep-edge": ("lossy field-dropped sint32", "gift.part.count", 10),
    "deep-unknown": ("lossy unknown-dropped fixed32", "gift.part.#", 9),
    "long-list-cut": ("lossy field-dropped uint32", "codes", 131),
    "text-composed": ("lossy value-changed string", "note", 5),
    "refuse-astral": ("rejected value string", "note", 6),
    "crash": ("crashed value uint32", "codes", 7),
    "hang": ("crashed value int32", "card", 11),
    "zero-ends-input": ("lenient field-zero message", "", 2),
    "last-part-wins": ("lossy split-message-mishandled message", "gift.", 7),
    "id-last": ("unexplained field-order message", "", 4),
    "merge-replaces": ("lossy merge-mishandled uint32", "codes", 6),
    "merge-skips-zero": ("lossy merge-mishandled fixed32", "stamp", 10),
    "clone-forgets": ("lossy clone-mishandled", "#", 9),
    "cut-run-taken": ("lenient truncated message", "codes", 3),
    "size-short": ("lossy wrong-size message", "", 30),
}


def title(finding):
    return f"{finding.verdict} {finding.cause} {finding.kind}"


def test_the_sound_runner_passes(plant):
    plant("json-respelt")
    report = conformance.check(checks=["json"])
    assert report.passed, report.failures
    checks = {each.check for each in report.results if each.runner == "planted" and each.cases}
    assert checks >= {
        "generated",
        "unknown-fields",
        "unknown-enums",
        "wrong-wire-type",
        "scrambled",
        "malformed",
    }
    assert checks >= {"merge", "clone", "size", "json", "json-input"}


@pytest.mark.parametrize("fault", FAULTS)
def test_fault_is_found_and_shrunk(plant, monkeypatch, fault):
    wanted, path, most = FAULTS[fault]
    monkeypatch.setenv("CONFORMANCE_TIMEOUT", "1" if fault == "hang" else "60")
    plant(fault)
    report = conformance.check()
    found = [each for each in report.failures if title(each).startswith(wanted)]
    assert found, [title(each) for each in report.failures]
    assert report.exit_status == 1
    assert found[0].path.startswith(path)
    assert len(found[0].input + found[0].argument) <= most, found[0].input.hex()


def test_json_is_compared_by_value(plant):
    plant("json-rounded")
    assert conformance.check().passed
    (finding,) = conformance.check(checks=["json"]).failures
    assert (title(finding), finding.path) == ("lossy json-value-changed int64", "id")


def test_a_crash_shows_its_stderr_and_the_other_cases_still_run(plant):
    plant()
    sound = sum(each.cases for each in conformance.check().results)
    plant("crash")
    report = conformance.check()
    (finding,) = report.failures
    assert "planted crash" in finding.detail
    assert sum(each.cases for each in report.results) == sound


def test_one_cause_hides_no_other(plant):
    plant("refuse-astral", "refuse-min", "negative-zero", "int64-as-double")
    assert {title(each) for each in conformance.check().failures} == {
        "rejected value string",
        "rejected value int64",
        "lossy negative-zero double",
        "lossy value-changed int64",
    }


def test_a_crash_hides_no_loss_in_the_same_list(plant):
    plant("crash", "list-edge")
    assert {title(each) for each in conformance.check().failures} == {
        "crashed value uint32",
        "lossy field-dropped uint32",
    }


def test_a_runner_that_answers_nothing_never_passes(plant):
    plant("refuse-all")
    assert conformance.check(accept=True).exit_status == 1
    assert not Path("conformance-baseline.toml").exists()
    plant("skip-all")
    assert conformance.check().exit_status == 2


def test_a_check_that_was_asked_for_must_get_cases(plant):
    assert conformance.check(checks=["json"], runners=["none"]).exit_status == 2


def test_a_real_file_is_shrunk_too(plant, project):
    plant("nested-only")
    lines = "".join(f'lines {{ name: "item {number}" count: {number} }}' for number in range(3000))
    text = f'{lines} note: "big" gift {{ name: "x" part {{ count: -77 name: "y" }} }}'
    project("big.pb", conformance.encode(conformance.load_schema("shop.proto"), text, "Order"))
    (finding,) = conformance.check(types=["Order"], inputs=["big.pb"], cases=0).failures
    assert (finding.case, len(finding.input)) == ("big.pb", 6)


def test_replay_shows_the_exchange_elsewhere_and_passes_once_mended(plant, cli, tmp_path):
    plant("negative-zero")
    (finding,) = conformance.check().failures
    cli("check", "--json", "report.json", status=1)
    elsewhere = tmp_path.rename(tmp_path.with_name(f"{tmp_path.name}-moved"))
    command = shlex.split(finding.replay)[1:]
    for arguments in (command, ["replay", f"report.json#{finding.id}"]):
        shown = cli(*arguments, status=1, cwd=elsewhere).stdout
        assert "negative-zero" in shown
        assert "11 00 00 00 00 00 00 00 80" in shown
    plant()
    cli(*command, cwd=elsewhere)
