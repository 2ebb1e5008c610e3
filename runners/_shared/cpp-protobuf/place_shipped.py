"""Copies those of a project's files that the schema needs to generated/, under the paths that they include.

Usage: place_shipped.py RUNTIME_INCLUDE_FOLDER
"""

import re
import sys
from collections import defaultdict
from pathlib import Path

from headers import INCLUDE, header_of
from shipped_files import only_one, read, refuse, shipped, write

_SOURCE = re.compile(r"^// (?:source: (.+)|(.+) is a deprecated file\.)$", re.MULTILINE)
_CLASS = re.compile(r"\(class_definition:([\w.]+)\)")
_EXPORT_MACRO = re.compile(r"^#define PROTOBUF_INTERNAL_EXPORT_\w+ +(\w+)", re.MULTILINE)


def by_source(files):
    """A header and its source may lie in any folders. Each states the .proto file that it is for."""
    found = defaultdict(list)
    for file in files:
        if source := _SOURCE.search(read(file)):
            name = header_of(source[1] or source[2]).removesuffix(".h") + file.suffix
            if not name.startswith("/") and ".." not in name.split("/"):
                found[name].append(file)
    return found


def needed(files, schema):
    """The headers with the schema's messages, or with its extensions."""
    messages = {each["full_name"] for each in schema["messages"] if not each["well_known"]}
    extending = {header_of(each["name"]) for each in schema["files"] if each["extensions"]}
    classes = defaultdict(dict)
    for name, copies in files.items():
        for file in copies:
            for message in messages.intersection(_CLASS.findall(read(file))):
                classes[message][file] = name
    return {*(each[only_one(each, message)] for message, each in classes.items()), *extending & files.keys()}


def main():
    project = shipped()
    files = by_source(project.files)
    headers, macros = sorted(needed(files, project.schema)), set()
    for name in headers:  # It grows.
        header = only_one(files[name], name)
        source_name = f"{name.removesuffix('.h')}.cc"
        if source_name not in files:
            refuse(f"{project.folder} lacks the .pb.cc of {header}; name a folder that holds both")
        write(Path("generated", name), text := read(header))
        write(Path("generated", source_name), read(only_one(files[source_name], source_name)))
        macros.update(_EXPORT_MACRO.findall(text))
        for included in INCLUDE.findall(text):
            if included in files:
                headers += [] if included in headers else [included]
            elif not Path(sys.argv[1], included).is_file():
                refuse(f"{header} includes {included}, which no file in {project.folder} was generated as")
    # With dllexport_decl, the project's build defines these.
    write(Path("definitions.txt"), "".join(f"{macro}=\n" for macro in sorted(macros)))


if __name__ == "__main__":
    main()
