"""ProtoJSON, read and written by the `protobuf` package."""

import json
import math
from collections.abc import Callable
from decimal import Decimal
from functools import partial
from typing import Any

from google.protobuf import json_format
from google.protobuf.message import DecodeError

from conformance.formats.protobuf.shapes import Shape
from conformance.model.errors import ConformanceError

_LARGEST_FLOAT = (2 - 2.0**-23) * 2.0**127


def write_json(shape: Shape, message: Any) -> str:
    try:
        return json_format.MessageToJson(
            message, indent=None, descriptor_pool=shape.shapes.pool, ensure_ascii=False
        )
    except (json_format.Error, DecodeError, TypeError, ValueError) as error:
        raise ConformanceError(f"not expressible as ProtoJSON: {error}") from None


def read_json(shape: Shape, text: str | bytes, read_real: Callable[[str], float] = float) -> Any:
    try:
        # Python's own reading of `-0` is the integer, which has no sign.
        tree = json.loads(
            text, parse_float=read_real, parse_int=lambda digits: -0.0 if digits == "-0" else int(digits)
        )
        return json_format.ParseDict(tree, shape.message_class(), descriptor_pool=shape.shapes.pool)
    except (json_format.Error, TypeError, ValueError, OverflowError, RecursionError) as error:
        # The package refuses the largest float's shortest decimal, since as a double it is a little larger.
        if "Float value too" in str(error) and not isinstance(read_real, partial):
            return read_json(shape, text, partial(_within_floats, read_real))
        raise ConformanceError(f"not ProtoJSON for {shape.name}: {str(error).splitlines()[0]}") from None


def _within_floats(read_real: Callable[[str], float], digits: str) -> float:
    real = read_real(digits)
    return math.copysign(_LARGEST_FLOAT, real) if 0 < abs(real) - _LARGEST_FLOAT < 2.0**103 else real


def towards_single(digits: str) -> float:
    """A double that narrows to the float nearest the decimal, where the nearest double lies halfway."""
    real = float(digits)
    is_halfway = math.isfinite(real) and (math.frexp(real)[0] * 2**25) % 2 == 1
    if not is_halfway or Decimal(digits) == Decimal(real):
        return real
    return math.nextafter(real, math.inf if Decimal(digits) > Decimal(real) else -math.inf)
