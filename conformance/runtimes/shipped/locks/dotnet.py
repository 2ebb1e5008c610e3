""".NET projects. MSBuild evaluates their files, and runs none of their targets."""

import json
import re
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element, SubElement, tostring

from conformance.files import read_bytes, read_text, read_xml, write_atomically
from conformance.repository import own_files
from conformance.runtimes.catalog.manifest import Sign, Tool, version_key
from conformance.runtimes.install import cache, toolchains
from conformance.runtimes.shipped.locks.ecosystem import Ecosystem, Lock, Question, UnknownVersionError
from conformance.runtimes.shipped.signs import Headers, named

_PROJECT = "*.csproj"
_GENERATED = Sign(("*.cs",), r"^using pbr = global::Google[.]Protobuf[.]Reflection;")
_IMPORT = re.compile(r"global::([\w.@]+Reflection)[.]Descriptor,")
_QUIET = {"DOTNET_CLI_TELEMETRY_OPTOUT": "1", "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1"}


class _Packages(NamedTuple):
    versions: Mapping[str, str]
    """By the package's name in lower case."""
    file: Path


class _Evaluation(NamedTuple):
    """A project's references, for one target framework."""

    packages: Mapping[str, str]
    pinned: Mapping[str, str]
    """The versions that central management gives to packages that only other packages ask for."""
    projects: Sequence[Path]


def _lock(question: Question) -> Lock:
    projects = sorted(question.root.glob(_PROJECT))
    if not projects:
        raise UnknownVersionError("no .csproj lies at or above the code")
    msbuild = _MSBuild(question)
    runtime = question.runtime[0].lower()
    choices = _listed(question.root) or [
        each for file in projects for each in msbuild.packages(file, runtime)
    ]
    found = {_exact(each, runtime): each for each in choices if runtime in each.versions}
    if not found:
        raise UnknownVersionError(f"{projects[0]} does not depend on it")
    if len(found) > 1:
        raise UnknownVersionError(f"{choices[0].file} has it at {' and '.join(sorted(found))}")
    [(version, packages)] = found.items()
    sources: list[Path] = []
    if _unheld(question.files):
        others = [each.parent for file in projects for each in msbuild.closure(file)]
        sources = _imported(question.files, others)
    facts: dict[str, Any] = {"sources": [str(file) for file in sources]}
    if _unheld([*question.files, *sources]):
        versions = packages.versions
        facts["packages"] = {name: versions[name] for name in versions if "proto" in name and name != runtime}
    return Lock(version, packages.file, sources, facts)


def _exact(packages: _Packages, name: str) -> str:
    """NuGet takes the lowest version that a reference allows, so a bare one is exact."""
    text = packages.versions[name]
    if not text or "*" in text or "," in text:
        raise UnknownVersionError(
            f"{packages.file} allows {text or 'any version'}, and there is no packages.lock.json"
        )
    return re.sub(r"^([0-9]+[.][0-9]+[.][0-9]+)[.]0$", r"\1", text.strip("[] "))


def _listed(root: Path) -> list[_Packages]:
    """From a file that lists all packages. A lock file has a list for each target framework."""
    if (file := root / "packages.lock.json").is_file():
        try:
            return [
                _Packages(
                    {
                        name.lower(): str(each["resolved"])
                        for name, each in entries.items()
                        if "resolved" in each
                    },
                    file,
                )
                for entries in json.loads(read_text(file))["dependencies"].values()
            ]
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise UnknownVersionError(f"{file} is not a valid lock file: {error}") from None
    if (file := root / "packages.config").is_file():
        packages = read_xml(file).iter("package")
        return [_Packages({each.get("id", "").lower(): each.get("version", "") for each in packages}, file)]
    return []


