"""A report says which runtimes write the same bytes for every value."""

import json
from pathlib import Path

import pytest

PLANTED = Path(__file__).parent / "planted"
MAP = 'syntax = "proto3"; message Job { map<string, int32> labels = 1; }'


@pytest.fixture
def groups(cli):
    """Runs a command, and gives the groups of its report by mode."""

    def run(*arguments, status=0):
        report = json.loads(cli(*arguments, "--json", "-", status=status).stdout)
        return {each["mode"]: each["groups"] for each in report["agreement"]}

    return run


def test_a_plain_schema_is_written_alike(project, groups):
    schema = project("job.proto", 'syntax = "proto3"; message Job { string name = 1; }')
    everyone = [["protoc", "python-pure", "python-upb"]]

    assert groups("check", schema) == {"default": everyone, "deterministic": everyone}


def test_what_a_program_builds_counts_and_each_mode_has_its_groups(project, groups):
    """Pure Python keeps a map's order, so its round trips alone give protoc's bytes."""
    assert groups("check", project("job.proto", MAP)) == {
        "default": [["protoc"], ["python-pure"], ["python-upb"]],
        "deterministic": [["protoc", "python-pure"], ["python-upb"]],
    }


def test_a_runtime_that_leaves_order_to_chance_agrees_with_nobody(project, groups):
    runners = "python-upb,python-upb+deterministic,python-pure+deterministic"

    found = groups("check", project("job.proto", MAP), "--runners", runners)

    assert found["default"] == [
        ["protoc", "python-pure+deterministic"],
        ["python-upb"],
        ["python-upb+deterministic"],
    ]
    assert ["python-upb", "python-upb+deterministic"] in found["deterministic"]


def test_an_order_of_insertion_is_not_taken_for_a_sorted_one(project, cli, groups):
    """upb sorts in falling order, which is also the one in which `build` inserts two entries."""
    schema = project("job.proto", MAP.replace("string", "bool"))
    cli("runners", "--copy", "python-pure", "unsorted")
    runner = Path("unsorted/runner.py")
    runner.write_text(runner.read_text().replace("deterministic=True)", ")"))
    project("conformance.toml", 'runner_folders = ["unsorted"]\nrunners = ["python-upb", "unsorted"]\n')

    assert groups("check", schema)["deterministic"] == [["protoc"], ["python-upb"], ["unsorted"]]


def test_merged_shards_give_the_groups_of_a_whole_run(project, cli, groups):
    schema = project("job.proto", MAP + " message Other { map<int32, bool> flags = 1; }")
    for shard in (1, 2):
        cli("check", schema, "--shard", f"{shard}/2", "--json", f"{shard}.json")

    assert json.loads(Path("1.json").read_text())["agreement"] == []
    assert groups("report", "1.json", "2.json") == groups("check", schema)


def test_a_loss_on_one_rare_value_sets_a_runtime_apart_though_it_is_accepted(plant, project, groups):
    source = (PLANTED / "planted.proto").read_text()
    project("shop.proto", source.replace("map<string, int32> stock = 8;", ""))
    plant()
    assert groups("check")["default"] == [["protoc", "planted"]]

    plant("deep-edge")
    assert groups("check", "--accept")["default"] == [["protoc"], ["planted"]]
