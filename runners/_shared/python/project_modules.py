"""Imports a project's generated modules where they lie, and nothing else of the project.

No `__init__.py` runs, since that may need all of the project's dependencies. No bytecode is written, and no
installed copy of the project can stand in for its files.
"""

import builtins
import json
import os
import sys
from functools import cache, partial
from pathlib import Path
from types import ModuleType

SHIPPED = json.loads(Path("shipped.json").read_bytes())
ROOT = Path(SHIPPED["root"])
FILES = [ROOT / name for name in SHIPPED["files"]]

_LIBRARIES = {*sys.stdlib_module_names, "numpy"}


def shown(file):
    return file.relative_to(ROOT) if file.is_relative_to(ROOT) else file


def give_up(reason):
    """Ends a build with one sentence for the user."""
    sys.exit(f"cannot check: {reason}")


def give_up_on_copies(name, first, second):
    give_up(f"{shown(first)} and {shown(second)} hold different code for {name}; name the folder of one")


class Modules:
    def __init__(self, depths, runtime, is_generated):
        """`depths` has the known files, each with the number of packages that its generator put it in.

        What lies in the package `runtime` always comes from the installed one.
        """
        self.depths = depths
        self._runtime = runtime
        self._is_generated = is_generated
        self._loaded = {}
        self._imported = cache(self._imported)  # Accessors import their classes at each call.

    def load(self, file):
        if file not in self._loaded:
            module = self._loaded[file] = ModuleType(file.stem)
            module.__file__ = str(file)
            module.__builtins__ = vars(builtins) | {"__import__": partial(self._import, file)}
            try:
                exec(compile(file.read_bytes(), file, "exec"), vars(module))
            except Exception as error:  # A runtime refuses code with many kinds of exception.
                said = " ".join(str(error).split())
                sys.exit(f"cannot import {shown(file)}: {type(error).__name__}: {said}")
        return self._loaded[file]

    def locate(self, importer, name, level=0):
        """The file that an import means, or None. Nobody has told us the project's sys.path."""
        if not name or (not level and self.is_installed(name)):
            return None
        path = name.replace(".", "/") + ".py"
        above = importer.parents
        if level:
            folders = above[level - 1 : level]
        else:
            depth = self.depths.get(importer, 0)
            folders = [*above[depth : depth + 1], *(each for each in above if each.is_relative_to(ROOT))]
        if found := next((each / path for each in folders if self._is_generated(each / path)), None):
            return found
        others = [] if level else [each for each in self.depths if str(each).endswith(f"/{path}")]
        return max(others, key=lambda each: len(os.path.commonpath([each, importer])), default=None)

    def is_installed(self, name):
        return f"{name}.".startswith(f"{self._runtime}.") or name in _LIBRARIES

    def _import(self, importer, name, _globals=None, _locals=None, fromlist=(), level=0):
        return self._imported(importer, name, tuple(fromlist or ()), level)

    def _imported(self, importer, name, fromlist, level):
        if file := self.locate(importer, name, level):
            module = self.load(file)
            return (
                module if fromlist or "." not in name else _Package(self, importer, name.partition(".")[0], 0)
            )
        if any(self.locate(importer, f"{name}.{each}".lstrip("."), level) for each in fromlist):
            return _Package(self, importer, name, level)
        if level or not self.is_installed(name):
            raise ModuleNotFoundError(f"No module named {'.' * level + (name or fromlist[0])!r}")
        return builtins.__import__(name, fromlist=fromlist)


class _Package:
    """Stands for a package, and has only its modules."""

    def __init__(self, modules, importer, name, level):
        self.__place = modules, importer, name, level

    def __getattr__(self, own):
        modules, importer, name, level = self.__place
        name = f"{name}.{own}".lstrip(".")
        file = modules.locate(importer, name, level)
        member = modules.load(file) if file else _Package(modules, importer, name, level)
        setattr(self, own, member)
        return member
