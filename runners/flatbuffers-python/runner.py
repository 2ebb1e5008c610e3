"""A runner on the flatbuffers package and the code that flatc wrote into tested/."""

from importlib import import_module

import flatbuffers
from protocol import serve
from tables import CLASSES

SIZE_PREFIX_BYTES = 4


def find_classes(table):
    """The class that reads the table in a buffer, and the class of its object."""
    if name := CLASSES.get(table):
        module = import_module(f"tested.{name}")
        return getattr(module, name), getattr(module, f"{name}T")
    return None


def roundtrip(classes, data, framing):
    reader, objects = classes
    size_prefixed, identifier = framing[0], framing[1:] or None
    unpacked = objects.InitFromObj(reader.GetRootAs(data, SIZE_PREFIX_BYTES if size_prefixed else 0))
    builder = flatbuffers.Builder(len(data))
    finish = builder.FinishSizePrefixed if size_prefixed else builder.Finish
    finish(unpacked.Pack(builder), identifier)
    return builder.Output(), ""


if __name__ == "__main__":
    serve(find_classes, {"roundtrip": roundtrip})
