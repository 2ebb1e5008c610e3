import json
import subprocess
import sys
from pathlib import Path

import pytest

import conformance
from conformance.api.goldens import regenerate
from conformance.model.root_causes import root_causes
from conformance.reports.finding_text import describe

GOLDENS = {"shop.Order/plain", "shop.Order/minus-zero"}
TYPES = {f"shop.{name}[{runner}]" for name in ("Line", "Order") for runner in ("protoc", "planted")}


@pytest.mark.parametrize("paths", [[], ["shop"], ["conformance.toml"], ["shop", "conformance.toml"]])
def test_each_golden_and_each_type_on_each_runner_is_one_test(shop, run_pytest, paths):
    assert run_pytest(*paths).named("passed") == GOLDENS | TYPES


def test_a_bare_run_has_the_configured_schemas_whatever_the_testpaths(project, run_pytest):
    project("api/a.proto", 'syntax = "proto3"; message A { int32 x = 1; }')
    project("tests/test_own.py", "def test_own(): assert True")
    project(
        "pyproject.toml",
        '[tool.pytest.ini_options]\ntestpaths = ["tests"]\n'
        '[tool.conformance]\nsuites = ["api/a.proto"]\nrunners = ["none"]\n',
    )
    assert set(run_pytest("--import-mode=importlib")) == {"test_own", "A[protoc]"}
    assert set(run_pytest("--import-mode=importlib", "tests")) == {"test_own"}
    assert set(run_pytest("api/a.proto")) == {"A[protoc]"}


def test_a_suite_takes_the_settings_of_its_own_project(shop, run_pytest, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path.parent)
    assert set(run_pytest(f"{tmp_path.name}/shop")) == GOLDENS | TYPES


def test_a_fault_fails_its_tests_in_the_words_of_the_command_and_lf_runs_those(shop, run_pytest):
    shop("negative-zero")
    failed = {"shop.Order/minus-zero", "shop.Order[planted]"}
    reports = run_pytest(status=1)
    assert reports.named("failed") == failed
    worst, *_ = root_causes(conformance.check())
    assert describe(worst).splitlines()[:8] == reports["shop.Order[planted]"].longreprtext.splitlines()[:8]
    shop()
    assert set(run_pytest("--lf")) == failed


def test_a_fault_that_only_a_golden_shows_fails_only_that(shop, project, run_pytest):
    shop("refuse-min")
    project("shop/shop.Order/lowest.txtpb", f"id: {-(2**63)}\n")
    regenerate()[0].write()
    reports = run_pytest("--conformance-cases=1", status=1)
    assert reports.named("failed") == {"shop.Order/lowest"}


def test_an_accepted_finding_passes_until_its_entry_is_stale(shop, run_pytest):
    shop("negative-zero")
    conformance.check(accept=True)
    assert run_pytest().named("passed") == GOLDENS | TYPES | {"baseline[planted]"}
    shop()
    reports = run_pytest(status=1)
    assert reports.named("failed") == {"baseline[planted]"}
    assert "stale baseline entry" in reports["baseline[planted]"].longreprtext


def test_missing_stale_and_orphaned_goldens_fail(shop, project, run_pytest):
    project("shop/shop.Order/plain.bin", b"\x08\x02")
    Path("shop/shop.Order/minus-zero.bin").rename("shop/shop.Order/old.bin")
    reports = run_pytest(status=1)
    words = {
        "shop.Order/plain": "stale",
        "shop.Order/minus-zero": "missing",
        "shop.Order/old.bin": "orphaned",
    }
    assert reports.named("failed") == set(words)
    assert all(f"is {word}" in reports[name].longreprtext for name, word in words.items())


def test_a_broken_golden_value_fails_only_its_suite(shop, project, run_pytest):
    project("shop/shop.Order/plain.txtpb", "id: one\n")
    project("a.proto", 'syntax = "proto3"; message A { int32 x = 1; }')
    reports = run_pytest("shop", "a.proto", status=1)
    assert reports.named("passed") == {"A[protoc]", "A[planted]"}
    assert "plain.txtpb" in reports["shop.Order/plain"].longreprtext


