"""Builds a runner for a schema, or finds that build in the cache."""

import os
import sys
import tempfile
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from msgspec import to_builtins

from conformance.formats import FORMATS
from conformance.model.causes import DOES_NOT_BUILD, NO_CODE, SCHEMA_UNSUPPORTED, UNSUPPORTED_FEATURE
from conformance.model.checks import Skip
from conformance.model.differences import Difference
from conformance.model.errors import ConformanceError
from conformance.model.schema import Compiler, Schema
from conformance.runtimes.build import templates
from conformance.runtimes.build.steps import BuildDir, UnsupportedSchemaError
from conformance.runtimes.catalog.manifest import BuildKeys, Manifest, SetupKeys
from conformance.runtimes.catalog.runner import Runner
from conformance.runtimes.catalog.sources import (
    Source,
    digest,
    read_sources,
    read_tree,
    shipped_digest,
    watched_digest,
)
from conformance.runtimes.install import cache, conda, toolchains
from conformance.runtimes.install.compilers import Compilers, find_compiler, install_compiler, is_version
from conformance.runtimes.protocol.launch import Launch
from conformance.runtimes.shipped.signs import has_code_for

_QUIET_SECONDS = 1


class BuildError(ConformanceError):
    """The runner cannot be built, whatever the schema."""


def build(
    runner: Runner, schema: Schema, compilers: Compilers | None = None, in_use: cache.Stamps | None = None
) -> Launch | Skip:
    """Gives a skip with the verdict `unsupported` if the runtime cannot take the schema.

    The folders of the cache that it needs are added to `in_use`, and verified unless they were there.
    """
    if runner.format != schema.format:
        return Skip(f"{runner.label} is a {runner.format} runtime")
    if runner.is_testee:
        return Launch(runner.label, runner.manifest.run, runner.folder, testee=True)
    in_use = {} if in_use is None else in_use
    try:
        with cache.recording(in_use):
            return _Builder(runner, compilers or Compilers({}), in_use).build(schema)
    except (ConformanceError, OSError) as error:
        raise BuildError(f"cannot build {runner.label}: {error}") from None


class _Builder:
    """One runner version with its tools at hand, and the folder that all its builds share."""

    def __init__(self, runner: Runner, compilers: Compilers, in_use: cache.Stamps) -> None:
        self.in_use = in_use
        self.runner = runner
        self.compilers = compilers
        self.manifest = manifest = runner.manifest
        self.title = f"{runner.folder.name} {runner.version}".strip()
        self.sources = read_sources(runner.folder, runner.recipes, manifest)
        self.shipped = _shipped_variable(runner)
        self.watched = watched_digest(runner.folder, manifest) | shipped_digest(runner.shipped)
        tools = {name: toolchains.find_tool(name, tool) for name, tool in manifest.tools.items()}
        inherited = [Path(entry).absolute() for entry in os.get_exec_path()]
        self.path = tuple(str(tool.parent) for tool in tools.values() if tool.parent not in inherited)
        self.variables = _variables(runner, tools, compilers)
        identities = [toolchains.identity(program) for program in (Path(sys.executable), *tools.values())]
        setup = [_keys(manifest, SetupKeys), self.variables, identities, digest(self.sources)]
        self.shared = cache.place("runners", self.title, setup)

    def build(self, schema: Schema) -> Launch | Skip:
        build_dir, exported = self._prepare("builds", schema)
        receipt = cache.once(build_dir.folder, lambda: self._make(schema, build_dir, exported), _is_receipt)
        for cause in SCHEMA_UNSUPPORTED:
            if (reason := receipt.get(cause)) is not None:
                return Skip(reason, [Difference.of(cause, "", "schema", reason)])
        self._set_up()  # The user may have deleted that part of the cache alone.
        env = (*receipt["env"].items(), ("CONFORMANCE_OPTIONS", " ".join(self.runner.options)))
        return Launch(self.runner.label, tuple(receipt["run"]), build_dir.folder, env, self.path)

    def _prepare(self, kind: str, schema: Schema) -> tuple[BuildDir, Mapping[str, Source]]:
        """Gives the folder that belongs to a schema's build, and the schema's exported files."""
        with tempfile.TemporaryDirectory() as scratch:
            description = schema.export(Path(scratch))
            exported = read_tree(Path(scratch))
        key = [self.shared, _keys(self.manifest, BuildKeys), self.shipped, self.watched, description]
        work = cache.place(kind, self.title, [*key, digest(exported)])
        variables = {"schema": description, "export": str(work / "schema"), "shipped": self.shipped}
        return self._build_dir(work, **variables), exported

    def _make(self, schema: Schema, build_dir: BuildDir, exported: Mapping[str, Source]) -> dict[str, Any]:
        if (code := self.runner.shipped) and code.files and not has_code_for(code.files, schema):
            return {NO_CODE: "its code has none of this schema's types"}
        for rule in self.manifest.unsupported:
            if templates.evaluate(rule.when, build_dir.variables):
                return {UNSUPPORTED_FEATURE: templates.render(rule.reason, build_dir.variables)}
        try:
            with _announced_if_slow(f"Building {self.title} for this schema"):
                self._compile(build_dir, exported)
        except UnsupportedSchemaError as error:
            builds = build_dir.folder.parent
            needed = {folder: stamp for folder, stamp in self.in_use.items() if folder.parent != builds}
            if folder := cache.disturbed(needed):
                raise cache.damage_error(folder) from None
            if not self.shipped:
                self._build_control()
            return {DOES_NOT_BUILD: str(error)}
        return {
            "run": templates.render_command(self.manifest.run, build_dir.variables),
            "env": templates.render_values(self.manifest.env, build_dir.variables),
        }

    def _compile(self, build_dir: BuildDir, exported: Mapping[str, Source]) -> None:
        self._set_up()
        # Builds take turns, since they may all write to one place in the shared folder, as Cargo's do.
        with cache.changing(self.shared):
            build_dir.lay_out(self.sources)
            for name, source in exported.items():
                source.write(build_dir.folder / "schema" / name)
            build_dir.perform([*self.manifest.generate, *self.manifest.build])

    def _build_control(self) -> None:
        """A schema gets the blame for a failed build only if the runner can build a plain one."""
        wire_format = FORMATS[self.runner.format]
        with tempfile.TemporaryDirectory() as scratch:
            file = Path(scratch, "control").with_suffix(wire_format.suffixes[0])
            file.write_text(wire_format.control_schema)
            build_dir, exported = self._prepare("controls", self.compilers.load(wire_format, [file], []))
        try:
            cache.once(build_dir.folder, lambda: self._compile(build_dir, exported))
        except UnsupportedSchemaError as error:
            raise ConformanceError(
                f"its recipe fails even on a plain schema, so yours is not to blame: {error}"
            ) from None

    def _set_up(self) -> None:
        def make() -> None:
            if not self.runner.installed and self.manifest.setup:
                cache.log.info("Setting up %s (first use only)", self.title)
                build_dir = self._build_dir(self.shared)
                build_dir.lay_out(self.sources)
                try:
                    build_dir.perform(self.manifest.setup)
                except UnsupportedSchemaError as error:  # No schema has a part in the setup.
                    raise ConformanceError(str(error)) from None

        cache.once(self.shared, make)

    def _build_dir(self, folder: Path, **extra: object) -> BuildDir:
        def glob(pattern: str, root: str = "") -> list[str]:
            return sorted(
                str(Path(root, path.relative_to(folder / root))) for path in (folder / root).glob(pattern)
            )

        variables = {
            "work": str(folder),
            "shared": str(self.shared),
            "glob": glob,
            "shipped": None,
            "jobs": os.cpu_count() or 1,
        }
        return BuildDir(folder, self.manifest, self.variables | variables | extra, self.path)


