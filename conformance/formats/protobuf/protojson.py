"""ProtoJSON, read and written by the `protobuf` package."""

import json
from typing import Any

from google.protobuf import json_format

from conformance.formats.protobuf.shapes import Shape
from conformance.model.errors import ConformanceError


def write_json(shape: Shape, message: Any) -> str:
    try:
        return json_format.MessageToJson(
            message, indent=None, descriptor_pool=shape.shapes.pool, ensure_ascii=False
        )
    except (json_format.Error, TypeError, ValueError) as error:
        raise ConformanceError(f"not expressible as ProtoJSON: {error}") from None


def read_json(shape: Shape, text: str | bytes) -> Any:
    try:
        # Python's own reading of `-0` is the integer, which has no sign.
        tree = json.loads(text, parse_int=lambda digits: -0.0 if digits == "-0" else int(digits))
        return json_format.ParseDict(tree, shape.message_class(), descriptor_pool=shape.shapes.pool)
    except (json_format.Error, TypeError, ValueError, OverflowError, RecursionError) as error:
        raise ConformanceError(f"not ProtoJSON for {shape.name}: {str(error).splitlines()[0]}") from None
