"""The runner on the code that a project ships."""

import flatbuffers
import runner
from building import build_table
from copying import values_of
from generated_code import class_of
from probing import describe_code, is_table
from project_code import find_modules
from protocol import serve


def load():
    """Gives the names of the tables that the code has."""
    describe_code(find_modules())
    return {name: name for name in runner.TABLES if is_table(class_of(name))}


def roundtrip(table, data, framing):
    if hasattr(class_of(table, "T"), "InitFromObj"):
        return runner.roundtrip(table, data, framing)
    values = values_of(table, runner.root(table, data, framing))
    builder = flatbuffers.Builder(len(data))
    return runner.finish(builder, build_table(builder, table, values), framing)


if __name__ == "__main__":
    serve(load().get, runner.OPERATIONS | {"roundtrip": roundtrip})
