"""The runner on a project's own _pb2.py modules: `shipped_runner.py BACKEND`."""

import json
import sys
from importlib import import_module
from pathlib import Path

import runner
from google.protobuf import descriptor_pool
from project_modules import Modules


def protobuf_modules(depths):
    return Modules(depths, "google.protobuf", lambda file: file.name.endswith("_pb2.py") and file.is_file())


def load():
    """Imports what find_modules.py has found, and gives the pool that holds its types."""
    found = json.loads(Path("modules.json").read_bytes())
    modules = protobuf_modules({Path(file): depth for file, depth in found["depths"].items()})
    for file in found["wanted"]:
        modules.load(Path(file))
    pool = descriptor_pool.Default()
    for name in found["well_known"]:
        try:
            pool.FindFileByName(name)
        except KeyError:
            _import_if_there(name.removesuffix(".proto").replace("/", ".") + "_pb2")
    return pool


def _import_if_there(name):
    try:
        import_module(name)
    except ModuleNotFoundError:
        print(f"this version has no {name}", file=sys.stderr)


if __name__ == "__main__":
    runner.run(sys.argv[1], load)
