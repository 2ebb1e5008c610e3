"""Asks Maven what a project depends on. It gets a copy of the POMs, so none of their plugins runs."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple
from xml.etree.ElementTree import Element, SubElement, tostring

from conformance.files import read_text, read_xml, write_atomically
from conformance.runtimes.install import cache
from conformance.runtimes.shipped.locks.ecosystem import Question, UnknownVersionError

POM = "pom.xml"

_TREE = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:tree"
_NODE = re.compile(r"^([|+\\ -]+)\(?([\w.-]+:[\w.-]+):([\w-]+):(?:([^:\s]+):)?([^:\s]+):(\w+)", re.MULTILINE)
_RANGE = re.compile(r"[\[(].*,.*|LATEST|RELEASE")
_LEFT_OUT = ("build", "reporting", "modules", "pluginRepositories")


class Dependencies(NamedTuple):
    """What a build tool says of one module."""

    version: str
    """The runtime's."""
    file: Path
    inputs: Sequence[Path]
    modules: Sequence[Path]
    """The folders of the repository's other modules that it depends on."""
    libraries: Mapping[str, str]
    """The versions of the artifacts that may hold generated code, by GROUP:NAME."""
    repositories: Mapping[str, str]
    """The address of each that the project adds, by its id."""


class Artifact(NamedTuple):
    name: str
    """GROUP:NAME"""
    version: str
    is_direct: bool
    is_plain_jar: bool
    scope: str


def is_protobuf(name: str) -> bool:
    return name.startswith("com.google.protobuf:")


def dependencies(question: Question) -> Dependencies:
    file = question.root / POM
    poms = _needed(file, _reactor(question))
    _refuse_ranges(poms, question.runtime)
    configs = [each for folder in question.upwards() if (each := folder / ".mvn/maven.config").is_file()][:1]
    base = Path(os.path.commonpath([path.parent for path in poms]))
    copies = {path.relative_to(base).as_posix(): _without_plugins(pom) for path, pom in poms.items()}
    options = _options(configs, "".join(copies.values()))
    tree = _tree(question, copies, _name(poms[file]), options)
    if not (version := _version(tree, question.runtime)):
        raise UnknownVersionError(f"{file} does not depend on it")
    modules = {_name(pom): path.parent for path, pom in poms.items()}
    used = [each for each in tree if each.scope != "test"]
    return Dependencies(
        version,
        file,
        [*poms, *configs],
        [modules[each.name] for each in used if each.name in modules],
        {
            each.name: each.version
            for each in used
            if each.is_plain_jar and each.name not in modules and (each.is_direct or "proto" in each.name)
        },
        {
            _text(each, "id"): _text(each, "url")
            for pom in poms.values()
            for each in pom.iterfind("repositories/repository")
            if "${" not in _text(each, "url")
        },
    )


def requested(question: Question, libraries: Mapping[str, str]) -> list[Artifact]:
    """All that these artifacts ask for, with every version that one of them names."""
    pom = _project("libraries", packaging="pom")
    listed = SubElement(pom, "dependencies")
    for name, version in libraries.items():
        group, artifact = name.split(":")
        listed.append(_element("dependency", groupId=group, artifactId=artifact, version=version))
    return _tree(question, {POM: tostring(pom, "unicode")}, _name(pom), ["-Dverbose"])


def _version(tree: Sequence[Artifact], runtime: Sequence[str]) -> str:
    return next((each.version for name in runtime for each in tree if each.name == name), "")


def _reactor(question: Question) -> dict[Path, Element]:
    """The project's POM, those above it, and all that these name as parents and modules."""
    poms: dict[Path, Element] = {}
    waiting = [folder / POM for folder in question.upwards()]
    while waiting:
        if (file := waiting.pop(0)) not in poms and file.is_file():
            poms[file] = pom = read_xml(file)
            for link in (*pom.iterfind(".//modules/module"), *pom.iterfind("parent/relativePath")):
                path = Path(os.path.normpath(file.parent / (link.text or "").strip()))
                waiting.append(path / POM if path.is_dir() else path)
    return poms


