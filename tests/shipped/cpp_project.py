"""A small C++ project with the code that protoc generates."""

import subprocess
from pathlib import Path

from conformance.runtimes.install.compilers import find_compiler

CMAKE = """cmake_minimum_required(VERSION 3.19)
project(shop CXX)
find_package(protobuf CONFIG REQUIRED)
file(GLOB generated gen/*.pb.cc)
add_library(shop ${generated})
target_link_libraries(shop protobuf::libprotobuf)
"""


def generate(folder, include, *names, protoc=None, options=""):
    Path(folder).mkdir(parents=True, exist_ok=True)
    compiler = find_compiler("protoc", protoc).path
    subprocess.run([compiler, f"-I{include}", f"--cpp_out={options}:{folder}", *names], check=True)


def write_project(folder, schema_path):
    """The generated header is its lock."""
    folder, schema_path = Path(folder), Path(schema_path)
    generate(folder / "gen", schema_path.parent, schema_path.name)
    (folder / "CMakeLists.txt").write_text(CMAKE)
