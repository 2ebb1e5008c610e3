"""The baseline admits the loss that was accepted, and nothing else."""

import tomllib
from itertools import permutations
from pathlib import Path
from random import Random

import pytest

import conformance

BASELINE = Path("conformance-baseline.toml")
NARROW = Path(__file__).parent / "narrow"
FAULTS = [
    "int64-as-double", "subnormal-flushed", "double-as-float", "cut-at-nul", "long-bytes-cut",
    "duplicates-dropped", "member-at-zero", "optional-zero", "empty-key", "unknown-enum", "empty-message",
    "nested-unknown", "deep-edge", "long-list-cut", "text-composed", "list-edge", "refuse-astral",
    "refuse-min", "merge-replaces", "merge-skips-zero", "clone-forgets",
]  # fmt: skip
# Pairs with one cause and kind, which only their fields or values tell apart.
ALIKE = [
    *permutations(["duplicates-dropped", "list-edge"]),
    ("long-list-cut", "list-edge"),
    ("deep-edge", "nested-only"),
    ("text-composed", "cut-at-nul"),
]


def entries():
    return tomllib.loads(BASELINE.read_text())["accepted"]


@pytest.mark.parametrize(("accepted", "second"), ALIKE + Random(0).sample([*permutations(FAULTS, 2)], 4))
def test_any_second_fault_is_red(plant, accepted, second):
    plant(accepted)
    assert conformance.check(accept=True, jobs=1).passed
    assert conformance.check(seed=7, jobs=1).passed
    plant(accepted, second)
    assert conformance.check(jobs=1).failures


@pytest.fixture
def harm(project, monkeypatch):
    """Gives a function that takes harms, each `ACTION:FIELD:TEXT`, to strings that hold the text."""
    project(
        "bank.proto",
        'syntax = "proto3"; message Note { string memo = 1; string title = 2; } '
        "message Account { string iban = 1; Note note = 2; }",
    )
    project(
        "conformance.toml", f'suites = ["bank.proto"]\nrunners = ["narrow"]\nrunner_folders = ["{NARROW}"]\n'
    )
    return lambda *harms: monkeypatch.setenv("HARMS", " ".join(harms))


@pytest.mark.parametrize(
    ("action", "second", "field"),
    [
        *(
            (action, second, field)
            for action in ("erase", "refuse")
            for second, field in [
                ("iban:", "Account.iban"),
                ("title:00", "Note.title"),
                ("memo:61", "Note.memo"),
            ]
        ),
        ("crash", "title:00", "Note.title"),
    ],
)
def test_the_same_cause_on_another_field_or_value_is_new(harm, action, second, field):
    harm(f"{action}:memo:00")
    assert conformance.check(accept=True, jobs=1).passed
    assert [(each["fields"], each["values"]) for each in entries()] == [(["Note.memo"], ["NUL"])]
    harm(f"{action}:memo:00", f"{action}:{second}")
    (finding,) = conformance.check(jobs=1).failures
    assert finding.fields == {field}
    assert finding.path.endswith(field.partition(".")[2])


def test_the_same_values_changed_in_another_way_are_new(harm):
    harm("cut:memo:00")
    assert conformance.check(accept=True, jobs=1).passed
    assert ["cut at NUL", "cut short"] in [each.get("becomes") for each in entries()]
    assert conformance.check(seed=7, jobs=1).passed
    harm("blot:memo:00")
    assert [each.change for each in conformance.check(jobs=1).failures] == ["replaced"]


def test_a_loss_of_one_ordinary_value_admits_no_odd_one(harm, project, cli):
    project("bank/suite.toml", 'schemas = ["../bank.proto"]\n')
    project("bank/Note/plain.txtpb", 'memo: "secret"')
    cli("golden", "bank")
    harm(f"erase:memo:{b'secret'.hex()}")
    assert conformance.check("bank", accept=True, jobs=1).passed
    assert [each["values"] for each in entries()] == [["ordinary"]]
    harm(f"erase:memo:{b'secret'.hex()}", "erase:memo:00")
    assert [each.fields for each in conformance.check("bank", jobs=1).failures] == [{"Note.memo"}]


