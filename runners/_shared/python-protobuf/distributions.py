"""Gets the generated modules that a project imports from other distributions."""

import shutil
import subprocess
import sys
from importlib import metadata, util

from packaging.utils import canonicalize_name
from packaging.version import Version

# By the start of a module's name. No other name is looked up: a private one may be a stranger's in the index.
_FROM_THEIR_MAKERS = {
    "googleapis-common-protos": (
        "google.api.", "google.rpc.", "google.type.", "google.longrunning.", "google.logging.type.",
        "google.cloud.location.", "google.cloud.extended_operations_pb2",
    ),
    "grpc-google-iam-v1": ("google.iam.v1.",),
    "grpcio-health-checking": ("grpc_health.",),
    "opentelemetry-proto": ("opentelemetry.proto.",),
}  # fmt: skip
_ONLY_IF_LOCKED = {
    "protovalidate": ("buf.validate.",),
    "protoc-gen-validate": ("validate.",),
    "protoc-gen-openapiv2": ("protoc_gen_openapiv2.",),
    "nanopb": ("nanopb_pb2",),
    "xds-protos": ("envoy.", "xds.", "udpa.", "validate."),
}


def modules_of_distribution(module, locked, runtime_version, shared):
    """All the generated modules of the distribution that has this one. Empty if none is known to."""
    known = [
        name for name, starts in (_FROM_THEIR_MAKERS | _ONLY_IF_LOCKED).items() if module.startswith(starts)
    ]
    unlocked = [name for name in known if name in _FROM_THEIR_MAKERS and name not in locked]
    if not unlocked and (files := _installed(module, locked)):
        return files
    if name := next((name for name in known if name in locked), None):
        return _download(["--no-deps", f"{name}=={locked[name]}"], shared / f"{name}-{locked[name]}")
    if unlocked:  # The project leaves the choice to pip, and so do we.
        return _download([unlocked[0], f"protobuf=={runtime_version}"], shared / unlocked[0])
    return []


def _installed(module, locked):
    path = module.replace(".", "/") + ".py"
    for each in metadata.distributions():
        if each.locate_file(path).is_file() and path in map(str, each.files or ()):
            wanted = locked.get(canonicalize_name(each.name), each.version)
            if Version(wanted) == Version(each.version):
                return [each.locate_file(file) for file in each.files if file.name.endswith("_pb2.py")]
    return []


def _download(arguments, folder):
    if not folder.is_dir():
        draft = folder.with_name("draft")
        shutil.rmtree(draft, ignore_errors=True)
        options = ["--quiet", "--no-compile", "--only-binary=:all:", "--target", draft]
        _run([_python_with_pip(folder.parent), "-E", "-m", "pip", "install", *options, *arguments])
        draft.rename(folder)
    return sorted(folder.rglob("*_pb2.py"))


def _python_with_pip(shared):
    if util.find_spec("pip"):
        return sys.executable
    if not (shared / "venv/bin/pip").exists():
        _run([sys.executable, "-m", "venv", shared / "venv"])
    return shared / "venv/bin/python"


def _run(command):
    if status := subprocess.run(command, check=False).returncode:
        sys.exit(status)
