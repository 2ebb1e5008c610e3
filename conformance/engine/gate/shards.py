"""Puts the shards of one run together again, and takes the whole through the gate."""

from collections.abc import Sequence
from itertools import count, islice

from conformance.engine.gate.completeness import gaps
from conformance.model.errors import ConformanceError
from conformance.model.report import Problem, Report, combine


def merge(reports: Sequence[Report], names: Sequence[object]) -> Report:
    """`names` are the reports' files, for messages. As with `combine`, the parts are used up."""
    if len(reports) > 1:
        _check_one_run(reports, [str(name) for name in names])
    elif not reports[0].shards:
        return reports[0]  # A whole run has passed the gate already.
    whole = combine(reports)
    total = whole.shards[0][1]
    present = {index for index, _ in whole.shards}
    if missing := total - len(present):
        absent = islice((f"{index}/{total}" for index in count(1) if index not in present), min(missing, 8))
        message = f"{missing} of {total} missing: {', '.join(absent)}{', ...' if missing > 8 else ''}"
        whole.problems.append(Problem("", "shards", message, fatal=True, from_gate=True))
    else:
        whole.shards = []
    whole.problems += gaps(whole)
    return whole


def _check_one_run(reports: Sequence[Report], names: Sequence[str]) -> None:
    settings: dict[str, tuple[object, str]] = {}
    holders: dict[tuple[int, int], str] = {}
    for report, name in zip(reports, names, strict=True):
        if not report.shards:
            raise ConformanceError(f"{name}: a whole run, not a shard; to compare two runs, use --against")
        own = {
            "seed": report.seed,
            "--exact": "on" if report.exact else "off",
            "--strict": "on" if report.strict else "off",
            "number of shards": report.shards[0][1],
            **report.scope,
            **{f"version of {runner}": version for runner, version in report.versions.items()},
            "the list of runners": ", ".join(sorted(report.versions)),
            **{f"the schema of {suite}": checksum for suite, checksum in report.schemas.items()},
        }
        for setting, value in own.items():
            earlier, other = settings.setdefault(setting, (value, name))
            if earlier != value:
                raise ConformanceError(
                    f"{name}: not from the same run as {other}: {setting} is {value} here and {earlier} there"
                )
        for index, total in report.shards:
            if (index, total) in holders:
                raise ConformanceError(f"{name}: shard {index}/{total} is already in {holders[index, total]}")
            holders[index, total] = name
