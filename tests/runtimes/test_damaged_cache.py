"""A cache whose files were deleted, cut short or garbled mends itself."""

import os
import shutil
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import conformance
from conformance.files import bundled
from conformance.model.errors import ConformanceError
from conformance.runtimes.build.builder import build
from conformance.runtimes.catalog.selection import select_runners
from conformance.runtimes.install.compilers import find_compiler

MANIFEST = """
format = "protobuf"
run = ["{{ python }}", "-S", "runner.py", "{{ shared }}"]
setup = [{ run = ["sh", "setup.sh"] }]
build = [{ run = ["sh", "build.sh", "{{ shared }}"], skip = "refused" }]
"""
SETUP = "echo setup >> $LOG; echo 'exit 0' > tool; echo late > late; echo long > state"
BUILD = """
echo build >> $LOG
echo late > late
: > $1/state
grep -q 'exit 0' $1/tool || { echo "error: no tool"; exit 1; }
"""
RUNNER = """
import os, sys
from protocol import serve

def roundtrip(_type, data, _argument):
    if os.path.exists(fuse := os.environ["LOG"] + ".fuse"):
        if not os.path.isdir(fuse):
            os.remove(fuse)
        os.remove("late")
    for path in ("late", sys.argv[1] + "/late"):
        if not os.path.exists(path) or open(path).read() != "late\\n":
            os._exit(1)
    return data, ""

def guarded(*arguments):
    try:
        return roundtrip(*arguments)
    except OSError:
        os._exit(1)

serve(lambda name: name, {"roundtrip": guarded})
"""
DAMAGES = {"deleted": Path.unlink, "cut": lambda path: os.truncate(path, 2)}


@pytest.fixture
def work(project, load, tmp_path, monkeypatch):
    """Plants the runner `mine`, with an empty cache. Gives a function that lists its latest steps."""
    protoc = find_compiler("protoc").path
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
    monkeypatch.setenv("CONFORMANCE_CACHE", str(tmp_path / "cache"))
    log = project("log", "").absolute()
    monkeypatch.setenv("LOG", str(log))
    project("conformance.toml", f'runner_folders = ["mine"]\nprotoc = "{protoc}"')
    for name, text in {
        "runner.toml": MANIFEST,
        "setup.sh": SETUP,
        "build.sh": BUILD,
        "runner.py": RUNNER,
    }.items():
        project(f"mine/{name}", text)
    shutil.copy(bundled("runners") / "_shared/python/protocol.py", "mine")

    def steps():
        done = log.read_text().split()
        log.write_text("")
        return done

    return steps


def built(schema):
    return build(select_runners(["mine"], [Path("mine").absolute()])[0], schema)


def crashes():
    Path("e.proto").write_text('syntax = "proto3"; message E {}')
    report = conformance.check("e.proto", runners=["mine"], cases=1, jobs=1)
    assert not report.problems or all(each.from_gate for each in report.problems)
    return [each for each in report.findings if each.verdict in ("crashed", "unsupported")]


def cached(pattern):
    (path,) = Path("cache").glob(pattern)
    return path


@pytest.mark.parametrize("is_released", [False, True])
@pytest.mark.parametrize("receipt", [b"\xff\0", b'{"run', b"[]", b"{}", b"7", b'{"run": [1], "env": {}}'])
def test_a_garbled_receipt(work, load, receipt, is_released):
    schema = load()
    launch = built(schema)
    for path in Path("cache").glob("*/*/.conformance-receipt.json"):
        path.write_bytes(receipt)
        if is_released:
            path.with_name(".conformance-inventory.json").unlink()
    assert built(schema) == built(schema) == launch
    assert sorted(work()) == ["build", "build", "setup", "setup"]


def test_a_folder_of_the_first_release_is_kept_and_watched_from_then_on(work, load):
    schema = load()
    built(schema)
    for path in Path("cache").glob("*/*/.conformance-inventory.json"):
        path.unlink()
    built(schema)
    assert work() == ["setup", "build"]
    cached("builds/*/late").unlink()
    built(schema)
    assert work() == ["build"]


@pytest.mark.parametrize("damage", DAMAGES)
@pytest.mark.parametrize(("file", "step"), [("builds/*/late", "build"), ("runners/*/late", "setup")])
def test_a_file_that_the_runner_loads_late(work, file, step, damage):
    assert not crashes()
    work()
    DAMAGES[damage](cached(file))
    assert not crashes()
    assert work() == [step]


@pytest.mark.parametrize("damage", DAMAGES)
def test_a_damaged_setup_is_mended_once_and_no_schema_is_blamed(work, load, damage):
    built(load())
    work()
    DAMAGES[damage](cached("runners/*/tool"))
    other = load('syntax = "proto3"; message N {}')
    with ThreadPoolExecutor() as pool:
        (launch,) = set(pool.map(built, [other] * 4))
    assert launch.command
    assert work() == ["setup", "build"]


def test_bytecode_that_was_written_after_the_build(work):
    assert not crashes()
    os.truncate(cached("builds/*/__pycache__/protocol.*.pyc"), 100)
    assert not crashes()
    assert work() == ["setup", "build"]


def test_what_a_build_does_to_the_setup_is_no_damage(work, load):
    built(load())
    built(load('syntax = "proto3"; message N {}'))
    assert work() == ["setup", "build", "build"]


def test_damage_during_a_run_is_no_crash(work, project):
    project("log.fuse", "")
    assert not crashes()
    assert work() == ["setup", "build", "build"]


def test_damage_that_comes_back_is_one_error(work):
    Path("log.fuse").mkdir()
    with pytest.raises(ConformanceError, match="deleted or cut short while in use"):
        crashes()
    assert work() == ["setup", "build", "build"]


@pytest.mark.parametrize("jobs", [1, 2])
def test_sigterm_ends_all_that_a_build_started(work, project, ends, jobs):
    project("mine/build.sh", "sleep 600 &\necho $! >> $LOG\nwait")
    schemas = [project(f"{name}.proto", f'syntax = "proto3"; message {name} {{}}') for name in "AB"]
    command = [sys.executable, "-m", "conformance", "check", *schemas, "--runners=mine", f"--jobs={jobs}"]
    with subprocess.Popen(command) as process:
        while len(Path("log").read_text().split()) < 2 and process.poll() is None:
            time.sleep(0.05)
        process.send_signal(signal.SIGTERM)
    assert ends(work()[1])


@pytest.mark.toolchains
def test_a_damaged_compiler_is_installed_again(empty_cache):
    compiler = find_compiler("flatc")
    size = compiler.path.stat().st_size
    os.truncate(compiler.path, 1000)  # Through its hard link, this cuts the unpacked package too.
    assert find_compiler("flatc") == compiler
    assert compiler.path.stat().st_size == size


@pytest.mark.toolchains
def test_a_protobuf_without_upb_is_one_clear_error(project, cli):
    schema = project("m.proto", 'syntax = "proto3"; message M {}')
    said = " ".join(cli("check", schema, "--runners=python-upb@3.20.3", status=2).stdout.split())
    assert said.count("has no upb backend, which came with 4.21; use python-pure") == 1
    assert "Traceback" not in said
