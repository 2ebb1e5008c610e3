"""A small Rust project with the code that prost-build generates."""

import shutil
import subprocess
from pathlib import Path

import conformance
from conformance.runtimes.build.builder import build
from conformance.runtimes.catalog.selection import select_runners
from conformance.runtimes.install.toolchains import find_tool


def cargo(folder, *arguments):
    [runner] = select_runners(["prost"])
    program = find_tool("cargo", runner.manifest.tools["cargo"])
    subprocess.run([program, "--quiet", *arguments], cwd=folder, check=True)


def write_package(folder, dependencies):
    folder = Path(folder)
    (folder / "src").mkdir(parents=True, exist_ok=True)
    (folder / "src/lib.rs").touch()
    package = '[package]\nname = "shop"\nversion = "1.0.0"\nedition = "2021"\n'
    (folder / "Cargo.toml").write_text(f"{package}[dependencies]\n{dependencies}\n")
    cargo(folder, "generate-lockfile")


def generated_by(name, schema_path):
    """A runner's fresh build has the real generator. Gives the folder of its code, and its version."""
    [runner] = select_runners([name])
    return build(runner, conformance.load_schema(schema_path)).folder / "src/generated", runner.version


def write_project(folder, schema_path):
    generated, version = generated_by("prost", schema_path)
    write_package(folder, f'prost = "<={version}"\nprost-types = "<={version}"')
    shutil.copyfile(generated / "shop.rs", Path(folder, "src/shop.rs"))
    Path(folder, "src/lib.rs").write_text("pub mod shop;\n")
