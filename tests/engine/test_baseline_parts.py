"""To accept the loss of some elements, entries, structs or union members admits no loss of the others."""

from pathlib import Path

import pytest

import conformance

MEDDLING = Path(__file__).parent / "meddling"
ITEM = """
syntax = "proto3";
message Item { repeated string names = 1; map<string, int32> stock = 2; string note = 3; }
"""
OWNER = """
struct Point { x: int; y: int; }
table Cat { lives: short = 7; }
table Dog { name: string; }
union Pet { Cat, Dog }
table Owner { names: [string]; home: Point; pet: Pet; }
"""


def assert_only_the_first_is_admitted(plant, narrow, wide, **options):
    plant(narrow)
    assert not conformance.check(jobs=1, **options).passed
    assert conformance.check(accept=True, jobs=1, **options).passed
    assert conformance.check(seed=1, jobs=1, **options).passed
    plant(wide)
    assert conformance.check(jobs=1, **options).failures


@pytest.mark.parametrize(
    ("narrow", "wide"),
    [
        ("m.names[:] = [each for each in m.names if each]", "del m.names[:]"),
        ("[m.stock.pop(key) for key in [*m.stock] if not m.stock[key]]", "m.stock.clear()"),
        ("m.stock.pop('', 0)", "m.stock.clear()"),
        ("m.note = m.note.strip()", "m.note = m.note.strip()[:1]"),
    ],
)
def test_protobuf(project, monkeypatch, narrow, wide):
    schema = project("item.proto", ITEM)
    project("conformance.toml", f'suites = ["{schema}"]\nrunner_folders = ["{MEDDLING}"]\n')

    assert_only_the_first_is_admitted(
        lambda statement: monkeypatch.setenv("MEDDLING", statement), narrow, wide, runners=["meddling"]
    )


@pytest.mark.parametrize("added", ["bool gift = 4;", "Item part = 4; fixed64 stamp = 5;"])
def test_an_entry_for_unknown_fields_outlives_the_use_of_their_numbers(project, monkeypatch, added):
    monkeypatch.setenv("MEDDLING", "m.DiscardUnknownFields()")
    options = {"runner_folders": [MEDDLING], "runners": ["meddling"], "only": ["unknown-fields"], "jobs": 1}
    assert conformance.check(project("item.proto", ITEM), accept=True, **options).passed

    assert conformance.check(project("item.proto", ITEM.replace("}", f"{added} }}")), **options).passed


@pytest.fixture
def copied(project, cli):
    """A project with a copy of Python's FlatBuffers runner. Gives its folder."""
    project("owner.fbs", OWNER)
    cli("runners", "--copy", "flatbuffers-python", "mine")
    project("conformance.toml", 'suites = ["owner.fbs"]\nrunner_folders = ["mine"]\nrunners = ["mine"]\n')
    return Path("mine")


@pytest.mark.parametrize(
    ("narrow", "wide"),
    [
        ("m.names = m.names and [each for each in m.names if each]", "m.names = m.names and []"),
        ("m.home = m.home if m.home and (m.home.x or m.home.y) else None", "m.home = None"),
        (
            "m.petType, m.pet = (0, None) if m.petType == 2 else (m.petType, m.pet)",
            "m.petType, m.pet = 0, None",
        ),
    ],
)
def test_flatbuffers(copied, narrow, wide):
    sound = (copied / "runner.py").read_text()

    def plant(statement):
        packing = "    builder = flatbuffers.Builder(len(data))\n"
        meddling = f"    if hasattr(m := unpacked, 'pet'): {statement}\n"
        (copied / "runner.py").write_text(sound.replace(packing, meddling + packing))

    assert_only_the_first_is_admitted(plant, narrow, wide, only=["generated"])


def test_one_wrong_default_admits_no_other(copied):
    sound = (copied / "runner.toml").read_text()

    def plant(default):
        (copied / "stale.fbs").write_text(OWNER.replace("= 7", f"= {default}"))
        (copied / "runner.toml").write_text(sound.replace("{{ glob('schema/files/*.fbs') }}", "stale.fbs"))

    assert_only_the_first_is_admitted(plant, 8, -900, only=["read"])
