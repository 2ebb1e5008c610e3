"""The runners that there are, ours and a project's own, and the choice among them."""

from collections.abc import Container, Mapping, Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import Any, NamedTuple

from conformance.files import bundled, read_text, read_toml, write_atomically
from conformance.formats import FORMATS
from conformance.model.errors import ConformanceError, nearest_or_all
from conformance.runtimes.catalog.definition import MANIFEST, Definition, read_definition
from conformance.runtimes.catalog.manifest import VERSION, Manifest, without_v
from conformance.runtimes.catalog.runner import Runner
from conformance.runtimes.catalog.sources import read_sources


class Listing(NamedTuple):
    """What a user needs to know to choose a runner."""

    name: str
    format: str
    default: bool
    version: str
    """The one that the bare name selects."""
    versions: Sequence[str]
    """Those that runner.toml lists, oldest first."""
    any_version: bool
    needs: Sequence[str]
    """Programs that it takes from PATH, or else from conda-forge."""
    options: Mapping[str, str]
    """The description of each."""


def select_runners(
    names: Sequence[str] | None, folders: Sequence[Path] = (), formats: Container[str] = FORMATS
) -> list[Runner]:
    """Each name is `all`, `none`, NAME or NAME@VERSION, where NAME may end in `+OPTION`s.

    None selects the default runners of `formats`.
    """
    known = _runner_folders(folders)
    if names is None:
        tables = {name: _unless_optional(folder / MANIFEST) for name, folder in known.items()}
        # A project's runner that shadows a default one takes its place, or the gate would lose that runtime.
        for name, folder in _runner_folders(()).items():
            if folder != known[name]:
                tables[name].setdefault("default", read_toml(folder / MANIFEST).get("default"))
        # Reading a runner in full means importing its format, so those of other formats are left unread.
        others = [name for name in FORMATS if name not in formats]
        names = [
            name
            for name, table in tables.items()
            if table.get("default") and table.get("format") not in others
        ]
    groups = {"all": list(known), "none": []}
    labels = dict.fromkeys(label for name in names for label in groups.get(name, [name]))
    return [_select(label, known) for label in labels]


def _unless_optional(file: Path) -> dict[str, Any]:
    """Most of our own runners are no default, and their long lists of losses are slow to parse."""
    is_optional = file.is_relative_to(bundled("runners")) and "\ndefault = true" not in read_text(file)
    return {} if is_optional else read_toml(file)


def list_runners(folders: Sequence[Path] = ()) -> list[Listing]:
    return [
        Listing(
            name=runner.name,
            format=runner.format,
            default=runner.manifest.default,
            version=runner.version,
            versions=runner.manifest.listed_versions,
            any_version=runner.manifest.any_version,
            needs=[
                f"{name} {tool.minimum}+" if tool.minimum else name
                for name, tool in runner.manifest.tools.items()
            ],
            options={name: each.description for name, each in runner.manifest.options.items()},
        )
        for runner in select_runners(["all"], folders)
    ]


def is_built_in(name: str) -> bool:
    """Whether one of our runners has this name, though a project's own may stand in its place."""
    return (bundled("runners") / name.partition("+")[0] / MANIFEST).is_file()


def copy_runner(name: str, target: Path, folders: Sequence[Path] = ()) -> None:
    """Starts a project's own runner from another. The copy stands alone, and is named after its folder."""
    import tomlkit

    # A project may already list the folder that this copy is to fill.
    definition = read_definition(_find(name, _runner_folders([root for root in folders if _manifests(root)])))
    if target.exists() and (not target.is_dir() or any(target.iterdir())):
        raise ConformanceError(f"{target}: already exists; name a new or empty folder")
    for path, source in read_sources(definition.folder, definition.recipes, definition.manifest).items():
        source.write(target / path)
    # Without recipes to take in, the text can stay as it is, comments and all.
    table = (
        dict(definition.table)
        if definition.recipes
        else tomlkit.parse(read_text(definition.folder / MANIFEST))
    )
    for key in ("include", "default"):
        table.pop(key, None)
    write_atomically(target / MANIFEST, tomlkit.dumps(table).encode())


