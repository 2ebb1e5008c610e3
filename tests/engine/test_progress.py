"""A run that is busy says so."""

import pytest

import conformance
from conformance.cli.progress import ProgressLine


@pytest.fixture(autouse=True)
def impatience(monkeypatch):
    monkeypatch.setattr("conformance.cli.progress._LOG_SECONDS", 0)
    monkeypatch.setattr("conformance.engine.activity._BEAT_SECONDS", 0.05)


@pytest.mark.parametrize(("jobs", "workers"), [(1, ""), (2, ""), (2, "spawn")])
def test_shrinking_shows(plant, project, capsys, monkeypatch, jobs, workers):
    monkeypatch.setenv("CONFORMANCE_WORKERS", workers)
    plant("negative-zero")
    other = project("other.proto", 'syntax = "proto3"; message Other {}')
    with ProgressLine() as progress:
        conformance.check("shop.proto", other, cases=20, jobs=jobs, progress=progress)
    assert " s, shrinking " in capsys.readouterr().err


def test_a_wait_inside_a_batch_shows_and_the_callback_counts_only_batches(project, capsys):
    project("slow/runner.toml", 'format = "protobuf"\nrun = ["sleep", "0.5"]')
    schema, calls = project("m.proto", 'syntax = "proto3"; message M {}'), []
    with ProgressLine():
        conformance.check(
            schema, runners="slow", runner_folders="slow", cases=1, progress=lambda *both: calls.append(both)
        )
    assert capsys.readouterr().err.count("Checking [") > 3
    ((done, total),) = calls
    assert done == total