def _needed(file: Path, reactor: Mapping[Path, Element]) -> dict[Path, Element]:
    """A module that has no bearing on this one is left out, since it might not resolve."""
    needed = [file]
    for each in needed:
        for link in (*reactor[each].iterfind("parent"), *reactor[each].iter("dependency")):
            group, artifact = _text(link, "groupId"), _text(link, "artifactId")
            needed += [
                path
                for path, pom in reactor.items()
                if path not in needed
                and _text(pom, "artifactId") == artifact
                and ("${" in group + _name(pom) or _name(pom) == f"{group}:{artifact}")
            ]
    return {path: reactor[path] for path in needed}


def _refuse_ranges(poms: Mapping[Path, Element], runtime: Sequence[str]) -> None:
    """Maven would answer with whatever is newest today."""
    properties = {
        f"${{{each.tag}}}": (each.text or "").strip()
        for pom in reversed(list(poms.values()))
        for each in pom.iterfind("properties/*")
    }
    for path, pom in poms.items():
        for each in pom.iter("dependency"):
            version = properties.get(_text(each, "version"), _text(each, "version"))
            if _name(each) in runtime and _RANGE.fullmatch(version):
                raise UnknownVersionError(f"{path} allows {version}, which is not one version")


def _without_plugins(pom: Element) -> str:
    for part in (pom, *pom.iterfind("profiles/profile")):
        part[:] = [each for each in part if each.tag not in _LEFT_OUT]
    for packaging in pom.iterfind("packaging"):
        if _text(pom, "packaging") != "pom":
            packaging.text = "jar"  # Any other may need a plugin.
    return tostring(pom, "unicode")


def _options(configs: Iterable[Path], poms: str) -> Iterator[str]:
    """The profiles and the POMs' own properties that a maven.config sets. Other options can load code."""
    for file in configs:
        text = re.sub(r"(?m)^\s*#.*", "", read_text(file))
        yield from (f"-P{names}" for names in re.findall(r"(?<!\S)-P\s*([\w.,!-]+)", text))
        for name, value in re.findall(r"(?<!\S)-D\s*([\w.-]+)=(\S*)", text):
            if f"${{{name}}}" in poms and not name.startswith("maven."):
                yield f"-D{name}={value}"


def _tree(question: Question, poms: Mapping[str, str], name: str, options: Iterable[str]) -> list[Artifact]:
    """What the module with this GROUP:NAME depends on. The POMs are given by their relative paths."""
    files = {f"poms/{path}": text for path, text in poms.items()}
    aggregator = _project("aggregator", packaging="pom")
    modules = SubElement(aggregator, "modules")
    for path in files:
        SubElement(modules, "module").text = path
    files[POM] = tostring(aggregator, "unicode")
    files[".mvn/maven.config"] = ""  # Or Maven would look for its extensions further up.
    folder = cache.place("poms", question.root.name, files)

    def write() -> None:
        for path, text in files.items():
            write_atomically(folder / path, text.encode())

    cache.once(folder, write)
    command = ["mvn", "--batch-mode", "--quiet", "--file", str(folder / POM), *options]
    output = question.ask([*command, "-DoutputFile=/dev/stdout", "-DappendOutput", _TREE], ())
    trees = re.split(r"(?m)^(?=\w)", re.sub(r"\x1b\[[0-9;]*m", "", output))
    own = next((each for each in trees if each.split(":")[1:2] == name.split(":")[1:]), "")
    return [
        Artifact(found, version, len(branch) <= len("+- "), kind == "jar" and not classifier, scope)
        for branch, found, kind, classifier, version, scope in _NODE.findall(own)
    ]


def _project(name: str, **more: str) -> Element:
    return _element(
        "project", modelVersion="4.0.0", groupId="conformance", artifactId=name, version="1", **more
    )


def _element(tag: str, **children: str) -> Element:
    element = Element(tag)
    for name, text in children.items():
        SubElement(element, name).text = text
    return element


def _name(element: Element) -> str:
    return f"{_text(element, 'groupId') or _text(element, 'parent/groupId')}:{_text(element, 'artifactId')}"


def _text(element: Element, path: str) -> str:
    return element.findtext(path, "").strip()
