"""Faults that a round trip hides are found under default settings, at their field."""

import shlex
import subprocess
import sys
from pathlib import Path
from random import Random

import pytest

import conformance
from conformance.api.replaying import replay
from conformance.runtimes.install.compilers import Compilers

PLANTED = Path(__file__).parent / "planted"
SCHEMA = (PLANTED / "payment.proto").read_text()

# The check, verdict, cause and path of a finding that each fault must give.
FAULTS = {
    "no-zigzag": "read lossy value-changed delta",
    "big-endian": "read lossy value-changed stamp",
    "signed": "read lossy value-changed count",
    "latin-1": "read lossy value-changed payer",
    "swapped": "read lossy value-changed payee",
    "shifted-names": "read lossy enum-name state",
    "always-present": "read lossy field-added limit",
    "zero-is-absent": "read lossy field-dropped limit",
    "wrong-member": "read lossy field-added card",
    "unknown-field": "read lossy field-missing gift",
    "garbled": "read lossy malformed-output ",
    "skips-read": "read unsupported skipped-value ",
    "setter-only": "build lossy value-changed stamp",
    "surrogate": "build-malformed lenient lone-surrogate payer",
    "nil-member": "build-malformed lenient nil-member refund",
    "not-cleared": "reuse lossy reuse-mishandled limit",
    "ignores-a-field": "equal lossy wrongly-equal stamp",
    "compares-bytes": "equal lossy wrongly-unequal ",
    "hashes-bytes": "equal lossy unequal-hashes ",
    "swap-copies": "swap lossy field-dropped stamp",
    "arena-strings": "arena lossy arena-mishandled payee",
    "json-name": "descriptor lossy descriptor Payment.payer",
}


@pytest.fixture
def plant(project, monkeypatch):
    project("payment.proto", SCHEMA)
    project(
        "conformance.toml",
        f'suites = ["payment.proto"]\nrunners = ["planted"]\nrunner_folders = ["{PLANTED}"]\n',
    )
    return lambda fault: monkeypatch.setenv("FAULT", fault)


def titles(report):
    return {f"{each.check} {each.verdict} {each.cause} {each.path}": each for each in report.failures}


def test_the_sound_runner_passes_every_check(plant):
    plant("")
    report = conformance.check()
    assert report.passed, report.failures
    assert {each.check for each in report.results if each.cases} >= {
        title.split()[0] for title in FAULTS.values()
    }


def test_swapped_fields_show_in_the_shortest_run(plant):
    plant("swapped")
    assert any(
        each.fields == {"Payment.payer", "Payment.payee"} for each in conformance.check(cases=1).failures
    )


@pytest.mark.parametrize("fault", FAULTS)
def test_fault_is_found_shrunk_and_replayed(plant, fault):
    plant(fault)
    found = titles(conformance.check())
    assert FAULTS[fault] in found
    finding = found[FAULTS[fault]]
    assert len(finding.input) <= 20
    assert FAULTS[fault] in titles(replay(shlex.split(finding.replay)[2]))


def test_a_finding_says_what_was_sent_and_seen(plant, cli):
    plant("no-zigzag")
    assert "sent delta = -1, the program sees 1" in cli("check", status=1).stdout


def test_goldens_and_real_files_are_read_too(plant, project):
    plant("big-endian")
    report = conformance.check(inputs=[project("real.bin", b"\x25\x01\x00\x00\x00\xf8\x01\x01")], cases=0)
    assert [(each.check, each.path, each.case) for each in report.failures] == [("read", "stamp", "real.bin")]


@pytest.mark.parametrize(
    "suite", ["proto2_features", "proto3_features", "flatbuffers_features", "tflite_gpu"]
)
def test_the_brief_sweep_reaches_every_field(suite):
    schema, choices = conformance.load_schema(suite), Random(0)
    fields, reached = set(), set()
    for name in schema.types:
        fields |= set(schema.fields(name))
        assert schema.sweep_length(name, brief=True) <= schema.sweep_length(name)
        for index in range(schema.sweep_length(name, brief=True)):
            reached |= set(
                schema.fields_in(name, schema.decode(name, schema.brief_step(name, choices, index)))
            )
    assert fields <= reached


def test_pure_python_writes_maps_in_the_order_of_insertion(project, cli):
    project("a.proto", 'syntax = "proto3"; message A { map<string, string> labels = 1; }')
    said = cli("check", "a.proto", "--runners=python-pure", "--rules=bazel", status=1).stdout
    assert "python-pure  no, not in" in said
    assert "map-order" in said


def stale_testee(project, old, new, *formats):
    project("old/payment.proto", SCHEMA.replace(old, new))
    protoc = Compilers({})["protoc"].path
    subprocess.run([protoc, "-Iold", "-oold.binpb", "payment.proto"], check=True)
    command = shlex.join([sys.executable, str(PLANTED / "testee.py"), "old.binpb", *formats])
    return project("payment.proto", SCHEMA), "--runners=none", f"--testee=theirs={command}"


@pytest.mark.parametrize("encoding", ["json", "text"])
def test_a_testee_is_asked_for_values_in_either_format(project, cli, encoding):
    assert "the values of" not in cli("check", *stale_testee(project, "", "", encoding)).stdout
    said = cli("check", *stale_testee(project, "sint32", "int32", encoding), status=1).stdout
    assert "sent delta = -1, the program sees 1" in said


@pytest.mark.parametrize("habit", ["binary", "careless"])
def test_the_last_line_names_a_testee_without_values(project, cli, habit):
    said = cli("check", *stale_testee(project, "", "", habit)).stdout
    assert said.splitlines()[-1].startswith("PASSED")
    assert said.endswith(", the values of theirs\n")


@pytest.mark.parametrize(
    "field", ["bool gift = 11;", "map<string, float> rates = 8;", "Payment refund = 10;", "string payee = 2;"]
)
def test_without_values_an_unknown_field_is_still_found(project, cli, field):
    said = cli("check", *stale_testee(project, field, ""), status=1).stdout
    assert f"it does not know {field.split()[-3]}" in said


def test_every_edge_value_is_read_and_built(project):
    """Whatever a field holds in the whole sweep of its own type, it also holds in the brief one."""
    schema, name = conformance.load_schema("proto3_features"), "features.proto3.Scalars"

    def lines(values):
        return {line for value in values for line in schema.show(name, value).splitlines()}

    whole = [schema.generate(name, Random(0), index) for index in range(schema.sweep_length(name))]
    steps = [
        schema.brief_step(name, Random(0), index) for index in range(schema.sweep_length(name, brief=True))
    ]
    assert lines(schema.decode(name, step) for step in steps) == lines(whole)


def test_long_values_are_read_too(plant):
    plant("short-getter")
    assert "read lossy value-changed payee" in titles(conformance.check(jobs=1))


@pytest.mark.parametrize(
    ("file", "source"),
    [
        (
            "a.proto",
            'syntax = "proto3"; message T { bool a = 1; bool b = 2; bool c = 3; bool d = 4; bool e = 5; }',
        ),
        ("a.fbs", "table T { a: bool; b: bool; c: bool; d: bool; e: bool; }"),
    ],
)
def test_any_two_fields_differ_somewhere_in_the_brief_sweep(project, file, source):
    schema = conformance.load_schema(project(file, source))
    steps = [
        schema.brief_step("T", Random(0), index) for index in range(schema.sweep_length("T", brief=True))
    ]
    rows = [schema.fields_in("T", schema.decode("T", step)) for step in steps]
    assert len({tuple(f"T.{name}" in row for row in rows) for name in "abcde"}) == 5
