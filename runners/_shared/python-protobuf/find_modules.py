"""A build step: `find_modules.py VERSION SHARED WELL_KNOWN...` writes modules.json, and runs no module.

That names the project's modules that declare the schema's types, and says where their imports lie.
"""

import ast
import json
import os
import sys
from functools import cache
from pathlib import Path

from distributions import modules_of_distribution
from google.protobuf import descriptor_pb2, message
from project_modules import FILES, ROOT, SHIPPED, give_up, give_up_on_copies, shown
from shipped_runner import protobuf_modules

_NOT_THE_PROJECTS = ("site-packages", "node_modules")


@cache
def syntax(file):
    try:
        return ast.parse(file.read_bytes())
    except (SyntaxError, ValueError) as error:
        sys.exit(f"cannot import {shown(file)}: {type(error).__name__}: {error}")


@cache
def descriptor(file):
    """The one that a module embeds, or None."""
    data = next(filter(None, map(_serialized_file, ast.walk(syntax(file)))), None)
    try:
        return data and descriptor_pb2.FileDescriptorProto.FromString(data)
    except message.DecodeError:
        sys.exit(f"cannot import {shown(file)}: its descriptor is damaged")


def _serialized_file(node):
    match node:
        case ast.Call(func=ast.Attribute(attr="AddSerializedFile"), args=[ast.Constant(bytes(data))]):
            return data
        case ast.keyword(arg="serialized_pb", value=ast.Constant(bytes(data))):  # Before protoc 3.19.
            return data
        case ast.keyword(arg="serialized_pb", value=ast.Call(args=[ast.Constant(str(text))])):  # Before 3.11.
            return text.encode("latin-1")
    return None


def declared(file):
    return {f"{file.package}.{each.name}".lstrip(".") for each in (*file.message_type, *file.extension)}


def wanted_modules(names):
    owners, wanted = {}, []
    for file in FILES:
        if (own := descriptor(file)) and (shared := declared(own) & names):
            for name in sorted(shared):
                if descriptor(first := owners.setdefault(name, file)) != own:
                    give_up_on_copies(name, first, file)
            wanted.append(file)
    return wanted


def project_modules():
    for parent, folders, names in os.walk(ROOT):
        folders[:] = sorted(each for each in folders if each[0] != "." and each not in _NOT_THE_PROJECTS)
        yield from (Path(parent, name) for name in sorted(names) if name.endswith("_pb2.py"))
    yield from map(Path, SHIPPED["lock"].get("modules", ()))


def generated_imports(file):
    """Each with the number of its leading dots."""
    for node in syntax(file).body:
        if isinstance(node, ast.Import | ast.ImportFrom):
            package = getattr(node, "module", None) or ""
            names = [f"{package}.{each.name}".lstrip(".") for each in node.names]
            for name in (package, *names):
                if name.endswith("_pb2"):
                    yield name, getattr(node, "level", 0)


def follow_imports(modules, wanted, version, shared):
    waiting, seen = list(wanted), set(wanted)
    while waiting:
        file = waiting.pop()
        modules.depths[file] = own.name.count("/") if (own := descriptor(file)) else 0
        for name, level in generated_imports(file):
            if not (level or modules.is_installed(name) or modules.locate(file, name)):
                others = modules_of_distribution(name, SHIPPED["lock"].get("packages", {}), version, shared)
                modules.depths = dict.fromkeys(others, 0) | modules.depths
                if not modules.locate(file, name):
                    give_up(
                        f"{shown(file)} imports {name}, which is not in the project; generate it there, "
                        "or install its package beside conformance, at the version that the project locks"
                    )
            if (other := modules.locate(file, name, level)) and other not in seen:
                seen.add(other)
                waiting.append(other)
    return seen


def main(version, shared, *well_known):
    schema = descriptor_pb2.FileDescriptorSet.FromString(Path("schema/schema.binpb").read_bytes())
    wanted = wanted_modules(
        {name for file in schema.file if file.name not in well_known for name in declared(file)}
    )
    modules = protobuf_modules(dict.fromkeys(project_modules(), 0))
    needed = follow_imports(modules, wanted, version, Path(shared))
    depths = {str(file): modules.depths[file] for file in sorted(needed)}
    found = {"wanted": [*map(str, wanted)], "depths": depths, "well_known": well_known}
    Path("modules.json").write_text(json.dumps(found))


if __name__ == "__main__":
    main(*sys.argv[1:])
