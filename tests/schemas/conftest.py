import subprocess
from pathlib import Path

import pytest

from conformance.config.resolve import resolve_settings
from conformance.runtimes.install.compilers import find_compiler
from conformance.suites.loading import load_suites
from conformance.suites.targets import suites_at


@pytest.fixture
def proto3(project):
    return lambda name, text: project(name, f'syntax = "proto3";\n{text}')


@pytest.fixture
def git(project):
    """Makes the working folder a real repository."""

    def run(*arguments):
        identity = ["-c", "user.name=A", "-c", "user.email=a@example.com", "-c", "commit.gpgsign=false"]
        subprocess.run(["git", *identity, *arguments], check=True, capture_output=True)

    run("init", "-b", "main")
    return run


@pytest.fixture
def types_at(project):
    """The types under check, by the target of each suite that a target stands for."""

    def load(target, **options):
        settings = resolve_settings(options)
        loaded = load_suites(suites_at(target, settings), settings)
        return {each.suite.target: sorted(each.types) for each in loaded}

    return load


@pytest.fixture
def sources_at(project):
    """Each suite's `sources`, having checked that they give the same schemas in a suite.toml."""

    def find(target):
        settings, found = resolve_settings({}), []
        for suite in suites_at(target, settings):
            entries = [path.relative_to(Path.cwd()).as_posix() for path in suite.sources]
            name = "flatbuffers" if suite.schemas[0].suffix == ".fbs" else "protobuf"
            file = project("new/suite.toml", f'format = "{name}"\nschemas = {[f"../{e}" for e in entries]}')
            (again,) = suites_at("new", settings)
            file.unlink()
            assert {each.resolve() for each in again.schemas} == {each.resolve() for each in suite.schemas}
            found.append(entries)
        return found

    return find


@pytest.fixture
def run_compiler(project):
    return lambda name, *arguments: subprocess.run([find_compiler(name).path, *arguments], check=True)
