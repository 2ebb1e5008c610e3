"""Code must have the schema's file identifier, though every other operation is told which one to write."""

import subprocess
from pathlib import Path

import pytest

import conformance
from conformance.runtimes.catalog.remedies import REGENERATE
from conformance.runtimes.catalog.selection import select_runners
from conformance.runtimes.install.compilers import find_compiler
from tests.runners.test_stale_code import plant, version_of
from tests.shipped.cargo_project import write_package
from tests.shipped.go_project import write_module
from tests.shipped.node_project import lock

ROOTS = {
    "sound": 'table Sound { id: string (required); } root_type Sound; file_identifier "\\x53OUN";',
    "other": 'include "sound.fbs"; table Other { s: Sound; } root_type Other; file_identifier "ABC«D|E»";',
    "lacking": 'table Lacking { id: int; } root_type Lacking; «file_identifier "LACK";|»',
    "rootless": 'table Rootless { id: int; } «root_type Rootless; file_identifier "ROOT";|»',
    "dropped": 'table Dropped { id: int; } root_type Dropped; «|file_identifier "DROP";»',
    "plain": "table Plain { id: int; } root_type Plain;",
}
DETAILS = {
    "Other": "the code has the file identifier 'ABCE', and the schema has the file identifier 'ABCD'",
    "Lacking": "the code has no file identifier, and the schema has the file identifier 'LACK'",
    "Rootless": "the code has no file identifier, and the schema has the file identifier 'ROOT'",
    "Dropped": "the code has the file identifier 'DROP', and the schema has no file identifier",
}
BILL = 'namespace shop; table Bill { id: int; } root_type Bill; file_identifier "ABCD";'
RUNNERS = [
    pytest.param(runner, id=runner.name, marks=() if runner.installed else pytest.mark.toolchains)
    for runner in select_runners(["all"])
    if runner.format == "flatbuffers"
]


def check(schema, **options):
    report = conformance.check(schema, cases=3, jobs=1, **options)
    assert report.problems == []
    return report


def outcome(report):
    """How many cases ran, and the reasons for those that did not."""
    results = [each for each in report.results if each.check == "identifier"]
    return sum(each.cases for each in results), [reason for each in results for reason in each.skips]


def flatc(*arguments, version=None):
    subprocess.run([find_compiler("flatc", version).path, *arguments], check=True)


@pytest.mark.parametrize("runner", RUNNERS)
def test_each_root_type_is_held_to_its_own_identifier(project, runner):
    def write(folder, side):
        for name, text in ROOTS.items():
            project(f"{folder}/{name}.fbs", version_of(text, side))
        return Path(folder)

    plant(project, runner, write("old", 1), ["identifier"])
    schema = write("new", 0)

    assert outcome(check(schema, types=["Sound", "Plain"])) == (2, [])
    assert check(schema, types=["Sound", "Plain"]).passed
    for name, detail in DETAILS.items():
        (finding,) = check(schema, types=[name]).failures
        assert (finding.cause, finding.detail, finding.fix) == ("other-identifier", detail, REGENERATE)


@pytest.mark.toolchains
@pytest.mark.parametrize(
    ("language", "version"),
    [("cpp", "25.12.19"), ("go", "25.12.19"), ("java", "25.2.10"), ("rust", "25.12.19"), ("ts", "25.9.23")],
)
def test_shipped_code_is_held_to_the_identifier(project, language, version):
    if language == "go":
        write_module("app", f"github.com/google/flatbuffers v{version}+incompatible")
    elif language == "rust":
        write_package("app", f'flatbuffers = "={version}"')
    elif language == "ts":
        lock(Path("app"), "flatbuffers", version)
    stale = project("old/bill.fbs", BILL.replace("ABCD", "ABCE"))
    flatc(f"--{language}", "-o", "app/src/gen", stale, version=version)

    report = check(project("bill.fbs", BILL), runners=[f"flatbuffers-{language}@{version}:app/src/gen"])

    assert [(each.detail, each.fix) for each in report.failures] == [(DETAILS["Other"], REGENERATE)]


def test_shipped_code_is_held_to_a_compiled_schema(project):
    flatc("--binary", "--schema", project("bill.fbs", BILL))
    fresh = check(Path("bill.bfbs"))
    assert (fresh.passed, outcome(fresh)) == (True, (1, []))

    flatc("--python", "-o", "app", project("old.fbs", BILL.replace("ABCD", "ABCE")))
    (finding,) = check(Path("bill.bfbs"), runners=["flatbuffers-python@25.12.19:app"]).failures
    assert (finding.detail, finding.fix) == (DETAILS["Other"], REGENERATE)


def test_code_that_writes_the_identifier_must_accept_it(project):
    flatc("--python", "-o", "app", project("bill.fbs", BILL))
    module = Path("app/shop/Bill.py")
    module.write_text(module.read_text().replace("size_prefixed=False", "size_prefixed=True"))

    (finding,) = check(Path("bill.fbs"), runners=["flatbuffers-python@25.12.19:app"]).failures

    assert "refuses a buffer that has it" in finding.detail


@pytest.mark.parametrize(
    ("first", "second", "reason"),
    [
        (
            'table T { x: int; } file_identifier "AAAA";',
            'include "a.fbs"; file_identifier "BBBB";',
            "declares",
        ),
        ("table A { x: int; }", 'table T { x: int; } file_identifier "$(x)";', "characters"),
    ],
)
def test_an_identifier_that_fresh_code_cannot_have_is_skipped(project, first, second, reason):
    project("all/a.fbs", first)
    project("all/b.fbs", f"{second} root_type T;")

    report = check(Path("all"))

    cases, (skip,) = outcome(report)
    assert (cases, report.failures) == (0, [])
    assert reason in skip


def test_several_compiled_roots_are_skipped(project):
    flatc("--binary", "--schema", "-o", "all", project("a.fbs", BILL), project("b.fbs", ROOTS["sound"]))
    project("all/suite.toml", 'schemas = ["a.bfbs", "b.bfbs"]')

    report = check(Path("all"))

    cases, skips = outcome(report)
    assert (cases, report.failures) == (0, [])
    assert {"one root type" in each for each in skips} == {True}


@pytest.mark.toolchains
def test_go_from_a_flatc_without_identifiers_is_skipped(project):
    write_module(".", "github.com/google/flatbuffers v25.12.19+incompatible")
    flatc("--go", "-o", "gen", project("bill.fbs", BILL), version="2.0.8")

    report = check(Path("bill.fbs"), runners=["flatbuffers-go:gen"])

    cases, (skip,) = outcome(report)
    assert (cases, report.failures) == (0, [])
    assert "old flatc" in skip
