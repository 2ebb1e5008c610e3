"""A Maven project that holds generated Java."""

import subprocess
from pathlib import Path

from conformance.runtimes.install.compilers import install_compiler

VERSION = "3.25.9"
PROTOC = "3.21.12"
"""Older than the runtime, as in most projects."""


def pom(name: str, body: str) -> str:
    return f"""<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>com.example</groupId>
  <artifactId>{name}</artifactId>
  <version>1</version>
  {body}
</project>
"""


def dependencies(*coordinates: str) -> str:
    """Each is GROUP:NAME, or GROUP:NAME:VERSION."""
    tags = ("groupId", "artifactId", "version")
    entries = (
        "".join(f"<{tag}>{text}</{tag}>" for tag, text in zip(tags, each.split(":"), strict=False))
        for each in coordinates
    )
    return f"<dependencies>{''.join(f'<dependency>{each}</dependency>' for each in entries)}</dependencies>"


def generate(folder: Path, schema_path: Path, options: str = "") -> None:
    (sources := folder / "src/main/java").mkdir(parents=True, exist_ok=True)
    protoc = install_compiler("protoc", PROTOC).path
    command = [protoc, f"-I{schema_path.parent}", f"--java_out={options}:{sources}", schema_path]
    subprocess.run(command, check=True)


def write_project(folder: Path, schema_path: Path, version: str = VERSION) -> None:
    generate(folder, schema_path)
    runtime = f"com.google.protobuf:protobuf-java:{version}"
    (folder / "pom.xml").write_text(pom("shop", dependencies(runtime)))
