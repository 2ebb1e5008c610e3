"""A small Go module with the code that protoc's plugins generate."""

import os
import subprocess
from pathlib import Path

from conformance.runtimes.catalog.selection import select_runners
from conformance.runtimes.install import cache
from conformance.runtimes.install.compilers import find_compiler
from conformance.runtimes.install.toolchains import find_tool

PROTOBUF = "google.golang.org/protobuf"
VERSION = "1.36.12"
GO_PLUGIN = f"{PROTOBUF}/cmd/protoc-gen-go@v{VERSION}"


def go(folder, *arguments, **env):
    [runner] = select_runners(["go"])
    command = [find_tool("go", runner.manifest.tools["go"]), *arguments]
    env = os.environ | {"CGO_ENABLED": "0", "GOFLAGS": "-buildvcs=false -trimpath"} | env
    subprocess.run(command, cwd=folder, env=env, check=True)


def install(plugin):
    """Gives the program of a `PACKAGE@VERSION`."""
    folder = cache.place("tools", "go-plugin", plugin)
    cache.once(folder, lambda: go(folder, "install", plugin, GOBIN=str(folder)))
    return folder / plugin.partition("@")[0].rpartition("/")[2]


def generate(folder, schema_path, *options, plugin=GO_PLUGIN, package="shop"):
    """Puts the code into a package of the module example.com/shop."""
    schema_path = Path(schema_path)
    options = ["module=example.com/shop", f"M{schema_path.name}=example.com/shop/{package}", *options]
    arguments = [f"--plugin=protoc-gen-x={install(plugin)}", f"--x_out={','.join(options)}:{folder}"]
    subprocess.run(
        [find_compiler("protoc").path, f"-I{schema_path.parent}", *arguments, schema_path], check=True
    )


def write_module(folder, *requirements):
    Path(folder).mkdir(parents=True, exist_ok=True)
    requires = "".join(f"require {each}\n" for each in requirements)
    Path(folder, "go.mod").write_text(f"module example.com/shop\ngo 1.23\n{requires}")


def write_project(folder, schema_path):
    write_module(folder, f"{PROTOBUF} v{VERSION}")
    generate(folder, schema_path)
    go(folder, "mod", "download", PROTOBUF)
