"""Changes to a protobuf schema. A finding reads: whose data, cause, path | smallest value."""

import pytest


def p3(fields, rest=""):
    return f'syntax = "proto3"; message M {{ {fields} }} {rest}'


def p2(fields, rest=""):
    return p3(fields, rest).replace("proto3", "proto2")


def importing(name, fields):
    return p3(fields).replace("message", f'import "google/protobuf/{name}.proto"; message', 1)


def rpc(method, rest="message A { bool a = 1; }"):
    return p3("", f"{rest} service S {{ {method} }}")


HARMLESS = {
    "nothing changed": (
        p3("int32 a = 1; M m = 2; map<string, double> d = 3;"),
        p3("int32 a = 1; M m = 2; map<string, double> d = 3;"),
    ),
    "field added": (p3("int32 a = 1;"), p3("int32 a = 1; repeated string b = 2;")),
    "field removed": (p3("int32 a = 1; M b = 2;"), p3("int32 a = 1;")),
    "field renamed": (p3("int32 a = 1;"), p3("int32 b = 1;")),
    "field replaced under its name": (p3("int32 a = 1;"), p3("reserved 1; string a = 2;")),
    "field deprecated and replaced": (
        p3("int32 a = 1;"),
        p3("int32 was = 1 [deprecated = true]; string a = 2;"),
    ),
    "inner type renamed": (
        p3("A a = 1;", "message A { bool x = 1; }"),
        p3("B a = 1;", "message B { bool y = 1; }"),
    ),
    "open enum value added": (
        p3("E e = 1;", "enum E { A = 0; }"),
        p3("E e = 1;", "enum E { A = 0; B = 1; }"),
    ),
    "enum value renamed": (
        p3("E e = 1;", "enum E { A = 0; B = 1; }"),
        p3("E e = 1;", "enum E { A = 0; C = 1; }"),
    ),
    "enum value reserved": (
        p3("E e = 1;", "enum E { A = 0; B = 1; }"),
        p3("E e = 1;", "enum E { A = 0; reserved 1; }"),
    ),
    "int32 to open enum": (p3("int32 e = 1;"), p3("E e = 1;", "enum E { A = 0; }")),
    "packed": (p2("repeated sint64 a = 1;"), p2("repeated sint64 a = 1 [packed = true];")),
    "one field into a new oneof": (p2("optional int32 a = 1;"), p2("oneof o { int32 a = 1; }")),
    "oneof member added": (p3("oneof o { int32 a = 1; }"), p3("oneof o { int32 a = 1; M b = 2; }")),
    "proto2 to proto3 optional": (p2("optional bytes a = 1;"), p3("optional bytes a = 1;")),
    "field removed and reserved": (p3("int32 a = 1;"), p3('reserved 1; reserved "a";')),
    "json_name changed": (p3("int32 a = 1;"), p3('int32 a = 1 [json_name = "b"];')),
    "reserved name freed": (p3('reserved "a";'), p3("")),
    "reserved ranges joined": (p3("reserved 1, 2 to 4;"), p3("reserved 1 to max;")),
    "enum renamed with its prefix": (
        p3("Color c = 1;", "enum Color { COLOR_NONE = 0; COLOR_RED = 1; }"),
        p3("Hue c = 1;", "enum Hue { HUE_NONE = 0; HUE_RED = 1; }"),
    ),
    "root renamed": (p3("", "message A { bool x = 1; }"), p3("", "message B { bool x = 1; }")),
    "type removed": (p3("", "message A { bool x = 1; }"), p3("")),
    "oneof renamed": (p3("oneof o { bool a = 1; bool b = 2; }"), p3("oneof p { bool a = 1; bool b = 2; }")),
    "rpc added": (rpc(""), rpc("rpc Get(A) returns (M);")),
    "rpc's type renamed": (
        rpc("rpc Get(A) returns (M);"),
        rpc("rpc Get(B) returns (M);", "message B { bool b = 1; } message C {}"),
    ),
}
HARMFUL = {
    "int32 to int64": (p3("int32 a = 1;"), p3("int64 a = 1;"), {"new value-changed a | a: 2147483648"}),
    "uint64 to uint32": (
        p3("repeated uint64 a = 1;"),
        p3("repeated uint32 a = 1;"),
        {"old value-changed a[0] | a: 4294967296"},
    ),
    "int32 to uint32": (
        p3("int32 a = 1;"),
        p3("uint32 a = 1;"),
        {"new value-changed a | a: 2147483648", "old value-changed a | a: -2147483648"},
    ),
    "zigzag": (
        p3("int32 a = 1;"),
        p3("sint32 a = 1;"),
        {"new value-changed a | a: -1", "old value-changed a | a: 1"},
    ),
    "fixed32 to float": (
        p3("fixed32 a = 1;"),
        p3("float a = 1;"),
        {"new value-changed a | a: 1", "old value-changed a | a: 1"},
    ),
    "float to double": (
        p3("float a = 1;"),
        p3("double a = 1;"),
        {"new wire-type-changed a | a: 1", "old wire-type-changed a | a: 1"},
    ),
    "bool to int32": (p3("bool a = 1;"), p3("int32 a = 1;"), {"new value-changed a | a: 2"}),
    "bytes to string": (p3("bytes a = 1;"), p3("string a = 1;"), {'old refused a | a: "\\303"'}),
    "bytes to proto2 string": (
        p2("optional bytes a = 1;"),
        p2("optional string a = 1;"),
        {'old invalid-utf8 a | a: "\\303"'},
    ),
    "message to bytes": (
        p3("M a = 1;"),
        p3("bytes a = 1;"),
        {'new refused a | a: "\\000"', "old presence-lost a | a { }"},
    ),
    "string to repeated": (
        p3("string a = 1;"),
        p3("repeated string a = 1;"),
        {'new field-dropped a | a: ""', 'new field-dropped a | a: "" a: ""'},
    ),
    "number to packed": (
        p2("optional int32 a = 1;"),
        p2("repeated int32 a = 1 [packed = true];"),
        {"new wire-type-changed a | a: 0", "old field-dropped a | a: 1", "old presence-lost a | a: 0"},
    ),
    "entries to map": (
        p3("repeated E a = 1;", "message E { string key = 1; bool value = 2; }"),
        p3("map<string, bool> a = 1;"),
        {"old field-dropped a | a { } a { }", 'old order-lost a | a { key: " " } a { }'},
    ),
    "map key narrowed": (
        p3("map<int64, bool> a = 1;"),
        p3("map<int32, bool> a = 1;"),
        {
            "old field-dropped a | a { key: 4294967295 value: false } a { key: 8589934591 value: false }",
            "old value-changed a[2147483648].key | a { key: 2147483648 value: false }",
        },
    ),
    "default changed": (
        p2("optional int32 a = 1 [default = 1];"),
        p2("optional int32 a = 1 [default = 2];"),
        {"new default-changed a |", "old default-changed a |"},
    ),
    "first enum value changed": (
        p2("optional E e = 1;", "enum E { A = 1; B = 2; }"),
        p2("optional E e = 1;", "enum E { B = 2; A = 1; }"),
        {"new default-changed e |", "old default-changed e |"},
    ),
    "presence added": (p3("int32 a = 1;"), p3("optional int32 a = 1;"), {"new presence-lost a | a: 0"}),
    "two fields into a oneof": (
        p2("optional bool a = 1; optional bool b = 2;"),
        p2("oneof o { bool a = 1; bool b = 2; }"),
        {"old oneof-collision a | a: false b: false"},
    ),
    "closed enum value added": (
        p2("optional E e = 1;", "enum E { A = 0; }"),
        p2("optional E e = 1;", "enum E { A = 0; B = 1; }"),
        {"new enum-value-lost e | e: B"},
    ),
    "closed enum value added in a map": (
        p2("map<bool, E> e = 1;", "enum E { A = 0; }"),
        p2("map<bool, E> e = 1;", "enum E { A = 0; B = 1; }"),
        {"new enum-value-lost e | e { key: false value: B }"},
    ),
    "enum value removed": (
        p3("E e = 1;", "enum E { A = 0; B = 1; }"),
        p3("E e = 1;", "enum E { A = 0; }"),
        {"old enum-value-lost e | e: B"},
    ),
    "enum renumbered": (
        p3("E e = 1;", "enum E { A = 0; }"),
        p3("E e = 1;", "enum E { NONE = 0; A = 1; }"),
        {"new enum-renumbered e | e: A", "old enum-renumbered e |"},
    ),
    "required field added": (p2(""), p2("required bool a = 1;"), {"old missing-required a |"}),
    "required made optional": (
        p2("required bool a = 1;"),
        p2("optional bool a = 1;"),
        {"new missing-required a |"},
    ),
    "numbers swapped": (
        p3("bool a = 1; bool b = 2;"),
        p3("bool a = 2; bool b = 1;"),
        {
            "new field-moved a | a: true",
            "new field-moved b | b: true",
            "old field-moved a | a: true",
            "old field-moved b | b: true",
        },
    ),
    "message to group": (
        p2("optional A a = 1; message A {}"),
        p2("optional group A = 1 {}"),
        {"new wire-type-changed a | a { }", "old wire-type-changed a | a { }"},
    ),
    "change in a renamed inner type": (
        p3("A a = 1;", "message A { int64 x = 1; }"),
        p3("B a = 1;", "message B { int32 x = 1; }"),
        {"old value-changed a.x | a { x: 2147483648 }"},
    ),
    "extension narrowed": (
        p2("extensions 9;", "extend M { optional uint64 x = 9; }"),
        p2("extensions 9;", "extend M { optional uint32 x = 9; }"),
        {"old value-changed (x) | [x]: 4294967296"},
    ),
    "proto2 to proto3 string": (
        p2("optional string a = 1;"),
        p3("optional string a = 1;"),
        {'old refused a | a: "\\377"'},
    ),
    "proto3 to proto2 strings": (
        p3("repeated string a = 1;"),
        p2("repeated string a = 1;"),
        {'new refused a | a: "\\377"'},
    ),
    "another enum": (
        p3("Color c = 1;", "enum Color { COLOR_NONE = 0; RED = 1; }"),
        p3("Role c = 1;", "enum Role { ROLE_NONE = 0; ADMIN = 1; }"),
        {"new type-replaced c | c: ADMIN", "old type-replaced c | c: RED"},
    ),
    "Timestamp to Duration": (
        importing("timestamp", "google.protobuf.Timestamp t = 1;"),
        importing("duration", "google.protobuf.Duration t = 1;"),
        {"old type-replaced t |"},
    ),
    "another message of the same shape": (
        p3("map<bool, A> a = 1;", "message A { bool x = 1; } message B { bool x = 1; }"),
        p3("map<bool, B> a = 1;", "message A { bool x = 1; } message B { bool x = 1; }"),
        {"old type-replaced value |"},
    ),
    "reserved number reused": (p3("reserved 2;"), p3("bool b = 2;"), {"old number-reused b |"}),
    "reserved range cut": (p3("reserved 2 to 9;"), p3("reserved 2 to 4;"), {"old reservation-dropped |"}),
    "deprecated number reused": (
        p3("bool a = 1 [deprecated = true];"),
        p3("bool b = 1;"),
        {"old number-reused b |"},
    ),
    "reserved enum number reused": (
        p3("E e = 1;", "enum E { A = 0; reserved 1; }"),
        p3("E e = 1;", "enum E { A = 0; B = 1; }"),
        {"old number-reused B |"},
    ),
    "unused enum renumbered": (
        p3("", "enum E { A = 0; B = 1; }"),
        p3("", "enum E { A = 0; B = 2; }"),
        {"old enum-renumbered |"},
    ),
    "unused enum's value removed": (
        p3("enum E { A = 0; B = 1; }"),
        p3("enum E { A = 0; }"),
        {"old enum-value-lost |"},
    ),
    "root renamed and retyped": (
        p3("", "message A { int64 x = 1; } message Gone { bool y = 1; }"),
        p3("", "message B { int32 x = 1; }"),
        {"old value-changed x | x: 2147483648"},
    ),
    "root and field renamed and retyped": (
        p3("", "message A { int64 x = 1; }"),
        p3("", "message B { int32 y = 1; }"),
        {"old value-changed x | x: 2147483648"},
    ),
    "rpc's request changed": (
        rpc("rpc Get(A) returns (M);"),
        rpc("rpc Get(M) returns (M);"),
        {"old rpc-changed |"},
    ),
    "rpc's response renamed and retyped": (
        rpc("rpc Get(M) returns (A);"),
        rpc("rpc Get(M) returns (B);", "message B { int32 b = 1; } message C {}"),
        {"new value-changed b | b: 2"},
    ),
    "rpc streams": (
        rpc("rpc Get(A) returns (M);"),
        rpc("rpc Get(A) returns (stream M);"),
        {"old rpc-changed |"},
    ),
    "rpc no longer idempotent": (
        rpc("rpc Get(A) returns (M) { option idempotency_level = NO_SIDE_EFFECTS; }"),
        rpc("rpc Get(A) returns (M);"),
        {"old rpc-changed |"},
    ),
    "rpc removed": (rpc("rpc Get(A) returns (M);"), rpc(""), {"old rpc-changed |"}),
}

