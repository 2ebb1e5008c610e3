"""What programs see of FlatBuffers, on code that is generated from the user's own files."""

import subprocess

import pytest

import conformance
from conformance.formats.flatbuffers import FORMAT
from conformance.model.requests import Answer, Status
from conformance.runtimes.install.compilers import Compilers

SCHEMA = """
enum Colour: byte { Red, Green }
struct Point { x: float; y: float; }
table Row { id: long (key); }
table T { at: Point; name: string; colour: Colour = Green; count: int = null; rows: [Row]; }
"""
VALUE = '{at: {x: 1, y: 2}, name: "\\ufeffa", count: 0, rows: [{id: 0}, {id: 5}]}'
REPORT = (
    "{ at { x f:3f800000 y f:40000000 } name s:efbbbf61 colour e:1:Green count 0 rows [ { id 0 } { id 5 } ] }"
)


@pytest.fixture
def judge(project):
    schema = conformance.load_schema(project("t.fbs", SCHEMA))

    def judge(name, output, note=""):
        check = next(each for each in FORMAT.checks if each.name == name)(schema)
        case = check.case("T", "", encode(VALUE), b"\0")
        return [(each.cause, each.path) for each in check.compare(case, Answer(Status.OK, output, note))]

    def encode(text):
        return schema.encode("T", schema.parse("T", text, ".json"))

    judge.encode = encode
    return judge


@pytest.mark.parametrize(
    ("old", "new", "found"),
    [
        ("", "", []),
        ("f:3f800000", "d:3ff0000000000000", []),
        ("e:1:Green", "1", []),
        ("count 0", "Count 0 newer 1", []),
        ("f:3f800000", "1065353216", [("value-changed", "at.x")]),
        ("s:efbbbf61", "s:61", [("bom-dropped", "name")]),
        ("e:1:Green", "e:0:Red", [("default-changed", "colour")]),
        ("e:1:Green", "e:1:Red", [("enum-name", "colour")]),
        ("count 0", "count null", [("zero-dropped", "count")]),
        ("count 0", "", [("field-missing", "count")]),
        ("{ id 5 }", "", [("value-changed", "rows[1]")]),
    ],
)
def test_reports(judge, old, new, found):
    assert judge("read", REPORT.replace(old, new).encode()) == found


@pytest.mark.parametrize(("number", "found"), [(2, ["enum-name"]), (3, [])])
def test_a_single_flag_needs_its_name(project, number, found):
    source = "enum Rights: ubyte (bit_flags) { Read, Write } table T { rights: Rights; }"
    schema = conformance.load_schema(project("t.fbs", source))
    check = next(each for each in FORMAT.checks if each.name == "read")(schema)
    case = check.case("T", "", schema.encode("T", schema.parse("T", f"{{rights: {number}}}", ".json")))

    unnamed = Answer(Status.OK, f"{{ rights e:{number}: }}".encode())

    assert [each.cause for each in check.compare(case, unnamed)] == found


def test_a_search_must_find_every_row(judge):
    assert judge("lookup", REPORT.encode()) == []
    for wrong in ("null", "{ id 5 }"):
        assert judge("lookup", REPORT.replace("{ id 0 }", wrong).encode()) == [("lookup-missed", "rows[0]")]


def test_a_change_in_place_alters_its_field_alone(judge):
    changed = VALUE.replace("x: 1", "x: -2.7182817").replace("count: 0", "count: -1")
    assert judge("mutate", judge.encode(changed)) == []
    assert judge("mutate", judge.encode(changed.replace("y: 2", "y: 3"))) == [("mutation", "at.y")]
    unchanged = judge.encode(changed.replace("count: -1", "count: 0"))
    assert judge("mutate", unchanged) == [("mutation", "count")]
    assert judge("mutate", unchanged, note="count") == []


def test_code_that_cannot_be_imported_is_unsupported(project):
    project("b.fbs", "namespace outer.inner; table B { x: int; }")
    source = 'include "b.fbs"; namespace outer; table T { d: [ubyte] (nested_flatbuffer: "inner.B"); }'
    (finding,) = conformance.check(project("t.fbs", source), cases=3).failures
    assert (finding.verdict, finding.cause) == ("unsupported", "does-not-build")
    assert "SyntaxError" in finding.detail


def test_names_of_the_runners_own_modules_can_be_namespaces(project):
    schema = project(
        "t.fbs", "namespace protocol; table A { x: int; } namespace notation; table B { a: protocol.A; }"
    )
    report = conformance.check(schema, cases=5)
    assert report.passed, (report.problems, report.failures)


def test_no_text_of_the_users_reaches_generated_code(project, tmp_path):
    project(
        "sub dir/$(x) part.fbs",
        "\ufeffnamespace a.b;\n/// */ PLANTED\nstruct S (native_type: 'PLANTED') { x: int; }",
    )
    source = """
        include "sub dir/$(x) part.fbs"; native_include "PLANTED"; attribute "own";
        namespace a;
        table T ("native_custom_alloc": "PLANTED") {
          s: b.S (native_inline, native_default: "PLANTED()", own: "PLANTED");  // PLANTED
          turn: float = rad(180) (deprecated);
          h: uint (hash: "fnv1_32", cpp_type: "PLANTED");
        }
        rpc_service PLANTED { Get(T): T (streaming: "none"); }
        root_type T; file_extension "PLANTED"; file_identifier "\\"PLA";
    """
    files = conformance.load_schema(project("t.fbs", source)).export(tmp_path / "out")["files"]
    assert files == ["xxxxxpart.fbs", "t.fbs"]
    flatc = Compilers({})["flatc"].path
    subprocess.run([flatc, "--cpp", "--gen-object-api", *files], cwd=tmp_path / "out/files", check=True)
    text = "".join(path.read_text() for path in (tmp_path / "out/files").iterdir())
    assert "PLA" not in text
    assert all(
        kept in text
        for kept in ("native_inline", "rad(180) (deprecated)", 'hash: "fnv1_32"', "namespace a.b")
    )
