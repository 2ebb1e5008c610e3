"""What test_remedies.py proves: for each remedy, a type that shows the finding, and what ends it."""

from typing import NamedTuple


class Sample(NamedTuple):
    """A type called `$`, and perhaps the same type after the change that a fix with these words asks for.

    A «name» is that of an extension, and is made unique.
    """

    source: str
    fix: str = ""
    changed: str = ""
    syntax: str = "proto3"
    inputs: tuple[str, ...] = ()
    """In hexadecimal: values that a short run does not come upon."""


class Proof(NamedTuple):
    runner: str
    sample: str
    causes: str
    """With spaces between them."""
    switch: str = ""
    """`+OPTION` or `@VERSION`. Without one, the remedy is the sample's change."""


def message(body: str, fix: str = "", changed: str = "", syntax: str = "proto3", *inputs: str) -> Sample:
    return Sample(f"message $ {{ {body} }}", fix, changed and f"message $ {{ {changed} }}", syntax, inputs)


def extension(*fields: str, own: str = "", syntax: str = "proto2", fix: str = "an ordinary field") -> Sample:
    declared = " ".join(fields)
    before = f"message $ {{ extensions 1 to 8; {own} }} extend $ {{ {declared} }}"
    return Sample(before, fix, f"message $ {{ {declared} {own} }}", syntax)


def table(fields: str, fix: str = "", changed: str = "", types: str = "") -> Sample:
    return Sample(f"{types} table $ {{ {fields} }}", fix, changed and f"{types} table $ {{ {changed} }}")


def entries(key: str, value: str, label: str = "") -> str:
    return f"message Pair {{ {label} {key} key = 1; {label} {value} value = 2; }} repeated Pair m = 1;"


_GROUP = "optional group Part = 1 { optional group Core = 2 { optional int32 n = 3; } }"
_UNGROUPED = (
    "message Core { optional int32 n = 3; } message Part { optional Core core = 2; } optional Part part = 1;"
)
_CLOSED = "enum E { ZERO = 0; ONE = 1; }"
_NEGATIVE = "enum E { ZERO = 0; LESS = -1; }"
_OWN_WRAPPER = "message Text { string value = 1; }"

