"""Copies those of a project's headers that the schema needs to generated/."""

import os
import re
from pathlib import Path

from headers import enums_in, records_in, spelling
from namespaces import qualified
from shipped_files import only_one, read, refuse, shipped, write

_INCLUDE = re.compile(r'^#include "(?!flatbuffers/)(.+)"', re.MULTILINE)


def types_in(header):
    return {each.cpp for each in records_in(header)} | {qualified(*each) for each in enums_in(header)}


def needed(project):
    types = {file: types_in(read(file)) for file in project.files}
    for kind in ("tables", "structs", "unions", "enums"):
        for declared in project.schema[kind]:
            cpp = qualified(declared["namespace"], declared["short_name"])
            if found := [file for file, known in types.items() if spelling(cpp, known)]:
                yield only_one(found, declared["name"])


def included(project, header, name):
    """The project's include paths are not known, so the end of a file's path must tell."""
    if (sibling := Path(os.path.normpath(header.parent / name))) in project.files:
        return sibling
    parts = Path(name).parts
    for start in range(len(parts)):
        if found := [file for file in project.files if file.parts[start - len(parts) :] == parts[start:]]:
            return only_one(found, f"the name {name}")
    return refuse(
        f"{header} includes {name}, which is no header that flatc has generated in {project.folder}"
    )


def main():
    project = shipped()
    headers = list(dict.fromkeys(needed(project)))

    def place(file):
        return Path("generated", file.relative_to(project.root)).absolute()

    for header in headers:  # It grows.
        write(place(header), text := read(header))
        for name in _INCLUDE.findall(text):
            other = included(project, header, name)
            headers += [] if other in headers else [other]
            # A compiler looks beside the including file first.
            beside = Path(os.path.normpath(place(header).parent / name))
            if not beside.is_relative_to(Path.cwd()):
                refuse(f"{header} includes {name}, which lies outside {project.root}")
            if beside != place(other):
                write(beside, f'#include "{place(other)}"\n')


if __name__ == "__main__":
    main()
