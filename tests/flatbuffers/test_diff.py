"""Verdicts and causes for pairs of buffers."""

from random import Random

import pytest

from conformance.model.verdicts import Verdict, worst

BY_ID = {"field_order": "id"}
TWO_SIZES = "table I{x:int;} table J{x:long;} table T{i:I;j:J;}"
UNIONS = "table A{x:byte;} table B{x:int;} union U{A,B} table T{p:U;q:U;}"
KEYED = "struct P{k:byte(key);v:byte;} table T{p:[P];}"
STRINGS = "table T{a:string;b:string;}"
EARLY = "struct S{x:long;} table T{a:string;s:S;i:int;}"
HEAD = "0c000000 0000 0600 0800 0400 06000000 "


def buffer(schema, source):
    """From hex, from JSON, or from JSON and a dialect."""
    json, dialect = source if isinstance(source, tuple) else (source, None)
    return (
        schema.encode("T", schema.parse("T", json, ".json"), dialect) if "{" in json else bytes.fromhex(json)
    )


def judge(schema, first, second):
    differences = schema.diff("T", buffer(schema, first), buffer(schema, second))
    losses = {(found.cause, found.path) for found in differences if found.verdict is not Verdict.EQUIVALENT}
    return worst(found.verdict for found in differences), losses or {found.cause for found in differences}


@pytest.mark.parametrize(
    ("text", "first", "second", "quirks"),
    [
        (
            "table T{a:int;b:int;}",
            "{a:1,b:2}",
            "0c00000008000c0008000400080000000200000001000000",
            "field-order",
        ),
        ("table T{a:byte;b:int;c:byte;}", "{a:1,b:2,c:3}", ("{a:1,b:2,c:3}", BY_ID), "field-order padding"),
        (STRINGS, '{a:"a",b:"b"}', '{b:"b",a:"a"}', "child-order"),
        (STRINGS, '{a:"a",b:"a"}', ('{a:"a",b:"a"}', {"shared_strings": "all"}), "shared-string padding"),
        (EARLY, '{a:"abcd",s:{x:1},i:2}', '{s:{x:1},a:"abcd",i:2}', "padding"),
        (
            "table T{v:[long];w:[long];}",
            "{v:[],w:[]}",
            ("{v:[],w:[]}", {"empty_vectors_align": True}),
            "padding",
        ),
        (
            TWO_SIZES,
            "{i:{x:1},j:{x:2}}",
            ("{i:{x:1},j:{x:2}}", BY_ID | {"vtable_sharing": "ignoring-size"}),
            "field-order vtable-sharing table-size padding",
        ),
        ("table T{a:int;}", "{}", HEAD + "00000000", "explicit-default padding"),
        ("table T{f:float=nan;}", "{f:nan}", "{}", "explicit-default padding"),
        ('table T{s:string="a";}', '{s:"a"}', "{}", "explicit-default padding"),
        ("table T{f:float;}", "{f:nan}", HEAD + "0000c0ff", "nan-payload"),
        ("table T{b:bool;}", HEAD + "01000000", HEAD + "02000000", "bool-byte"),
        ("table T{b:byte;}", HEAD + "01000000", HEAD + "01ff0000", "trailing-bytes padding"),
        ("table T{a:int;}", HEAD + "01000000", HEAD.replace(" 0000 ", "ffff") + "01000000", "padding"),
        ("table T{}", HEAD + "04000000 01000000 61000000", "{}", "unknown-field"),
        ("table T{}", "{}", "04000000 fcffffff 04000400", "vtable-place"),
        ("table T{a:int;}", "{}", "0c000000 0000 0600 0400 0000 06000000", "vtable-length padding"),
        ("table T{}", "{}", "0c000000 08000000 04000400 04000000", "size-prefix"),
        (
            'table T{n:[ubyte](nested_flatbuffer:"T");}',
            HEAD + "04000000 0c000000 08000000 04000400 04000000 00000000",
            HEAD + "04000000 10000000 08000000 04000400 04000000 00000000",
            "padding",
        ),
        (UNIONS, "{p_type:9}", "{}", "unknown-field padding"),
        (KEYED, "{p:[{k:0,v:1},{k:0,v:2}]}", "{p:[{k:0,v:2},{k:0,v:1}]}", "key-order"),
        (KEYED, HEAD + "04000000 02000000 0200 0100", "{p:[{k:1,v:0},{k:2,v:0}]}", "key-order"),
    ],
)
def test_equivalent(schema_of, text, first, second, quirks):
    assert judge(schema_of(text), first, second) == (Verdict.EQUIVALENT, set(quirks.split()))


