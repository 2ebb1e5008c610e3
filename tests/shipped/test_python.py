"""A project's own _pb2.py modules, as they lie."""

import re
from importlib import metadata
from pathlib import Path

import pytest

import conformance
from tests.shipped.python_project import generate, write_project

LOCK = f"protobuf=={metadata.version('protobuf')}\n"
ORDER = """syntax = "proto3"; package shop;
enum State { NEW = 0; PAID = 1; }
message Order { int32 id = 1; int32 count = 2; State state = 3; string note = 4; }
message Refund { bool whole = 1; }
"""


def fields(report):
    return {name for each in report.failures for name in each.fields}


def problem(schema, runner):
    report = conformance.check(schema, runners=[runner], jobs=1, cases=1)
    return " ".join(str(each) for each in report.problems)


def rewrite(file, old, new):
    text, count = re.subn(old, new, Path(file).read_text(), flags=re.MULTILINE)
    assert count
    Path(file).write_text(text)


@pytest.fixture
def two_files(project):
    """Writes a schema with imports, and its code in a package that cannot be imported here."""
    project("proto/shop/money.proto", 'syntax = "proto3"; package shop; message Money { int64 cents = 1; }')
    project(
        "proto/shop/v1/order.proto",
        """syntax = "proto3"; package shop.v1;
        import "shop/money.proto"; import "google/protobuf/timestamp.proto";
        message Order { Money total = 1; google.protobuf.Timestamp at = 2; }""",
    )
    generate("my app/src/acme/gen", "proto", "shop/money.proto", "shop/v1/order.proto")
    for package in ("", "gen", "gen/shop", "gen/shop/v1"):
        project(f"my app/src/acme/{package}/__init__.py", "import not_installed")
    project("my app/src/acme/gen/shop/v1/order_pb2_grpc.py", "import not_installed")
    project("my app/requirements.txt", LOCK)
    return Path("my app/src/acme/gen/shop")


@pytest.mark.parametrize(
    ("runner", "line"),
    [
        ("python-upb", "from shop import money_pb2"),
        ("python-upb", "from acme.gen.shop import money_pb2"),
        ("python-upb", "import acme.gen.shop.money_pb2"),
        ("python-pure", "from .. import money_pb2"),
    ],
)
def test_imports_as_projects_write_them(two_files, check_shipped, runner, line):
    rewrite(two_files / "v1/order_pb2.py", "^from shop import money_pb2", line)
    report = check_shipped("proto", f"{runner}:{two_files}/v1", cases=3)
    assert not report.failures
    assert any(each.cases for each in report.results if each.runner.startswith(runner))


def test_a_module_of_another_package_of_the_workspace(two_files, project, check_shipped):
    (two_files / "money_pb2.py").unlink()
    assert "imports shop.money_pb2, which is not in the project" in problem("proto", "python-upb:my app")
    generate("common/src", "proto", "shop/money.proto")
    project("my app/requirements.txt", f"{LOCK}-e ../common")
    assert not check_shipped("proto", "python-upb:my app", cases=3).failures


@pytest.mark.parametrize(
    ("old", "new", "where"),
    [
        ("string note = 4;", "", {"note"}),
        ("id = 1; int32 count = 2", "id = 2; int32 count = 1", {"id", "count"}),
        ("int32 count", "uint32 count", {"count"}),
        ("PAID = 1;", "", {"state"}),
    ],
)
def test_stale_code_is_red_at_the_field(project, check_shipped, old, new, where):
    write_project("app", project("shop.proto", ORDER.replace(old, new)))
    report = check_shipped(project("shop.proto", ORDER), "python-upb:app", cases=40, only=["valid"])
    assert fields(report) == {f"shop.Order.{name}" for name in where}


def test_a_missing_message_until_the_code_is_generated_again(project, check_shipped):
    write_project("app", project("shop.proto", ORDER.partition("message Refund")[0]))
    schema = project("shop.proto", ORDER)
    found = check_shipped(schema, "shipped", cases=3).failures
    assert [(each.cause, each.type) for each in found] == [("missing-type", "shop.Refund")]
    write_project("app", schema)
    assert not check_shipped(schema, "shipped", cases=3).failures


def test_two_copies_that_differ_are_not_taken_for_one(project):
    write_project("app", project("shop.proto", ORDER.replace("string note = 4;", "")))
    generate("app/client", ".", schema := project("shop.proto", ORDER))
    assert "hold different code for shop.Order; name the folder of one" in problem(schema, "python-upb:app")


def test_a_broken_module_counts_only_for_its_own_schema(project, check_shipped):
    write_project("app", schema := project("shop.proto", ORDER))
    write_project("app", other := project("other.proto", 'syntax = "proto3"; message Other { bool on = 1; }'))
    rewrite(
        "app/src/shop/other_pb2.py", r"(PUBLIC,\s+)[0-9]+", r"\g<1>99"
    )  # As a later protoc would stamp it.
    assert not check_shipped(schema, "python-upb:app", cases=1).failures
    [finding] = check_shipped(other, "python-upb:app", cases=1).failures
    assert finding.cause == "does-not-build"
    assert "cannot import src/shop/other_pb2.py: VersionError" in finding.detail


@pytest.mark.parametrize(("pin", "causes"), [("", []), (":v29.3", []), (":v99.1", ["unsupported-feature"])])
def test_code_that_buf_generates_at_build_time(project, check_shipped, pin, causes):
    project("requirements.txt", LOCK)
    project("buf.gen.yaml", f"version: v2\nplugins:\n- remote: protocolbuffers/python{pin}\n  out: gen")
    report = check_shipped(project("shop.proto", ORDER), "shipped", cases=1)
    assert [each.cause for each in report.failures] == causes


@pytest.mark.toolchains
def test_a_project_on_protobuf_3_20(project, check_shipped):
    write_project("app", schema := project("shop.proto", ORDER))
    project("app/pyproject.toml", "")
    project("app/requirements.txt", "protobuf==3.20.3")
    assert [each.cause for each in check_shipped(schema, "shipped", cases=3).failures] == ["does-not-build"]
    generate("app/src/shop", ".", schema, protoc="3.21.12")
    report = check_shipped(schema, "shipped", cases=3)
    assert not report.failures
    assert any(each.cases for each in report.results if each.runner == "python-pure:app")
    assert "use python-pure" in problem(schema, "python-upb:app")


@pytest.mark.toolchains
def test_another_distributions_modules_come_at_the_locked_version(project, check_shipped):
    project(
        "proto/google/type/date.proto",
        'syntax = "proto3"; package google.type;'
        "message Date { int32 year = 1; int32 month = 2; int32 day = 3; }",
    )
    project(
        "proto/shop.proto",
        'syntax = "proto3"; import "google/type/date.proto"; message Order { google.type.Date day = 1; }',
    )
    generate("app", "proto", "shop.proto")
    for requirement, causes in (("==1.70.0", []), ("", []), ("==1.53.0", ["does-not-build"])):
        project("app/requirements.txt", f"{LOCK}googleapis-common-protos{requirement}")
        found = check_shipped("proto", "python-upb:app", cases=3).failures
        assert [each.cause for each in found] == causes  # The oldest has the code of protoc 3.12.
