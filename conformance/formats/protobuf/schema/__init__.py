"""Finding and loading schemas, and exporting them for runners' builds."""

from pathlib import Path

WORKSPACE_FILES = WORK_FILE, MODULE_FILE = "buf.work.yaml", "buf.yaml"
LOCK_FILE = "buf.lock"
GENERATED = (".pb.go", "_pb2.py", ".pb.cc", ".java", ".cs", "_pb.ts", "_pb.js")
"""The endings of generated code that may embed its descriptor."""


def is_generated(file: Path) -> bool:
    return file.name.lower().endswith(GENERATED)
