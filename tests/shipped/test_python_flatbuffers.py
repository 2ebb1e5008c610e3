"""A project's own FlatBuffers code for Python, with an object API and without."""

import subprocess
from importlib import metadata
from pathlib import Path

import pytest

import conformance
from conformance.runtimes.install.compilers import find_compiler

RUNNER = "flatbuffers-python:app"
ORDERS = {"types": ["shop.v1.Order"], "only": ["valid"]}
SCHEMA = """namespace shop.v1;
enum State : byte { NEW, PAID }
struct Point { x: short; y: short; }
struct Box { corner: Point; sides: [ubyte:2]; }
table Line { name: string (key); }
table Gift { wrapped: bool; }
union Extra { Line, Gift }
table Order {
  id: int; count: int = 3; rank: int = null; state: State; box: Box; first: Line; lines: [Line];
  points: [Point]; tags: [string]; sizes: [short]; label: string; extra: Extra; note: string;
}
"""
STALE = {
    "a new field": (" note: string;", "", "Order.note"),
    "swapped fields": ("id: int; count: int = 3;", "count: int = 3; id: int;", "Order.id Order.count"),
    "another signedness": ("id: int", "id: uint", "Order.id"),
    "another default": ("int = 3", "int = 4", "Order.count"),
    "no longer optional": ("int = null", "int", "Order.rank"),
    "a float for an enum": ("state: State", "state: float", "Order.state"),
    "a missing enum value": ("NEW, PAID", "NEW", "Order.state"),
    "swapped enum values": ("NEW, PAID", "PAID, NEW", "Order.state"),
    "swapped fields of a struct": ("x: short; y: short", "y: short; x: short", "Point.x Point.y"),
    "narrower elements": ("[short]", "[byte]", "Order.sizes"),
    "a vector for a string": ("label: string", "label: [short]", "Order.label"),
    "a string for a vector": ("sizes: [short]", "sizes: string", "Order.sizes"),
    "a scalar for a table": ("first: Line", "first: int", "Order.first"),
    "another table": ("first: Line", "first: Gift", "Order.first"),
    "a missing member": ("{ Line, Gift }", "{ Line }", "Order.extra(Gift) Order.extra_type"),
    "swapped members": (
        "{ Line, Gift }",
        "{ Gift, Line }",
        "Order.extra(Gift) Order.extra(Line) Order.extra_type",
    ),
}


@pytest.fixture
def ship(project):
    """Generates code from one text, and gives the file of the true schema."""

    def write(text, *options, folder="app/src/gen", flatc=None, version=None):
        schema = project("shop.fbs", text)
        subprocess.run(
            [find_compiler("flatc", flatc).path, "--python", *options, "-o", folder, schema], check=True
        )
        project("app/requirements.txt", f"flatbuffers=={version or metadata.version('flatbuffers')}")
        return project("shop.fbs", SCHEMA)

    return write


def failures(report):
    return [each for each in report.findings if each.verdict.fails()]


def fields(report):
    return {name.removeprefix("shop.v1.") for each in failures(report) for name in each.fields}


@pytest.mark.parametrize(
    "options",
    [
        "",
        "--gen-object-api",
        "--gen-onefile",
        "--python-no-type-prefix-suffix",
        "--python-typing --gen-object-api",
    ],
)
def test_current_code_passes(ship, project, check_shipped, options):
    schema = ship(SCHEMA, *options.split())
    project("app/src/gen/shop/__init__.py", "import not_installed")
    report = check_shipped(schema, "shipped", cases=10)
    assert not failures(report)
    ran = {each.check for each in report.results if each.runner.startswith(RUNNER) and each.cases}
    assert ran >= {"generated", "read", "build"}


@pytest.mark.parametrize("change", STALE)
def test_stale_code_is_red_at_the_field(ship, check_shipped, change):
    old, new, where = STALE[change]
    assert old in SCHEMA
    report = check_shipped(ship(SCHEMA.replace(old, new)), RUNNER, cases=20, **ORDERS)
    # The smallest case of a union's member also holds that member's fields.
    assert fields(report) - {"Line.name", "Gift.name", "Gift.wrapped"} == set(where.split())


@pytest.mark.parametrize("change", ["a new field", "narrower elements", "swapped fields of a struct"])
@pytest.mark.parametrize("check", ["read", "build"])
def test_the_schema_does_not_stand_in_for_the_code(ship, check_shipped, change, check):
    old, new, _ = STALE[change]
    schema = ship(SCHEMA.replace(old, new), "--gen-object-api")
    assert failures(check_shipped(schema, RUNNER, cases=20, **ORDERS | {"only": [check]}))


def test_a_renamed_table_is_missing_but_its_parent_works(ship, check_shipped):
    report = check_shipped(ship(SCHEMA.replace("Line", "Row")), RUNNER, cases=5)
    assert ("missing-type", "shop.v1.Line") in {(each.cause, each.type) for each in failures(report)}
    assert not fields(report) & {"Order.first", "Order.lines"}


def test_a_namesake_of_another_namespace_is_not_taken(ship, check_shipped):
    schema = ship(SCHEMA.replace("shop.v1", "shop.v2"))
    report = conformance.check(schema, runners=[RUNNER], cases=1, jobs=1)
    assert {each.cause for each in failures(report)} == {"missing-type"}


def test_code_that_was_moved_into_a_package(ship, check_shipped):
    schema = ship(SCHEMA)
    Path("app/src/gen/shop/v1").rename("app/src/my fbs")
    for file in Path("app/src/my fbs").iterdir():
        file.write_text("\ufeff" + file.read_text().replace("from shop.v1.", "from ."), newline="\r\n")
    assert not failures(check_shipped(schema, RUNNER, cases=3))


def test_two_copies_that_differ_are_not_taken_for_one(ship):
    ship(SCHEMA.replace("id: int", "id: uint"), folder="app/old")
    report = conformance.check(ship(SCHEMA), runners=[RUNNER], cases=5, jobs=1)
    assert "hold different code for shop.v1.Order" in str(report.problems[0])


@pytest.mark.toolchains
def test_older_code_on_an_older_runtime(ship, project, check_shipped):
    # That code cannot read arrays, and that runtime has no optional scalars.
    text = SCHEMA.replace(" sides: [ubyte:2];", "").replace(" = null", "")
    ship(text, flatc="2.0.7", version="1.12")
    report = check_shipped(project("shop.fbs", text), RUNNER, cases=10)
    assert not failures(report)
    assert report.versions[RUNNER] == "1.12"