def test_a_wide_refusal_hides_no_other(harm):
    harm("refuse:iban:")
    assert conformance.check(accept=True, jobs=1).passed
    harm("refuse:iban:", "refuse:title:00")
    assert [each.fields for each in conformance.check(jobs=1).failures] == [{"Note.title"}]


def test_a_loss_that_is_known_exactly_holds_for_all_fields(plant):
    plant("negative-zero")
    conformance.check(accept=True, jobs=1)
    assert [each["fields"] for each in entries()] == [["*"]]


def test_many_fields_stay_short_and_a_further_one_is_new(harm, project):
    def schema(types):
        project(
            "bank.proto",
            'syntax = "proto3";' + "".join(f"message T{n} {{ string memo = 1; }}" for n in range(types)),
        )

    schema(40)
    harm("erase:memo:00")
    assert conformance.check(accept=True, jobs=1, cases=12).passed
    (entry,) = entries()
    assert (len(entry["fields"]), entry["other_fields"]["count"]) == (12, 28)
    assert len(BASELINE.read_text().splitlines()) < 16
    schema(41)
    assert [each.fields for each in conformance.check(jobs=1, cases=12).failures] == [{"T40.memo"}]


FORMAT_1 = """\
# Our own heading.
format = 1

# Memos come from a C library.
[[accepted]]
runner = "narrow"
verdict = "lossy"
cause = "field-dropped"
kind = "string"
reason = "Nobody types a NUL."
case = {suite = "bank", type = "Note", check = "generated", input = "0a0100"}
"""


def test_an_entry_of_format_1_admits_its_own_case_until_it_is_rewritten(harm):
    BASELINE.write_text(FORMAT_1)
    harm("erase:memo:00")
    assert conformance.check(jobs=1).passed
    harm("erase:memo:00", "erase:iban:00")
    assert [each.fields for each in conformance.check(jobs=1).failures] == [{"Account.iban"}]
    assert conformance.check(accept=True, jobs=1).passed
    (entry,) = entries()
    assert (entry["fields"], entry["reason"]) == (["Account.iban", "Note.memo"], "Nobody types a NUL.")
    assert BASELINE.read_text().startswith(
        FORMAT_1.replace("format = 1", "format = 2").partition("runner =")[0]
    )
    assert conformance.check(jobs=1).passed


def test_a_stale_entry_gives_way_to_what_is_left(harm):
    harm("erase:memo:00")
    conformance.check(accept=True, jobs=1)
    harm("erase:memo:00", "erase:title:00")
    conformance.check(accept=True, jobs=1)
    harm("erase:title:00")
    assert "stale" in conformance.check(jobs=1).problems[0].message
    assert conformance.check(accept=True, jobs=1).passed
    assert [each["fields"] for each in entries()] == [["Note.title"]]


def test_an_unsupported_schema_is_not_accepted_for_another_of_its_name(harm, project):
    project(
        "unfit/runner.toml",
        'format = "protobuf"\nrun = ["true"]\nunsupported = [{when = "true", reason = "No."}]\n',
    )
    project("conformance.toml", 'runners = ["unfit"]\nrunner_folders = ["unfit"]\ncases = 1\n')
    other = project("v2/bank.proto", Path("bank.proto").read_text())
    assert conformance.check("bank.proto", accept=True).passed
    assert [each.suite for each in conformance.check("bank.proto", other).failures] == ["v2/bank.proto"]
    report = conformance.check(other)
    assert report.failures
    assert not report.problems


def test_flatbuffers_entries_name_their_fields_too(project):
    source = "struct C { x: int; } struct G { c: [C:2]; } table T { first: G; }"
    assert conformance.check(project("t.fbs", source), accept=True, jobs=1).passed
    assert [each["fields"] for each in entries()] == [["T.first"]]
    report = conformance.check(project("t.fbs", source.replace("G; }", "G; second: G; }")), jobs=1)
    assert [each.fields for each in report.failures] == [{"T.second"}]
