"""A small Python project with the code that protoc generates."""

import subprocess
from importlib import metadata
from pathlib import Path

from conformance.runtimes.install.compilers import find_compiler


def generate(folder, include, *names, protoc=None):
    Path(folder).mkdir(parents=True, exist_ok=True)
    command = [find_compiler("protoc", protoc).path, f"-I{include}", f"--python_out={folder}", *names]
    subprocess.run(command, check=True)


def write_project(folder, schema_path):
    """It locks the installed protobuf, so that checking it needs no network."""
    folder, schema_path = Path(folder), Path(schema_path)
    generate(folder / "src/shop", schema_path.parent, schema_path.name)
    (folder / "src/shop/__init__.py").touch()
    (folder / "pyproject.toml").write_text(
        '[project]\nname = "shop"\nversion = "1.0"\ndependencies = ["protobuf>=5"]\n'
    )
    (folder / "requirements.txt").write_text(f"protobuf=={metadata.version('protobuf')}\n")