@pytest.mark.parametrize(
    ("text", "first", "second", "losses"),
    [
        ("table T{f:float;}", HEAD + "00000080", "{f:-0.0}", {"negative-zero": "f"}),
        (
            "table T{f:[float];}",
            "{f:[-0.0,1,2]}",
            "{f:[0,3,4]}",
            {"negative-zero": "f[0]", "value-changed": "f[1]"},
        ),
        ("table T{f:float;}", "{f:1.0000000596046448}", "{f:1}", {"value-changed": "f"}),
        (
            "table T{f:float;d:double;}",
            "{f:1e-7,d:0.30000000000000004}",
            "{f:0.0,d:0.3}",
            {"field-dropped": "f", "value-changed": "d"},
        ),
        ("table T{a:ubyte=null;}", "{a:0}", "{}", {"zero-dropped": "a"}),
        ("table T{u:ulong=9223372036854775808;}", "{u:0}", "{}", {"field-dropped": "u"}),
        ("table T{a:int;}", "{}", "{a:1}", {"field-added": "a"}),
        (STRINGS, '{a:""}', '{b:""}', {"empty-dropped": "a", "empty-added": "b"}),
        (STRINGS, '{a:"a",b:"b"}', '{b:"b",a:"c"}', {"value-changed": "a"}),
        (UNIONS, "{p_type:A,p:{x:1}}", "{p_type:B,p:{x:1}}", {"value-changed": "p"}),
        (
            "struct S{x:int;} union U{S} table T{u:U;}",
            "{u_type:S,u:{x:1}}",
            "{u_type:S,u:{x:2}}",
            {"value-changed": "u.x"},
        ),
        (
            "table T{v:[ubyte](force_align:16);}",
            "{v:[1]}",
            ("{v:[1]}", {"force_align": "ignored"}),
            {"misaligned": "v"},
        ),
        (
            'table I{x:long;} table T{s:string;n:[ubyte](nested_flatbuffer:"I");}',
            "{n:{x:1}}",
            HEAD.replace("0000 0600 0800 0400 06", "0800 0800 0000 0400 08")
            + "08000000 00000000 18000000 0c000000000006000c000400060000000100000000000000",
            {"misaligned": "n"},
        ),
        (KEYED, "{p:[{k:1,v:0},{k:2,v:0}]}", HEAD + "04000000 02000000 0200 0100", {"unsorted-keys": "p"}),
        (
            KEYED,
            HEAD + "04000000 02000000 0200 0100",
            "{p:[{k:1,v:9},{k:2,v:0}]}",
            {"value-changed": "p[1].v"},
        ),
        ("table T{a:int;}", HEAD + "01000000 504b0304", "{a:1}", {"trailing-dropped": ""}),
    ],
)
def test_lossy(schema_of, text, first, second, losses):
    assert judge(schema_of(text), first, second) == (Verdict.LOSSY, set(losses.items()))


def test_a_flaw_that_the_input_had_is_no_loss(schema_of):
    schema = schema_of("table T{v:[ubyte](force_align:16);}")
    assert judge(schema, ("{v:[1]}", {"force_align": "ignored"}), "{v:[1]}") == (
        Verdict.EQUIVALENT,
        {"padding"},
    )


def test_a_changed_value_is_never_equivalent(suite_schema):
    schema, choices, changed = suite_schema, Random(0), 0
    for name in schema.types:
        for _ in range(60):
            first, second = (schema.encode(name, schema.generate(name, choices)) for _ in range(2))
            verdict = worst(found.verdict for found in schema.diff(name, first, second))
            assert verdict in (Verdict.IDENTICAL, Verdict.EQUIVALENT, Verdict.LOSSY)
            changed += verdict is Verdict.LOSSY
            if verdict is not Verdict.LOSSY:
                texts = (filled(schema, name, data) for data in (first, second))
                assert next(texts) == next(texts)
    assert changed


def filled(schema, name, data):
    """The value as text, with all its defaults."""
    dialect = {"child_order": "id", "defaults": "all", "fill_absent": ["default"]}
    return schema.show(name, schema.decode(name, schema.encode(name, schema.decode(name, data), dialect)))


def test_annotation_names_every_byte(schema_of):
    schema = schema_of('table T{s:string;} root_type T; file_identifier "ABCD";')
    assert [span[1:] for span in schema.annotate("T", buffer(schema, '{s:"hi"}'))] == [
        (4, "", "root offset to byte 16"),
        (8, "", "file identifier 'ABCD'"),
        (10, "", "padding"),
        (14, "", "vtable of T: its size and the table's"),
        (16, "s", "vtable entry: at +4"),
        (20, "", "table T: vtable at byte 10"),
        (24, "s", "offset to byte 24"),
        (28, "s", "length 2"),
        (31, "s", '"hi"'),
        (32, "", "padding"),
    ]


def test_a_table_size_that_leaves_out_a_field(schema_of):
    schema = schema_of("struct P{x:int;} table T{p:P;}")
    undersized = "{p:{x:1}}", {"first_struct_outside": True}
    assert judge(schema, "{p:{x:1}}", undersized) == (Verdict.EQUIVALENT, {"table-size"})
