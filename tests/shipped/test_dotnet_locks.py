"""Which version of Google.Protobuf a .NET project runs on."""

import json
import os
from pathlib import Path
from zipfile import ZipFile

import pytest

from conformance.model.errors import ConformanceError
from conformance.runtimes.shipped.selection import ShippedRunners

CSPROJ = """<Project Sdk="Microsoft.NET.Sdk">
  <PropertyGroup><TargetFramework>net8.0</TargetFramework></PropertyGroup>
  <ItemGroup><Protobuf Include="shop.proto" />%s</ItemGroup>
</Project>"""


def lock_file(*versions):
    entries = [{"Google.Protobuf": {"resolved": each}, "bank": {"type": "Project"}} for each in versions]
    return "\ufeff" + json.dumps({"dependencies": {f"net{n}.0": each for n, each in enumerate(entries, 8)}})


@pytest.fixture
def version_with(project):
    def find(files, references=""):
        for name, text in {"app/App.csproj": CSPROJ % references, **files}.items():
            project(name, text)
        before = sorted(Path().rglob("*"))
        version = ShippedRunners(Path.cwd(), Path.cwd(), []).select("csharp:app").version
        assert sorted(Path().rglob("*")) == before
        return version

    return find


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("packages.lock.json", lock_file("3.25.1", "3.25.1")),
        ("packages.config", '<packages><package id="Google.Protobuf" version="3.25.1" /></packages>'),
    ],
)
def test_a_list_of_packages_names_the_version(version_with, name, text):
    assert version_with({f"app/{name}": text}) == "3.25.1"


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (lock_file("3.25.1", "3.28.3"), "has it at 3.25.1 and 3.28.3"),
        ('{"dependencies": {"net8.0": {}}}', "does not depend on it"),
        ("<<<<<<< HEAD", "is not a valid lock file"),
    ],
)
def test_a_lock_file_without_one_version_is_refused(version_with, text, reason):
    with pytest.raises(ConformanceError, match=reason):
        version_with({"app/packages.lock.json": text})


@pytest.mark.toolchains
def test_msbuild_follows_central_versions_and_properties_on_any_sdk(version_with):
    files = {
        "global.json": '{"sdk": {"version": "6.0.100"}}',
        "Directory.Build.props": "<Project><PropertyGroup><Pb>3.28.3</Pb></PropertyGroup></Project>",
        "Directory.Packages.props": """<Project>
          <ItemGroup><PackageVersion Include="Google.Protobuf" Version="$(Pb)" /></ItemGroup>
        </Project>""",
    }

    assert version_with(files, '<PackageReference Include="google.protobuf" />') == "3.28.3"
    with pytest.raises(ConformanceError, match=r"App\.csproj allows 3\.\*"):
        version_with(files, '<PackageReference Include="Google.Protobuf" VersionOverride="3.*" />')


@pytest.mark.toolchains
def test_nuget_tells_the_version_that_another_package_brings(version_with, tmp_path, monkeypatch):
    (feed := tmp_path / "feed").mkdir()
    with ZipFile(feed / "Example.Rpc.1.0.0.nupkg", "w") as package:
        package.writestr(
            "Example.Rpc.nuspec",
            """<package><metadata>
              <id>Example.Rpc</id><version>1.0.0</version><authors>-</authors><description>-</description>
              <dependencies><dependency id="Google.Protobuf" version="3.21.12" /></dependencies>
            </metadata></package>""",
        )
        package.writestr("build/Example.Rpc.targets", "A build that imports this file fails.")
    monkeypatch.setenv("RestoreSources", f"{feed};{os.environ['RestoreSources']}")  # noqa: SIM112

    assert version_with({}, '<PackageReference Include="Example.Rpc" Version="1.0.0" />') == "3.21.12"