HARMFUL_IN_JSON = {
    "field removed": {"json-field-dropped"},
    "field renamed": {"json-renamed"},
    "field replaced under its name": {"json-field-dropped"},
    "field deprecated and replaced": {"json-renamed"},
    "inner type renamed": {"json-renamed"},
    "enum value renamed": {"json-renamed"},
    "enum value reserved": {"json-field-dropped"},
    "int32 to open enum": {"json-value-changed"},
    "json_name changed": {"json-renamed"},
    "reserved name freed": {"json-reservation-dropped"},
    "enum renamed with its prefix": {"json-renamed"},
    "rpc's type renamed": {"json-renamed"},
}
"""The causes that the harmless changes have with the check `json`."""


@pytest.mark.parametrize("name", HARMLESS)
def test_a_change_that_is_harmless_in_binary_may_break_json(evolve, name):
    report = evolve(*HARMLESS[name], checks=["json"], cases=0)
    assert {each.cause for each in report.failures} == HARMFUL_IN_JSON.get(name, set())


@pytest.mark.parametrize(("old", "new"), HARMLESS.values(), ids=HARMLESS)
def test_a_harmless_change_passes(evolve, found, old, new):
    report = evolve(old, new)
    assert found(report) == set()
    assert report.exit_status == 0
    assert len({result.suite for result in report.results if result.cases}) == 2


@pytest.mark.parametrize(("old", "new", "expected"), HARMFUL.values(), ids=HARMFUL)
def test_a_harmful_change_is_found_with_its_smallest_value(evolve, found, old, new, expected):
    report = evolve(old, new)
    assert found(report) == expected
    assert report.exit_status == 1
