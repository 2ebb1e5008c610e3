"""Today's code beside the first release, which is installed from the repository's history."""

import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks.timing import HERE, Row, cost

_RELEASED = f"git+{HERE.parent.as_uri()}@0cd0af8"


def measure() -> Iterator[Row]:
    # Both are installed as a user would, since an editable install may have to do without bytecode.
    today, released = _install("today", str(HERE.parent)), _install("released", _RELEASED)
    # They take turns, so that a change in the machine's load hits both. The first turn warms the cache.
    turns = [[cost(each, "check", times=1) for each in (today, released)] for _ in range(8)][1:]
    ours, theirs = (sorted(costs)[len(costs) // 2] for costs in zip(*turns, strict=True))
    yield "a bare warm `check`", str(ours), f"release 0.1.0: {theirs}", f"{ours.seconds / theirs.seconds:.2f}"


def _install(folder: str, origin: str) -> Path:
    subprocess.run([sys.executable, "-m", "venv", folder], check=True)
    subprocess.run([f"{folder}/bin/python", "-m", "pip", "install", "--quiet", origin], check=True)
    return Path(folder, "bin", "conformance").absolute()
