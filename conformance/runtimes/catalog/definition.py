"""Reads a runner's folder: its runner.toml, laid over the recipes that it extends."""

from collections.abc import Collection, Container, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from conformance.files import bundled, read_toml
from conformance.formats import FORMATS
from conformance.model.errors import ConformanceError, nearest_or_all
from conformance.model.format import Format
from conformance.model.requests import Encoding
from conformance.model.schema import Dialect, left_to_chance
from conformance.model.verdicts import Verdict
from conformance.runtimes.catalog.manifest import Manifest, Recipe, VersionKeys, version_key
from conformance.validation import read_table

MANIFEST = "runner.toml"
RECIPE = "recipe.toml"

_RULES = ("unsupported", "errors", "losses")
"""The first that matches wins, so the more particular ones come first."""
_STEPS = ("setup", "generate", "build")


class Definition(NamedTuple):
    folder: Path
    recipes: tuple[Path, ...]
    """The folders of the recipes that it extends, the most general first."""
    table: dict[str, Any]
    """Its keys and theirs, as one runner.toml would have them."""
    manifest: Manifest

    def of_version(self, version: str, options: Sequence[str] = (), is_shipped: bool = False) -> Manifest:
        """An unlisted version is taken to behave like the listed one before it, or else like the oldest."""
        listed = self.manifest.listed_versions
        earlier = [each for each in listed if version_key(each) <= version_key(version)] or listed[:1]
        table = _overlay(self.table, self.table["versions"][earlier[-1]]) if earlier else self.table
        if is_shipped:  # It generates nothing, unless it says so.
            table = _overlay({**table, "generate": []}, _version_keys(table["shipped"]))
        for name in options:
            table = self._with_option(table, name)
        return read_table(table, Manifest, self.folder / MANIFEST)

    def _with_option(self, table: dict[str, Any], name: str) -> dict[str, Any]:
        option, table = self.manifest.options[name], dict(table)
        table["losses"] = [each for each in table.get("losses", ()) if each["cause"] not in option.mends]
        if option.writes_like and "dialect" in table:
            operations = FORMATS[self.manifest.format].operations
            table["dialect"] = dialect_for(table["dialect"], option.writes_like, operations)
        return _overlay(table, _version_keys(table["options"][name]))


def _version_keys(table: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in table.items() if key in VersionKeys.__struct_fields__}


def read_definition(folder: Path) -> Definition:
    path = file = folder / MANIFEST
    table = read_toml(path)
    extends = read_table(table, Manifest, path).extends
    recipes: list[Path] = []
    while extends:
        home = _find_recipe(extends, file)
        if home in recipes:
            raise ConformanceError(f"{file}: extends {extends!r}, which leads back to this recipe")
        recipes.insert(0, home)
        file = home / RECIPE
        recipe = read_toml(file)
        extends = read_table(recipe, Recipe, file).extends
        table = _overlay(recipe, table, appended=_STEPS)
    table.pop("extends", None)
    manifest = read_table(table, Manifest, path)
    _check_names(manifest, path)
    return Definition(folder, tuple(recipes), table, manifest)


def dialect_for(table: Dialect, operation: str, operations: Container[str]) -> Dialect:
    """The keys of a `[dialect]`, under those of its table for one operation."""
    own: Dialect = table.get(operation, {})
    return {**{key: value for key, value in table.items() if key not in operations}, **own}


def _find_recipe(name: str, user: Path) -> Path:
    """A name with a slash is a path; any other is one of our recipes."""
    ours = bundled("runners") / "_shared"
    home = user.parent / name if "/" in name else ours / name
    if not (home / RECIPE).is_file():
        known = sorted(path.parent.name for path in ours.glob(f"*/{RECIPE}"))
        raise ConformanceError(f"{user}: extends: no recipe {name!r}{nearest_or_all(name, known)}")
    return home.resolve()


def _overlay(
    base: Mapping[str, Any], own: Mapping[str, Any], appended: Container[str] = ()
) -> dict[str, Any]:
    """Tables merge, rules come before the base's, the `appended` lists come after, and the rest replaces."""
    merged = dict(base)
    for key, value in own.items():
        if isinstance(value, dict) and isinstance(base.get(key), dict):
            merged[key] = _overlay(base[key], value)
        elif key in _RULES and isinstance(value, list):
            merged[key] = value + base.get(key, [])
        elif key in appended:
            merged[key] = base.get(key, []) + value
        else:
            merged[key] = value
    return merged


def _check_names(manifest: Manifest, path: Path) -> None:
    """Holds operations, causes and dialects to the format's registry, in every version and option."""
    for key in ("format", "run"):
        if not getattr(manifest, key):
            raise ConformanceError(f"{path}: {key} is missing")
    _require(manifest.format, FORMATS, "format", path)
    wire_format = FORMATS[manifest.format]
    versions = {f'{path}: [versions."{version}"]': keys for version, keys in manifest.versions.items()}
    options = {f"{path}: [options.{name}]": keys for name, keys in manifest.options.items()}
    for where, option in options.items():
        if not option.description:
            raise ConformanceError(f"{where}: description is missing")
        for cause in option.mends:
            _require(cause, wire_format.spellings, "cause", f"{where}: mends")
        if option.writes_like:
            _require(option.writes_like, wire_format.operations, "operation", f"{where}: writes_like")
    shipped = {f"{path}: [shipped]": manifest.shipped} if manifest.shipped else {}
    for where, keys in {str(path): manifest, **versions, **options, **shipped}.items():
        for operation in keys.operations:
            _require(operation, wire_format.operations, "operation", where)
        for loss in keys.losses:
            _require(loss.cause, wire_format.spellings, "cause", f"{where}: [[losses]]")
        if keys.dialect:
            _check_dialect(keys.dialect, wire_format, f"{where}: dialect")


def _check_dialect(table: Dialect, wire_format: Format, where: str) -> None:
    operations = wire_format.operations
    parts = {where: {key: value for key, value in table.items() if key not in operations}}
    parts |= {f"{where}.{name}": table[name] for name in operations if name in table}
    for place, dialect in parts.items():
        wire_format.check_dialect(dialect, place)
        for name in left_to_chance(dialect):
            _require(name, _quirks(wire_format), "quirk", f"{place}: chance")


def _quirks(wire_format: Format) -> list[str]:
    return [
        spelling
        for spelling, cause in wire_format.spellings.items()
        if cause.verdict is Verdict.EQUIVALENT and cause.encoding is Encoding.BINARY
    ]


def _require(word: str, known: Collection[str], what: str, where: object) -> None:
    if word not in known:
        raise ConformanceError(f"{where}: unknown {what} {word!r}{nearest_or_all(word, known)}")
