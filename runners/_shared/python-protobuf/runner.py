"""A runner on Python's protobuf, 3.20 or newer: `runner.py BACKEND DESCRIPTOR_SET`.

Generated Python code only hands a descriptor to the runtime, as this does, so there is nothing to build.
"""

import os
import sys
import warnings
from functools import partial

from google.protobuf import descriptor_pb2, descriptor_pool, message_factory, symbol_database
from google.protobuf.internal import api_implementation
from notation import parse
from protocol import serve
from walker import fill, report

ALWAYS_DETERMINISTIC = "deterministic" in os.environ.get("CONFORMANCE_OPTIONS", "").split()
HAS_FACTORY_FUNCTIONS = hasattr(message_factory, "GetMessageClass")  # Since 4.22.


def encode(message, deterministic=False):
    if deterministic or ALWAYS_DETERMINISTIC:
        return message.SerializeToString(deterministic=True)
    return message.SerializeToString()


def roundtrip(cls, data, _argument):
    return encode(cls.FromString(data)), ""


def read(cls, data, _argument):
    return report(cls.FromString(data)).encode(), ""


def build(cls, values, argument):
    return encode(fill(cls(), parse(values)), argument == b"deterministic"), ""


def deterministic(cls, data, _argument):
    return encode(cls.FromString(data), deterministic=True), ""


def merge(cls, data, argument):
    message = cls.FromString(data)
    message.MergeFrom(cls.FromString(argument))
    return encode(message), ""


def clone(cls, data, _argument):
    original, copy = cls.FromString(data), cls()
    copy.CopyFrom(original)
    return encode(copy), "equal" if copy == original else "unequal"


def size(cls, data, _argument):
    message = cls.FromString(data)
    computed = message.ByteSize()
    return encode(message), str(computed)


def reuse(cls, data, argument):
    message = cls.FromString(argument)
    message.Clear()
    message.MergeFromString(data)
    return encode(message), ""


def equal(cls, data, argument):
    return b"", "equal" if cls.FromString(data) == cls.FromString(argument) else "unequal"


def descriptor(cls, _data, _argument):
    return cls.DESCRIPTOR.file.serialized_pb, ""


def to_json(cls, data, _argument):
    from google.protobuf import json_format  # Few runs need it, and it is slow to import.

    pool = cls.DESCRIPTOR.file.pool
    return json_format.MessageToJson(cls.FromString(data), indent=None, descriptor_pool=pool).encode(), ""


def from_json(cls, data, _argument):
    from google.protobuf import json_format

    pool = cls.DESCRIPTOR.file.pool
    return encode(json_format.Parse(data, cls(), descriptor_pool=pool)), ""


OPERATIONS = {
    "roundtrip": roundtrip,
    "read": read,
    "build": build,
    "deterministic": deterministic,
    "merge": merge,
    "clone": clone,
    "size": size,
    "reuse": reuse,
    "equal": equal,
    "descriptor": descriptor,
    "to-json": to_json,
    "from-json": from_json,
}


def load(path):
    """The schema in a pool of its own, where it cannot clash with the runtime's well-known types."""
    with open(path, "rb") as file:  # noqa: PTH123 (pathlib takes longer to import than a batch to answer)
        files = descriptor_pb2.FileDescriptorSet.FromString(file.read()).file
    pool = descriptor_pool.DescriptorPool()
    for file in files:
        pool.AddSerializedFile(file.SerializeToString())
    symbol_database.Default().pool = pool  # Where `==` looks for the type of an Any.
    names = [file.name for file in files]
    if HAS_FACTORY_FUNCTIONS:  # Making the classes registers the extensions.
        message_factory.GetMessageClassesForFiles(names, pool)
    else:
        make_old_classes([pool.FindFileByName(name) for name in names])
    return pool


def make_old_classes(files):
    """As generated code does. The factory of 4.21 fails on extensions."""
    from google.protobuf.internal import builder

    for file in files:
        builder.BuildTopDescriptorsAndMessages(file, file.name, {})
    scopes = list(files) if api_implementation.Type() == "python" else []
    while scopes:
        scope = scopes.pop()
        scopes += (
            scope.nested_types if hasattr(scope, "nested_types") else scope.message_types_by_name.values()
        )
        for extension in scope.extensions_by_name.values():
            find_class(files[0].pool, extension.containing_type.full_name).RegisterExtension(extension)


def find_class(pool, name):
    try:
        found = pool.FindMessageTypeByName(name)
    except KeyError:
        return None
    if HAS_FACTORY_FUNCTIONS:
        return message_factory.GetMessageClass(found)
    return symbol_database.Default().GetSymbol(name)


def require(backend):
    if api_implementation.Type() != backend:
        sys.exit(f"protobuf runs on its {api_implementation.Type()} backend here, not on {backend}")


def run(backend, load_pool):
    require(backend)
    warnings.simplefilter("ignore")
    serve(partial(find_class, load_pool()), OPERATIONS)


def main():
    backend, schema = sys.argv[1:]
    run(backend, partial(load, schema))


if __name__ == "__main__":
    main()
