"""Puts a project's rust-protobuf files into modules, with all that they import."""

import re
from collections import defaultdict

from excerpts import excerpt
from rust_source import ROOT, Code, folded
from shipped_crate import FOLDER
from shipped_files import only_one, read, refuse, write

_MESSAGE = re.compile(r"@@protoc_insertion_point\(message:([\w.]+)\)")
_SIBLING = re.compile(r"\bsuper::(\w+)::")
_VERSION_CHECK = re.compile(r"^const _PROTOBUF_VERSION_CHECK.*::VERSION_([\d_]+);", re.MULTILINE)


def _key(file_name, path):
    """Version 2 does not state a message's name. It names the module after the file, and joins the path."""
    return re.sub(r"\W", "", folded(file_name.rpartition("/")[2].rpartition(".")[0])), folded("".join(path))


class Modules:
    def __init__(self, crate):
        self._crate = crate
        self._texts = {}
        self.types = {}
        """The paths of the schema's messages, by their full names."""
        declared = defaultdict(dict)
        for file in crate.files:
            for path, struct in Code().add(read(file), "", file).structs.items():
                named = _MESSAGE.search(struct.preamble)
                declared[named[1] if named else _key(file.name, [struct.name])][file] = path
        for message in crate.schema["messages"]:
            name = message["full_name"]
            found = declared[name] or declared[_key(message["file"], message["path"])]
            if found and not message["well_known"]:
                file = only_one(found, name)
                self.types[name] = f"{ROOT}::{self._include(file)}{found[file]}"

    def code(self):
        crate, texts = self._crate, self._texts.values()
        features = [f"v{crate.version.partition('.')[0]}"]
        has_bytes = any("::bytes::Bytes" in text or "::protobuf::Chars" in text for text in texts)
        crate.depend_on("protobuf", f"={crate.version}", ["with-bytes"] if has_bytes else [])
        if has_bytes:
            crate.depend_on("bytes", "1")
            features.append("with-bytes")
        if "v3" in features and all("fn file_descriptor()" in text for text in texts):
            crate.depend_on("protobuf_json_mapping", f"={crate.version}")
            features.append("json")
        return crate.finish(features)

    def _include(self, file):
        part, version = self._crate.part(file.parent), self._crate.version
        if file not in self._texts:
            text = self._texts[file] = read(file)
            if (check := _VERSION_CHECK.search(text)) and (only := check[1].replace("_", ".")) != version:
                refuse(f"{file} compiles only with protobuf {only}, not with {version}")
            write(FOLDER / part / file.name, excerpt(text, lambda _: True))
            self._crate.add([part], f"pub mod {file.stem};")
            own = {file.stem, *re.findall(r"\bpub mod (\w+)", text)}
            for name in sorted(set(_SIBLING.findall(text)) - own - {"super"}):
                self._import(file, name, part)
        return f"{part}::{file.stem}"

    def _import(self, file, name, part):
        files = [each for each in self._crate.files if each.stem == name]
        if (sibling := file.with_stem(name)) in files:
            self._include(sibling)
        elif files:
            self._crate.add([part], f"pub use crate::{self._include(only_one(files, f'the module {name}'))};")
        else:
            refuse(f"{file} uses the module {name}, which is no generated file in {self._crate.folder}")
