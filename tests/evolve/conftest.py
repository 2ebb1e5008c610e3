from collections.abc import Callable
from pathlib import Path

import pytest

import conformance


@pytest.fixture
def evolve(project: Callable[..., Path]) -> Callable[..., conformance.Report]:
    """Checks a change between two schema texts."""

    def run(old: str, new: str, suffix: str = ".proto", **options: object) -> conformance.Report:
        return conformance.evolve(project(f"old/s{suffix}", old), project(f"new/s{suffix}", new), **options)

    return run


@pytest.fixture
def found() -> Callable[[conformance.Report], set[str]]:
    """Each finding as a line: whose data, the cause, the path, and the smallest value."""
    return lambda report: {
        " ".join(f"{each.suite[:3]} {each.cause} {each.path} | {each.value}".split())
        for each in report.findings
    }
