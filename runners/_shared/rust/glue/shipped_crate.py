"""Makes a library crate of a project's generated files, which the runner then sees as `generated`.

The project's own crate is not built: its build script may write files, and its modules may be private.
"""

import json
import shutil
from pathlib import Path

from rust_source import ROOT, Code, cargo
from shipped_files import write

FOLDER = Path("shipped")
_RUNNER = """\
package = { name = "runner", version = "0.0.0", edition = "2021" }
workspace = {}

[dependencies.shipped]
path = "shipped"
"""
# Later editions refuse the code of old generators, and no generator needs them.
_LIBRARY = """\
package = { name = "shipped", version = "0.0.0", edition = "2018" }
lib.path = "mod.rs"
"""


class Crate:
    def __init__(self, project):
        self.version, self.schema = project.version, project.schema
        self.folder, self.files = project.folder, project.files
        self.locked = project.lock.get("crates", {})
        """The project's dependencies. Each has the keys of a Cargo.toml, or else its `files`."""
        self._lock_file = project.lock.get("file")
        self._dependencies = {}
        self._modules = {}
        self._parts = {}

    def depend_on(self, name, version, features=()):
        """On the version that the project locks, if it does."""
        declared = self.locked.get(name, {})
        if "version" not in declared:
            declared = {"package": name.replace("_", "-"), "version": version, "features": []}
        self._dependencies[name] = declared | {"features": [*declared["features"], *features]}

    def part(self, key):
        """A name for a folder or a module, which nothing of the project's has."""
        return self._parts.setdefault(key, f"part{len(self._parts)}")

    def include(self, module, file):
        self.add(module, f"include!({json.dumps(file, ensure_ascii=False)});")

    def add(self, module, line):
        """Puts a line into the module with that path, which is a list of names."""
        inner = self._modules
        for name in module:
            inner = inner.setdefault(name, {})
        inner[line] = None

    def finish(self, features=()):
        """Gives the declarations of the crate."""
        dependencies = "".join(
            _table(f"dependencies.{name}", keys) for name, keys in self._dependencies.items()
        )
        switches = _table("features", {"default": features} | {each: [] for each in features})
        write(Path("Cargo.toml"), _RUNNER + dependencies + switches)
        write(FOLDER / "Cargo.toml", _LIBRARY + dependencies)
        write(FOLDER / "mod.rs", f"#![allow(warnings)]\nextern crate alloc;\n{_modules(self._modules)}")
        write(Path("src/generated/mod.rs"), "pub use ::shipped::*;\n")
        if self._lock_file:  # Cargo keeps the versions that it finds there, and drops what is not needed.
            shutil.copyfile(self._lock_file, "Cargo.lock")
        cargo("fetch")
        return Code().load(FOLDER / "mod.rs", ROOT)


def _table(name, keys):
    return f"[{name}]\n" + "".join(f"{key} = {json.dumps(value)}\n" for key, value in keys.items())


def _modules(tree):
    return "".join(
        f"{key}\n" if inner is None else f"pub mod {key} {{\n{_modules(inner)}}}\n"
        for key, inner in tree.items()
    )
