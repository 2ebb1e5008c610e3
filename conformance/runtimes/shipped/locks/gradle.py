"""Reads what a Gradle project depends on. Its build script is a program, and is never run."""

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from conformance.files import read_text, read_toml
from conformance.runtimes.catalog.manifest import VERSION, version_key
from conformance.runtimes.shipped.locks import maven
from conformance.runtimes.shipped.locks.ecosystem import Question, UnknownVersionError

SCRIPTS = ("build.gradle", "build.gradle.kts")

_SETTINGS = ("settings.gradle", "settings.gradle.kts")
_BOM = "com.google.protobuf:protobuf-bom"
_COMMENT = re.compile(r"""("[^"\n]*"|'[^'\n]*')|//.*|/\*[\s\S]*?\*/""")
_ASSIGNMENT = re.compile(
    r"""(?:(\w+)(?:\s*:\s*String)?|\["([\w.]+)"\])\s*(?:=|by\s+extra\()\s*["']([^"'\n]*)["']\)?\s*(?=$|[;}])""",
    re.MULTILINE,
)
_REFERENCE = re.compile(r"\$\{([^}]*)\}|\$([\w.]+)")
_COORDINATES = re.compile(r"""(["'])([\w.-]+:[\w.-]+):((?:\$\{[^}]*\}|[^"':@\n])*)\1(?:\s*\+\s*([\w.]+))?""")
_NAMED_PARTS = re.compile(
    r"""group\s*[:=]\s*["']([\w.-]+)["']\s*,\s*name\s*[:=]\s*["']([\w.-]+)["']\s*,\s*"""
    r"""version\s*[:=]\s*(?:["']([^"'\n]*)["']|([\w.]+))"""
)
_NOT_SHIPPED = re.compile(r"\b(test|androidTest|classpath|artifact|protobuf\s*[(\"']|exclude)")
_PINNED = re.compile(r"\b(force|enforcedPlatform|mavenBom|dependency)\b|!!")
_BY_CODE = re.compile(r"\b(useVersion|useTarget|substitute|strictly)\b")


class _Declaration(NamedTuple):
    name: str
    version: str
    file: Path
    is_pinned: bool
    """Whether it holds even if a library asks for a later version."""


def dependencies(question: Question) -> maven.Dependencies:
    folders = question.upwards()
    home = next((each for each in folders if _existing([each], _SETTINGS)), question.root)
    folders = folders[: folders.index(home) + 1]
    modules = _modules(question.root, home)
    scripts = _existing([*folders, *modules], SCRIPTS)
    if locked := _locked(question.root / "gradle.lockfile", question.runtime):
        return locked._replace(inputs=scripts, modules=modules)
    settings = _existing(folders, ["gradle.properties"])
    catalogs = sorted(home.glob("gradle/*.versions.toml"))
    libraries, variables = _catalogs(catalogs)
    declared = [
        each
        for script in scripts
        for each in _declarations(script, libraries, variables | _variables(script, folders))
    ]
    version, file = _resolve(question, declared, scripts)
    inputs = [*scripts, *settings, *catalogs]
    return maven.Dependencies(version, file, inputs, modules, _with_protos(declared), {})


def _locked(file: Path, runtime: Sequence[str]) -> maven.Dependencies | None:
    """None if there is no lock file, or if the configurations that it locks lack the runtime."""
    lines = read_text(file) if file.is_file() else ""
    entries = re.findall(r"(?m)^([\w.-]+:[\w.-]+):([^=\s]+)=(\S*)", lines)
    for wanted in ("runtimeClasspath", "releaseRuntimeClasspath", "compileClasspath"):
        versions = {name: version for name, version, used_by in entries if wanted in used_by.split(",")}
        if version := next(filter(None, map(versions.get, runtime)), None):
            libraries = {name: each for name, each in versions.items() if _may_hold_protos(name)}
            return maven.Dependencies(version, file, (), (), libraries, {})
    return None


def _resolve(
    question: Question, declared: Sequence[_Declaration], scripts: Sequence[Path]
) -> tuple[str, Path]:
    """Gradle takes the latest version that anything asks for, unless one is pinned."""
    names = (*question.runtime, _BOM) if maven.is_protobuf(question.runtime[0]) else question.runtime
    for script in scripts:
        code = _code(script)
        if (rule := _BY_CODE.search(code)) and names[0].partition(":")[0] in _around(rule):
            raise UnknownVersionError(f"{script} chooses it with {rule[0]}, and there is no gradle.lockfile")
    own = [each for each in declared if each.name in names and each.version]
    if loose := next((each for each in own if not _is_version(each.version)), None):
        raise UnknownVersionError(f"{loose.file} gives {loose.version}, and there is no gradle.lockfile")
    asked = [(each.version, each.file) for each in own if each.is_pinned]
    if not asked:
        asked = [(each.version, each.file) for each in own]
        if maven.is_protobuf(names[0]) and (libraries := _with_protos(declared)):
            brought = maven.requested(question, libraries)
            asked += [(each.version, scripts[0]) for each in brought if each.name == names[0]]
    if not asked:
        raise UnknownVersionError(f"{scripts[0]} names no version of it, and there is no gradle.lockfile")
    return max(asked, key=lambda each: version_key(each[0]))


def _around(match: re.Match[str]) -> str:
    """Its line, and the two before it."""
    lines = match.string.split("\n")
    own = match.string.count("\n", 0, match.start())
    return "\n".join(lines[max(own - 2, 0) : own + 1])


def _with_protos(declared: Sequence[_Declaration]) -> dict[str, str]:
    return {
        each.name: each.version
        for each in declared
        if _may_hold_protos(each.name) and _is_version(each.version)
    }


