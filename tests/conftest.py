import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def corpus() -> Path:
    """A folder of files that other programs wrote. It is not part of the project."""
    if "CONFORMANCE_CORPUS" not in os.environ:
        pytest.skip("CONFORMANCE_CORPUS is not set")
    return Path(os.environ["CONFORMANCE_CORPUS"]).resolve()
