"""Makes runners of the labels `NAME:DIR` and `shipped`."""

import os
from collections.abc import Container, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from conformance.model.errors import ConformanceError
from conformance.model.labels import Label
from conformance.repository import own_files
from conformance.runtimes.catalog.definition import MANIFEST, Definition
from conformance.runtimes.catalog.manifest import VERSION, version_key
from conformance.runtimes.catalog.runner import Runner, ShippedCode
from conformance.runtimes.catalog.selection import (
    check_options,
    definitions,
    find_definition,
    installed_version,
    resolve_version,
    select_runners,
)
from conformance.runtimes.shipped.discovery import Found, Repository, ecosystem_of, shipped_table
from conformance.runtimes.shipped.locks.ecosystem import Lock, Question, UnknownVersionError
from conformance.runtimes.shipped.signs import Headers, named


class ShippedRunners:
    def __init__(self, project: Path, top: Path, folders: Sequence[Path]) -> None:
        """Labels name folders as seen from `project`. `folders` hold the project's own runners."""
        self._project = project
        self._folders = folders
        self._repository = Repository(top)

    def discover(self) -> list[tuple[Label, Found]]:
        """A label names a whole project, so that it takes in code that is added later."""
        return [
            (Label(self._for_locked_version(name, each), folder=self._folder_of(each)), each)
            for name, each in self._repository.discover(definitions(self._folders))
            if each.folder.is_relative_to(self._project)
        ]

    def untested(self) -> list[str]:
        """The generated code that no runner takes."""
        return [f"the {title} code in {self._shown(folder)}" for title, folder in self._repository.foreign()]

    def all(self, formats: Container[str], named: Sequence[Runner]) -> list[Runner]:
        """A runner that was `named` for a project, say with a version, takes the place of the one found."""
        taken = {(each.folder, each.shipped.root) for each in named if each.shipped}
        runners = []
        for label, found in self.discover():
            definition, _ = find_definition(label.runner, self._folders)
            if (definition.folder, found.root) in taken or definition.manifest.format not in formats:
                continue
            try:
                runner, refusal = self._runner(label, definition, (), found), ""
            except UnknownVersionError as error:
                runner = select_runners([label.runner], self._folders)[0]
                runner, refusal = replace(runner, name=label.name, label=str(label)), str(error)
            code = runner.shipped or ShippedCode(found.folder, found.root, found.files, "")
            runners.append(replace(runner, shipped=replace(code, is_found=True, refusal=refusal)))
        return runners

    def select(self, text: str) -> Runner:
        label = Label.parse(text)
        definition, options = find_definition(label.runner, self._folders)
        if not definition.manifest.shipped:
            raise ConformanceError(f"{text}: {definition.folder / MANIFEST} has no [shipped] table")
        if not label.folder:
            raise ConformanceError(f"{text}: name a folder after the colon; . is this one")
        folder = Path(os.path.normpath(self._project / Path(label.folder).expanduser()))
        return self._runner(label, definition, options, self._only_project(label, folder, definition))

    def _folder_of(self, found: Found) -> str:
        return self._shown(found.root) if found.root.is_relative_to(self._project) else "."

    def _for_locked_version(self, name: str, found: Found) -> str:
        definition, _ = find_definition(name, self._folders)
        for version, other in shipped_table(definition).before.items():
            with suppress(ConformanceError):  # Whoever asks for the version is told.
                lock = ecosystem_of(definition).lock(self._question(definition, found))
                if version_key(lock.version) < version_key(version):
                    return other
        return name

    def _only_project(self, label: Label, folder: Path, definition: Definition) -> Found:
        """A project that is nested in the folder's own has its own version, and so needs its own label."""
        found = self._repository.within(folder, definition)
        found = [each for each in found if folder.is_relative_to(each.root)] or found
        if len(found) > 1:
            labels = ",".join(str(label._replace(folder=self._folder_of(each))) for each in found)
            raise ConformanceError(f"{label}: it holds several projects; name each, as in {labels}")
        if found:
            return found[0]
        if not folder.is_dir():
            raise ConformanceError(f"{label}: {folder}: no such folder")
        others = [str(other) for other, each in self.discover() if each.folder.is_relative_to(folder)]
        hint = f"; it has code for {', '.join(others)}" if others else ""
        raise ConformanceError(f"{label}: {folder} holds no code that {label.runner} generated{hint}")

    def _runner(self, label: Label, definition: Definition, options: tuple[str, ...], found: Found) -> Runner:
        manifest, reads = definition.manifest, shipped_table(definition).reads
        untested = []
        if label.version is None:
            lock = self._lock(label, definition, found)
            version, inputs, facts = lock.version, [lock.file, *lock.inputs], lock.facts
            origin = f"on {version}, as {self._shown(lock.file)} says"
        else:
            version, inputs, facts = resolve_version(str(label), label.version, manifest), [], {}
            origin = f"on {version}"
            with suppress(ConformanceError):
                lock = ecosystem_of(definition).lock(self._question(definition, found))
                inputs += lock.inputs  # The build may still read what the lock leads to.
                if lock.version != version:
                    untested.append(f"{label.name} on {lock.version}, which {self._shown(lock.file)} locks")
        check_options(str(label), options, manifest, version)
        if found.generated_by:
            origin = (
                f"generated here, since {self._shown(found.generated_by)} does so at build time; {origin}"
            )
            untested.append(
                f"the code that {self._shown(found.generated_by)} generates (fresh code stood in)"
            )
        else:
            origin = f"{len(found.files):,} generated file{'s' * (len(found.files) != 1)}, {origin}"
            if reads:
                inputs += named(reads, own_files(found.root, with_ignored=True))
        plugins = {each.name: {"options": each.options, "version": each.version} for each in found.plugins}
        return Runner(
            name=label.name,
            label=str(label),
            version=version,
            folder=definition.folder,
            manifest=definition.of_version(version, options, is_shipped=bool(found.files)),
            recipes=definition.recipes,
            installed=bool(manifest.installed) and installed_version(definition) == version,
            options=options,
            shipped=ShippedCode(
                found.folder,
                found.root,
                found.files,
                origin,
                tuple(inputs),
                facts,
                plugins,
                untested=", ".join(untested),
            ),
        )

    def _lock(self, label: Label, definition: Definition, found: Found) -> Lock:
        ecosystem = ecosystem_of(definition)
        question = self._question(definition, found)
        try:
            lock = ecosystem.lock(question)
            if not VERSION.fullmatch(lock.version):
                raise UnknownVersionError(f"{lock.file} gives {lock.version!r}, which is no version")
        except UnknownVersionError as error:
            stamp = ecosystem.stamp(question)
            raise UnknownVersionError(
                f"{label}: cannot tell which version of {question.runtime[0]} it runs on: {error}. "
                f"Name one, as in {label._replace(version=stamp or 'VERSION')}"
            ) from None
        return lock

    def _question(self, definition: Definition, found: Found) -> Question:
        shipped, tools = shipped_table(definition), definition.manifest.tools
        runtime = Headers().runtimes(shipped.code, found.files) or shipped.runtime
        return Question(found.root, self._repository.top, found.files, runtime, tools)

    def _shown(self, path: Path) -> str:
        return Path(os.path.relpath(path, self._project)).as_posix()
