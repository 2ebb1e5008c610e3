"""Starts Chromium without a window, a profile or the network."""

import os
import shutil
from pathlib import Path

_FLAGS = (
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
)


def command(profile: Path) -> list[str] | None:
    """None if there is no Chromium on PATH."""
    program = shutil.which("chromium") or shutil.which("google-chrome")
    as_root = ["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
    return [program, *_FLAGS, *as_root, f"--user-data-dir={profile}"] if program else None
