"""`evolve --against GIT_REF`."""

import shlex
import subprocess
from pathlib import Path

import pytest

import conformance
from tests.evolve.test_flatbuffers_changes import fb
from tests.evolve.test_protobuf_changes import p3

WIDE, NARROW = p3("int64 a = 1;"), p3("int32 a = 1;")
MAIN = 'syntax = "proto3"; import "lib/part.proto"; message Main { M part = 1; }'


def git(*arguments):
    identity = ["-c", "user.name=A", "-c", "user.email=a@example.com", "-c", "commit.gpgsign=false"]
    subprocess.run(["git", *identity, *arguments], check=True, capture_output=True)


@pytest.fixture
def commit(project):
    git("init", "-b", "main")

    def add(files):
        for name, text in files.items():
            project(name, text)
        git("add", "-A")
        git("commit", "-m", "Change")

    return add


def paths(*targets, **options):
    return [each.path for each in conformance.evolve(*targets, against="main", **options).failures]


def test_the_work_tree_and_the_index_are_left_alone(cli, commit, project, snapshot):
    commit({"my protos/s.proto": WIDE, ".gitattributes": "*.proto export-ignore"})
    cli("evolve", "--against", "main", "my protos")
    project("my protos/s.proto", p3("bool staged = 9;"))
    git("add", "-A")
    project("my protos/s.proto", NARROW)
    before = snapshot()
    assert "M.a, int64 read as int32" in cli("evolve", "--against", "HEAD", "my protos", status=1).stdout
    assert snapshot() == before


def test_the_projects_suites_each_with_its_own_breaks(commit, project, monkeypatch):
    files = {f"{name}/suite.toml": 'schemas = ["s.proto"]' for name in "ab"}
    files |= {"a/s.proto": WIDE, "b/s.proto": WIDE, "c/s.fbs": fb("a: int;")}
    commit(files | {"conformance.toml": 'suites = ["a", "b", "c", "d"]'})
    project("d/s.proto", WIDE)
    project("a/s.proto", NARROW)
    report = conformance.evolve(against="main", accept=True)
    assert report.passed
    assert ("d", "it is new since main, so nothing is compared") in report.notes
    project("b/s.proto", NARROW)
    project("c/s.fbs", fb("a: int = 1;"))
    monkeypatch.chdir("a")
    assert {each.suite[0] for each in conformance.evolve(against="main").failures} == {"b", "c"}


@pytest.mark.parametrize(("then", "now"), [('["p/a", "p/b"]', '["p/a"]'), ('["p"]', '["p"]')])
def test_a_deleted_suite_is_reported(cli, commit, project, then, now):
    files = {f"p/{name}/suite.toml": 'schemas = ["../s.proto"]' for name in "ab"}
    commit(files | {"p/s.proto": WIDE, "conformance.toml": f"suites = {then}"})
    assert not conformance.evolve(against="main", jobs=1).notes
    git("rm", "-r", "p/b")
    project("conformance.toml", f"suites = {now}")
    ((suite, note),) = conformance.evolve(against="main", jobs=1).notes
    assert (suite, note.startswith("it was deleted")) == ("p/b", True)
    assert "deleted" in cli("evolve", "--against=main", "p", "--jobs=2").stdout
    assert not conformance.evolve("p/a", against="main", jobs=1).notes


@pytest.mark.parametrize("imports", [[], ["vendor"]])
def test_imports_are_those_of_the_commit(commit, project, imports):
    part = Path(*imports, "lib/part.proto")
    commit({"app/main.proto": MAIN, part: WIDE})
    project(part, NARROW)
    assert paths("app/main.proto", import_paths=imports) == ["part.a"]


def test_an_import_that_git_does_not_track_is_todays(commit):
    commit({"app/main.proto": MAIN, "vendor/lib/part.proto": WIDE, ".gitignore": "vendor"})
    assert paths("app", import_paths=["vendor"]) == []


def test_imports_through_a_link_and_a_submodule(commit, project):
    project("shared/part.proto", WIDE)
    for arguments in (["init"], ["add", "-A"], ["commit", "-m", "Start"]):
        git("-C", "shared", *arguments)
    Path("lib").symlink_to("shared")
    commit({"main.proto": MAIN})
    project("shared/part.proto", NARROW)
    assert paths("main.proto") == ["part.a"]


@pytest.mark.parametrize("target", ["new", "new/t.proto"])
def test_a_file_that_has_moved(commit, project, target):
    comment = "// A line that stays.\n" * 9
    commit({"old/s.proto": comment + WIDE})
    Path("old/s.proto").unlink()
    project("new/t.proto", comment + NARROW)
    git("add", "-A")
    assert paths(target) == ["a"]


def test_a_type_that_went_to_another_file_and_name(commit, project):
    commit({"protos/s.proto": WIDE})
    Path("protos/s.proto").unlink()
    project("protos/t.proto", NARROW.replace("message M", "package shop; message Order"))
    assert paths("protos") == ["a"]


def test_a_finding_replays_after_the_branch_has_moved_on(cli, commit, project):
    commit({"protos/s.proto": WIDE, "protos/s.fbs": fb("")})
    project("protos/s.proto", NARROW)
    (finding,) = conformance.evolve("protos", against="main").failures
    commit({})
    assert "is read as" in cli(*shlex.split(finding.replay)[1:], status=1).stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--against", "mian", "s.proto"], "mian: no such commit"),
        (["--against=--all", "s.proto"], "--all: no such commit"),
        (["--against", "main"], "lists no suites"),
        (["--against", "main", "new.proto"], "main: has no schema of new"),
        (["--against", "main", "broken.proto"], "main:broken.proto: protoc"),
        (["--against", "main", "hlo"], "not in the git repository"),
        (["s.proto"], "OLD and NEW, or --against"),
    ],
)
def test_bad_input(cli, commit, project, arguments, message):
    commit({"s.proto": WIDE, "broken.proto": "message {"})
    project("new.proto", WIDE)
    project("broken.proto", WIDE)
    assert message in cli("evolve", *arguments, status=2).stderr


def test_outside_a_repository(cli, project, monkeypatch):
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(Path.cwd().parent))
    assert "git rev-parse" in cli("evolve", "--against", "main", project("s.proto", WIDE), status=2).stderr
