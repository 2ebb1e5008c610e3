import os

import pytest

from conformance.runtimes.catalog.selection import select_runners
from conformance.runtimes.install.compilers import find_compiler
from conformance.runtimes.install.toolchains import find_tool

pytestmark = pytest.mark.toolchains


def test_the_page_on_checking_your_generated_code(manual, monkeypatch):
    [runner] = select_runners(["go"])
    tools = [find_tool("go", runner.manifest.tools["go"]), find_compiler("protoc").path]
    monkeypatch.setenv("PATH", os.pathsep.join(str(tool.parent) for tool in tools), prepend=os.pathsep)
    monkeypatch.setenv("GOFLAGS", "-buildvcs=false")  # The fixture's .git is an empty folder.

    assert manual("docs/how-to/your-generated-code.md") == 7
