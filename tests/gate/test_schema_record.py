"""A suite's record of its schema: what `check` makes of a change, and how `golden` agrees to it."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

import conformance
from conformance.api.goldens import regenerate
from conformance.api.scaffold import init
from conformance.files import bundled
from conformance.reports import json_file
from conformance.reports.drift import drift

PROTO = """syntax = "proto3"; package shop;
enum State { NEW = 0; PAID = 1; PACKED = 2; SENT = 3; LOST = 4; }
message Item { string sku = 1; }
message Order {
  int64 net = 1; int64 tax = 2; string buyer = 3; string seller = 4; State state = 5;
  repeated Item items = 6; map<string, State> parts = 7; bool gift = 8; bool rush = 9;
}
"""
FBS = """namespace shop;
enum State: byte { New, Paid, Sent }
struct Size { wide: int; high: int; }
table Item { sku: string; }
union Content { Item }
table Order {
  net: long; tax: long; size: Size; state: State; content: Content;
  label: string = "none"; mask: ulong = 18446744073709551615;
}
root_type Order;
"""
SOURCES = {"s.proto": PROTO, "s.fbs": FBS}
SWAP = "net = 1; int64 tax = 2", "net = 2; int64 tax = 1"
RECORD = Path("suite/schema.lock")


@pytest.fixture
def suite(project):
    """Starts a suite, and gives a function that replaces texts in its schema."""

    def start(name="s.proto", text=None, **options):
        init("suite", project(name, text or SOURCES[name]), **options)

        def edit(*changes):
            for old, new in changes:
                assert old in Path(name).read_text()
                project(name, Path(name).read_text().replace(old, new))

        return edit

    return start


def check(**options):
    return conformance.check(**{"runners": ["none"], "cases": 1, "jobs": 1} | options)


def agree():
    (regeneration,) = regenerate()
    regeneration.write()
    return regeneration


def messages(report):
    return "\n".join(problem.message for problem in report.problems)


@pytest.mark.parametrize(
    ("name", "change", "cause"),
    [
        ("s.proto", SWAP, "field-moved"),
        ("s.proto", ("buyer = 3; string seller = 4", "buyer = 4; string seller = 3"), "field-moved"),
        ("s.proto", ("SENT = 3; LOST = 4", "SENT = 4; LOST = 3"), "enum-renumbered"),
        ("s.proto", ("int64 net", "int32 net"), "value-changed"),
        ("s.fbs", ("net: long;", "net: long = 7;"), "default-changed"),
        ("s.fbs", ('"none"', '"some"'), "default-changed"),
        ("s.fbs", ("551615", "551614"), "default-changed"),
        ("s.fbs", ("net: long; tax: long;", "tax: long; net: long;"), "field-moved"),
        ("s.fbs", ("wide: int; high: int;", "high: int; wide: int;"), "field-moved"),
    ],
)
def test_a_break_fails_until_golden_agrees(suite, name, change, cause):
    suite(name)(change)
    report = check()
    assert report.exit_status == 1
    assert cause in messages(report)
    assert "run `conformance golden`" in messages(report)
    assert any(cause in line for line in agree().breaks)
    assert check().passed


def test_no_baseline_accepts_a_break(suite):
    suite()(SWAP)
    assert check(accept=True).exit_status == 1
    assert check().exit_status == 1


def test_merged_shards_and_pytest_fail_as_the_command_does(suite, cli):
    suite()(SWAP)
    for index in (1, 2):
        Path(f"{index}.json").write_text(json_file.dumps(check(shard=(index, 2), fingerprints=True)))
    assert "field-moved" in cli("report", "2.json", "1.json", status=1).stdout
    command = [sys.executable, "-m", "pytest", "--conformance-runners=none", "--conformance-cases=1"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert re.findall(r"^FAILED (\S+)", done.stdout, re.MULTILINE) == ["conformance.toml::suite::schema.lock"]
    assert "field-moved" in done.stdout


def test_golden_check_names_the_break_and_writes_nothing(suite, cli, snapshot):
    suite()(SWAP, ("buyer", "customer"), ("Item", "Line"))
    before = snapshot()
    output = cli("golden", "--check", status=1).stdout
    assert "BREAKS" in output
    assert "suite/schema.lock: stale" in output
    assert "suite/shop.Item: belongs in suite/shop.Line" in output
    assert snapshot() == before


@pytest.mark.parametrize(
    ("name", "file", "text", "changes", "expected"),
    [
        (
            "s.proto",
            "mine.txtpb",
            '# The buyer.\r\nbuyer: "buyer" \'SENT\'\r\nstate: SENT  # SENT\r\nitems < sku: "a" >\r\n'
            'parts { key: "SENT" value: SENT }\r\n',
            [
                ("buyer", "customer"),
                ("SENT", "SHIPPED"),
                ("sku", "code"),
                ("Order", "Sale"),
                ("Item", "Line"),
            ],
            '# The buyer.\r\ncustomer: "buyer" \'SENT\'\r\nstate: SHIPPED  # SENT\r\nitems < code: "a" >\r\n'
            'parts { key: "SENT" value: SHIPPED }\r\n',
        ),
        (
            "s.proto",
            "mine.json",
            '{"buyer": "b", "parts": {"buyer": "SENT"}, "items": [{"sku": "a"}]}',
            [("buyer", "sold_to"), ("SENT", "SHIPPED"), ("sku", "code"), ("Order", "Sale")],
            '{"soldTo": "b", "parts": {"buyer": "SHIPPED"}, "items": [{"code": "a"}]}',
        ),
        (
            "s.fbs",
            "mine.json",
            "{\n  // net\n  net: 5, state: Sent, size: {wide: 1, high: 2},\n"
            '  content_type: "Item", content: {sku: "net"} /* Item */\n}\n',
            [
                *(("net", "price"), ("Sent", "Shipped"), ("wide", "width"), ("content", "body")),
                *(("Item", "Line"), ("sku", "code"), ("Order", "Sale")),
            ],
            "{\n  // net\n  price: 5, state: Shipped, size: {width: 1, high: 2},\n"
            '  body_type: "Line", body: {code: "net"} /* Item */\n}\n',
        ),
    ],
    ids=["text format", "ProtoJSON", "FlatBuffers"],
)
def test_values_are_carried_across_renames_with_their_comments(
    suite, project, name, file, text, changes, expected
):
    edit = suite(name)
    project(f"suite/shop.Order/{file}", text)
    agree()
    stored = Path("suite/shop.Order/mine.bin").read_bytes()
    edit(*changes)
    assert check().passed
    assert not agree().breaks
    assert Path(f"suite/shop.Sale/{file}").read_bytes() == expected.encode()
    assert Path("suite/shop.Sale/mine.bin").read_bytes() == stored
    assert not Path("suite/shop.Order").exists()
    assert not regenerate()[0].changes


@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("mine.txtpb", 'any { [type.googleapis.com/Item] { sku: "a" } }'),
        ("mine.json", '{"any": {"@type": "type.googleapis.com/Item", "sku": "a"}}'),
    ],
)
def test_the_content_of_an_any_is_carried(suite, project, file, text):
    edit = suite(
        text='syntax = "proto3"; import "google/protobuf/any.proto";'
        "message Box { google.protobuf.Any any = 1; } message Item { string sku = 1; }"
    )
    project(f"suite/Box/{file}", text)
    agree()
    edit(("Item", "Line"), ("sku", "code"))
    agree()
    assert Path(f"suite/Box/{file}").read_text() == text.replace("Item", "Line").replace("sku", "code")


BOX = (
    'syntax = "proto3"; import "google/protobuf/any.proto";'
    "message Box { google.protobuf.Any any = 1; } message Item { int32 net = 1; int32 tax = 2; }"
)


@pytest.mark.parametrize(
    ("changes", "before", "after"),
    [
        ([], r'type_url: "x/Item" value: "\x08\x05"', r'type_url: "x/Line" value: "\x08\x05"'),
        ([], "type_url: 'x/' 'Item'  # Empty.\n", 'type_url: "x/Line"  # Empty.\n'),
        ([], r'type_url: "x/Item" value: "\xff"', r'type_url: "x/Line" value: "\xff"'),
        (
            [("net = 1; int32 tax = 2", "net = 2; int32 tax = 1")],
            r'value: "\x08\x05" type_url: "x/Item"',
            r'value: "\020\005" type_url: "x/Line"',
        ),
    ],
)
def test_an_any_that_is_written_as_bytes_is_carried(suite, project, changes, before, after):
    edit = suite(text=BOX)
    file = project("suite/Box/mine.txtpb", f"any {{ {before} }}")
    agree()
    edit(("Item", "Line"), *changes)
    agree()
    assert file.read_text() == f"any {{ {after} }}"


@pytest.mark.parametrize("fields", ["int32 a = 1; int32 b = 2;", "int32 net = 1; int32 b = 2; reserved 3;"])
def test_golden_and_evolve_see_the_same_renames(suite, project, fields):
    old = 'syntax = "proto3"; message Kept {} message Gone { string s = 7; }'
    edit = suite(text=old + "message Item { int32 net = 1; int32 tax = 2; }")
    project("old.proto", Path("s.proto").read_text())
    edit(
        ("Item { int32 net = 1; int32 tax = 2; }", f"Line {{ {fields} }}"),
        ("Gone { string s", "Come { string s"),
    )
    notes = {note for _, note in conformance.evolve("old.proto", "s.proto", jobs=1).notes}
    assert {"Item is taken to be Line now", "Gone is taken to be Come now"} <= notes
    agree()
    assert {each.name for each in Path("suite").iterdir() if each.is_dir()} == {"Kept", "Come", "Line"}


def test_a_json_name_is_recorded_only_if_it_is_not_the_default(suite):
    suite(text='syntax = "proto3"; message M { int32 a__b_1c = 1; int32 d_e = 2 [json_name = "d_e"]; }')
    assert RECORD.read_text().count("json_name") == 1


def test_a_removed_field_is_dropped_by_name(suite, project, cli):
    edit = suite()
    project("suite/shop.Order/mine.json", '{"net": 1, "tax": 2}')
    agree()
    edit(("int64 tax = 2;", "reserved 2;"))
    assert (
        "mine.json: carried to today's schema; there is no place for its shop.Order.tax"
        in cli("golden").stdout
    )
    assert Path("suite/shop.Order/mine.json").read_text() == '{"net": 1}'


def test_a_renamed_type_is_still_compared_and_is_renamed_in_the_suite_file(suite):
    suite(types=["Order"])(("Order", "Sale"), SWAP)
    assert "field-moved" in messages(check())
    agree()
    assert 'types = ["shop.Sale"]' in Path("suite/suite.toml").read_text()
    assert check().passed


def test_a_new_package_moves_every_folder(suite):
    suite()(("package shop", "package store.v1"))
    assert check(jobs=2).passed
    agree()
    assert {path.parent.name for path in Path("suite").glob("*/*")} == {"store.v1.Item", "store.v1.Order"}


def test_values_of_a_type_that_may_have_been_renamed_are_not_passed_over(suite, snapshot):
    edit = suite(text=PROTO + "message Note { string text = 1; }")
    edit(("Note { string text = 1; }", "Memo { int32 words = 1; }"))
    assert "suite/shop.Note: its type is gone" in messages(check())
    before = snapshot()
    with pytest.raises(conformance.ConformanceError, match="rename or delete the folder"):
        agree()
    assert snapshot() == before


def test_other_bytes_for_the_same_value_fail_only_where_bytes_must_be_exact(suite):
    edit = suite(text='syntax = "proto3"; message M { repeated int32 a = 1; }')
    edit(("= 1;", "= 1 [packed = false];"))
    assert check().passed
    assert "gives other bytes for M/" in messages(check(exact=True))


def test_a_harmless_change_does_not_hide_an_edited_value(suite, project):
    suite()(("buyer", "customer"))
    project("suite/shop.Order/smallest.txtpb", 'buyer: "b"')
    assert "smallest.bin is stale" in messages(check())


@pytest.mark.parametrize("name", SOURCES)
def test_the_record_ignores_comments_line_ends_and_the_place_of_the_project(suite, name, tmp_path):
    suite(name)((";", "; /* a comment */\r\n"))
    assert tmp_path.name not in RECORD.read_text()
    RECORD.write_bytes(b"\xef\xbb\xbf" + RECORD.read_bytes().replace(b"\n", b"\r\n"))
    assert not regenerate()[0].changes
    assert not any("schema.lock" in note for _, note in check().notes)


def test_a_suite_without_a_record_gets_one_and_a_lost_record_fails(suite, project):
    suite()
    record, lock = RECORD.read_bytes(), Path("suite/goldens.lock")
    RECORD.unlink()
    assert "it is missing, though goldens.lock lists it" in messages(check())
    lock.write_text(re.sub(r'"schema.lock".*\n', "", lock.read_text()))
    assert check().passed
    agree()
    assert RECORD.read_bytes() == record
    assert "schema.lock" in lock.read_text()


@pytest.mark.parametrize("name", SOURCES)
@pytest.mark.parametrize(
    "damage",
    [
        lambda text: text[:-9],
        lambda text: "[]",
        lambda text: text.replace('"name"', '"title"'),
        lambda text: text.replace('"format": 1', '"format": 2'),
        lambda text: text.replace('"wire_format": "', '"wire_format": "x'),
    ],
)
def test_a_damaged_record_is_named(suite, name, damage):
    suite(name)
    RECORD.write_text(damage(RECORD.read_text()))
    with pytest.raises(conformance.ConformanceError, match=r"schema\.lock: "):
        check()


@pytest.mark.parametrize(
    ("name", "values"), [("s.proto", "PAID PACKED SENT LOST"), ("s.fbs", "New Paid Sent")]
)
def test_init_uses_every_enum_value(suite, name, values):
    suite(name)
    texts = " ".join(path.read_text() for path in Path("suite").glob("*/*") if path.suffix != ".bin")
    assert set(values.split()) <= set(re.findall(r"\w+", texts))


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("s.proto", SWAP),
        ("s.proto", ("buyer = 3; string seller = 4", "buyer = 4; string seller = 3")),
        ("s.proto", ("gift = 8; bool rush = 9", "gift = 9; bool rush = 8")),
        ("s.proto", ("SENT = 3; LOST = 4", "SENT = 4; LOST = 3")),
        ("s.fbs", ("net: long; tax: long;", "tax: long; net: long;")),
        ("s.fbs", ("wide: int; high: int;", "high: int; wide: int;")),
    ],
)
def test_the_goldens_of_init_show_a_swap_by_themselves(suite, name, change):
    suite(name)(change)
    RECORD.unlink()
    assert ".bin is stale" in messages(check())


@pytest.mark.parametrize(
    "schema",
    [
        "flatbuffers_advanced/advanced.fbs",
        "flatbuffers_arrays/arrays.fbs",
        "proto2_features/proto2_features.proto",
    ],
)
def test_a_harmless_change_leaves_values_of_every_kind_as_they_are(suite, project, schema):
    source = bundled("golden") / schema
    text = source.read_text()
    suite(source.name, text)
    project(source.name, text + ("table Later {}" if source.suffix == ".fbs" else "message Later {}"))
    assert check().passed
    assert [(change.path.name, change.state) for change in agree().changes] == [("schema.lock", "stale")]


@pytest.mark.parametrize("is_released", [False, True])
def test_drift_says_that_the_schema_changed(suite, is_released):
    edit = suite()
    document = json.loads(json_file.dumps(check(fingerprints=True)))
    if is_released:
        del document["schemas"]
    Path("old.json").write_text(json.dumps(document))
    edit(("bool rush = 9;", "bool rush = 9; int32 more = 10;"))
    with pytest.raises(conformance.ConformanceError, match="suite: the schema changed between the runs"):
        drift(check(fingerprints=True), json_file.load(Path("old.json")))
