from pathlib import Path

import pytest

PLANTED = Path(__file__).parent / "planted"


@pytest.fixture
def plant(project, monkeypatch):
    """A project of one schema and one runner. Gives a function that sets the runner's faults."""
    project("shop.proto", (PLANTED / "planted.proto").read_text())
    project(
        "conformance.toml",
        f'suites = ["shop.proto"]\nrunners = ["planted"]\nrunner_folders = ["{PLANTED}"]\n',
    )
    return lambda *faults: monkeypatch.setenv("FAULTS", " ".join(faults))
