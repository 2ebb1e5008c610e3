"""Finds the declarations in generated Rust. The language has no reflection, so glue is written from these."""

import json
import re
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

ROOT = "crate::generated"
STRING = r'\br#".*?"#|"(?:[^"\\]|\\.)*+"'
COMMENT = r"//[^\n]*|/\*.*?\*/"
_BRACKETS = rf'\[(?:{STRING}|[^"\]])*+\]'
ATTRIBUTE = rf'#!?\[(?:{STRING}|{_BRACKETS}|[^"\]])*+\]'
_PREAMBLE = re.compile(rf"(?:\s+|{COMMENT}|{ATTRIBUTE})*+", re.DOTALL)
_ITEM_MARKS = re.compile(rf"{STRING}|{COMMENT}|[][(){{}};]", re.DOTALL)
_MEMBER_MARKS = re.compile(rf"{STRING}|{COMMENT}|[][()<>,]", re.DOTALL)
_DECLARATION = re.compile(
    r"(?P<public>pub\s+)?(?:unsafe\s+)?(?P<kind>mod|struct|enum|fn|const)\s+(?P<name>[\w#]+)"
)
_INHERENT_IMPL = re.compile(r"impl(?:<[^>]*>)?\s+(?P<name>[\w#]+)(?:<[^>]*>)?")
_INCLUDE = re.compile(r'include!\("(?P<file>[^"]+)"\)')


class Item(NamedTuple):
    """A declaration. Its preamble is the comments and attributes before it, and its body is in braces."""

    module: str
    kind: str
    name: str
    preamble: str
    header: str
    body: str
    source: str
    """All of it but the preamble, as it is written."""

    @property
    def path(self):
        return f"{self.module}::{self.name}"


class Member(NamedTuple):
    """A field of a struct, a variant of an enum, or a parameter."""

    name: str
    type: str
    preamble: str


class Code:
    """The public declarations of some modules, by their paths."""

    def __init__(self):
        self.structs, self.enums, self.constants, self.functions = {}, {}, {}, {}
        self.aliases = {}
        """The paths of declarations, by the other paths that lead to them."""
        self._impls = {}

    def load(self, file, module):
        """Reads a file, and those of the modules that it declares."""
        return self.add(file.read_text(encoding="utf-8"), module, file)

    def add(self, text, module, file):
        self._add(text, module, file, file.parent if file.name == "mod.rs" else file.with_suffix(""))
        return self

    def methods(self, item):
        """A type's own public functions, in their order."""
        found = (each for body in self._impls.get(item.path, ()) for each in items(body, item.path))
        return {each.name: each for each in found if each.kind == "fn" and each.header.startswith("pub ")}

    def _add(self, text, module, file, folder):
        kinds = {"struct": self.structs, "enum": self.enums, "const": self.constants, "fn": self.functions}
        for item in items(text, module):
            is_public = item.header.startswith("pub ")
            if item.kind == "mod":
                # Generators export all of a private module from the one around it.
                self._add_module(item, item.path if is_public else module, file, folder)
            elif item.kind and is_public:
                kinds[item.kind][item.path] = item
            elif impl := _INHERENT_IMPL.fullmatch(item.header):
                self._impls.setdefault(f"{module}::{impl['name']}", []).append(item.body)
            elif include := _INCLUDE.fullmatch(item.header):
                included = file.parent / include["file"]
                self._add(included.read_text(encoding="utf-8"), module, included, folder)
            elif item.header.endswith("bitflags!"):
                self._add(item.body, module, file, folder)

    def _add_module(self, item, module, file, folder):
        inner = folder / item.name.removeprefix("r#")
        if item.body is not None:
            self._add(item.body, module, file, inner)
        else:
            self.load(inner / "mod.rs" if (inner / "mod.rs").exists() else inner.with_suffix(".rs"), module)


def items(text, module):
    position = 0
    while (start := _PREAMBLE.match(text, position).end()) < len(text):
        opening, end = _extent(text, start)
        header = " ".join(text[start : end if opening is None else opening].split())
        body = None if opening is None else text[opening + 1 : end]
        declared = _DECLARATION.match(header)
        kind, name = (declared["kind"], declared["name"]) if declared else ("", "")
        yield Item(module, kind, name, text[position:start], header, body, text[start : end + 1])
        position = min(end + 1, len(text))


def _extent(text, start):
    """Where an item's braces open, if it has any, and where its last character is."""
    depth, opening = 0, None
    for mark in _ITEM_MARKS.finditer(text, start):
        sign = mark[0]
        if sign == "{" and depth == 0:
            opening = mark.start()
        depth += (sign in "{[(") - (sign in "}])")
        if depth == 0 and sign in "};":
            return opening, mark.start()
    return None, len(text)


def members(text):
    """Of a body, or of a list of parameters."""
    found, position, text = [], 0, text or ""
    while (start := _PREAMBLE.match(text, position).end()) < len(text):
        end = _next_comma(text, start)
        name, rest = re.match(r"(?:pub\s+)?([\w#]*)(.*)", text[start:end], re.DOTALL).groups()
        type_ = " ".join(rest.strip().removeprefix(":").split())
        found.append(Member(name, type_, text[position:start]))
        position = min(end + 1, len(text))
    return found


def _next_comma(text, start):
    depth = 0
    for mark in _MEMBER_MARKS.finditer(text, start):
        depth += (mark[0] in "[(<") - (mark[0] in "])>")
        if depth == 0 and mark[0] == ",":
            return mark.start()
    return len(text)


def resolve(module, path):
    """The whole path of what is called `path` in that module."""
    if path.startswith("::"):
        return path
    if path.startswith("crate::"):
        return (ROOT if module.startswith(ROOT) else f"::{module.split('::')[1]}") + path.removeprefix(
            "crate"
        )
    while path.startswith("super::"):
        module, path = module.rpartition("::")[0], path.removeprefix("super::")
    return f"{module}::{path}"


def folded(name):
    """Generators change the case of a name, and its underscores."""
    return name.replace("r#", "").replace("_", "").lower()


def crate_folder(project, name):
    """Where Cargo keeps the sources of a crate that the project depends on."""
    packages = json.loads(cargo("metadata", "--format-version=1", "--locked", cwd=project))["packages"]
    return next(Path(each["manifest_path"]).parent / "src" for each in packages if each["name"] == name)


def cargo(*arguments, cwd="."):
    command = ["env", "-u", "CARGO_BUILD_TARGET", "cargo", *arguments]
    done = subprocess.run(command, cwd=cwd, stdout=subprocess.PIPE, text=True, check=False)
    if done.returncode:
        sys.exit(done.returncode)
    return done.stdout
