"""Schemas whose generated values have known sizes, and large ones."""

from pathlib import Path

_FIELDS = (
    ("int32", "int"),
    ("string", "string"),
    ("double", "double"),
    ("repeated uint64", "[ulong]"),
    ("bool", "bool"),
    ("bytes", "[ubyte]"),
    ("sint64", "long"),
    ("float", "float"),
    ("repeated string", "[string]"),
)


def proto(path: str, types: int = 1, padding: int = 0) -> Path:
    """Each type refers to the one before. Every `padding` is one more required message in `T0`."""

    def fields(label: str) -> str:
        return " ".join(
            f"{'' if 'repeated' in kind else label} {kind} f{n} = {n};"
            for n, (kind, _) in enumerate(_FIELDS, 1)
        )

    parts = " ".join(f"required Part p{n} = {20 + n};" for n in range(padding))
    lines = ['syntax = "proto2";', f"message Part {{ {fields('optional')} }}"]
    for n in range(types):
        nested = f"optional Part part = 10; repeated Part parts = 11; optional T{max(n - 1, 0)} other = 12;"
        lines.append(f"message T{n} {{ {fields('optional')} {nested} }}")
    lines.append(f"message Wide {{ optional int32 id = 1; {parts} }}")
    Path(path).write_text("\n".join(lines))
    return Path(path)


def fbs(path: str, types: int = 1) -> Path:
    fields = " ".join(f"f{n}: {kind};" for n, (_, kind) in enumerate(_FIELDS, 1))
    lines = [f"table Part {{ {fields} }}"]
    lines += [
        f"table T{n} {{ {fields} part: Part; parts: [Part]; other: T{max(n - 1, 0)}; }}" for n in range(types)
    ]
    Path(path).write_text("\n".join([*lines, "root_type T0;"]))
    return Path(path)