PROTOBUF = {
    "Plain": message("int32 n = 1;"),
    "Fieldless": message("", "a field", "int32 n = 1;"),
    "Zero": message("double d = 1;", "`optional`", "optional double d = 1;"),
    "ChosenZero": message("double d = 1;", "in a oneof", "oneof o { double d = 1; }"),
    "GoTime": message(
        "google.protobuf.Timestamp t = 1 [(gogoproto.stdtime) = true, (gogoproto.nullable) = false];",
        "Drop `(gogoproto.nullable)",
        "google.protobuf.Timestamp t = 1 [(gogoproto.stdtime) = true];",
    ),
    "NoPointer": message(
        "message Part {} Part part = 1 [(gogoproto.nullable) = false];",
        "Drop `(gogoproto.nullable)",
        "message Part {} Part part = 1;",
    ),
    "Float": message("float f = 1;", "use `double`", "double f = 1;"),
    "Text": message("string s = 1;", "`bytes`", "bytes s = 1;"),
    "Presence": message("optional int32 n = 1;", "a oneof", "oneof o { int32 n = 1; }", "proto2"),
    "OptionalBytes": message("optional bytes b = 1;"),
    "Map": message("map<int32, int32> m = 1;", "in place of the map", entries("int32", "int32")),
    "UnsignedMap": message("map<uint32, int32> m = 1;", "entry message", entries("uint32", "int32")),
    "MapDefaults": message(
        "map<int32, int32> m = 1;", "`optional` key", entries("int32", "int32", "optional")
    ),
    "DigitKeys": message(
        "map<fixed64, bool> m = 1;",
        "in place of the map",
        entries("fixed64", "bool"),
        "proto3",
        "0a0b 093132333435363738 1001",
    ),
    "EnumMap": message(
        f"{_CLOSED} map<int32, E> m = 1;",
        "in place of the map",
        f"{_CLOSED} {entries('int32', 'E', 'optional')}",
        "proto2",
    ),
    "Wrapper": message(
        "google.protobuf.StringValue s = 1;", "the wrapper type", f"{_OWN_WRAPPER} Text s = 1;"
    ),
    "ChosenWrapper": message(
        "oneof o { google.protobuf.StringValue s = 1; }",
        "the wrapper type",
        f"{_OWN_WRAPPER} oneof o {{ Text s = 1; }}",
    ),
    "Struct": message(
        "google.protobuf.Struct s = 1;",
        "in place of Struct",
        "message Own { map<string, google.protobuf.Value> fields = 1; } Own s = 1;",
    ),
    "Chain": message("$ next = 1;"),
    "MapChain": message("map<int32, $> next = 1;", "not through maps", entries("int32", "$")),
    "Required": message(
        "message Part { required int32 a = 1; required int32 b = 2; } optional Part part = 1;",
        "`optional`",
        "message Part { optional int32 a = 1; optional int32 b = 2; } optional Part part = 1;",
        "proto2",
    ),
    "BytesDefault": message(
        r'optional bytes b = 1 [default = "\001"];', "the default out", "optional bytes b = 1;", "proto2"
    ),
    "Group": message(_GROUP, "a message field", _UNGROUPED, "proto2"),
    "RepeatedGroup": message("repeated group Part = 1 { optional int32 n = 2; }", syntax="proto2"),
    "Packed": message(
        f"{_NEGATIVE} repeated E e = 1;",
        "[packed = false]",
        f"{_NEGATIVE} repeated E e = 1 [packed = false];",
    ),
    "NegativeEnum": message(
        f"{_NEGATIVE} repeated E e = 1 [packed = true];",
        "no negative values",
        f"{_CLOSED} repeated E e = 1 [packed = true];",
    ),
    "OpenEnum": message(f"{_CLOSED} E e = 1; repeated E many = 2 [packed = false];"),
    "ChosenEnum": message(f"{_CLOSED} oneof o {{ E e = 1; }}"),
    "List": message("repeated int32 n = 1;", "[packed = true]", "repeated int32 n = 1 [packed = true];"),
    "Shuffled": message("int32 b = 2; int32 a = 1;", "order of their numbers", "int32 a = 1; int32 b = 2;"),
    "LowOneof": message(
        "oneof o { int32 a = 1; } int32 b = 2;", "highest numbers", "int32 b = 2; oneof o { int32 a = 3; }"
    ),
    "SplitOneof": message(
        "oneof o { int32 a = 1; int32 c = 3; } int32 b = 2;",
        "no other field between",
        "int32 b = 2; oneof o { int32 a = 3; int32 c = 4; }",
    ),
    "Extended": extension(
        "optional int32 «one» = 1 [default = 5];", "repeated int32 «many» = 2;", own="optional int32 n = 9;"
    ),
    "ExtendedLate": Sample(
        "message $ { optional int32 n = 1; extensions 2; } extend $ { optional int32 «one» = 2; }",
        "an ordinary field",
        "message $ { optional int32 n = 1; optional int32 one = 2; }",
        "proto2",
    ),
    "ExtendedChain": extension("optional $ «next» = 1;"),
    "ExtendedByClosedEnum": extension("optional $.E «one» = 1;", own="enum E { ONE = 1; }"),
    "ExtendedByEnumWithZero": extension("optional $.E «one» = 1;", own=_CLOSED),
    "ExtendedByOpenEnum": extension("$.E «one» = 1;", "repeated $.E «many» = 2;", own=_CLOSED, syntax="2023"),
    "Edition": Sample("message $ { int32 n = 1; }", "proto2 or proto3", "message $ { int32 n = 1; }", "2023"),
}

_LEAF = "table $Leaf { n: long; }"
_POINT = "struct $Point { x: int; }"
_BOXES = f"{_POINT} table $Box {{ point: $Point; }} table $Text {{ text: string; }}"

