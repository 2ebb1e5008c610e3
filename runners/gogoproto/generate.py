"""Runs a plugin of gogoproto on the exported schema, and writes schema.go, which imports the code.

Each file gets a Go package, and so a run of its own. Usage: generate.py MODULE PLUGIN
"""

import re
import subprocess
import sys
from pathlib import Path

from google.protobuf import message_factory
from google.protobuf.compiler.plugin_pb2 import CodeGeneratorRequest, CodeGeneratorResponse
from google.protobuf.descriptor_pb2 import FieldDescriptorProto, FileDescriptorSet

WELL_KNOWN = "any api duration empty field_mask source_context struct timestamp type wrappers"
READY_MADE = {
    **{f"google/protobuf/{name}.proto": "types" for name in WELL_KNOWN.split()},
    "google/protobuf/descriptor.proto": "protoc-gen-gogo/descriptor",
    "google/protobuf/compiler/plugin.proto": "protoc-gen-gogo/plugin",
    "gogoproto/gogo.proto": "gogoproto",
}
"""The runtime's package for each file whose code it ships."""
CASTS = ("casttype", "castkey", "castvalue")
FROM_GO = re.compile(r"u?int(8|16|32|64)?|float(32|64)|bool|byte|rune|string|[a-z0-9/]+\.\w+")
"""The types of the language and its standard library."""
ONE_FORM = (FieldDescriptorProto.TYPE_STRING, FieldDescriptorProto.TYPE_BYTES)


def rename(files):
    """Cosmos's plugins panic unless a file lies in its package's folder. Its name never reaches the wire."""
    names = {}
    for number, file in enumerate(files):
        folder = file.package.replace(".", "/")
        if file.package == "gogoproto":
            names[file.name] = file.name = "gogoproto/gogo.proto"
        elif folder and not file.name.startswith(f"{folder}/"):
            names[file.name] = file.name = f"{folder}/file{number}/{file.name}"
        file.dependency[:] = [names.get(name, name) for name in file.dependency]


def fields_in(scope, name):
    for field in (*getattr(scope, "field", ()), *scope.extension):
        yield f"{name}.{field.name}".lstrip("."), field
    for message in getattr(scope, "message_type", None) or getattr(scope, "nested_type", ()):
        yield from fields_in(message, f"{name}.{message.name}")


def settle_own_types(file, options_class):
    """Options can name Go types that the project wrote. Those that can only be a new name are left out."""
    enums = {each.name for each in file.enum_type}
    for name, field in fields_in(file, file.package):
        options = options_class.FromString(field.options.SerializeToString())
        for option, value in options.ListFields():
            kind = option.full_name.removeprefix("gogoproto.")
            if kind in CASTS and (FROM_GO.fullmatch(value) or value in enums):
                continue
            if kind == "castrepeated" or (kind == "casttype" and field.type in ONE_FORM and "." not in value):
                options.ClearExtension(option)
                field.options.ParseFromString(options.SerializeToString())
            elif kind in (*CASTS, "customtype"):
                sys.exit(f"needs the project's code: {name} has the {kind} {value}")


def generate(request, plugin):
    done = subprocess.run([plugin], input=request.SerializeToString(), stdout=subprocess.PIPE, check=False)
    response = CodeGeneratorResponse.FromString(b"" if done.returncode else done.stdout)
    if done.returncode or response.error:
        sys.exit(response.error or done.returncode)
    return "".join(each.content for each in response.file if not each.name.endswith("_test.go"))


def main(module, plugin):
    files = FileDescriptorSet.FromString(Path("schema/schema.binpb").read_bytes()).file
    rename(files)
    own = [file for file in files if file.name not in READY_MADE]
    if any(file.package == "gogoproto" for file in files):
        options_class = message_factory.GetMessages(files)["google.protobuf.FieldOptions"]
        for file in own:
            settle_own_types(file, options_class)

    for number, file in enumerate(files):
        ready_made = READY_MADE.get(file.name)
        file.options.go_package = f"{module}/{ready_made}" if ready_made else f"runner/generated/file{number}"
    places = ",".join(f"M{file.name}={file.options.go_package}" for file in files)
    for file in own:
        request = CodeGeneratorRequest(file_to_generate=[file.name], parameter=places, proto_file=files)
        folder = Path(file.options.go_package).relative_to("runner")
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "code.pb.go").write_text(generate(request, plugin), encoding="utf-8")
    imports = sorted({f'import _ "{file.options.go_package}"\n' for file in files})
    Path("schema.go").write_text("".join(["package main\n", *imports]), encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
