"""Builds the runner against a project's own module, where that lies, as shipped.json describes it.

Both become modules of a workspace in this folder. So the project's requirements, replaces and checksums hold,
and Go writes nothing there. The files under overlay/ are seen as if they lay in the project's root.
"""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

HERE = Path.cwd()
OWN_GO = "1.23"
RECEIVER = re.compile(r"^func \((?:\w+ )?\*(\w+)\)", re.MULTILINE)
BUILD_TAG = re.compile(r"^//go:build (?!ignore$)(\w+)$", re.MULTILINE)
EXTENSION = re.compile(r"\.Extension(Info|Desc)\{")


def go(*arguments, workspace="off"):
    result = subprocess.run(
        ["go", *map(str, arguments)],
        env={**os.environ, "GOWORK": str(workspace)},
        stdout=subprocess.PIPE,
        encoding="utf-8",
        check=False,
    )
    if result.returncode:
        sys.exit(result.stdout or result.returncode)
    return result.stdout


def parsed(file):
    return json.loads(go(file.suffix.removeprefix("."), "edit", "-json", file))


def quoted(path):
    return json.dumps(str(path), ensure_ascii=False)


def read(file):
    return file.read_text(encoding="utf-8-sig", errors="replace")


def write(file, *lines):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
    return file


def folded(name):
    return name.replace("_", "").lower()


class Workspace:
    """The project's go.work, or its one module, with the runner's module added."""

    def __init__(self, root):
        self.home, self.used = root, [root]
        self.go_versions = [OWN_GO]
        self.required = {}
        self.replaced = {}  # By module and version. Without a version, it stands for all.
        self.overlay = {}
        candidates = (folder / "go.work" for folder in (root, *root.parents))
        if file := next(filter(Path.is_file, candidates), None):
            self._adopt(file, root)
        self.manifests = [parsed(folder / "go.mod") for folder in self.used]
        self.go_versions += [each["Go"] for each in self.manifests if "Go" in each]

    def _adopt(self, file, root):
        work = parsed(file)
        used = [(file.parent / each["DiskPath"]).resolve() for each in work["Use"] or ()]
        if root not in used:
            return
        self.home, self.used = file.parent, used
        for each in work["Replace"] or ():
            old, new = each["Old"], each["New"]
            target = " ".join(new.values()) if "Version" in new else quoted(file.parent / new["Path"])
            self.replaced[old["Path"], old.get("Version", "")] = target

    def replace(self, module, version, target):
        self.replaced = {key: value for key, value in self.replaced.items() if key[0] != module}
        self.replaced[module, ""] = target
        self.required[module] = version

    def pin(self, modules, version):
        """Runs that version of the first of the modules that the project requires."""
        required = {each["Path"] for manifest in self.manifests for each in manifest["Require"] or ()}
        module = next((each for each in modules if each in required), modules[0])
        is_plain = version.split(".")[0] in ("0", "1") or re.search(r"/v\d+$", module) or "+" in version
        tag = f"v{version}" if is_plain else f"v{version}+incompatible"
        self.replace(module, self.required.get(module, tag), f"{module} {tag}")
        return module

    def use_vendor_folder(self):
        """Gives where each vendored module came from. As replacements, they can be completed."""
        vendor, origins = self.home / "vendor", {}
        if not (vendor / "modules.txt").is_file():
            return origins
        listing = read(vendor / "modules.txt")
        own = {each["Module"]["Path"] for each in self.manifests}
        entries = re.findall(r"^# (\S+) (v\S+)(?: => (.*))?$(?:\n## .*?\bgo (\S+))?", listing, re.MULTILINE)
        for index, (module, version, replacement, language) in enumerate(entries):
            if module not in own:
                go_mod = write(HERE / f"vendored/{index}.mod", f"module {module}", f"go {language or '1.16'}")
                self.overlay[vendor / module / "go.mod"] = go_mod
                self.replace(module, version, quoted(vendor / module))
                origins[module] = replacement or f"{module} {version}"
        return origins

    def complete(self, module, origin):
        """Adds the packages of a vendored module that the project does not import, since the runner may."""
        if re.fullmatch(r"[^./]\S* v\S+", origin):
            whole = Path(json.loads(go("mod", "download", "-json", origin.replace(" ", "@")))["Dir"])
        else:
            whole = self.home / origin
        vendored = self.home / "vendor" / module
        for file in whole.rglob("*"):
            place = vendored / file.relative_to(whole)
            if file.is_file() and file.name != "go.mod" and not any(place.parent.glob("*.go")):
                self.overlay[place] = file

    def importable(self, package):
        """What is below a folder called internal is only for its neighbours, so one is added to import it."""
        parent, internal, _ = f"{package}/".rpartition("/internal/")
        if not internal:
            return package
        name = f"runner-bridge{len(self.used)}"
        write(HERE / name / "go.mod", f"module {parent}/{name}", f"go {OWN_GO}")
        write(HERE / name / "runner-glue.go", "package bridge", f'import _ "{package}"')
        self.used.append(HERE / name)
        return self.importable(f"{parent}/{name}")

    def go(self, command, *arguments):
        newest = max(self.go_versions, key=lambda each: [*map(int, re.findall(r"(?<![a-z])\d+", each))])
        requires = (f"require {module} {version}" for module, version in self.required.items())
        write(HERE / "go.mod", "module runner", f"go {OWN_GO}", *requires)
        uses = (f"use {quoted(folder)}" for folder in (HERE, *self.used))
        replaces = (f"replace {' '.join(old)} => {new}" for old, new in self.replaced.items())
        file = write(HERE / "go.work", f"go {newest}", *uses, *replaces)
        places = {str(place): str(source) for place, source in self.overlay.items()}
        overlay = write(HERE / "overlay.json", json.dumps({"Replace": places}))
        return go(command, f"-overlay={overlay}", *arguments, workspace=file)


