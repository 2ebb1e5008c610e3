"""A report as JSON and back. The keys are the model's field names, plus a few totals for other readers."""

import json
from collections import Counter
from dataclasses import fields, is_dataclass
from functools import cache
from pathlib import Path
from typing import Any, get_args, get_origin, get_type_hints

from conformance.files import read_text
from conformance.model.errors import ConformanceError
from conformance.model.report import Report
from conformance.model.verdicts import Span, Verdict

FORMAT = 1


def dumps(report: Report) -> str:
    document = {"format": FORMAT, "passed": report.passed, **_plain(report)}
    document["notes"] = sorted(report.notes.items())
    document["results"] = [
        _plain(result) | {"cases": result.cases, "skipped": result.skipped} for result in report.results
    ]
    document["findings"] = [
        {"id": finding.id, "quirks": [finding.cause], "count": finding.count, "fails": report.fails(finding)}
        | _plain(finding)
        for finding in report.findings
    ]
    return json.dumps(document, default=_plain) + "\n"


def load(path: Path) -> Report:
    try:
        document = json.loads(read_text(path))
    except (ValueError, RecursionError) as error:
        raise ConformanceError(f"{path}: not valid JSON: {error}") from None
    if not isinstance(document, dict) or type(document.get("format")) is not int:
        raise ConformanceError(f"{path}: not a report; `conformance check --json FILE` writes one")
    if document["format"] != FORMAT:
        raise ConformanceError(
            f"{path}: report format {document['format']}; this version reads only {FORMAT}"
        )
    try:
        report: Report = _typed(document, Report, "report")
        if not all(1 <= index <= total for index, total in report.shards):
            raise ValueError("report.shards is out of range")
    except ValueError as error:
        raise ConformanceError(f"{path}: damaged report: {error}") from None
    return report


def _plain(value: Any) -> Any:
    if isinstance(value, bytes):
        return value.hex()
    if isinstance(value, set):
        return sorted(value)
    return {field.name: getattr(value, field.name) for field in fields(value)}


_hints = cache(get_type_hints)


def _typed(value: Any, hint: Any, where: str) -> Any:
    """Builds what `hint` describes from JSON data. Raises ValueError, naming the place that does not fit."""
    origin, inner = get_origin(hint) or hint, get_args(hint)
    if origin is Span:
        return Span(*_typed(value, tuple[int, int, str, str], where))
    if origin is Counter:
        return Counter(_typed(value, dict[inner[0], int], where))  # type: ignore[valid-type]
    match value:
        case str() if origin in (bytes, Verdict):
            try:
                return bytes.fromhex(value) if origin is bytes else Verdict(value)
            except ValueError:
                pass
        case str() | int() | float() if type(value) is origin or (type(value), origin) == (int, float):
            return value
        case list() if origin in (list, set):
            return origin(_typed(item, inner[0], f"{where}[{index}]") for index, item in enumerate(value))
        case list() if origin is tuple and len(value) == len(inner):
            return tuple(_typed(item, kind, where) for item, kind in zip(value, inner, strict=True))
        case list() if origin is dict and get_origin(inner[0]) is tuple:  # JSON has only strings as keys.
            return dict(_typed(value, list[tuple[inner]], where))  # type: ignore[valid-type]
        case dict() if origin is dict:
            return {_typed(key, inner[0], where): _typed(value[key], inner[1], where) for key in value}
        case dict() if is_dataclass(origin):
            members = _hints(hint).items()
            return hint(**{name: _typed(value.get(name), kind, f"{where}.{name}") for name, kind in members})
    raise ValueError(f"{where} is missing or of the wrong kind")
