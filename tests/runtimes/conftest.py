import pytest

from conformance.formats.protobuf import FORMAT
from conformance.runtimes.compilers import find_compiler


@pytest.fixture
def load(tmp_path):
    """Loads a protobuf schema from its text."""
    compiler = find_compiler("protoc")

    def load(text='syntax = "proto3"; message M { int32 a = 1; }', name="m.proto"):
        (tmp_path / name).write_text(text)
        return FORMAT.load([tmp_path / name], [], lambda: compiler)

    return load


@pytest.fixture
def empty_cache(load, tmp_path, monkeypatch):
    """Comes after `load`, which so keeps the compiler of the usual cache."""
    monkeypatch.setenv("CONFORMANCE_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"
