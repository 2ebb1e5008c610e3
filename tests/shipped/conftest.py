from pathlib import Path

import pytest

import conformance


@pytest.fixture
def check_shipped():
    """Checks a schema on shipped code, and makes sure that the project stays as it was."""

    def files():
        return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}

    def run(schema, runner, **options):
        before = files()
        report = conformance.check(schema, runners=[runner], jobs=1, **options)
        assert files() == before
        assert report.problems == []
        return report

    return run
