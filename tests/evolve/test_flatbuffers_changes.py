"""Changes to a FlatBuffers schema. A finding reads: whose data, cause, path | smallest value."""

import pytest


def fb(fields, rest=""):
    return f"{rest} table M {{ {fields} }} root_type M;"


HARMLESS = {
    "nothing changed": (fb("a: float; m: [M]; s: string;"), fb("a: float; m: [M]; s: string;")),
    "fields appended": (fb("a: int;"), fb("a: int; b: [string]; c: double = 2;")),
    "field renamed": (fb("a: int;"), fb("b: int;")),
    "field deprecated": (fb("a: string; b: int;"), fb("a: string (deprecated); b: int;")),
    "field deprecated and replaced": (fb("a: int;"), fb("was: int (deprecated); a: long;")),
    "reordered with ids": (fb("a: int; b: string;"), fb("b: string (id: 1); a: int (id: 0);")),
    "enum value added": (fb("e: E;", "enum E: byte { A }"), fb("e: E;", "enum E: byte { A, B }")),
    "union member added": (
        fb("u: U;", "table A {} union U { A }"),
        fb("u: U;", "table A {} table B { x: int; } union U { A, B }"),
    ),
    "union appended": (fb("a: int;"), fb("a: int; u: U;", "table A {} union U { A }")),
    "union member added in a vector": (
        fb("u: [U];", "table A {} union U { A }"),
        fb("u: [U];", "table A {} union U { A, S: string }"),
    ),
    "root renamed": (fb("a: int;"), "table N { a: int; } root_type N;"),
    "struct renamed": (fb("s: S;", "struct S { x: int; }"), fb("s: T;", "struct T { y: int; }")),
    "enum renamed": (fb("e: E;", "enum E: byte { A, B }"), fb("e: F;", "enum F: byte { A, B }")),
    "enum value renamed": (fb("e: E;", "enum E: byte { A, B }"), fb("e: E;", "enum E: byte { A, C }")),
    "int to enum": (fb("e: byte;"), fb("e: E;", "enum E: byte { A }")),
    "deprecated field restored": (fb("a: int (deprecated);"), fb("a: int;")),
    "deprecated field retyped": (fb("a: int (deprecated);"), fb("a: long (deprecated);")),
}
HARMFUL = {
    "default changed": (
        fb("a: int = 1;"),
        fb("a: int = 2;"),
        {"new default-changed a | {}", "old default-changed a | {}"},
    ),
    "made optional": (
        fb("a: int;"),
        fb("a: int = null;"),
        {"new default-changed a | {}", "old default-changed a | {}"},
    ),
    "field inserted": (
        fb("a: bool;"),
        fb("x: bool; a: bool;"),
        {'new field-moved a | {"a": true}', 'old field-moved a | {"a": true}'},
    ),
    "last field removed": (fb("a: int; b: bool;"), fb("a: int;"), {'old field-dropped b | {"b": true}'}),
    "sign changed": (
        fb("a: byte;"),
        fb("a: ubyte;"),
        {'new value-changed a | {"a": 128}', 'old value-changed a | {"a": -128}'},
    ),
    "widened": (
        fb("a: byte;"),
        fb("a: short;"),
        {'new value-changed a | {"a": 16384}', 'old refused a | {"a": 1}'},
    ),
    "int to float": (
        fb("a: int;"),
        fb("a: float;"),
        {'new value-changed a | {"a": 1.0}', 'old value-changed a | {"a": 1}'},
    ),
    "elements widened": (
        fb("a: [ubyte];"),
        fb("a: [ushort];"),
        {
            'new value-changed a[0] | {"a": [10375]}',
            'old refused a | {"a": [0, 0, 0]}',
            'old value-changed a[0] | {"a": [0, 1]}',
        },
    ),
    "scalar to string": (
        fb("a: int;"),
        fb("a: string;"),
        {'new value-changed a | {"a": ""}', 'old refused a | {"a": 1}'},
    ),
    "bytes to string": (
        fb("a: [ubyte];"),
        fb("a: string;"),
        {'old refused a | {"a": []}', 'old value-changed a | {"a": [255]}'},
    ),
    "struct grown": (
        fb("s: S;", "struct S { x: int; }"),
        fb("s: S;", "struct S { x: int; y: int; }"),
        {'old refused s | {"s": {"x": 0}}'},
    ),
    "struct grown into the next field": (
        fb("s: S; d: [int] (required);", "struct S { x: int; }"),
        fb("s: S; d: [int] (required);", "struct S { x: int; y: int; }"),
        {'old struct-grown s | {"s": {"x": 0}, "d": []}'},
    ),
    "struct members swapped": (
        fb("s: S;", "struct S { x: int; y: int; }"),
        fb("s: S;", "struct S { y: int; x: int; }"),
        {
            'new field-moved s.x | {"s": {"y": 0, "x": 0}}',
            'new field-moved s.y | {"s": {"y": 0, "x": 0}}',
            'old field-moved s.x | {"s": {"x": 0, "y": 0}}',
            'old field-moved s.y | {"s": {"x": 0, "y": 0}}',
        },
    ),
    "struct to table": (
        fb("s: S;", "struct S { x: int; }"),
        fb("s: S;", "table S { x: int; }"),
        {'new value-changed s | {"s": {}}', 'old refused s | {"s": {"x": 0}}'},
    ),
    "enum value removed": (
        fb("e: E;", "enum E: byte { A, B }"),
        fb("e: E;", "enum E: byte { A }"),
        {'old enum-value-lost e | {"e": "B"}'},
    ),
    "enum value inserted": (
        fb("e: [E];", "enum E: byte { A, B }"),
        fb("e: [E];", "enum E: byte { A, X, B }"),
        {'new enum-renumbered e[0] | {"e": ["B"]}', 'old enum-renumbered e[0] | {"e": ["B"]}'},
    ),
    "union member removed": (
        fb("u: U;", "table A {} table B {} union U { A, B }"),
        fb("u: U;", "table A {} union U { A }"),
        {'old enum-value-lost u_type | {"u_type": "B", "u": {}}'},
    ),
    "union members swapped": (
        fb("u: U;", "table A {} table B {} union U { A, B }"),
        fb("u: U;", "table A {} table B {} union U { B, A }"),
        {
            'new enum-renumbered u_type | {"u_type": "A", "u": {}}',
            'new enum-renumbered u_type | {"u_type": "B", "u": {}}',
            'old enum-renumbered u_type | {"u_type": "B", "u": {}}',
            'old enum-renumbered u_type | {"u_type": "A", "u": {}}',
        },
    ),
    "required field added": (
        fb("a: int;"),
        fb("a: int; s: string (required);"),
        {"old missing-required s | {}"},
    ),
    "required field deprecated": (
        fb("s: string (required);"),
        fb("s: string (deprecated);"),
        {"new missing-required s | {}"},
    ),
    "identifier added": (
        fb("a: int;"),
        fb("a: int;", 'file_identifier "ABCD";'),
        {"old identifier-changed | {}"},
    ),
    "key added": (
        fb("v: [K];", "table K { k: ubyte; }"),
        fb("v: [K];", "table K { k: ubyte (key); }"),
        {'old unsorted-keys v | {"v": [{"k": 1}, {}]}'},
    ),
    "alignment raised": (
        fb("v: [ubyte];"),
        fb("v: [ubyte] (force_align: 16);"),
        {'old misaligned v | {"v": [0]}'},
    ),
    "change in a renamed member": (
        fb("u: U;", "table A { x: bool; } union U { A }"),
        fb("u: U;", "table B { x: bool = true; } union U { B }"),
        {
            'new default-changed u.x | {"u_type": "B", "u": {}}',
            'old default-changed u.x | {"u_type": "A", "u": {}}',
        },
    ),
    "change in a nested buffer": (
        fb('n: [ubyte] (nested_flatbuffer: "A");', "table A { x: byte; }"),
        fb('n: [ubyte] (nested_flatbuffer: "B");', "table B { x: ubyte; }"),
        {'new value-changed n.x | {"n": {"x": 128}}', 'old value-changed n.x | {"n": {"x": -128}}'},
    ),
    "another enum": (
        fb("c: Color;", "enum Color: byte { None, Red }"),
        fb("c: Role;", "enum Role: byte { None, Admin }"),
        {'new type-replaced c | {"c": "Admin"}', 'old type-replaced c | {"c": "Red"}'},
    ),
    "another table of the same shape": (
        fb("t: A;", "table A { x: int; } table B { x: int; }"),
        fb("t: B;", "table A { x: int; } table B { x: int; }"),
        {"old type-replaced t |"},
    ),
    "deprecated slot reused": (fb("a: int (deprecated);"), fb("b: int;"), {"old number-reused b |"}),
    "deprecated slot deleted": (fb("a: int (deprecated);"), fb(""), {"old reservation-dropped a |"}),
    "nested buffer to flexbuffer": (
        fb('n: [ubyte] (nested_flatbuffer: "A");', "table A { x: byte; }"),
        fb("n: [ubyte] (flexbuffer);", "table A { x: byte; }"),
        {"old type-replaced n |"},
    ),
    "another hash": (
        fb('n: uint (hash: "fnv1_32");'),
        fb('n: uint (hash: "fnv1a_32");'),
        {"old type-replaced n |"},
    ),
    "bytes to flexbuffer": (
        fb("n: [ubyte];"),
        fb("n: [ubyte] (flexbuffer);"),
        {"old type-replaced n |", 'old refused n | {"n": []}'},
    ),
    "unused enum renumbered": (
        fb("", "enum E: byte { A, B }"),
        fb("", "enum E: byte { A, X, B }"),
        {"old enum-renumbered |"},
    ),
    "unused enum widened": (
        fb("", "enum E: byte { A }"),
        fb("", "enum E: int { A }"),
        {"old value-changed |"},
    ),
    "unused struct's members swapped": (
        fb("", "struct S { x: int; y: int; }"),
        fb("", "struct S { y: int; x: int; }"),
        {"old field-moved x |", "old field-moved y |"},
    ),
    "table renamed and retyped": (
        fb("", "table A { x: byte; }"),
        fb("", "table B { x: ubyte; }"),
        {'new value-changed x | {"x": 128}', 'old value-changed x | {"x": -128}'},
    ),
    "rpc's request changed": (
        fb("") + "table A {} rpc_service S { Get(A): M; }",
        fb("") + "table A {} rpc_service S { Get(M): M; }",
        {"old rpc-changed |"},
    ),
    "rpc streams": (
        fb("") + "rpc_service S { Get(M): M; }",
        fb("") + 'rpc_service S { Get(M): M (streaming: "server"); }',
        {"old rpc-changed |"},
    ),
}


@pytest.mark.parametrize("name", ["field renamed", "enum value renamed", "struct renamed"])
def test_a_rename_breaks_json(evolve, name):
    report = evolve(*HARMLESS[name], ".fbs", checks=["json"], cases=0)
    assert [each.cause for each in report.failures] == ["json-renamed"]


@pytest.mark.parametrize(("old", "new"), HARMLESS.values(), ids=HARMLESS)
def test_a_harmless_change_passes(evolve, found, old, new):
    report = evolve(old, new, ".fbs")
    assert found(report) == set()
    assert report.exit_status == 0
    assert len({result.suite for result in report.results if result.cases}) == 2


@pytest.mark.parametrize(("old", "new", "expected"), HARMFUL.values(), ids=HARMFUL)
def test_a_harmful_change_is_found_with_its_smallest_value(evolve, found, old, new, expected):
    report = evolve(old, new, ".fbs")
    assert found(report) == expected
    assert report.exit_status == 1
