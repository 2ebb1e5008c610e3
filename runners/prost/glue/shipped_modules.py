"""Puts a project's prost files into modules by their packages, with all that their fields refer to."""

import json
import re
from functools import cache
from pathlib import Path

from excerpts import excerpt
from rust_source import ROOT, Code, cargo, crate_folder, folded, members, resolve
from shipped_crate import FOLDER
from shipped_files import only_one, read, refuse, write

_PACKAGES = f"{ROOT}::packages"
_PATH = re.compile(r"(?:::)?(?:[\w#]+::)+[\w#]+")
_ENUM = re.compile(r'^\s*#\[prost\([^]]*?enumeration\s*(?:=\s*"|\()([\w:#]+)', re.MULTILINE)
_STANDARD = ("::alloc::", "::core::", "::prost::", "::std::")
_DERIVE = re.compile(r"#\[derive\([^)]*::prost::")


def _is_data(item):
    if item.kind in ("struct", "enum"):
        return bool(_DERIVE.search(item.preamble))
    return item.header.startswith("impl ") and "fn as_str_name(" in (item.body or "")


@cache
def _data_in(file):
    return excerpt(read(file), _is_data)


@cache
def _types_in(file):
    """By their paths within the file, which start with `::`."""
    code = Code().add(_data_in(file), "", file)
    return code.structs | code.enums


def _module_of(package):
    """prost writes its modules in snake case."""
    names = (each.removeprefix("r#") for each in package.split(".") if each not in ("", "_"))
    snake = (re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", each).lower() for each in names)
    return [f"{each}_" if each in ("self", "super", "crate", "extern") else f"r#{each}" for each in snake]


def _key(name):
    """The same for a package, its module and its file, which may be `a.b.rs` or `a_b.rs`."""
    return re.sub(r"[.:]", "", folded(name))


def _referred(item):
    for member in members(item.body):
        yield from _PATH.findall(member.type)
        yield from _ENUM.findall(member.preamble)


def _find(path, files):
    """The file that declares what a path ends in, and the path of that file's module."""
    found = []
    for file in files:
        words = {folded(word) for part in file.parts for word in part.split(".")}
        for module in (path.removesuffix(inner) for inner in _types_in(file) if path.endswith(inner)):
            likeness = sum(folded(each) in words for each in module.split("::"))
            found.append(((likeness, -len(module)), file, module))
    best = [each for each in found if each[0] == max(found)[0]]
    return (only_one((file for _, file, _ in best), path), best[0][2]) if best else (None, None)


class Packages:
    def __init__(self, crate):
        self._crate = crate
        self._modules = {}
        """For each file that is needed, the path of its module."""
        self._published = []
        """The paths that lead into other crates of the registry."""
        self._aliases = {}
        self.types = {}
        """The paths of the schema's messages, by their full names."""
        self._depend_on("prost", f"={crate.version}")
        if not crate.locked:
            self._depend_on("prost_derive")
        for message in crate.schema["messages"]:
            if not message["well_known"] and (file := self._file_of(message["package"])):
                module = self._include(file, message["package"])
                wanted = folded("::".join(["", *message["path"]]))
                for inner, item in _types_in(file).items():
                    if item.kind == "struct" and folded(inner) == wanted:
                        self.types[message["full_name"]] = module + inner

    def code(self):
        code = self._crate.finish()
        code.aliases = self._aliases
        for path in self._published:  # It grows.
            if not path.startswith("::prost_types::") and path not in code.structs | code.enums:
                self._load_published(code, path)
        return code

    def _depend_on(self, name, version=""):
        """prost's other crates do not all come out with each of its releases."""
        own = self._crate.version
        self._crate.depend_on(name, version or f"{'.'.join(own.split('.')[:2])}, <={own}")

    def _file_of(self, package):
        files = [file for file in self._crate.files if _key(file.stem) == _key(package)]
        return only_one(files, f"the package {package}") if files else None

    def _include(self, file, package):
        if file not in self._modules:
            module = _module_of(package)
            self._modules[file] = "::".join([_PACKAGES, *module])
            copy = f"{self._crate.part(file)}/{file.name}"
            write(FOLDER / copy, _data_in(file))
            self._crate.include(["packages", *module], copy)
            for item in _types_in(file).values():
                if "Enumeration" in item.preamble and "fn as_str_name(" not in _data_in(file):
                    refuse(f"{file} is from a prost-build before 0.11, whose enums have no names")
                for path in _referred(item):
                    self._follow(file, self._modules[file] + item.module, path)
        return self._modules[file]

    def _follow(self, file, module, written):
        path = resolve(module, written)
        if path.startswith(_STANDARD) or path.removeprefix(self._modules[file]) in _types_in(file):
            return
        if written.startswith("super::"):
            self._follow_package(file, path, written)
            return
        name, *inner = written.removeprefix("::").split("::")
        locked = self._crate.locked.get(name, {})
        if name == "crate" or "files" in locked:
            self._aliases[path] = self._follow_own(file, written, name, inner)
        elif locked or (name == "prost_types" and not self._crate.locked):
            self._depend_on(name)
            self._aliases[path] = "::".join(["", name, *inner])
            self._published.append(self._aliases[path])
        else:
            refuse(f"{file} uses {written}, and no Cargo.lock in use takes {name} from crates.io or a folder")

    def _follow_package(self, file, path, written):
        names = path.removeprefix(f"{_PACKAGES}::").split("::")
        for count in reversed(range(len(names))):
            package = ".".join(names[:count])
            if (other := self._file_of(package)) and "::".join(["", *names[count:]]) in _types_in(other):
                self._aliases[path] = "::".join([self._include(other, package), *names[count:]])
                return
        refuse(f"{file} uses {written}, which no generated file in {self._crate.folder} declares")

    def _follow_own(self, file, written, name, inner):
        """A type from an `extern_path` into this crate, or into another of the repository."""
        files = self._crate.files if name == "crate" else map(Path, self._crate.locked[name]["files"])
        other, module = _find(written, _generated(files))
        if not other:
            place = self._crate.folder if name == "crate" else f"the crate {name}"
            refuse(f"{file} uses {written}, which no generated file in {place} declares")
        path = self._include(other, other.stem) + written.removeprefix(module)
        self._crate.add(inner[:-1], f"pub use crate{path.removeprefix(ROOT)};")
        if name != "crate":
            self._crate.add([], f"extern crate self as {name};")
        return path

    def _load_published(self, code, path):
        name = path.split("::")[1]
        if name not in self._crate.locked:
            refuse(f"it reaches {path} through another crate, and does not depend on {name} itself")
        file, module = _find(path, _generated(_published_files(self._crate.locked[name]["package"])))
        if not file:
            refuse(f"it uses {path}, which is no type that prost has generated")
        code.add(_data_in(file), module, file)
        for item in _types_in(file).values():
            paths = (resolve(module + item.module, each) for each in _referred(item))
            self._published += [each for each in paths if not each.startswith(_STANDARD)]


def _generated(files):
    return [file for file in files if _DERIVE.search(read(file))]


@cache
def _published_files(package):
    """A crate's sources, and those that its build script generates."""
    folder = crate_folder(".", package)
    output = cargo("build", "--release", f"--package={package}", "--message-format=json")
    scripts = [each for each in map(json.loads, output.splitlines()) if "out_dir" in each]
    made = [Path(each["out_dir"]) for each in scripts if f"#{package}@" in each["package_id"]]
    return [file for each in (folder, *made) for file in each.rglob("*.rs")]
