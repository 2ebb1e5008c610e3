"""The answer to "can I hash these bytes?": who writes the same, and what keeps the others from it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from conformance.model.agreement import Mode, Obstacle, Writing, same_bytes
from conformance.model.report import Report
from conformance.reports.matrix import matrices
from conformance.reports.wording import counted, listed


class Agreement(NamedTuple):
    """Among the runners of one format, over all its suites."""

    groups: dict[str, list[list[str]]]
    """Under the name of a mode, or of both where they give the same."""
    reasons: list[tuple[str, str]]
    """A cause, and some lines about it."""


def agreements(report: Report, brief: bool) -> list[Agreement]:
    found = []
    for matrix in matrices(report, by_type=False) if not report.is_partial else ():
        writings = [each for each in report.writings if each.runner in matrix.runners]
        if len({each.runner for each in writings}) > 1:
            groups = {str(mode): same_bytes(_in(mode, writings), report.compilers) for mode in Mode}
            if groups[Mode.DEFAULT] == groups[Mode.DETERMINISTIC]:
                groups = {"in any mode": groups[Mode.DEFAULT]}
            found.append(Agreement(groups, list(_reasons(writings, matrix.runners[0], brief))))
    return found


def spell_groups(groups: Sequence[Sequence[str]]) -> str:
    shared = [" = ".join(group) for group in groups if len(group) > 1]
    alone = [group[0] for group in groups if len(group) == 1]
    return "; ".join(shared + [f"each on its own: {', '.join(alone)}"] * bool(alone))


def agreement_by_suite(report: Report) -> list[dict[str, Any]]:
    """For JSON. A shard has too few of the values to tell."""
    by_place = defaultdict(list)
    for each in () if report.is_partial else report.writings:
        by_place[each.suite, each.mode].append(each)
    return [
        {"suite": suite, "mode": mode, "groups": same_bytes(writings, report.compilers)}
        for (suite, mode), writings in by_place.items()
    ]


def _in(mode: Mode, writings: Sequence[Writing]) -> list[Writing]:
    return [each for each in writings if each.mode is mode]


def _reasons(writings: Sequence[Writing], reference: str, brief: bool) -> Iterator[tuple[str, str]]:
    by_cause: dict[str, list[tuple[Writing, Obstacle]]] = defaultdict(list)
    losing = set()
    for writing in writings:
        for cause, obstacle in sorted(writing.obstacles.items()):
            if obstacle.is_loss:
                losing.add(writing.runner)
            else:
                by_cause[cause].append((writing, obstacle))
    folded: dict[str, set[str]] = {}
    for cause, shown in sorted(by_cause.items()):
        if brief and not any(any(obstacle.fields.values()) for _, obstacle in shown):
            folded[cause] = _runners(shown)
        else:
            yield cause, "\n".join(_lines(shown, reference, brief))
    if folded:
        runners = listed(sorted(set().union(*folded.values())), 8)
        advice = "no change to the schema ends these, so hash the bytes as they were stored"
        yield "layout", f"{runners}: {listed(folded)} (--verbose names the fields)\n{advice}"
    if losing:
        yield "losses", f"{', '.join(sorted(losing))}: see their findings"


def _runners(shown: Sequence[tuple[Writing, Obstacle]]) -> set[str]:
    return {writing.runner for writing, _ in shown}


def _lines(shown: Sequence[tuple[Writing, Obstacle]], reference: str, brief: bool) -> Iterator[str]:
    fields = {name: what for _, obstacle in shown for name, what in obstacle.fields.items()}
    texts = sorted({what for what in fields.values() if what}) or [", ".join(sorted(fields))]
    if brief and len(texts) > 1:
        texts = [f"{texts[0]} ({counted(len(texts) - 1, 'more place')})"]
    by_chance = _runners([each for each in shown if each[1].by_chance])
    who = [f"{runner} (by chance)" if runner in by_chance else runner for runner in sorted(_runners(shown))]
    yield f"{', '.join(who)}: {texts[0]}"
    yield from texts[1:]
    lasting = [each for each in shown if each[0].mode is Mode.DETERMINISTIC]
    mended = _runners(shown) - _runners(lasting)
    unlike = _runners([each for each in lasting if each[0].has_mode])
    notes = [f"deterministic mode ends it in {', '.join(sorted(mended))}"] if mended else []
    if mended or any(obstacle.by_chance for _, obstacle in shown):
        notes += [f"the deterministic order of {name} is not {reference}'s" for name in sorted(unlike)]
    if notes:
        yield "; ".join(notes)
    fixes = [
        f"{writing.runner}: {obstacle.runtime_fix}"
        for writing, obstacle in lasting
        if obstacle.runtime_fix and not writing.has_mode
    ]
    yield from (f"fix: {fix}" for fix in sorted({obstacle.schema_fix for _, obstacle in shown} - {""}))
    yield from (f"fix for {fix}" for fix in sorted(set(fixes)))
