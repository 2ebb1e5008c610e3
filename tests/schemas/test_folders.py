"""Which schemas a folder stands for, and how they are sorted into suites."""

import shlex
import shutil

import pytest

import conformance
from conformance import ConformanceError


@pytest.mark.parametrize("is_repository", [True, False])
def test_ignored_files_and_installed_packages_are_left_out(proto3, project, types_at, git, is_repository):
    if not is_repository:
        shutil.rmtree(".git")
    project(".gitignore", "build/\r\n*.tmp.proto\r\n")
    proto3("api/a.proto", "message A {}")
    for name in ("build/b.proto", "api/c.tmp.proto", "web/node_modules/x/d.proto"):
        proto3(name, "message B {}")
    assert types_at(".") == {".": ["A"]}
    assert types_at("build") == {"build": ["B"]}
    assert types_at("web/node_modules/x") == {"web/node_modules/x": ["B"]}
    project("suite/suite.toml", 'schemas = [".."]')
    assert types_at("suite") == {"suite": ["A"]}


def test_a_tracked_file_counts_though_it_is_ignored(proto3, project, types_at, git):
    project(".gitignore", "*.proto")
    git("add", "--force", proto3("a.proto", "message A {}"))
    proto3("b.proto", "message B {}")
    assert types_at(".") == {".": ["A"]}


def test_other_peoples_schemas_are_imports_and_are_named(proto3, types_at, cli):
    imports = 'import "lib/id.proto"; import "google/type/date.proto";'
    proto3("api/a.proto", imports + "message A { Id id = 1; google.type.Date date = 2; }")
    proto3("vendor/x/lib/id.proto", "message Id {}")
    proto3("third_party/google/type/date.proto", "package google.type; message Date { bool own = 1; }")
    assert types_at(".") == {".": ["A"]}
    assert types_at("third_party") == {"third_party": ["google.type.Date"]}
    assert conformance.load_schema("api/a.proto").layout("google.type.Date").keys() == {"own"}
    said = cli("check", ".", "--runners=none", "--cases=1", "--jobs=1").stdout
    assert "vendor/x/lib/id.proto (in a folder named vendor)" in said
    assert "third_party/google/type/date.proto (copied from a common import)" in said


def test_a_broken_workspace_among_test_data(proto3, project, types_at):
    proto3("a.proto", "message A {}")
    proto3("testdata/b.proto", "message {")
    project("testdata/buf.yaml", "[")
    assert types_at(".") == {".": ["A"]}


def test_a_finding_replays_in_the_suite_that_it_came_from(proto3, project, cli):
    project("conformance.toml", "exact = true")
    proto3("a.proto", "message M { map<int32, int32> outer = 1; }")
    proto3("sub/a.proto", "message M { map<string, string> inner = 2; }")
    report = conformance.check(".", runners=["python-pure"], only=["valid"], jobs=1)
    replays = {each.suite == "sub": each.replay for each in report.findings}
    for is_inner, field in ((True, "inner"), (False, "outer")):
        assert field in cli(*shlex.split(replays[is_inner])[1:]).stdout


def test_an_import_that_may_be_either_of_two_files(proto3, types_at):
    proto3("api/a.proto", 'import "lib/id.proto";')
    proto3("one/lib/id.proto", "message Id {}")
    proto3("two/lib/id.proto", "message Other {}")
    with pytest.raises(ConformanceError, match=r"may be .*one/lib/id.proto or .*two/lib/id.proto.*-I"):
        types_at("api")


def test_schemas_that_declare_one_type_become_several_suites(proto3, types_at, sources_at):
    proto3("api/a.proto", "message A { message Greeting {} }")
    proto3("top.proto", "message Top {}")
    for name in ("examples/one/s.proto", "examples/two/s.proto", "flat/x.proto", "flat/y.proto"):
        proto3(name, "message Greeting {}")
    apart = ["examples/one", "examples/two", "flat/x.proto", "flat/y.proto"]
    assert types_at(".") == {".": ["A", "A.Greeting", "Top"], **{name: ["Greeting"] for name in apart}}
    assert sources_at(".") == [["top.proto", "api"], *([name] for name in apart)]


def test_schemas_that_mean_other_files_by_one_name_become_several_suites(proto3, types_at):
    for name in "ab":
        proto3(f"{name}/common.proto", f"package {name}; message Id {{}}")
        proto3(f"{name}/{name}.proto", f'package {name}; import "common.proto"; message M {{ Id id = 1; }}')
    assert types_at(".") == {"a": ["a.Id", "a.M"], "b": ["b.Id", "b.M"]}


def test_flatbuffers_schemas_are_set_apart_only_if_they_differ(project, types_at):
    project("a/s.fbs", "table T { a: int; }")
    project("b/s.fbs", "table T {\n  a:int;  // The same.\n}")
    assert types_at(".") == {".": ["T"]}
    project("b/s.fbs", "table T { a: long; }")
    assert types_at(".") == {"a": ["T"], "b": ["T"]}


def test_a_suite_takes_one_format_from_a_folder(proto3, project, types_at, sources_at):
    proto3("s/a.proto", "message A {}")
    project("s/b.fbs", "table B { a: int; }")
    assert sources_at(".") == [["."], ["."]]
    project("suite/suite.toml", 'format = "flatbuffers"\nschemas = ["../s"]')
    project("s/later.fbs", "table C { a: int; }")
    assert types_at("suite") == {"suite": ["B", "C"]}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('format = "protobuff"\nschemas = [".."]', "did you mean 'protobuf'"),
        ('format = "flatbuffers"\nschemas = [".."]', "there is no flatbuffers schema at"),
        ('format = "flatbuffers"\nschemas = ["../a.proto"]', "a.proto is not a flatbuffers schema"),
    ],
)
def test_a_wrong_format(proto3, project, types_at, text, message):
    proto3("a.proto", "message A {}")
    project("suite/suite.toml", text)
    with pytest.raises(ConformanceError, match=f"suite.toml.*{message}"):
        types_at("suite")


def test_each_suite_is_compared_with_its_own_past(proto3, git, cli):
    proto3("api/a.proto", "message A { int32 a = 1; }")
    for name in ("one", "two"):
        proto3(f"{name}/s.proto", "message M { int64 a = 1; }")
    git("add", "-A")
    git("commit", "-m", "Start")
    proto3("two/s.proto", "message M { int32 a = 1; }")
    report = conformance.evolve(".", against="main", jobs=1)
    (finding,) = report.failures
    assert finding.suite.startswith("two")
    assert not report.notes
    assert "is read as" in cli(*shlex.split(finding.replay)[1:], status=1).stdout
