"""One version of one runtime, and what is known of it."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from conformance.files import bundled
from conformance.formats import FORMATS
from conformance.model.checks import Check
from conformance.model.differences import Difference
from conformance.model.labels import Label
from conformance.model.report import Finding
from conformance.model.requests import ROUNDTRIP
from conformance.model.schema import Dialect
from conformance.model.sites import is_general
from conformance.model.verdicts import Verdict
from conformance.runtimes.catalog.definition import dialect_for
from conformance.runtimes.catalog.manifest import Loss, Manifest, version_key
from conformance.runtimes.catalog.remedies import REGENERATE, shows_stale_code, upgrade_for


@dataclass(frozen=True)
class ShippedCode:
    """A project's generated code for one runtime. All paths are absolute."""

    folder: Path
    root: Path
    """Of the project, in its ecosystem's sense: the folder with the go.mod, say."""
    files: tuple[Path, ...]
    """Empty if the project generates them at build time, as we then do."""
    origin: str
    """For people: where the code and the version come from."""
    inputs: tuple[Path, ...] = ()
    """The other files that bear on a build, such as lock files."""
    lock: Mapping[str, Any] = field(default_factory=dict, hash=False)
    """What the ecosystem tells the runner's templates. Empty if the user named the version."""
    plugins: Mapping[str, Any] = field(default_factory=dict, hash=False)
    """Those of its buf.gen.yaml, by name, each with its `options` and `version`."""
    is_found: bool = False
    """Whether `shipped` found it, and nobody named it."""
    refusal: str = ""
    """Why found code cannot run. That matters only if it is for the run's schemas."""
    untested: str = ""
    """What of the project is not checked all the same: its own generator, or its locked version."""


@dataclass(frozen=True)
class Runner:
    name: str
    """Its label without a version: `go`, `go+deterministic` or `go:api`."""
    label: str
    """As it was asked for, as in `go@1.36.0`."""
    version: str
    folder: Path
    """Its own; for a testee, the one that it starts in."""
    manifest: Manifest = field(hash=False, repr=False)
    """Its runner.toml, with its recipes below it and the tables of this version and its options above."""
    recipes: tuple[Path, ...] = ()
    installed: bool = False
    """Whether the runtime is the Python package that is installed beside us."""
    is_testee: bool = False
    """Whether it is only a command, which speaks Google's conformance protocol."""
    options: tuple[str, ...] = ()
    shipped: ShippedCode | None = None

    @property
    def is_held_to_dialect(self) -> bool:
        """Nobody has seen how an unlisted version writes, or code from a generator of the user's choice."""
        versions = self.manifest.versions
        return not self.shipped and (not versions or self.version in versions)

    @property
    def format(self) -> str:
        return self.manifest.format

    @property
    def operations(self) -> frozenset[str]:
        return frozenset([ROUNDTRIP.name, *self.manifest.operations])

    def takes(self, check: Check) -> bool:
        operations = self.operations
        if check.unless and check.unless.name in operations:
            return False
        return check.operation.name in operations or (self.is_testee and check.detours)

    def dialect(self, operation: str = ROUNDTRIP.name) -> Dialect | None:
        """None if the runner makes no promise about its bytes."""
        if self.manifest.dialect is None:
            return None
        return dialect_for(self.manifest.dialect, operation, FORMATS[self.format].operations)

    def known_loss(
        self,
        finding: Finding,
        types: Callable[[], Collection[str]],
        options_of: Callable[[str], Collection[str]] = lambda _field: (),
    ) -> Loss | None:
        """The known behaviour that explains a finding. `types` gives those that its smallest case holds."""
        for loss in self._losses_like(finding):
            match = re.search(loss.error, finding.detail)
            if not match or match.expand(loss.value) not in finding.value:
                continue
            if loss.field_option and not all(
                any(fnmatchcase(option, loss.field_option) for option in options_of(name))
                for name in finding.fields or [""]
            ):
                continue
            if not loss.holds or any(
                fnmatchcase(name, pattern) for name in types() for pattern in loss.holds
            ):
                return loss
        return None

    def remedy_for_loss(self, loss: Loss) -> str:
        if loss.fix is not None:
            return loss.fix
        return self.option_for(loss.cause) or upgrade_for(loss, self.manifest)

    def remedy_for_unknown(self, finding: Finding) -> str:
        """What the cause implies, for a finding that no known behaviour explains."""
        if finding.verdict in (Verdict.EQUIVALENT, Verdict.NONCANONICAL):
            return self.option_for(finding.cause)
        # Our own runners generate their code for each schema.
        is_ours = not self.is_testee and self.folder.parent == bundled("runners").resolve()
        is_fresh = is_ours and not (self.shipped and self.shipped.files)
        return REGENERATE if shows_stale_code(finding) and not is_fresh else ""

    def option_for(self, cause: str) -> str:
        """Says how to set an option that ends a cause. Empty if it has none."""
        for name, option in self.manifest.options_in(self.version).items():
            if cause in option.mends and name not in self.options:
                own = Label.parse(self.label)
                label = own._replace(runner=f"{own.runner}+{name}")
                return f"{option.description.removesuffix('.')} (--runners {label})"
        return ""

    def loses_everywhere(self, difference: Difference) -> bool:
        """Whether its known behaviour defines this loss exactly, so that it is accepted for all fields."""
        return any(
            not (loss.holds or loss.value or loss.field_option)
            and (loss.everywhere or not is_general(difference.cause))
            for loss in self._losses_like(difference)
        )

    def _losses_like(self, found: Finding | Difference) -> Iterator[Loss]:
        return (
            loss
            for loss in self.manifest.losses
            if loss.cause == found.cause
            and loss.verdict in (None, found.verdict)
            and not (loss.before and version_key(self.version) >= version_key(loss.before))
            and any(fnmatchcase(found.kind, pattern) for pattern in loss.kinds)
            and re.search(loss.error, found.detail)
        )