FLATBUFFERS = {
    "String": table("s: string;", "`required`", "s: string (required);"),
    "RequiredString": table("s: string (required);"),
    "Vector": table("v: [int];", "`required`", "v: [int] (required);"),
    "Text": table("s: string;", "`[ubyte]`", "s: [ubyte];"),
    "Default": table('s: string = "a";', "the default out", "s: string (required);"),
    "Aligned": table(
        "v: [int] (force_align: 16);",
        "`force_align` on the struct",
        "v: [$Block];",
        "struct $Block (force_align: 16) { n: int; }",
    ),
    "AlignedStrings": table(
        "v: [string] (force_align: 16);",
        "`force_align` on the struct",
        "v: [$Block];",
        "struct $Block (force_align: 16) { n: int; }",
    ),
    "Nested": table(
        'b: [ubyte] (nested_flatbuffer: "$Leaf"); s: string;', "nested buffer", "b: $Leaf;", _LEAF
    ),
    "Inline": table("p: $Point (native_inline);", "`native_inline`", "p: $Point;", _POINT),
    "Keyword": Sample(
        "enum $Kind: byte { struct } table $ { kind: $Kind; }",
        "no keyword",
        "enum $Kind: byte { Record } table $ { kind: $Kind; }",
    ),
    "Optional": table("n: int = null;", "a struct with one field", "n: $Point;", _POINT),
    "Type": table("type: string; v: [long];", "another name", "kind: string; v: [long];"),
    "Unions": table(
        "u: [$Choice];",
        "union in a table",
        "u: [$Box];",
        f"{_LEAF} union $Choice {{ $Leaf }} table $Box {{ choice: $Choice; }}",
    ),
    "Members": Sample(
        f"{_POINT} union $Choice {{ $Point, Text: string }} table $ {{ u: $Choice; }}",
        "the union's member",
        f"{_BOXES} union $Choice {{ $Box, $Text }} table $ {{ u: $Choice; }}",
    ),
    "Array": Sample(
        "struct $Pair { n: [ubyte:2]; } table $ { pair: $Pair; }",
        "a field for each element",
        "struct $Pair { a: ubyte; b: ubyte; } table $ { pair: $Pair; }",
    ),
    "StructArray": Sample(
        f"{_POINT} struct $Pair {{ p: [$Point:2]; }} table $ {{ pair: $Pair; }}",
        "a field for each element",
        f"{_POINT} struct $Pair {{ a: $Point; b: $Point; }} table $ {{ pair: $Pair; }}",
    ),
    "in": table("n: int;"),  # As Within, it has the name of the schema's file.
}

