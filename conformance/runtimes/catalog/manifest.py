"""What a runner.toml can hold. docs/reference/runners.md describes its keys."""

import re
from typing import Any

from packaging.version import InvalidVersion, Version

from conformance.model.verdicts import Verdict
from conformance.validation import Table

VERSION = re.compile(r"[0-9]+(\.[0-9]+)*(([-+]|[.]?(?=[A-Za-z]))[A-Za-z0-9][A-Za-z0-9.+-]*)?")


def version_key(version: str) -> Version:
    """Orders versions. A suffix that PEP 440 lacks, such as `-SNAPSHOT`, comes before its release."""
    try:
        return Version(version)
    except InvalidVersion:
        release = re.search(r"[0-9]+(\.[0-9]+)*", version)
        return Version(f"{release[0] if release else 0}.dev0")


def without_v(version: str) -> str:
    """Go modules and git tags put a `v` in front."""
    return re.sub(r"^[vV](?=[0-9])", "", version)


def _require_pattern(key: str, pattern: str) -> None:
    try:
        re.compile(pattern)
    except re.error as error:
        raise ValueError(f"{key} is not a regular expression: {error}") from None


class Tool(Table, frozen=True):
    conda: tuple[str, ...] = ()
    bin: str = "bin"
    minimum: str = ""
    version_arguments: tuple[str, ...] = ("--version",)


class Step(Table, frozen=True):
    run: tuple[str, ...]
    when: str = ""
    each: str = ""
    env: dict[str, str] = {}

    def __post_init__(self) -> None:
        if not self.run:
            raise ValueError("run is empty")


class BuildStep(Step, frozen=True):
    skip: str | None = None
    """If it is set, a failure means that the runtime cannot take the schema."""


class UnsupportedRule(Table, frozen=True):
    when: str
    reason: str


class KnownError(Table, frozen=True):
    pattern: str
    message: str
    skip: bool = False

    def __post_init__(self) -> None:
        _require_pattern("pattern", self.pattern)


class Loss(Table, frozen=True):
    """One known behaviour of a runtime, and the findings that it explains."""

    cause: str
    reason: str
    fix: str | None = None
    """What ends it. If this is left out, that is an option that mends its cause, or a later version."""
    verdict: Verdict | None = None
    kinds: tuple[str, ...] = ("*",)
    holds: tuple[str, ...] = ()
    """The smallest case holds a type with one of these names."""
    field_option: str = ""
    """Every field that shows it has this, as in `gogoproto.nullable=false` or `syntax=proto2`."""
    error: str = ""
    """The runtime's own message, or its compiler's, has this pattern."""
    value: str = ""
    """The smallest case, as it is shown, holds this text. `\\1` stands for the first group of `error`."""
    before: str = ""
    everywhere: bool = False
    """Though its cause is a general one, it befalls every field of its kinds alike."""

    def __post_init__(self) -> None:
        _require_pattern("error", self.error)
        try:
            re.sub(self.error, self.value, "")
        except (re.error, IndexError) as error:
            raise ValueError(f"value does not fit error: {error}") from None


class SetupKeys(Table, frozen=True):
    """All that bears on the folder that a version's builds share."""

    compiler: str = ""
    packages: tuple[str, ...] = ()
    tools: dict[str, Tool] = {}
    vars: dict[str, Any] = {}
    env: dict[str, str] = {}
    setup: tuple[Step, ...] = ()


class BuildKeys(SetupKeys, frozen=True):
    """All that bears on a build. A change to any other key builds nothing again."""

    unsupported: tuple[UnsupportedRule, ...] = ()
    generate: tuple[BuildStep, ...] = ()
    build: tuple[BuildStep, ...] = ()
    errors: tuple[KnownError, ...] = ()
    run: tuple[str, ...] = ()


class VersionKeys(BuildKeys, frozen=True):
    """All that can differ from version to version."""

    operations: tuple[str, ...] = ()
    dialect: dict[str, Any] | None = None
    losses: tuple[Loss, ...] = ()


class Option(VersionKeys, frozen=True):
    """A setting of the runtime or its generator, selected as `NAME+OPTION`."""

    description: str = ""
    """What a user does to get it."""
    mends: tuple[str, ...] = ()
    """The causes that it ends: those of known behaviour, and quirks."""
    since: str = ""
    """The first version that has it."""
    writes_like: str = ""
    """The operation whose dialect then holds for all output."""


class Sign(Table, frozen=True):
    """Tells one sort of file by its name, and by what stands near its start."""

    files: tuple[str, ...] = ()
    header: str = ""

    def __post_init__(self) -> None:
        _require_pattern("header", self.header)


class Shipped(VersionKeys, frozen=True):
    """How a runner takes a project's own generated code, selected as `NAME:DIR`."""

    ecosystem: str = ""
    runtime: tuple[str, ...] = ()
    """The names under which the ecosystem has the runtime. The first that the project locks counts."""
    code: Sign = Sign()
    """If its header has a group called `runtime`, what that matches takes the place of `runtime`."""
    discover: bool = True
    """Whether `shipped` selects it. Two runners can take the same code."""
    before: dict[str, str] = {}
    """The runner that `shipped` selects in its place, where the locked version is older than the key."""
    reads: tuple[str, ...] = ()
    """The names of the project's other files that a build reads."""
    plugins: tuple[str, ...] = ()
    """Its generators, as a buf.gen.yaml names them."""
    generated_by: Sign = Sign()
    """A build file that has the code generated."""


class Recipe(VersionKeys, frozen=True):
    """A recipe.toml: what several runners share."""

    format: str = ""
    description: str = ""
    extends: str = ""
    versions: dict[str, VersionKeys] = {}
    options: dict[str, Option] = {}
    shipped: Shipped | None = None
    any_version: bool = False
    installed: str = ""

    def __post_init__(self) -> None:
        for version in self.versions:
            if not VERSION.fullmatch(version):
                raise ValueError(f"versions: {version!r} is not a version such as 1.36.0")
        for name in self.options:
            if not re.fullmatch(r"[a-z0-9]+(-[a-z0-9]+)*", name):
                raise ValueError(f"options: {name!r} is not a name such as keep-unknown")

    def options_in(self, version: str) -> dict[str, Option]:
        return {
            name: option
            for name, option in self.options.items()
            if not option.since or version_key(option.since) <= version_key(version)
        }

    @property
    def listed_versions(self) -> list[str]:
        """Oldest first."""
        return sorted(self.versions, key=version_key)


class Manifest(Recipe, frozen=True):
    """A runner.toml."""

    default: bool = False
    include: tuple[str, ...] = ()
    watch: tuple[str, ...] = ()
