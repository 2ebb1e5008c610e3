"""A report as JSON and back. The keys are the model's field names, plus a few totals for other readers."""

import json
from collections import Counter
from dataclasses import fields
from pathlib import Path
from typing import Any

from msgspec import Struct
from msgspec.structs import asdict

from conformance.files import read_text
from conformance.model.agreement import Writing
from conformance.model.checks import Concern
from conformance.model.differences import Span
from conformance.model.errors import ConformanceError
from conformance.model.report import Coverage, Finding, Problem, Report, Result
from conformance.model.requests import Encoding
from conformance.model.root_causes import RootCause, root_causes
from conformance.model.verdicts import Verdict
from conformance.reports.same_bytes import agreement_by_suite
from conformance.validation import read_table

FORMAT = 1
_BYTES = ("input", "argument", "expected", "actual")
_FIRST_CONCERNS = {
    **dict.fromkeys(
        ["unknown-fields", "unknown-enums", "scrambled", "split-members", "newer-schema"], Concern.SKEW
    ),
    **dict.fromkeys(["merge", "clone", "size"], Concern.OPERATIONS),
    **dict.fromkeys(["json", "json-input"], Concern.JSON),
    **dict.fromkeys(["malformed", "malformed-fields", "damaged", "wrong-wire-type"], Concern.MALFORMED),
}
"""Of the first release's checks, which named none. Its other checks are about valid data."""


class _Result(Struct):
    suite: str
    type: str
    runner: str
    check: str
    bytes: int
    verdicts: dict[Verdict, int]
    skips: dict[str, int]
    outputs: dict[str, str]
    concern: Concern | None = None


class _Finding(Struct):
    suite: str
    runner: str
    verdict: Verdict
    cause: str
    kind: str
    type: str
    check: str
    case: str
    path: str
    detail: str
    input: str
    argument: str
    expected: str
    actual: str
    types: dict[str, int]
    goldens: set[str]
    value: str
    expected_spans: list[Span]
    actual_spans: list[Span]
    replay: str
    reason: str
    accepted: bool
    fix: str = ""
    known: bool = False
    encoding: Encoding = Encoding.BINARY
    generated: set[str] = set()
    part: str = ""
    fields: set[str] = set()
    concern: Concern | None = None
    is_special: bool = False
    change: str = ""
    members: "list[_Finding]" = []


class _Problem(Struct):
    suite: str
    subject: str
    message: str
    fatal: bool
    from_gate: bool | None = None


class _Coverage(Struct):
    fields: set[str]
    exercised: set[str]


class _Report(Struct):
    """The keys with defaults are those that the first release did not write."""

    seed: int
    exact: bool
    shards: list[tuple[int, int]]
    seconds: float
    versions: dict[str, str]
    results: list[_Result]
    findings: list[_Finding]
    problems: list[_Problem]
    coverage: dict[str, _Coverage]
    notes: list[tuple[tuple[str, str], int]]
    compilers: set[str] | None = None
    chosen_compilers: set[str] | None = None
    asked_checks: set[tuple[str, str]] = set()
    scope: dict[str, str] = {}
    schemas: dict[str, str] = {}
    strict: bool = False
    left_out: set[str] = set()
    untested: set[str] = set()
    writings: list[Writing] = []

    def __post_init__(self) -> None:
        if not all(1 <= index <= total for index, total in self.shards):
            raise ValueError("shards is out of range")


def dumps(report: Report) -> str:
    document: dict[str, Any] = {"format": FORMAT, "passed": report.passed}
    document |= {key: getattr(report, key) for key in _Report.__struct_fields__}
    results = [
        _plain(result) | {"cases": result.cases, "skipped": result.skipped} for result in report.results
    ]
    findings = [_root_cause(report, root) for root in root_causes(report)]
    document |= {"results": results, "findings": findings, "notes": sorted(report.notes.items())}
    document["agreement"] = agreement_by_suite(report)
    return json.dumps(document, default=_plain) + "\n"


def _root_cause(report: Report, root: RootCause) -> dict[str, Any]:
    def spelled(finding: Finding) -> dict[str, Any]:
        totals = {"id": finding.id, "quirks": [finding.cause], "count": finding.count}
        own = {key: value for key, value in _plain(finding).items() if key != "sites"}
        return totals | {"fails": report.fails(finding), "standing": root.standing} | own

    return spelled(root.whole) | {
        "quirks": list(dict.fromkeys(each.cause for each in root.members)),
        "members": list(map(spelled, root.members)) if len(root.members) > 1 else [],
    }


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
    where = f"{path}: damaged report"
    stored = read_table(document, _Report, where)
    findings = [
        _finding(member, f"{where}: findings[{at}]")
        for at, each in enumerate(stored.findings)
        for member in each.members or [each]
    ]
    # The first release had these two compilers, and did not say whether the user had chosen one.
    released = stored.versions.keys() & {"protoc", "flatc"}
    return Report(
        seed=stored.seed,
        exact=stored.exact,
        shards=stored.shards,
        seconds=stored.seconds,
        versions=stored.versions,
        compilers=released if stored.compilers is None else stored.compilers,
        chosen_compilers=set(released) if stored.chosen_compilers is None else stored.chosen_compilers,
        asked_checks=stored.asked_checks,
        scope=stored.scope,
        schemas=stored.schemas,
        strict=stored.strict,
        left_out=stored.left_out,
        untested=stored.untested,
        writings=stored.writings,
        results=[*map(_result, stored.results)],
        findings=sorted(findings, key=lambda each: each.key),
        problems=[*map(_problem, stored.problems)],
        coverage={suite: Coverage(each.fields, each.exercised) for suite, each in stored.coverage.items()},
        notes=Counter(dict(stored.notes)),
    )


def _plain(value: Any) -> Any:
    if isinstance(value, bytes):
        return value.hex()
    if isinstance(value, set):
        return sorted(value)
    return {field.name: getattr(value, field.name) for field in fields(value)}


def _concern(stored: _Result | _Finding) -> Concern:
    return stored.concern or _FIRST_CONCERNS.get(stored.check, Concern.VALID)


def _result(stored: _Result) -> Result:
    values = asdict(stored)
    values.update(verdicts=Counter(stored.verdicts), skips=Counter(stored.skips), concern=_concern(stored))
    return Result(**values)


def _finding(stored: _Finding, where: str) -> Finding:
    values = asdict(stored)
    values.update(types=Counter(stored.types), concern=_concern(stored))
    del values["members"]
    for key in _BYTES:
        try:
            values[key] = bytes.fromhex(values[key])
        except ValueError:
            raise ConformanceError(f"{where}.{key} is not hexadecimal") from None
    return Finding(**values)


def _problem(stored: _Problem) -> Problem:
    """Of the gate's problems in the first release, only missing shards can be mended by a merge."""
    from_gate = (
        (stored.suite, stored.subject) == ("", "shards") if stored.from_gate is None else stored.from_gate
    )
    return Problem(stored.suite, stored.subject, stored.message, stored.fatal, from_gate)