PROOFS = [
    Proof("cpp", "Map", "map-order", "+deterministic"),
    Proof("cpp", "Text", "lone-surrogate"),
    Proof("csharp", "Zero", "negative-zero json-negative-zero merge-mishandled"),
    Proof("csharp", "Text", "invalid-utf8"),
    Proof("csharp", "Presence", "wrongly-equal"),
    Proof("csharp", "Map", "merge map-order"),
    Proof("csharp", "MapDefaults", "map-entry-defaults"),
    Proof(
        "csharp", "ChosenWrapper", "merge-mishandled split-message-mishandled unknown-dropped wrong-wire-type"
    ),
    Proof("csharp", "Extended", "wrong-wire-type json-field-dropped json-value extension-order"),
    Proof("csharp", "Float", "json-value"),
    Proof("csharp", "Edition", "does-not-build"),
    Proof("go", "Map", "map-order", "+deterministic"),
    Proof("go", "Chain", "too-deep", "+recursion-limit"),
    Proof("go", "Zero", "merge-mishandled clone-mishandled"),
    Proof("go", "LowOneof", "oneof-last"),
    Proof("go", "ExtendedLate", "extension-order"),
    Proof("gogoproto", "Plain", "unknown-dropped", "+gogofast"),
    Proof("gogoproto", "ChosenZero", "negative-zero"),
    Proof("gogoproto", "GoTime", "value-changed json-value-changed"),
    Proof("gogoproto", "NoPointer", "value-changed json-value-changed field-added wrongly-equal"),
    Proof("gogoproto", "Packed", "malformed-output json-malformed-output wrong-size"),
    Proof("java", "Map", "map-order", "+deterministic"),
    Proof("java+deterministic", "UnsignedMap", "map-order"),
    Proof("java", "ExtendedByOpenEnum", "json-malformed json-value field-dropped value-changed value"),
    Proof("prost", "Map", "map-order", "+btree-map"),
    Proof("prost", "Zero", "negative-zero"),
    Proof("prost", "Extended", "field-dropped field-missing wrongly-equal"),
    Proof("prost", "ExtendedChain", "too-deep"),
    Proof("prost", "SplitOneof", "oneof-position"),
    Proof("prost", "MapDefaults", "map-entry-defaults"),
    Proof("protobuf-es", "Extended", "wrongly-equal", "+equal-extensions"),
    Proof("protobuf-es", "Chain", "value", "+recursion-limit"),
    Proof("protobuf-es", "Extended", "extension-order"),
    Proof("protobuf-es", "Map", "map-order"),
    Proof("protobuf-es", "MapChain", "too-deep"),
    Proof("protobuf-es", "Wrapper", "unknown-dropped merge-mishandled"),
    Proof("protobuf-es", "Struct", "unknown-dropped merge-mishandled"),
    Proof("protobuf-es@2.2.3", "Zero", "negative-zero", "@2.12.1"),
    Proof("protobufjs", "Plain", "unknown-dropped wrong-wire-type", "+keep-unknown"),
    Proof("protobufjs", "Fieldless", "unknown-field"),
    Proof("protobufjs", "Required", "split-message"),
    Proof("protobufjs", "DigitKeys", "field-dropped value-changed map-order"),
    Proof("protobufjs", "Float", "json-value"),
    Proof("protobufjs", "BytesDefault", "default-changed"),
    Proof("protobufjs", "Text", "lone-surrogate"),
    Proof("protobufjs", "MapChain", "too-deep"),
    Proof("python-pure", "Map", "map-order", "+deterministic"),
    Proof("python-pure", "EnumMap", "unknown-dropped value-changed"),
    Proof("python-pure", "Float", "json-value"),
    Proof("python-pure@5.28.3", "Zero", "negative-zero json-negative-zero merge-mishandled", "@6.30"),
    Proof("python-pure@5.28.3", "Plain", "unmatched-group", "@6.30"),
    Proof("python-pure@6.30.0", "Extended", "json-value json-malformed", "@6.33"),
    Proof("python-pure@6.30.0", "Chain", "too-deep", "@6.33.6"),
    Proof("python-pure@6.33.6", "MapChain", "value", "@7.36"),
    Proof("python-upb", "Map", "map-order"),
    Proof("python-upb", "Float", "json-value"),
    Proof("python-upb", "Extended", "extension-order"),
    Proof("python-upb@6.31.0", "Extended", "json-value json-malformed", "@6.33"),
    Proof("python-upb@6.31.0", "ExtendedByClosedEnum", "unknown-changed", "@6.33"),
    Proof("python-upb@6.31.0", "ExtendedByEnumWithZero", "value-changed", "@6.33"),
    Proof("python-upb@6.33.6", "RepeatedGroup", "wrong-wire-type", "@7"),
    Proof("python-upb@7.36", "Fieldless", "field-zero", "@7.37"),
    Proof("rust-protobuf", "Map", "map-order", "+btree-map"),
    Proof("rust-protobuf", "Zero", "negative-zero json-negative-zero"),
    Proof("rust-protobuf", "Packed", "malformed-output wrong-size json-malformed-output"),
    Proof("rust-protobuf", "Group", "field-dropped field-missing wrongly-equal json-value"),
    Proof("rust-protobuf", "Extended", "field-missing field-dropped default-changed extension-order"),
    Proof("rust-protobuf", "Extended", "json-field-dropped json-value"),
    Proof("rust-protobuf", "MapChain", "too-deep"),
    Proof("rust-protobuf", "Shuffled", "declaration-order"),
    Proof("rust-protobuf", "LowOneof", "oneof-last"),
    Proof("rust-protobuf@2.17.0", "Map", "map-order"),
    Proof("rust-protobuf@2.17.0", "List", "unpacked-repeated"),
    Proof("rust-protobuf@2.17.0", "Group", "value"),
    Proof("rust-protobuf@2.17.0", "NegativeEnum", "value"),
    Proof("rust-protobuf@2.17.0", "Plain", "wrong-wire-type unknown-field", "@3.7.2"),
    Proof("rust-protobuf@2.17.0", "ChosenEnum", "value equal", "@3.7.2"),
    Proof("rust-protobuf@2.17.0", "OpenEnum", "value-changed field-dropped", "@3.7.2"),
    Proof("rust-protobuf@2.17.0", "OpenEnum", "duplicate-field-mishandled merge-mishandled", "@3.7.2"),
    Proof("vtprotobuf", "Zero", "negative-zero"),
    Proof("vtprotobuf", "Extended", "field-dropped wrongly-equal"),
    Proof("vtprotobuf", "Group", "value"),
    Proof("vtprotobuf", "Edition", "does-not-build"),
    Proof("vtprotobuf", "LowOneof", "oneof-last", "+strict"),
    Proof("vtprotobuf@0.3.0", "OptionalBytes", "field-dropped", "@0.4.0"),
    Proof("flatbuffers-cpp", "String", "empty-dropped"),
    Proof("flatbuffers-cpp", "Vector", "empty-dropped"),
    Proof("flatbuffers-cpp", "Default", "empty-dropped"),
    Proof("flatbuffers-cpp", "AlignedStrings", "misaligned"),
    Proof("flatbuffers-cpp", "Nested", "misaligned"),
    Proof("flatbuffers-cpp", "Text", "cut-at-nul"),
    Proof("flatbuffers-cpp", "Inline", "field-added"),
    Proof("flatbuffers-cpp", "Keyword", "enum-name"),
    Proof("flatbuffers-cpp@24.3.25", "Default", "does-not-build", "@25.12.19"),
    *(
        Proof(f"flatbuffers-{language}", sample, "misaligned")
        for language in ("go", "java", "python", "rust", "ts")
        for sample in ("Aligned", "Nested")
    ),
    *(Proof(f"flatbuffers-{each}", "Vector", "empty-added") for each in ("go", "java", "ts")),
    *(Proof(f"flatbuffers-{each}", "Nested", "empty-added") for each in ("java", "ts")),
    *(Proof(f"flatbuffers-{each}", "Default", "does-not-build") for each in ("go", "java", "python", "ts")),
    *(Proof(f"flatbuffers-{each}", "Unions", "does-not-build") for each in ("go", "python", "rust")),
    Proof("flatbuffers-go", "String", "empty-dropped"),
    Proof("flatbuffers-go", "Array", "does-not-build"),
    Proof("flatbuffers-go@23.5.26", "RequiredString", "malformed-output", "@25.12.19"),
    Proof("flatbuffers-go@23.5.26", "String", "empty-dropped", "@25.12.19"),
    Proof("flatbuffers-java", "Optional", "zero-dropped absent-optional"),
    Proof("flatbuffers-java", "Members", "malformed-output value field-dropped"),
    Proof("flatbuffers-java", "Array", "value-changed"),
    Proof("flatbuffers-python", "Members", "does-not-build"),
    Proof("flatbuffers-python", "StructArray", "value"),
    Proof("flatbuffers-python", "Type", "value"),
    Proof("flatbuffers-python@2.0.7", "Array", "value", "@23.5.26"),
    Proof("flatbuffers-rust", "Nested", "bad-nested-buffer"),
    Proof("flatbuffers-rust", "Keyword", "enum-name"),
    Proof("flatbuffers-ts", "Text", "bom-dropped"),
    Proof("flatbuffers-ts@23.5.26", "Optional", "zero-dropped", "@25.9.23"),
    Proof("flatbuffers-ts@23.5.26", "in", "missing-type", "@24"),
]

# Where chance decides which cause a fault shows as, the proof of one cause stands for the others.
SAME_FAULT = {
    ("python-pure", "value"): "too-deep untraced",
    ("rust-protobuf", "value"): "truncated unmatched-group unknown-enum",
    (
        "rust-protobuf",
        "malformed-output",
    ): "field-dropped value-changed json-field-dropped json-value-changed",
}