def _may_hold_protos(name: str) -> bool:
    return bool(re.search("proto|grpc-services", name)) and not (
        maven.is_protobuf(name) or re.search(":protoc-gen-|-bom$|-plugin$", name)
    )


def _is_version(text: str) -> bool:
    return bool(VERSION.fullmatch(text))


def _declarations(
    script: Path, libraries: Mapping[str, tuple[str, str]], variables: Mapping[str, str]
) -> Iterator[_Declaration]:
    """A version that cannot be told stays as it is written."""
    for statement in re.split(r"[;\n]", _code(script)):
        if _NOT_SHIPPED.search(statement.partition(":")[0].partition("libs.")[0]):
            continue
        found = [
            (name, text + (f"${tail}" if tail else ""))
            for _, name, text, tail in _COORDINATES.findall(statement)
        ]
        found += [
            (f"{group}:{name}", text or f"${word}")
            for group, name, text, word in _NAMED_PARTS.findall(statement)
        ]
        words = re.findall(r"[\w.]+", statement)
        found += [each for word in words for each in _aliased(word, libraries)]
        for name, text in found:
            version = _REFERENCE.sub(lambda match: _value(match, variables), text)
            is_pinned = bool(_PINNED.search(f"{statement} {version}"))
            yield _Declaration(name, version.partition("!!")[0], script, is_pinned)


def _aliased(word: str, libraries: Mapping[str, tuple[str, str]]) -> list[tuple[str, str]]:
    """One library, or those of a bundle."""
    alias = re.sub(r"([.](get|asProvider))+$", "", word)
    return [each for name, each in libraries.items() if name.partition(" ")[0] == alias]


def _value(reference: re.Match[str], variables: Mapping[str, str]) -> str:
    name = reference[1] or reference[2]
    name = re.sub(r"^((rootProject|project|ext)[.])+|([.](get|asProvider)\(\))+$", "", name.strip())
    quoted = re.fullmatch(r"""(?:property|findProperty|extra)[(\[]["']([\w.]+)["'][)\]]""", name)
    return variables.get(quoted[1] if quoted else name, reference[0])


def _variables(script: Path, folders: Sequence[Path]) -> dict[str, str]:
    """The nearest definition wins. One that a script gives several values is left undefined."""
    variables: dict[str, str] = {}
    above = [each for each in reversed(folders) if script.is_relative_to(each) and each != script.parent]
    for folder in (*above, script.parent):
        for file in _existing([folder], ["gradle.properties"]):
            variables |= dict(re.findall(r"(?m)^\s*([\w.-]+)\s*[=:][ \t]*(\S+)", read_text(file)))
        for file in _existing([folder], SCRIPTS):
            assigned = [(word or key, text) for word, key, text in _ASSIGNMENT.findall(_code(file))]
            for name, text in assigned:
                is_certain = all(other == text for each, other in assigned if each == name)
                variables[name] = text if is_certain else f"${name}"
    return variables


def _catalogs(files: Sequence[Path]) -> tuple[dict[str, tuple[str, str]], dict[str, str]]:
    """The libraries and the versions, as a script names them. A bundle's members are `BUNDLE MEMBER`."""
    libraries: dict[str, tuple[str, str]] = {}
    variables: dict[str, str] = {}
    for file in files:
        prefix, catalog = file.name.partition(".")[0], read_toml(file)
        try:
            versions = catalog.get("versions", {})
            own = {
                _dotted(key): _library(each, versions) for key, each in catalog.get("libraries", {}).items()
            }
            libraries |= {f"{prefix}.{alias}": each for alias, each in own.items()}
            for bundle, members in catalog.get("bundles", {}).items():
                libraries |= {
                    f"{prefix}.bundles.{_dotted(bundle)} {each}": own[_dotted(each)] for each in members
                }
            variables |= {f"{prefix}.versions.{_dotted(key)}": _rich(each) for key, each in versions.items()}
        except (AttributeError, KeyError, TypeError) as error:
            raise UnknownVersionError(f"{file} is not a valid version catalog: {error!r}") from None
    return libraries, variables


def _library(entry: Any, versions: Mapping[str, Any]) -> tuple[str, str]:
    if isinstance(entry, str):
        group, _, rest = entry.partition(":")
        name, _, version = rest.partition(":")
        return f"{group}:{name}", version
    given = entry.get("version", "")
    if isinstance(given, dict) and "ref" in given:
        given = versions[given["ref"]]
    return entry.get("module") or f"{entry['group']}:{entry['name']}", _rich(given)


def _rich(version: Any) -> str:
    if isinstance(version, str):
        return version
    if "strictly" in version:
        return f"{version['strictly']}!!"
    return str(version.get("require") or version.get("prefer", ""))


def _dotted(alias: str) -> str:
    return re.sub("[-_]", ".", alias)


def _modules(root: Path, home: Path) -> list[Path]:
    found = [root]
    for folder in found:
        for script in _existing([folder], SCRIPTS):
            for path in re.findall(
                r"""\bproject\(\s*(?:path\s*[:=]\s*)?["']:([\w:.-]+)["']\s*[),](?!\s*[{])""", _code(script)
            ):
                module = home.joinpath(*path.split(":"))
                if module.is_dir() and module not in found:
                    found.append(module)
    return found[1:]


def _code(script: Path) -> str:
    return _COMMENT.sub(lambda match: match[1] or "", read_text(script).replace("\r", ""))


def _existing(folders: Sequence[Path], names: Sequence[str]) -> list[Path]:
    return [folder / name for folder in folders for name in names if (folder / name).is_file()]
