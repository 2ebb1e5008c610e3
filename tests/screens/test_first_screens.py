"""The first screen of a run with every runner on real schemas says what is safe, and what to do.

`UPDATE_SCREENS=1` writes the snapshots again. Review their diff.
"""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

HERE = Path(__file__).parent

pytestmark = pytest.mark.toolchains


def steady(screen: str) -> str:
    """Without what depends on the clock, or on the Python packages that happen to be installed."""
    screen = re.sub(r", [\d.]+ s\)", ")", screen)
    return re.sub(r"^(\S*python\S*) [\d.]+ +", r"\1 VERSION  ", screen, flags=re.MULTILINE)


def assert_is_snapshot(screen: str, name: str) -> None:
    file = HERE / f"{name}.txt"
    if os.environ.get("UPDATE_SCREENS"):
        file.write_text(steady(screen), encoding="utf-8")
    assert steady(screen) == file.read_text(encoding="utf-8")
    assert len(screen.splitlines()) <= 60


def test_opentelemetry(project, cli):
    go = shutil.which("go") or pytest.skip("no Go on PATH")
    module = shutil.copytree(HERE / "otlp", "module")
    written = subprocess.run([go, "run", "-mod=mod", "."], cwd=module, stdout=subprocess.PIPE, check=True)
    schema = project("otlp.binpb", written.stdout)

    assert_is_snapshot(cli("check", schema, "--runners", "all", status=1).stdout, "opentelemetry")


def test_tflite(project, cli, corpus):
    schema = project("tflite.bfbs", (corpus / "real/flatbuffers/tflite.bfbs").read_bytes())

    assert_is_snapshot(cli("check", schema, "--runners", "all", status=1).stdout, "tflite")
