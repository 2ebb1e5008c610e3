"""Where long strings and bytes part."""

import json

import pytest

from conformance.model.notation import sighting

SCHEMAS = {
    "s.proto": 'syntax = "proto3"; message M { string s = 1; bytes b = 2; }',
    "s.fbs": "table M { s: string; b: [ubyte]; } root_type M;",
}
START = "€" * 100


def details(cli, project, name, first, second):
    project(name, SCHEMAS[name])
    for side, value in {"a": first, "b": second}.items():
        cli("encode", name, project(f"{side}.json", json.dumps(value)), "-o", f"{side}.bin")
    return " ".join(cli("diff", name, "a.bin", "b.bin", status=1).stdout.split())


@pytest.mark.parametrize("name", SCHEMAS)
def test_strings(cli, project, name):
    said = details(cli, project, name, {"s": START + "left" + START}, {"s": START + "right"})
    assert "...'€€€€€€left€€€€'... (604 bytes) became ...'€€€€€€right' (305 bytes)" in said
    assert "they part at byte 300" in said


@pytest.mark.parametrize(
    ("name", "first", "second"), [("s.proto", "YWFh" * 30, "YWFh" * 20), ("s.fbs", [97] * 90, [97] * 60)]
)
def test_bytes_that_are_cut(cli, project, name, first, second):
    said = details(cli, project, name, {"b": first}, {"b": second})
    assert f"became ...b'{'a' * 16}' (60 bytes); they part at byte 60" in said


def test_what_a_program_sees():
    sent, seen = (f"s:{(START + end).encode().hex()}" for end in ("\0x", ""))
    assert sighting("s", sent, seen) == (
        "sent s = ...'€€€€€€\\x00x' (302 bytes), the program sees ...'€€€€€€' (300 bytes); "
        "they part at byte 300"
    )