def folders_with(types, files):
    """A program links only the packages that it needs, and two others may register the same name."""
    wanted = {*map(folded, types or ())}

    def is_needed(file):
        code = read(file)
        return EXTENSION.search(code) or not wanted.isdisjoint(map(folded, RECEIVER.findall(code)))

    return sorted({file.parent for file in files if types is None or is_needed(file)})


def tag_flags(files):
    """Code that is all behind one build tag, as vtprotobuf's `buildTag` puts it, is shipped with that tag."""
    tags = {match and match[1] for match in (BUILD_TAG.search(read(file)) for file in files)}
    return [f"-tags={tag}" for tag in tags if tag and len(tags) == 1]


def main():
    request = json.loads(read(HERE / "shipped.json"))
    shipped, modules = request["shipped"], request["modules"]
    root = Path(shipped["root"]).resolve()
    if not (root / "go.mod").is_file():
        sys.exit(
            f"error: the Go code in {shipped['folder']} is in no module: it has no go.mod at or above it"
        )

    workspace = Workspace(root)
    vendored = workspace.use_vendor_folder()
    if not shipped["lock"]:  # The user named the version.
        vendored.pop(workspace.pin(modules, request["version"]), None)
    imported = "".join(map(read, HERE.glob("*.go")))
    for module, origin in vendored.items():
        if re.search(f'"{re.escape(module)}["/]', imported):
            workspace.complete(module, origin)

    if locked := shipped["lock"].get("selected"):
        module = shipped["lock"]["module"]
        if (selected := workspace.go("list", "-m", "-f", "{{.Version}}", module).strip()) != locked:
            sys.exit(f"error: the Go code in {root} needs {module} {selected}, not {locked}; run go mod tidy")

    files = [root / name for name in shipped["files"]]
    imports, tags = [], tag_flags(files)
    if folders := folders_with(request["types"], files):
        libraries = '{{if and .GoFiles (ne .Name "main")}}{{.ImportPath}}{{end}}'
        packages = workspace.go("list", *tags, "-e", "-find", "-f", libraries, *folders).split()
        imports = [f'import _ "{workspace.importable(package)}"' for package in packages]
    write(HERE / "shipped.go", "package main", *imports)
    added = HERE / "overlay"
    workspace.overlay |= {root / file.relative_to(added): file for file in added.rglob("*.go")}
    workspace.go("build", *tags, "-ldflags=-s -w", "-o", "runner", ".")


if __name__ == "__main__":
    main()