def _keys(manifest: Manifest, kind: type[SetupKeys]) -> Any:
    return to_builtins([getattr(manifest, key) for key in kind.__struct_fields__])


def _shipped_variable(runner: Runner) -> dict[str, Any] | None:
    """None where the code is generated in the build."""
    if not ((code := runner.shipped) and code.files):
        return None
    files = [file.relative_to(code.root).as_posix() for file in code.files]
    return {"root": str(code.root), "folder": str(code.folder), "files": files, "lock": dict(code.lock)}


def _is_receipt(made: Any) -> bool:
    match made:
        case {"run": [_, *_] as run, "env": dict(env)}:
            return all(isinstance(word, str) for word in (*run, *env.values()))
        case dict():
            return any(isinstance(made.get(cause), str) for cause in SCHEMA_UNSUPPORTED)
    return False


@contextmanager
def _announced_if_slow(message: str) -> Iterator[None]:
    timer = threading.Timer(_QUIET_SECONDS, cache.log.info, [message])
    timer.start()
    try:
        yield
    finally:
        timer.cancel()
        timer.join()


def _variables(runner: Runner, tools: Mapping[str, Path], compilers: Compilers) -> dict[str, Any]:
    """What templates know before there is a folder or a schema. Installs what is not there yet."""
    manifest = runner.manifest
    variables: dict[str, Any] = {
        **manifest.vars,
        "version": runner.version,
        "installed": runner.installed,
        "source": str(runner.folder),
        "buf_plugins": dict(runner.shipped.plugins) if runner.shipped else {},
        "python": sys.executable,
        "platform": sys.platform,
        "tools": {name: str(path) for name, path in tools.items()},
    }
    if manifest.compiler:
        compiler = _generator(runner, templates.render(manifest.compiler, variables), compilers)
        variables["compiler"] = str(compiler.path)
        variables["compiler_version"] = compiler.version
        variables["compiler_prefix"] = str(compiler.path.parent.parent)
    if manifest.packages:
        variables["prefix"] = str(conda.install(templates.render_command(manifest.packages, variables)))
    return variables


def _generator(runner: Runner, choice: str, compilers: Compilers) -> Compiler:
    name = FORMATS[runner.format].compiler.name
    if not is_version(choice):
        return find_compiler(name, str(runner.folder / choice) if "/" in choice else choice)
    # With the user's own compiler, the default runners need no network. Others may need headers too.
    if runner.installed and compilers[name].version == choice:
        return compilers[name]
    try:
        return install_compiler(name, choice)
    except conda.InstallError as error:
        raise ConformanceError(f"its code is generated by {name} {choice}; {error}") from None
