"""`only`, `skip` and `strict` choose what runs and what fails, and the last line says what was left out."""

import tomllib
from pathlib import Path

import pytest

import conformance

PLANTED = Path(__file__).parent / "planted"


def check(**options):
    return conformance.check(jobs=1, cases=60, **options)


def concerns(report):
    return {result.concern for result in report.results if result.cases}


def test_a_fault_fails_only_where_its_concern_runs(plant):
    plant("merge-replaces")

    assert {each.concern for each in check().failures} == {"operations"}
    assert not check(only=["operations"]).passed
    assert not check(only=["merge"]).passed
    assert check(skip=["merge"]).passed
    report = check(only=["valid", "skew"])
    assert (report.passed, concerns(report)) == (True, {"valid", "skew"})


def test_a_loss_counts_under_the_first_concern_that_shows_it(plant):
    plant("cut-at-nul")

    assert {each.concern for each in conformance.check(jobs=1).failures} == {"valid"}


def test_the_last_line_names_what_was_left_out(plant, cli):
    plant()

    last = cli("check", "--cases", 20, "--skip", "skew,size").stdout.splitlines()[-1]

    assert "not checked: version skew, JSON, text, the check size" in last


def test_an_entry_of_a_check_that_is_left_out_is_left_alone(plant):
    plant("merge-replaces")
    check(accept=True)
    before = Path("conformance-baseline.toml").read_text()
    plant()

    assert check(skip=["operations"], accept=True).passed
    assert Path("conformance-baseline.toml").read_text() == before
    assert "stale" in check().problems[0].message


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--only", "skwe"], "skew"),
        (["--skip", "valid,skew,operations,malformed"], "nothing"),
        (["--only", "text"], "nothing was checked"),
        (["--only", "swap"], "nothing was checked"),
    ],
)
def test_a_choice_that_checks_nothing_is_no_pass(plant, cli, arguments, message):
    plant()

    done = cli("check", "--cases", 20, *arguments, status=2)

    assert message in done.stdout + done.stderr


@pytest.fixture
def known_for(plant, project):
    """Gives a function that makes the planted runner take malformed input, and be known for some causes."""

    def declare(*causes):
        manifest = (PLANTED / "runner.toml").read_text().replace('"../', f'"{PLANTED}/../')
        losses = "".join(f'[[losses]]\ncause = "{each}"\nreason = "It is lax."\n' for each in causes)
        project("planted/runner.toml", manifest + losses)
        project("planted/faults.py", (PLANTED / "faults.py").read_text())
        project(
            "conformance.toml", 'suites = ["shop.proto"]\nrunners = ["planted"]\nrunner_folders = ["."]\n'
        )
        plant("zero-ends-input")

    return declare


def test_known_handling_of_malformed_input_fails_only_if_strict(known_for, cli):
    known_for()
    (cause,) = {each.cause for each in check().failures}
    known_for(cause)

    assert "PASSED: 1 reported finding" in cli("check", "--cases", 60).stdout
    assert {each.cause for each in check(strict=True).failures} == {cause}
    assert check(accept=True).passed
    assert "accepted" not in tomllib.loads(Path("conformance-baseline.toml").read_text())


def test_an_entry_for_known_handling_does_no_harm(known_for, plant):
    known_for()
    (cause,) = {each.cause for each in check().failures}
    check(accept=True)
    known_for(cause)

    assert check().passed
    assert check(strict=True).passed
    plant()
    assert check().passed
    assert "stale" in check(strict=True).problems[0].message
