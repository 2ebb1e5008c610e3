"""A runner on the flatbuffers package and the code that flatc wrote into generated/."""

import flatbuffers
from building import build_table
from generated_code import DECLARED, SCHEMA, class_of, find, module_of, use_generated_names
from notation import parse
from protocol import serve
from reading import report

SIZE_PREFIX_BYTES = 4
TABLES = {table["name"]: table["name"] for table in SCHEMA["tables"]}


def import_all():
    use_generated_names()
    for name in DECLARED:
        module_of(name)


def root(table, data, framing):
    cls = class_of(table)
    get = getattr(cls, "GetRootAs", None) or getattr(cls, f"GetRootAs{cls.__name__}")  # Before flatc 2.0.
    return get(data, SIZE_PREFIX_BYTES if framing[0] else 0)


def finish(builder, offset, framing):
    (builder.FinishSizePrefixed if framing[0] else builder.Finish)(offset, framing[1:] or None)
    return builder.Output(), ""


def roundtrip(table, data, framing):
    unpacked = class_of(table, "T").InitFromObj(root(table, data, framing))
    builder = flatbuffers.Builder(len(data))
    return finish(builder, unpacked.Pack(builder), framing)


def read(table, data, framing):
    return report(table, root(table, data, framing)).encode(), ""


def build(table, values, framing):
    builder = flatbuffers.Builder(len(values))
    return finish(builder, build_table(builder, table, parse(values)), framing)


def identifier(table, data, _framing):
    """Python has no generated finish function, so the identifier is the constant in the test for it."""
    cls = class_of(table)
    if has_identifier := find(cls, f"{cls.__name__}BufferHasIdentifier"):
        own = next(each for each in has_identifier.__code__.co_consts if isinstance(each, bytes))
        return own, "accepted" if has_identifier(data, 0) else "refused"
    is_from_1_12_on = hasattr(cls, "GetRootAs") or hasattr(module_of(table), "import_numpy")
    return b"", "" if is_from_1_12_on else "too-old"


OPERATIONS = {"roundtrip": roundtrip, "read": read, "build": build, "identifier": identifier}


def main():
    use_generated_names()
    serve(TABLES.get, OPERATIONS)
