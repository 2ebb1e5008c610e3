"""What fuzzing the two binary readers found, and a short seeded run of the same kind."""

from contextlib import suppress
from random import Random

import pytest

import conformance
from conformance import Verdict
from conformance.model.errors import MalformedError


@pytest.mark.parametrize("entries", ["3206 0801 1002 1803", "3204 0801 1803 3204 0801 1002"])
def test_a_map_entry_that_holds_an_unknown_field_is_read_as_protoc_reads_it(shop, entries):
    data = bytes.fromhex(entries)
    text = conformance.decode(conformance.load_schema("shop.proto"), data)
    assert " ".join(text.split()) == "counts { key: 1 value: 2 }"
    assert conformance.check("shop.proto", inputs=[shop("a.bin", data)], runners=["none"], cases=0).passed


def test_a_map_key_that_is_not_utf8_beside_an_unknown_field(project):
    schema = conformance.load_schema(project("a.proto", "message A { map<string, int32> m = 1; }"))
    text = conformance.decode(schema, bytes.fromhex("0a05 0a01ff 1000 7800"))
    assert r'key: "\377"' in text
    assert "unknown fields" in text


def test_a_signalling_nan_in_a_flatbuffer_is_only_another_nan(shop):
    schema = conformance.load_schema("shop.fbs")
    quiet = conformance.encode(schema, '{"price": 1.5}').replace(b"\0\0\xc0\x3f", b"\1\0\xc0\x7f")
    verdict, (difference,) = conformance.diff(schema, quiet, quiet.replace(b"\xc0\x7f", b"\x80\x7f"))
    assert (verdict, difference.cause, difference.path) == (Verdict.EQUIVALENT, "nan-payload", "price")


@pytest.mark.parametrize("suite", ["proto2_features", "proto3_features", "flatbuffers_features"])
def test_damaged_bytes_are_refused_or_fully_explained(suite):
    schema, random, read = conformance.load_schema(suite), Random(0), 0
    for _ in range(1000):
        name = random.choice(schema.types)
        sound = schema.encode(name, schema.generate(name, random))
        at = random.randrange(len(sound) + 1)
        data = sound[:at] + random.randbytes(1) + sound[at + 1 :]
        with suppress(MalformedError):
            conformance.decode(schema, data, name)
            verdict = conformance.diff(schema, sound, data, name).verdict
            assert verdict is not Verdict.UNEXPLAINED, (name, data.hex())
            assert (verdict is Verdict.IDENTICAL) == (data == sound)
            assert all(span.end <= len(data) for span in schema.annotate(name, data))
            read += 1
    assert 100 < read < 1000