class _MSBuild:
    def __init__(self, question: Question) -> None:
        self._question = question

    def packages(self, project: Path, runtime: str) -> list[_Packages]:
        """For each target framework. NuGet is asked if only other packages or projects bring the runtime."""
        found = []
        for own in self._evaluations(project):
            versions = own.packages
            if runtime not in versions:
                references = [own, *(self._evaluations(each)[0] for each in self.closure(project)[1:])]
                versions = self._restored(references)
                versions |= {name: each for name, each in own.pinned.items() if name in versions}
            found.append(_Packages(versions, project))
        return found

    def closure(self, project: Path) -> list[Path]:
        """The project, and then all that it refers to."""
        found = [project]
        for file in found:
            referred = (each for own in self._evaluations(file) for each in own.projects)
            found += [each for each in dict.fromkeys(referred) if each.is_file() and each not in found]
        return found

    def _evaluations(self, project: Path) -> list[_Evaluation]:
        outer = self._evaluate(project)
        frameworks = outer["Properties"]["TargetFrameworks"].replace(";", " ").split()
        answers = [self._evaluate(project, f"-property:TargetFramework={each}") for each in frameworks]
        return [_evaluation(each) for each in answers or [outer]]

    def _evaluate(self, project: Path, *options: str) -> Any:
        return self._ask(
            [
                str(project),
                "-getItem:PackageReference,PackageVersion,ProjectReference",
                "-getProperty:TargetFrameworks,CentralPackageTransitivePinningEnabled",
                "-property:Configuration=Release",
                "-property:ImportProjectExtensionProps=false",
                "-property:ImportProjectExtensionTargets=false",
                *options,
            ],
            [project, *self._imports],
        )

    @cached_property
    def _imports(self) -> list[Path]:
        return named(("*.props", "*.targets"), own_files(self._question.top))

    def _restored(self, references: Sequence[_Evaluation]) -> dict[str, str]:
        """Restores a project of our own with the same packages, and imports none of their targets."""
        project = Element("Project", Sdk="Microsoft.NET.Sdk")
        properties, items = SubElement(project, "PropertyGroup"), SubElement(project, "ItemGroup")
        for name, text in {
            "TargetFramework": "net$(BundledNETCoreAppTargetFrameworkVersion)",
            "ExcludeRestorePackageImports": "true",
            "NuGetAudit": "false",
            "RestorePackagesPath": "packages",
            "RestoreRootConfigDirectory": str(self._question.root),
        }.items():
            SubElement(properties, name).text = text
        wanted = {name: text for each in reversed(references) for name, text in each.packages.items()}
        if not wanted:
            return {}
        for name, text in wanted.items():
            if "*" in text:
                raise UnknownVersionError(
                    f"it may come with {name} {text}, and there is no packages.lock.json"
                )
            SubElement(items, "PackageReference", Include=name, Version=text)
        data = tostring(project)
        file = cache.place("restores", self._question.root.name, data) / "Packages.csproj"
        cache.once(file.parent, lambda: write_atomically(file, data))
        options = ["-restore", "-target:ResolvePackageAssets", "-getItem:ResolvedCompileFileDefinitions"]
        answer = self._ask([str(file), *options, "-property:ImportDirectoryBuildProps=false"], ())
        assemblies = answer["Items"]["ResolvedCompileFileDefinitions"]
        return {each["NuGetPackageId"].lower(): each["NuGetPackageVersion"] for each in assemblies}

    def _ask(self, arguments: Sequence[str], inputs: Sequence[Path]) -> Any:
        """`dotnet msbuild` would insist on the SDK that a global.json names."""
        dotnet = toolchains.find_tool("dotnet", self._question.tools.get("dotnet", Tool())).resolve()
        programs = sorted(
            dotnet.parent.glob("sdk/*/MSBuild.dll"), key=lambda each: version_key(each.parent.name)
        )
        start = ["exec", str(programs[-1])] if programs else ["msbuild"]
        command = ["dotnet", *start, "-noAutoResponse", "-nodeReuse:false", *arguments]
        output = self._question.ask(command, inputs, _QUIET)
        try:
            return json.loads(output)
        except ValueError:
            raise UnknownVersionError(f"MSBuild answers {' '.join(output.split())[:400]!r}") from None


def _evaluation(answer: Any) -> _Evaluation:
    items = answer["Items"]
    central = {each["Identity"].lower(): each.get("Version", "") for each in items["PackageVersion"]}
    packages = {
        each["Identity"].lower(): each.get("VersionOverride")
        or each.get("Version")
        or central.get(each["Identity"].lower(), "")
        for each in items["PackageReference"]
        if each.get("IsImplicitlyDefined") != "true"
    }
    pins = answer["Properties"]["CentralPackageTransitivePinningEnabled"].lower() == "true"
    projects = [Path(each["FullPath"]) for each in items["ProjectReference"]]
    return _Evaluation(packages, central if pins else {}, projects)


def _imported(files: Sequence[Path], folders: Sequence[Path]) -> list[Path]:
    """The generated files in the folders that these need."""
    others = Headers().matching(_GENERATED, (file for folder in folders for file in own_files(folder)))
    by_class = {_reflection_class(file): file for file in reversed(others)}
    found: list[Path] = []
    while more := sorted(_unheld([*files, *found]) & by_class.keys()):
        found += [by_class[name] for name in more]
    return found


def _unheld(files: Sequence[Path]) -> set[str]:
    """The classes that describe what their schemas import, but for their own and the runtime's."""
    imports = {name for file in files for name in _IMPORT.findall(_text(file))}
    foreign = {name for name in imports if not name.startswith("Google.Protobuf.")}
    return foreign - set(map(_reflection_class, files))


def _reflection_class(file: Path) -> str:
    text = _text(file)
    parts = (re.search(r"(?m)^namespace ([\w.@]+)", text), re.search(r"\bclass (\w+Reflection)\b", text))
    return ".".join(each[1] for each in parts if each)


def _text(file: Path) -> str:
    return read_bytes(file).decode(errors="replace")


ECOSYSTEM = Ecosystem((_PROJECT,), _lock)
