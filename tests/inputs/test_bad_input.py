"""Bad input gets one message with the file and the cause; hostile input gets it within a cap."""

import struct
from pathlib import Path

import pytest

import conformance
from conformance import ConformanceError
from conformance.formats.protobuf.wire.records import varint

JSON = {
    '{"name": "a", "name": "b"}': "'name' appears twice",
    "[]": "must be an object",
    '{"parts": [""]}': "parts must be an object",
    '{"parts": [{"token": "not base64!"}]}': "token must be base64",
    '{"price": true}': "price cannot be true",
    '{"extra": {"@type": 5}}': "not ProtoJSON",
    '{"extra": {"@type": "a/google.protobuf.Any"}}': "needs the key value",
    '{"\\ud800": 1}': "not ProtoJSON",
}
SETTINGS = [
    ("suite/suite.toml", "schemas = " + "9" * 5000, "not valid TOML"),
    ("suite/suite.toml", 'schemas = ["../shop.proto", "gone.proto"]', "no schema at .*suite/gone.proto"),
    ("suite/suite.toml", 'schemas = ["../shop.proto"]\nrecorded = ["../x"]', "not one runner's NAME"),
    ("suite/goldens.lock", "[files]\na = 1", "a must be a string"),
    ("conformance.toml", "case = 5", "did you mean 'cases'"),
    ("conformance-baseline.toml", '[[accepted]]\nrunner = "go"', "verdict is missing"),
]


def nested_parts(depth):
    data = b""
    for _ in range(depth):
        data = b"\x1a" + varint(len(data)) + data
    return data


def flatbuffer(levels, copies, last_offset=None):
    """Each Order has `copies` parts, all of them the next Order."""
    data = bytearray(struct.pack("<I5H2x", 16, 10, 8, 0, 0, 4))
    for _ in range(levels):
        offsets = [last_offset or 4 * (copies - index) for index in range(copies)]
        data += struct.pack(f"<iII{copies}I", len(data) - 4, 4, copies, *offsets)
    return bytes(data + struct.pack("<iII", len(data) - 4, 4, 0))


def required(depth, *names):
    def message(level):
        fields = (f"required A{level + 1} {name} = {number};" for number, name in enumerate(names, 1))
        return f"message A{level} {{ {' '.join(fields)} }}"

    return f'syntax = "proto2"; {" ".join(map(message, range(depth)))} message A{depth} {{}}'


HOSTILE = [
    ("decode shop.proto", "lie.bin", b"\x0a\xff\xff\xff\xff\x07", "cut short"),
    ("decode shop.proto", "deep.bin", nested_parts(5000), "limit of 100"),
    ("decode shop.proto", "groups.bin", b"\x7b" * 10**6, "limit of 100"),
    ("decode shop.fbs", "lie.bin", flatbuffer(0, 0)[:-4] + b"\xff" * 4, "outside the buffer"),
    ("decode shop.fbs", "loop.bin", flatbuffer(1, 1, 2**32 - 12), "outside the buffer"),
    ("decode shop.fbs", "deep.bin", flatbuffer(5000, 1), "limit of 64"),
    ("decode --annotate shop.fbs", "many.bin", flatbuffer(20, 20), "offsets multiply"),
    ("encode shop.proto", "deep.txtpb", "parts {" * 10**5, "limit of 100"),
    ("encode shop.proto", "deep.json", '{"parts": [' * 10**5, "limit of 100"),
    ("encode shop.fbs", "deep.json", '{"parts": [' * 10**5, "limit of 64"),
    ("check", "suite.toml", "a = " + "[" * 10**5, "limit of 100"),
    ("check", "suite.toml", "a." * 10**5 + "a = 1", "limit of 100"),
    ("check", "deep.proto", "message A {" * 10**4, "recursion limit"),
    ("check", "deep.fbs", "table T { a: " + "[" * 10**5, "parsing depth"),
    ("check --runners none --type A0", "deep.proto", required(1500, "a"), "limit of 100"),
    ("check --runners none --type A0", "many.proto", required(40, "a", "b"), "limit of 64 KiB"),
    ("report", "deep.json", "[" * 10**5, "not valid JSON"),
]


@pytest.mark.parametrize("text", JSON)
def test_json_that_is_no_value_of_the_type(shop, run, text):
    with pytest.raises(ConformanceError, match=f"v.json: .*{JSON[text]}"):
        run("encode", "shop.proto", shop("v.json", text))


@pytest.mark.parametrize(("name", "text", "cause"), SETTINGS, ids=[each[2] for each in SETTINGS])
def test_broken_settings(shop, name, text, cause):
    shop("suite/suite.toml", 'schemas = ["../shop.proto"]')
    shop(name, text)
    with pytest.raises(ConformanceError, match=f"{name}: .*{cause}"):
        conformance.check("suite", runners=["none"])


def test_a_pyproject_that_is_not_about_us_is_left_alone(shop):
    shop("pyproject.toml", "tool = 5")
    assert conformance.load_schema("shop.proto").types == ["shop.Order"]


def test_an_unset_shell_variable_is_not_the_working_folder(shop):
    with pytest.raises(ConformanceError, match="a target is empty"):
        conformance.check("")


@pytest.mark.parametrize(
    ("command", "name", "content", "cause"), HOSTILE, ids=[f"{each[0]} {each[1]}" for each in HOSTILE]
)
def test_hostile_input_is_refused_within_a_cap(shop, capped, command, name, content, cause):
    message = capped(*command.split(), shop(name, content))
    assert name in message
    assert cause in message


def test_a_file_over_the_size_limit_is_not_read(shop, capped):
    with Path("huge.bin").open("wb") as file:
        file.truncate(2**31)
    assert "huge.bin: larger than the limit of 2 GiB" in capped("decode", "shop.proto", "huge.bin")


def test_an_endless_device_is_read_only_up_to_the_limit(shop, run, monkeypatch):
    monkeypatch.setattr("conformance.files.MAX_FILE_BYTES", 2**22)
    with pytest.raises(ConformanceError, match="/dev/zero: larger than the limit"):
        run("decode", "shop.proto", "/dev/zero")


def test_nesting_right_at_the_limit_is_read_in_every_form(shop):
    schema, data = conformance.load_schema("shop.proto"), nested_parts(100)
    assert conformance.encode(schema, conformance.decode(schema, data)) == data
    assert conformance.encode(schema, '{"parts": [' * 100 + "{}" + "]}" * 100) == data
    assert "parts" in conformance.decode(conformance.load_schema("shop.fbs"), flatbuffer(63, 1))


def test_a_name_that_is_not_utf8(project):
    with pytest.raises(ConformanceError, match="the name is not UTF-8"):
        conformance.load_schema(project("caf\udce9.proto", "message A {}"))


def test_a_compiler_that_dies_is_not_replaced_by_the_pinned_one(shop):
    program = shop("dying", '#!/bin/sh\n[ "$1" = --version ] && echo libprotoc 35.1 || kill -KILL $$\n')
    program.chmod(0o755)
    with pytest.raises(ConformanceError, match="dying was killed by signal 9"):
        conformance.load_schema("shop.proto", protoc="./dying")
