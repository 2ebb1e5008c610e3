"""Finds a package in the lock files of npm, pnpm and Yarn."""

import json
import re
from collections.abc import Callable, Mapping
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from conformance.files import read_text, read_yaml
from conformance.runtimes.shipped.locks.ecosystem import UnknownVersionError

MANIFEST = "package.json"
EXACT = re.compile(r"[0-9]+\.[0-9]+\.[0-9]+([-+][\w.+-]+)?")

_SECTIONS = ("dependencies", "devDependencies", "optionalDependencies", "peerDependencies")
_TARBALL = re.compile(r"https?://.*/-/[^#]*\.tgz([?#].*)?|https://.*/download/@.*")
"""Where registries keep their packages."""

Table = Mapping[str, Any]


class Need(NamedTuple):
    name: str
    folder: Path
    """Of the package.json that names it, if one does."""
    wanted: str | None
    """The range that it gives."""

    def place(self, lock_file: Path) -> str:
        return self.folder.relative_to(lock_file.parent).as_posix()


class Package(NamedTuple):
    version: str
    source: str
    """Empty for the registry's own package of that name."""
    dependencies: Mapping[str, str]
    """Those that come from the registry, with their versions."""


def read_object(file: Path) -> Table:
    try:
        content = json.loads(read_text(file))
    except (ValueError, RecursionError) as error:
        raise UnknownVersionError(f"{file} is not valid JSON: {error}") from None
    if not isinstance(content, dict):
        raise UnknownVersionError(f"{file} holds no JSON object")
    return content


def declared_range(manifest: Table, name: str) -> str | None:
    entry = _entry(manifest, name)
    return None if entry is None else str(entry)


def _entry(manifest: Table, name: str) -> Any:
    sections = (manifest.get(each) for each in _SECTIONS)
    return next((each[name] for each in sections if isinstance(each, dict) and name in each), None)


def _exact(versions: Table) -> dict[str, str]:
    return {name: version for name, version in versions.items() if EXACT.fullmatch(str(version))}


def _unless_tarball(resolved: str) -> str:
    return "" if _TARBALL.fullmatch(resolved) else resolved


def _npm(file: Path, need: Need) -> list[Package]:
    """The lock lists the folders of node_modules, so the package is the one that Node.js would find."""
    lock = read_object(file)
    tree = lock.get("packages") or _npm_tree(lock, PurePosixPath())
    place = need.place(file)
    if need.wanted is not None:
        importer = tree.get("" if place == "." else place)
        is_covered = declared_range(importer, need.name) == need.wanted if importer else place == "."
        if not is_covered:
            return []

    def nearest(folder: str, name: str) -> str | None:
        start = PurePosixPath(folder)
        places = (str(each / "node_modules" / name) for each in (start, *start.parents))
        return next((each for each in places if each in tree), None)

    if not (found := nearest(place, need.name)):
        return []
    entry = tree[found]
    source = entry["name"] if entry.get("name", need.name) != need.name else entry.get("resolved", "")
    version = entry.get("version", "")
    versions = {
        name: tree.get(nearest(found, name) or "", {}).get("version")
        for name in entry.get("requires") or entry.get("dependencies", ())
    }
    return [Package(version, _unless_tarball(source), _exact(versions))]


def _npm_tree(parent: Table, folder: PurePosixPath) -> dict[str, Any]:
    """The first version of the format nests what later ones list."""
    tree: dict[str, Any] = {}
    for name, entry in parent.get("dependencies", {}).items():
        place = folder / "node_modules" / name
        tree |= {str(place): entry} | _npm_tree(entry, place)
    return tree


def _pnpm(file: Path, need: Need) -> list[Package]:
    lock = read_yaml(file)
    entries = lock.get("snapshots") or lock.get("packages") or {}
    # A key is `name@1.2.3`, and in older files `/name@1.2.3` or `/name/1.2.3`.
    key = re.compile(rf"/?{re.escape(need.name)}[@/](.+)")
    listed = {match[1]: entry for name, entry in entries.items() if (match := key.fullmatch(name))}
    references = list(listed)
    if need.wanted is not None:
        importer = lock.get("importers", {".": lock}).get(need.place(file), {})
        entry = _entry(importer, need.name)
        if not isinstance(entry, dict):
            entry = {"specifier": importer.get("specifiers", {}).get(need.name), "version": entry}
        is_overridden = any(each.startswith(need.name) for each in lock.get("overrides", ()))
        is_current = entry["version"] and (is_overridden or str(entry["specifier"]) == need.wanted)
        references = [entry["version"]] if is_current else []
    return [_pnpm_package(each, listed.get(each, {})) for each in references]


def _pnpm_package(reference: str, entry: Table) -> Package:
    """After the version come its peers and patches."""
    version = re.split("[(_]", reference)[0]
    is_plain = EXACT.fullmatch(version) and "patch_hash" not in reference and not entry.get("patched")
    return Package(version, "" if is_plain else reference, _exact(entry.get("dependencies", {})))


def _yarn(file: Path, need: Need) -> list[Package]:
    text = read_text(file)
    table = read_yaml(file) if re.search("^__metadata:", text, re.MULTILINE) else _classic_yarn(text)
    entries = {each.strip(' "'): entry for key, entry in table.items() for each in key.split(",")}

    def entry_for(name: str, wanted: str) -> Any:
        return entries.get(f"{name}@{wanted}") or entries.get(f"{name}@npm:{wanted}")

    def package(entry: Table) -> Package:
        version, ranges = str(entry["version"]), entry.get("dependencies", {})
        source = entry.get("resolution") or _unless_tarball(entry.get("resolved", "a folder"))
        versions = {name: (entry_for(name, each) or {}).get("version") for name, each in ranges.items()}
        is_plain = source.partition("::")[0] == f"{need.name}@npm:{version}"
        return Package(version, "" if is_plain else source, _exact(versions))

    def is_redirected(wanted: str) -> bool:
        """Then the lock has it under another range than the manifest's."""
        resolutions = read_object(file.parent / MANIFEST).get("resolutions", ())
        return wanted.startswith("catalog:") or any(need.name in each for each in resolutions)

    if need.wanted is not None:
        if entry := entry_for(need.name, need.wanted):
            alias = need.wanted if re.match("npm:.+@", need.wanted) else ""
            found = package(entry)
            return [found._replace(source=alias or found.source)]
        if not is_redirected(need.wanted):
            return []
    return [package(entry) for key, entry in entries.items() if key.startswith(f"{need.name}@")]


def _classic_yarn(text: str) -> dict[str, Any]:
    """The format of Yarn 1 looks like YAML, but is not."""
    tables: list[dict[str, Any]] = [{}]
    for line in text.splitlines():
        if (content := line.strip()) and not content.startswith("#"):
            del tables[(len(line) - len(line.lstrip())) // 2 + 1 :]
            if content.endswith(":"):
                tables.append(tables[-1].setdefault(content[:-1], {}))
            else:
                key, value = content.split(maxsplit=1)
                tables[-1][key.strip('"')] = value.strip('"')
    return tables[0]


LOCK_FILES: dict[str, tuple[str, Callable[[Path, Need], list[Package]]]] = {
    "package-lock.json": ("npm", _npm),
    "npm-shrinkwrap.json": ("npm", _npm),
    "pnpm-lock.yaml": ("pnpm", _pnpm),
    "yarn.lock": ("yarn", _yarn),
}
"""Each with its package manager. Of one manager's files, the later counts."""
