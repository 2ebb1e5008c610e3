"""The rules of ProtoJSON that the `protobuf` package does not enforce.

It reads `[]` as an empty message, `true` as 1.0, 1.5 as the enum number 1 and `"1_000"` as a number, and it
skips what is not base64.
"""

import math
import re
from functools import lru_cache
from typing import Any

from conformance.formats.protobuf.codec.any_fields import ANY, held_type
from conformance.formats.protobuf.wire.types import Field, MessageType

_BASE64 = re.compile(r"[\w+/\r\n-]*=*\s*", re.ASCII)
_NUMBER = re.compile(r"[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?|NaN|-?Infinity")
_ENUM = re.compile(r"[A-Za-z_]\w*|-?[0-9]+", re.ASCII)
_WRAPPERS = "google/protobuf/wrappers.proto"
_FILES_WITH_OWN_FORMS = {
    f"google/protobuf/{name}.proto" for name in ("any", "duration", "field_mask", "struct", "timestamp")
} | {_WRAPPERS}


def has_own_form(descriptor: Any) -> bool:
    """Whether the type's JSON is something other than an object of its fields."""
    return descriptor.file.name in _FILES_WITH_OWN_FORMS and descriptor.containing_type is None


def refuse_overlooked(message_type: MessageType, node: Any, name: str) -> None:
    """Raises ValueError. What the package refuses by itself may pass."""
    if message_type.descriptor.file.name == _WRAPPERS:
        _check_item(message_type.fields[1], node, name)
    elif has_own_form(message_type.descriptor) and message_type.name != ANY:
        return
    elif not isinstance(node, dict):
        raise ValueError(f"{name} must be an object")
    elif message_type.name != ANY:
        keys: dict[Field, str] = {}
        for key, content in node.items():
            if field := _fields_by_key(message_type).get(key):
                if keys.setdefault(field, key) != key:
                    raise ValueError(f"{keys[field]} and {key} are the same field")
                _check_field(field, content, key)
    elif not isinstance(url := node.get("@type", ""), str):
        raise ValueError(f"the @type of {name} must be a string")
    elif held := held_type(message_type.message_types, url):
        if not has_own_form(held.descriptor):
            refuse_overlooked(held, node, name)
        elif "value" in node:
            refuse_overlooked(held, node["value"], name)
        else:
            raise ValueError(f"{name} holds a {held.name}, so it needs the key value")


def _check_field(field: Field, content: Any, name: str) -> None:
    if field.map:
        for key, item in content.items() if isinstance(content, dict) else ():
            _check_item(field.map_key, key, f"a key of {name}")
            _check_item(field.map_value, item, name)
    else:
        for item in content if field.repeated and isinstance(content, list) else [content]:
            _check_item(field, item, name)


def _check_item(field: Field, item: Any, name: str) -> None:
    if item is None or field.kind in ("bool", "string"):
        return
    if field.nested:
        refuse_overlooked(field.message_type, item, name)
    elif isinstance(item, bool):
        raise ValueError(f"{name} cannot be true or false")
    elif field.kind == "bytes":
        if isinstance(item, str) and not _BASE64.fullmatch(item):
            raise ValueError(f"{name} must be base64")
    elif field.kind == "enum":
        is_fraction = isinstance(item, float) and not (math.isfinite(item) and item.is_integer())
        if is_fraction or (isinstance(item, str) and not _ENUM.fullmatch(item)):
            raise ValueError(f"{name} must be an enum value's name or a whole number")
    elif isinstance(item, str) and not _NUMBER.fullmatch(item):
        raise ValueError(f"{name} must be a number")


@lru_cache(maxsize=4096)
def _fields_by_key(message_type: MessageType) -> dict[str, Field]:
    fields = message_type.fields.values()
    by_name = {f"[{each.descriptor.full_name}]" if each.extension else each.name: each for each in fields}
    return by_name | {each.descriptor.json_name: each for each in fields if not each.extension}
