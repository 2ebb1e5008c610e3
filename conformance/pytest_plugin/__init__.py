"""The pytest entry point. pytest loads it in every project, so all else is imported only for a suite."""

import re
from collections.abc import Generator
from pathlib import Path
from typing import Any

import pytest

_SETTINGS = ("conformance.toml", "pyproject.toml")
_SIGNS = {
    "conformance.toml": rb"",
    "pyproject.toml": rb"(?m)^[^#\n]*\btool\.conformance\b",
    "suite.toml": rb"(?m)^\W*schemas?\W*=",
}
"""By name, what marks a file as ours: other tools have a pyproject.toml and may have a suite.toml."""

_MARKERS = {
    "conformance": "any test of a conformance suite",
    "golden": "a golden case, on the reference and every runner",
    "protobuf": "a test of a protobuf suite",
    "flatbuffers": "a test of a FlatBuffers suite",
}


def pytest_addoption(parser: pytest.Parser) -> None:
    add = parser.getgroup("conformance", "conformance suites (default: the project's settings)").addoption
    add(
        "--conformance-runners",
        metavar="A,B|shipped|all|none",
        type=lambda given: [name.strip() for name in given.split(",")],
        help="runtimes, each NAME, NAME@VERSION or NAME:DIR",
    )
    add("--conformance-cases", metavar="N", type=int, help="generated cases per type")
    add("--conformance-seed", metavar="S", type=int, help="the seed of the generated cases")
    add("--conformance-baseline", metavar="FILE", help="the accepted findings")
    add("--conformance-exact", action="store_true", help="fail on any difference, even a harmless one")
    add("--conformance-strict", action="store_true", help="fail on known handling of malformed input too")
    add("--conformance-only", metavar="A,B", help="the concerns or checks to run")
    add("--conformance-skip", metavar="A,B", help="the concerns or checks to leave out")
    add(
        "--conformance-check",
        dest="conformance_checks",
        metavar="NAME",
        action="append",
        help="turn on an optional check",
    )
    add("--conformance-protoc", metavar="X", help="another protoc: a version or a path")
    add("--conformance-flatc", metavar="X", help="another flatc: a version or a path")
    add("--conformance-json", metavar="FILE", help="write what ran as a report for `conformance report`")


def pytest_configure(config: pytest.Config) -> None:
    for name, meaning in _MARKERS.items():
        config.addinivalue_line("markers", f"{name}: {meaning}")


def pytest_sessionstart(session: pytest.Session) -> None:
    """A bare `pytest` runs the project's suites, even if `testpaths` leads elsewhere."""
    config = session.config
    if config.args_source is pytest.Config.ArgsSource.TESTPATHS:
        for file in filter(_is_ours, (config.rootpath / name for name in _SETTINGS)):
            from conformance.pytest_plugin.paths import is_collected

            if not is_collected(file, config):
                config.args.append(file.name)


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    if not (_is_ours(file_path) or _is_named_schema(file_path, parent.session)):
        return None
    from conformance.pytest_plugin.collectors import SettingsFile, SuiteFile

    return (SettingsFile if file_path.name in _SETTINGS else SuiteFile).from_parent(parent, path=file_path)


@pytest.hookimpl(optionalhook=True, wrapper=True)
def pytest_xdist_make_scheduler(config: pytest.Config, log: Any) -> Generator[None, Any, Any]:
    from conformance.pytest_plugin.scheduling import BatchScheduling, LoadScheduling

    chosen = yield
    return BatchScheduling(config, log) if type(chosen) is LoadScheduling else chosen


@pytest.hookimpl(optionalhook=True)
def pytest_testnodedown(node: Any) -> None:
    if sent := getattr(node, "workeroutput", {}).get("conformance"):
        from conformance.pytest_plugin.totals import Totals

        Totals.of(node.config).receive(sent)


def _is_ours(file: Path) -> bool:
    return file.name in _SIGNS and file.is_file() and bool(re.search(_SIGNS[file.name], file.read_bytes()))


def _is_named_schema(file: Path, session: pytest.Session) -> bool:
    if file.suffix == ".py" or not session.isinitpath(file):
        return False
    from conformance.pytest_plugin.paths import is_schema

    return is_schema(file)
