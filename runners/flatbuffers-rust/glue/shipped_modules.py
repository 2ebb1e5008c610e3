"""Puts a project's flatc files into modules. Each is a single file, or the root of a tree of modules."""

import re
from functools import cache

from excerpts import excerpt
from rust_source import ROOT, Code, folded, items
from shipped_crate import FOLDER
from shipped_files import only_one, read, refuse, write

_IMPORT = re.compile(r"^\s*use (?:crate|super)::((?:\w+::)*)(\w+_generated)::\*;", re.MULTILINE)
_LEAF = re.compile(r"^use super::\*;", re.MULTILINE)


def _without_serde(file):
    return excerpt(read(file), lambda item: not re.search(r"\b(serde|Serialize)\b", item.header))


def _leaves(text, folder, module=()):
    """The files that a tree's root declares, each with the module that exports its types."""
    for item in items(text, ""):
        if item.kind == "mod" and item.body is None:
            yield folder / f"{item.name}.rs", module
        elif item.kind == "mod":
            yield from _leaves(item.body, folder / item.name, (*module, item.name))


@cache
def _files_of(root):
    return dict([(root, ()), *_leaves(read(root), root.parent)])


class Modules:
    def __init__(self, crate):
        self._crate = crate
        self.roots = {}
        """For each file that is needed, the module in which its namespaces lie."""
        roots = [file for file in crate.files if not _LEAF.search(read(file))]
        if not roots:
            refuse(f"{crate.folder} lacks the mod.rs that flatc writes at the root of its tree of modules")
        types = {root: self._types_in(root) for root in roots}
        for kind in ("tables", "structs", "enums", "unions"):
            for declared in crate.schema[kind]:
                path = folded("::".join([*declared["namespace"], declared["short_name"]]))
                if found := [root for root in roots if path in types[root]]:
                    self._include(only_one(found, declared["name"]))

    def code(self):
        self._crate.depend_on("flatbuffers", f"={self._crate.version}")
        return self._crate.finish()

    def _types_in(self, root):
        code = Code()
        for file, module in _files_of(root).items():
            if file not in self._crate.files:
                refuse(f"{root} declares {file}, which is no file that flatc has generated")
            if file != root or len(_files_of(root)) == 1:
                code.add(read(file), "::".join(["", *module]), file)
        return {folded(path).removeprefix("::") for path in code.structs}

    def _include(self, root):
        if root not in self.roots:
            part = self._crate.part(root)
            self.roots[root] = f"{ROOT}::{part}"
            self._crate.include([part], f"{part}/{root.name}")
            for file in _files_of(root):
                write(FOLDER / part / file.relative_to(root.parent), _without_serde(file))
            for prefix, name in _IMPORT.findall(read(root)):
                module = self._include(self._imported(root, name)).removeprefix(ROOT)
                self._crate.add(prefix.split("::")[:-1], f"pub use crate{module} as {name};")
        return self.roots[root]

    def _imported(self, root, name):
        if (sibling := root.with_stem(name)) in self._crate.files:
            return sibling
        if files := [file for file in self._crate.files if file.stem == name]:
            return only_one(files, f"the module {name}")
        return refuse(f"{root} uses the module {name}, which is no generated file in {self._crate.folder}")
