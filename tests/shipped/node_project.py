"""A TypeScript project on protobuf-es."""

import json
import os
import subprocess
import tempfile
from pathlib import Path

from conformance.runtimes.install.compilers import install_compiler

RUNTIME = "@bufbuild/protobuf"


def npm(folder: Path, *arguments: str) -> None:
    quiet = ["--ignore-scripts", "--no-audit", "--no-fund", "--prefer-offline"]
    subprocess.run(["npm", *arguments, *quiet], cwd=folder, check=True, capture_output=True)


def lock(folder: Path, name: str, version: str) -> None:
    """Writes package.json and package-lock.json, and installs nothing."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "package.json").write_text(json.dumps({"name": "shop", "dependencies": {name: version}}))
    npm(folder, "install", "--package-lock-only")


def generate(out: Path, schemas: list[Path], version: str, options: str) -> None:
    """The schemas lie in one folder."""
    out.mkdir(parents=True, exist_ok=True)
    protoc = install_compiler("protoc", "35.1").path
    command = [protoc, f"-I{schemas[0].parent.resolve()}", f"--es_out={out.resolve()}", f"--es_opt={options}"]
    packages = [f"--package={RUNTIME}@{version}", f"--package=@bufbuild/protoc-gen-es@{version}"]
    with tempfile.TemporaryDirectory() as elsewhere:
        subprocess.run(
            ["npm", "exec", "--yes", *packages, "--", *command, *(each.resolve() for each in schemas)],
            cwd=elsewhere,
            env=os.environ | {"npm_config_ignore_scripts": "true", "npm_config_prefer_offline": "true"},
            check=True,
        )


def write_project(folder: Path, schema_path: Path, version: str = "2.17.0") -> None:
    lock(folder, RUNTIME, version)
    generate(folder / "src" / "gen", [schema_path], version, "target=ts")
