"""Everything that a user can set, in one frozen object. All its paths are absolute."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from conformance.files import either_case
from conformance.model.errors import ConformanceError

DEFAULT_BASELINE = "conformance-baseline.toml"
MAX_CASES = 100_000_000


def _setting(default: Any, in_file: bool = True, adds: bool = False) -> Any:
    """Declares a keyword of the API, which is also a key of the project's file unless `in_file` is false.

    An option takes the place of the file's value, unless it `adds` to it.
    """
    return field(default_factory=lambda: default, metadata={"in_file": in_file, "adds": adds})


@dataclass(frozen=True)
class Settings:
    folder: Path
    """The working folder: reports and replay commands name files as seen from here."""
    project: Path
    """The folder of the project's file; without one, the working folder."""
    file: Path | None = None
    given: frozenset[str] = frozenset()
    """What came as an option, and not from the file: keys, and `testees.NAME` for each testee."""
    compilers: Mapping[str, str] = field(default_factory=dict)
    """By name, the version or path of each compiler that the user chose. Each has a key of its own."""

    suites: tuple[str, ...] = _setting(())
    import_paths: tuple[Path, ...] = _setting((), adds=True)
    types: tuple[str, ...] = _setting((), in_file=False)
    inputs: tuple[Path, ...] = _setting((), in_file=False)
    runners: tuple[str, ...] | None = _setting(None)
    """None selects the default runners."""
    runner_folders: tuple[Path, ...] = _setting(())
    testees: dict[str, str] = _setting({}, adds=True)
    checks: tuple[str, ...] = _setting((), adds=True)
    only: tuple[str, ...] = _setting(())
    skip: tuple[str, ...] = _setting((), adds=True)
    cases: int | None = _setting(None)
    """Generated cases per type. None is as many as the type's sweep takes, and some random ones."""
    seed: int = _setting(0)
    exact: bool = _setting(False)
    strict: bool = _setting(False)
    baseline: Path | None = _setting(None)
    accept: bool = _setting(False, in_file=False)
    jobs: int | None = _setting(None, in_file=False)
    shard: tuple[int, int] | None = _setting(None, in_file=False)
    fingerprints: bool = _setting(False, in_file=False)
    """Whether to record what each runner wrote, for finding drift later."""

    def __post_init__(self) -> None:
        if self.cases is not None and not 0 <= self.cases <= MAX_CASES:
            raise ConformanceError(
                f"the number of cases cannot be {self.cases}; it is from 0 to {MAX_CASES:,}"
            )
        if self.shard and not 1 <= self.shard[0] <= self.shard[1]:
            raise ConformanceError(f"there is no shard {self.shard[0]}/{self.shard[1]}; shards count from 1")

    @property
    def baseline_file(self) -> Path:
        return self.baseline or either_case(self.project / DEFAULT_BASELINE)

    def portable(self, path: Path) -> str:
        """Names a file as seen from the working folder, in a way that still holds in another checkout."""
        is_near = path.is_relative_to(self.folder) or path.is_relative_to(self.project)
        return Path(os.path.relpath(path, self.folder) if is_near else path).as_posix()

    def origin(self, key: str) -> Path:
        """The folder that a setting holds from, where it may be a name as well as a path."""
        return self.folder if key in self.given else self.project
