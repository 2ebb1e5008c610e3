"""Leaves out of generated Rust what needs other crates and has no part in the wire format.

That is service stubs, and the derives and attributes that a project has added. The rest stays on its line.
"""

import re

from rust_source import ATTRIBUTE, COMMENT, STRING, items

_MARKS = re.compile(rf"{STRING}|{COMMENT}|{ATTRIBUTE}", re.DOTALL)
_KEPT_ATTRIBUTES = {"allow", "default", "inline", "prost", "repr"}
_STANDARD_DERIVES = {"Clone", "Copy", "Debug", "Default", "Eq", "Hash", "Ord", "PartialEq", "PartialOrd"}


def excerpt(text, keeps):
    """Of the modules, and of the items that `keeps` accepts."""
    parts, is_kept = [], False
    for item in items(text, ""):
        if item.header:  # Otherwise it is the semicolon after the braces of the item before it.
            is_kept = keeps(item)
        if item.kind == "mod" and item.body is not None:
            opening = item.source.removesuffix(f"{item.body}}}")
            parts.append(f"{_blank(item.preamble)}{opening}{excerpt(item.body, keeps)}}}")
        elif is_kept:
            parts.append(_MARKS.sub(_own_part, item.preamble + item.source))
        else:
            parts.append(_blank(item.preamble + item.source))
    return "".join(parts) + "\n" * (text.count("\n") - sum(part.count("\n") for part in parts))


def _own_part(mark):
    text = mark[0]
    attribute = re.match(r"#\[\s*([\w:]+)", text)
    if not text.startswith("#") or (attribute and attribute[1] in _KEPT_ATTRIBUTES):
        return text
    if attribute and attribute[1] == "derive":
        names = re.findall(r"[\w:]+", text)[1:]
        kept = [name for name in names if name in _STANDARD_DERIVES or name.startswith("::prost::")]
        return f"#[derive({', '.join(kept)})]{_blank(text)}"
    return _blank(text)


def _blank(text):
    return "\n" * text.count("\n")
