"""Slips that could pass in silence, or show Python's own words."""

import json

import pytest

import conformance

BOX = """syntax = "proto3"; import "google/protobuf/any.proto"; import "google/protobuf/duration.proto";
message Box { google.protobuf.Any any = 1; google.protobuf.Duration time = 2; }"""


@pytest.mark.parametrize(
    ("held", "message"),
    [
        *(({"@type": url}, "the @type of any must be a string") for url in (5, None, [], {}, True)),
        ({"@type": "x/google.protobuf.Any", "value": {"@type": 5}}, "must be a string"),
        ({"@type": "x/google.protobuf.Duration"}, "needs the key value"),
    ],
)
def test_an_any_of_the_wrong_form(project, held, message):
    with pytest.raises(conformance.ConformanceError, match=message):
        conformance.encode(conformance.load_schema(project("box.proto", BOX)), json.dumps({"any": held}))


def test_a_misspelt_kind_of_workers(project, monkeypatch):
    monkeypatch.setenv("CONFORMANCE_WORKERS", "spwan")
    with pytest.raises(conformance.ConformanceError, match=r"CONFORMANCE_WORKERS must be spawn.*'spwan'"):
        conformance.check(project("box.proto", BOX), jobs=1)


def test_a_misspelt_manifest_beside_a_sound_one(project):
    project("runners/sound/runner.toml", 'format = "protobuf"\nrun = ["./run"]')
    project("runners/common/runner.py", "")
    project("runners/mine/runner.tml", "")
    with pytest.raises(conformance.ConformanceError, match=r"mine/runner\.tml: .* named runner\.toml"):
        conformance.check(project("box.proto", BOX), runner_folders="runners")