def _runner_folders(own: Sequence[Path]) -> dict[str, Path]:
    """Each of `own` is a runner's folder, or holds such folders. A later name shadows an earlier one."""
    known: dict[str, Path] = {}
    for root in (bundled("runners"), *own):
        if not (manifests := _manifests(root)):
            raise ConformanceError(f"{root}: no {MANIFEST} in this folder or in those right below it")
        for file in () if root / MANIFEST in manifests else root.glob("*/*"):
            if not (file.parent / MANIFEST).exists() and get_close_matches(
                file.name.lower(), [MANIFEST], cutoff=0.9
            ):
                raise ConformanceError(f"{file}: a runner's file must be named {MANIFEST}")
        known |= {path.parent.resolve().name: path.parent.resolve() for path in manifests}
    return known


def _manifests(root: Path) -> list[Path]:
    return [*root.glob(MANIFEST)] or sorted(root.glob(f"*/{MANIFEST}"))


def _find(name: str, known: Mapping[str, Path]) -> Path:
    if name not in known:
        hint = nearest_or_all(name, known, "the runners are")
        raise ConformanceError(f"unknown runner {name!r}{hint}")
    return known[name]


def _select(label: str, known: Mapping[str, Path]) -> Runner:
    name, at, asked = label.partition("@")
    definition, options = _definition(name, known)
    manifest = definition.manifest
    if (late := asked.partition("+")[2]) and late.partition("+")[0] in manifest.options:
        raise ConformanceError(f"{label}: options come first, as in {name}+{late}@{asked.partition('+')[0]}")
    listed = manifest.listed_versions
    installed = bool(manifest.installed) and not at
    if installed:
        version = installed_version(definition)
    elif at:
        version = resolve_version(label, asked, manifest)
    else:
        version = listed[-1] if listed else ""
    check_options(label, options, manifest, version)
    manifest = definition.of_version(version, options)
    return Runner(
        name, label, version, definition.folder, manifest, definition.recipes, installed, options=options
    )


def definitions(folders: Sequence[Path] = ()) -> dict[str, Definition]:
    return {name: read_definition(folder) for name, folder in _runner_folders(folders).items()}


def find_definition(name: str, folders: Sequence[Path] = ()) -> tuple[Definition, tuple[str, ...]]:
    """Also gives the options that the name ends in."""
    return _definition(name, _runner_folders(folders))


def _definition(name: str, known: Mapping[str, Path]) -> tuple[Definition, tuple[str, ...]]:
    base, options = _split_options(name, known)
    return read_definition(_find(base, known)), options


def _split_options(name: str, known: Container[str]) -> tuple[str, tuple[str, ...]]:
    """A folder's own name may hold a plus, as `c++` does."""
    parts = name.split("+")
    end = next((end for end in range(len(parts), 0, -1) if "+".join(parts[:end]) in known), 1)
    return "+".join(parts[:end]), tuple(parts[end:])


def check_options(label: str, options: Sequence[str], manifest: Manifest, version: str) -> None:
    for name in options:
        if name not in manifest.options:
            hint = nearest_or_all(name, manifest.options, "its options are")
            raise ConformanceError(
                f"{label}: unknown option {name!r}{hint if manifest.options else '; it has none'}"
            )
        if name not in manifest.options_in(version):
            raise ConformanceError(f"{label}: {name} needs version {manifest.options[name].since} or later")
        if options.count(name) > 1:
            raise ConformanceError(f"{label}: {name} is given twice")


def resolve_version(label: str, asked: str, manifest: Manifest) -> str:
    asked, listed = without_v(asked), manifest.listed_versions
    if not VERSION.fullmatch(asked):
        raise ConformanceError(f"{label}: {asked!r} is not a version such as 1.36.0")
    if matches := [version for version in listed if f"{version}.".startswith(f"{asked}.")]:
        return matches[-1]
    if not manifest.any_version:
        raise ConformanceError(f"{label}: no such version; this runner lists {', '.join(listed) or 'none'}")
    return asked


def installed_version(definition: Definition) -> str:
    from importlib import metadata

    distribution, folder = definition.manifest.installed, definition.folder
    try:
        return metadata.version(distribution)
    except metadata.PackageNotFoundError:
        raise ConformanceError(f"{folder / MANIFEST}: the package {distribution} is not installed") from None
