"""Today's suites as they were at an earlier commit."""

import os
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from conformance.config.project import PROJECT_FILE
from conformance.config.resolve import resolve_settings
from conformance.config.settings import Settings
from conformance.formats import format_of
from conformance.model.errors import ConformanceError
from conformance.suites.commits import Commit
from conformance.suites.listing import list_entry
from conformance.suites.suite import Suite, read_suite, suite_file
from conformance.suites.targets import suites_at


class History:
    def __init__(self, commit: Commit, copy: Path, settings: Settings) -> None:
        self._root = commit.root
        self._renames = commit.renames()
        self._copy = copy
        self._settings = replace(settings, import_paths=())

    def earlier(self, suite: Suite) -> Suite | None:
        """None if the suite had no schema then."""
        if not any(self._in_repository(path) for path in suite.schemas):
            raise ConformanceError(f"{suite.target}: not in the git repository {self._root}")
        imports, types = [*map(self._then, suite.import_paths)], tuple[str, ...]()
        if suite.folder and (file := self._then(suite_file(suite.folder))).is_file():
            then = read_suite(file.parent, suite.target)
            schemas, imports, types = list(then.schemas), [*then.import_paths, *imports], then.types
        else:
            schemas = [path for path in map(self._then, suite.schemas) if path.is_file()]
            schemas += self._removed_since(suite, schemas)
        if not schemas:
            return None
        imports = [path for path in dict.fromkeys(map(_normal, imports)) if path.is_dir()]
        files = tuple(dict.fromkeys(map(_normal, schemas)))
        project = suite.project and self._then(suite.project)
        return Suite(suite.name, suite.target, files, tuple(imports), types=types, project=project)

    def gone(self, suites: Sequence[Suite]) -> list[str]:
        """The places of the suites that the targets had then, and that none of `suites` continues."""
        homes, schemas, loose = set[Path](), set[Path](), set[Path]()
        for suite in suites:
            files = then.schemas if (then := self.earlier(suite)) else ()
            schemas.update(files)
            if suite.folder and (file := self._then(suite_file(suite.folder))).is_file():
                homes.add(_normal(file.parent))
            else:
                loose.update(files)
        places = []
        for each in self._suites_then():
            is_kept = each.folder and _normal(each.folder) in homes
            if not is_kept and (loose if each.folder else schemas).isdisjoint(map(_normal, each.schemas)):
                place = _normal(each.folder or Path(os.path.commonpath(each.schemas)))
                if place.is_relative_to(self._copy):
                    places.append(self._settings.portable(self._root / place.relative_to(self._copy)))
        return list(dict.fromkeys(places))

    def _suites_then(self) -> list[Suite]:
        """Those of the targets that were named, or else of the project's file as it was."""
        settings, suites = self._settings, []
        targets = settings.suites
        if "suites" not in settings.given and self._in_repository(settings.project):
            # A file or a target that was broken then must not stop the change that mends it.
            with suppress(ConformanceError):
                targets = resolve_settings({}, self._then(settings.project)).suites
        for target in targets:
            with suppress(ConformanceError):
                suites += suites_at(self._then(settings.origin("suites") / target), settings)
        return suites

    def _removed_since(self, suite: Suite, kept: Sequence[Path]) -> list[Path]:
        """A folder or a workspace may have held other files, but those of today's other suites are theirs."""
        target = self._settings.folder / suite.target
        if suite.folder or _normal(target) in map(_normal, suite.schemas):
            return []
        earlier = self._bare_suites(self._then(target), suite)
        continued = [each for each in earlier if not set(kept).isdisjoint(each.schemas)] or earlier[:1]
        others = [each for each in self._bare_suites(target, suite) if each.schemas != suite.schemas]
        taken = {self._then(path) for each in others for path in each.schemas}
        return [path for each in continued for path in each.schemas if path not in taken]

    def _bare_suites(self, target: Path, like: Suite) -> list[Suite]:
        wire_format = format_of(like.schemas[0])
        if not (target.exists() and list_entry(target, [wire_format]).schemas):
            return []
        suites = suites_at(target, self._settings)
        return [each for each in suites if not each.folder and format_of(each.schemas[0]) is wire_format]

    def _in_repository(self, path: Path) -> Path | None:
        return next(
            (each for each in (_normal(path), path.resolve()) if each.is_relative_to(self._root)), None
        )

    def _then(self, path: Path) -> Path:
        """What lies outside the repository has no history, and stays as it is."""
        if (inside := self._in_repository(path)) is None:
            return path
        return self._copy / self._renames.get(inside, inside).relative_to(self._root)


@contextmanager
def history(commit: Commit, suites: Sequence[Suite], settings: Settings) -> Iterator[History]:
    """The earlier files last as long as the block. Its errors name them as git does: REF:PATH."""
    with tempfile.TemporaryDirectory() as scratch:
        copy = Path(scratch).resolve()
        named = [path for suite in suites for path in suite.schemas]
        named += [
            settings.file or settings.project,
            *(settings.project / name for name in (PROJECT_FILE, "pyproject.toml")),
        ]
        commit.copy_schemas(copy, {*map(_normal, named)})
        (copy / ".git").mkdir(exist_ok=True)  # The search for the project's file ends here.
        try:
            yield History(commit, copy, settings)
        except ConformanceError as error:
            message = str(error).replace(f"{copy}{os.sep}", f"{commit.ref}:").replace(str(copy), commit.ref)
            raise ConformanceError(message) from None


def _normal(path: Path) -> Path:
    return Path(os.path.normpath(path))
