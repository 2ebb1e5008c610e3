"""The published canonical forms. Each is a layout and what it forbids; all forbid unknown fields."""

from collections.abc import Callable
from typing import NamedTuple

from conformance.formats.protobuf.dialect import PROTOC, Layout
from conformance.formats.protobuf.shapes import Shape

_LINK = {1: "bytes", 2: "string", 3: "uint64"}


class Rules(NamedTuple):
    name: str
    layout: Layout
    covers: Callable[[Shape], bool] = lambda _: True
    scope: str = ""
    """The types that it covers, in words."""
    forbids_maps: bool = False
    unchecked: str = ""
    """Its rules about content, which no choice of encoding can meet or break."""


class _LinksFirst(Layout):
    def ranks(self, shape: Shape) -> dict[int, int]:
        return {2: 0, 1: 1} if _is_node(shape) else super().ranks(shape)


def _optional_kinds(shape: Shape) -> dict[int, str]:
    return {n: field.kind for n, field in shape.fields.items() if not (field.implicit or field.repeated)}


def _is_link(shape: Shape) -> bool:
    return len(shape.fields) == len(_LINK) and _optional_kinds(shape) == _LINK


def _is_node(shape: Shape) -> bool:
    if shape.fields.keys() != {1, 2} or _optional_kinds(shape) != {1: "bytes"}:
        return False
    links = shape.fields[2]
    return links.repeated and links.kind == "message" and _is_link(links.shape)


RULES = {
    rules.name: rules
    for rules in (
        Rules(
            "adr-027",
            Layout(packing="always"),
            covers=lambda shape: shape.proto3,
            scope="proto3 messages",
            forbids_maps=True,
        ),
        Rules("bazel", PROTOC, unchecked="that lists are sorted and their names unique"),
        Rules(
            "dag-pb",
            _LinksFirst(),
            covers=lambda shape: _is_node(shape) or _is_link(shape),
            scope="PBNode and PBLink, with the optional fields of its specification",
            unchecked="that links are sorted, with unique names and a CID each",
        ),
    )
}