def test_a_failed_build_fails_every_test_of_the_runner(shop, project, run_pytest):
    project("odd/runner.toml", 'format = "protobuf"\nrun = ["odd"]\nbuild = [{ run = ["false"] }]\n')
    project("conformance.toml", 'suites = ["shop"]\nrunners = ["odd"]\nrunner_folders = ["odd"]\n')
    reports = run_pytest(status=1)
    assert reports.named("passed") == {"shop.Line[protoc]", "shop.Order[protoc]"}
    assert "cannot build odd" in reports["shop.Line[odd]"].longreprtext


def test_an_unsupported_schema_fails_until_accepted_and_skips_alone_do_not_pass(
    shop, project, run_pytest, capsys
):
    rule = 'unsupported = [{ when = "true", reason = "it has no maps" }]'
    project("odd/runner.toml", f'format = "protobuf"\nrun = ["odd"]\n{rule}\n')
    project("conformance.toml", 'suites = ["shop"]\nrunners = ["odd"]\nrunner_folders = ["odd"]\n')
    assert "it has no maps" in run_pytest("-m", "odd", status=1)["shop.Line[odd]"].longreprtext
    conformance.check(accept=True)
    reports = run_pytest("-m", "odd or golden")
    assert reports.named("skipped") == {"shop.Line[odd]", "shop.Order[odd]"}
    assert "it has no maps" in reports["shop.Line[odd]"].longreprtext
    run_pytest("-m", "odd", status=1)
    assert "nothing was checked: it has no maps" in capsys.readouterr().out


def test_tests_that_are_left_out_take_their_optional_check_with_them(shop, run_pytest):
    assert run_pytest("-m", "golden", "--conformance-check=json").named("passed") == GOLDENS


@pytest.mark.parametrize(("declared", "cases"), [("enum E { A = 0; }", 1), ("message M {}", 0)])
def test_a_suite_with_nothing_to_check_fails_beside_passing_tests(project, run_pytest, declared, cases):
    project("a.proto", f'syntax = "proto3"; {declared}')
    project("conformance.toml", f'suites = ["a.proto"]\nrunners = ["none"]\ncases = {cases}\n')
    project("test_passing.py", "def test_passing(): assert True")
    assert run_pytest("--import-mode=importlib", status=1).named("passed") == {"test_passing"}


def test_only_selected_tests_run_and_in_one_batch(tapped, run_pytest):
    def ran(*arguments):
        names = set(run_pytest("--conformance-json=run.json", *arguments))
        results = json.loads(Path("run.json").read_text())["results"]
        return names, {(each["type"], each["runner"], each["check"] == "golden") for each in results}

    assert ran("-m", "protobuf and tapped") == (
        {"shop.Line[tapped]", "shop.Order[tapped]"},
        {("shop.Line", "tapped", False), ("shop.Order", "tapped", False)},
    )
    assert tapped("starts") == 1
    assert ran("-k", "Line and protoc") == ({"shop.Line[protoc]"}, {("shop.Line", "protoc", False)})
    assert tapped("starts") == 0
    assert ran("-m", "golden", "--conformance-runners=none") == (GOLDENS, {("shop.Order", "protoc", True)})


@pytest.mark.parametrize(
    ("file", "text", "message"),
    [
        ("conformance.toml", 'runner = ["go"]', "unknown key 'runner'; did you mean 'runners'?"),
        ("shop/suite.toml", 'schema = ["shop.proto"]', "unknown key 'schema'; did you mean 'schemas'?"),
        ("shop/shop.proto", "message {", "shop.proto:1"),
    ],
)
def test_bad_input_is_a_clear_error(shop, project, run_pytest, cli, capsys, file, text, message):
    project(file, text)
    run_pytest(status=2)
    shown = capsys.readouterr().out
    assert message in shown
    assert ".py:" not in shown
    assert message in cli("check", status=2).stderr


def test_an_unrelated_project_imports_only_the_entry_point(project):
    project("pyproject.toml", '[tool.pytest.ini_options]\ntestpaths = ["."]\n')
    project("suite.toml", 'name = "of another tool"\n')
    project(
        "test_own.py",
        "import sys\ndef test_own():\n"
        "    ours = {name for name in sys.modules if name.startswith('conformance')}\n"
        "    assert ours == {'conformance', 'conformance.pytest_plugin'}\n",
    )
    done = subprocess.run([sys.executable, "-m", "pytest"], capture_output=True, text=True, check=False)
    assert " 1 passed in " in done.stdout
