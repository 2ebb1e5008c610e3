"""What every report says beside its matrix, as plain words and rows."""

from collections import Counter, defaultdict
from typing import NamedTuple

from conformance.model.checks import Concern
from conformance.model.programs import BUILD, READ
from conformance.model.report import Finding, Report, Standing
from conformance.model.root_causes import RootCause, root_causes
from conformance.model.round_trips import GENERATED
from conformance.reports.concerns import TITLES, with_version
from conformance.reports.same_bytes import agreements, spell_groups
from conformance.reports.wording import counted, listed

MOST_ROWS = 8
"""A section of a brief report is folded or cut beyond this."""
SAME_BYTES = "Who writes the same bytes"
_MOST_ASIDES = 3
"""The same, for what bears on no verdict."""


class Section(NamedTuple):
    title: str
    columns: tuple[str, ...]
    rows: list[tuple[str, ...]]
    """Raw text: each report escapes it in its own way."""


def outcome(report: Report) -> str:
    """The last line, as raw text."""
    return f"{('PASSED', 'FAILED', 'INCOMPLETE')[report.exit_status]}: {tally(report)}"


def tally(report: Report) -> str:
    standings = Counter(root.standing for root in root_causes(report))
    amounts = {
        "failing finding": standings[Standing.FAILED],
        "problem": len(report.problems),
        "accepted finding": standings[Standing.ACCEPTED],
        "reported finding": standings[Standing.REPORTED],
    }
    cases = counted(sum(result.cases for result in report.results), "case")
    skipped = sum(result.skipped for result in report.results)
    parts = [counted(number, noun) for noun, number in amounts.items() if number]
    parts.append(f"{cases} checked" + (f", {skipped:,} skipped" if skipped else ""))
    settings = [f"seed {report.seed}", *(f"shard {index}/{total}" for index, total in report.shards)]
    settings += [name for name, is_on in (("exact", report.exact), ("strict", report.strict)) if is_on]
    line = f"{', '.join(parts)} ({', '.join(settings)}, {report.seconds:.1f} s)"
    return f"{line}; not checked: {', '.join(missed)}" if (missed := _not_checked(report)) else line


def _not_checked(report: Report) -> list[str]:
    """The concerns that got no case, the checks that were left out, and the values that nobody saw."""
    if report.is_evolution:
        return []
    checked = {result.concern for result in report.results if result.cases}
    # A shard may get no case of a concern that the whole run has.
    idle = [*(Concern if not report.is_partial else ()), *map(Concern, report.left_out & set(Concern))]
    missed = [TITLES[concern] for concern in Concern if concern in idle and concern not in checked]
    if checks := sorted(report.left_out - set(Concern)):
        missed.append(f"the {'check' if len(checks) == 1 else 'checks'} {listed(checks, 8)}")
    if unseen := _without_values(report):
        missed.append(f"the values of {listed(unseen)}")
    return missed + sorted(report.untested)


def _without_values(report: Report) -> list[str]:
    """The runners that took round trips, but could not be asked what a program sees or writes."""

    def runners_with(check: str) -> set[str]:
        return {result.runner for result in report.results if result.check == check and result.cases}

    asked = {result.runner for result in report.results if result.check == READ.name}
    return sorted(asked & runners_with(GENERATED) - (runners_with(READ.name) & runners_with(BUILD.name)))


def versions(report: Report) -> str:
    return ", ".join(with_version(*each) for each in sorted(report.versions.items()))


def exercised(report: Report, suite: str) -> str:
    coverage = report.coverage.get(suite)
    return f"{len(coverage.exercised & coverage.fields)}/{len(coverage.fields)}" if coverage else ""


def place(finding: Finding) -> str:
    path = f" at {finding.path}" if finding.path else ""
    kind = f" ({finding.kind})" if finding.kind else ""
    return f"{finding.suite}: {finding.type}{path}{kind}"


def sections(report: Report, brief: bool) -> list[Section]:
    """Everything but the matrix and the failing findings. Empty sections are left out."""
    roots = defaultdict(list)
    for root in root_causes(report):
        roots[root.standing].append(root)
    same_bytes = [
        Section(SAME_BYTES, ("Mode or cause", "Runners"), [*_spelled(each.groups), *each.reasons])
        for each in agreements(report, brief)
    ]
    asides = _MOST_ASIDES if brief else None
    found = [
        *same_bytes,
        _folded("Other bytes, same value", [] if brief and same_bytes else roots[Standing.HARMLESS], brief),
        _folded("Accepted by the baseline", roots[Standing.ACCEPTED], brief),
        _reported(roots[Standing.REPORTED], brief),
        _cut(_skips(report), asides),
        _cut(_unexercised(report, brief), asides),
        _cut(_notes(report), MOST_ROWS if brief and report.is_evolution else asides),
        _cut(_problems(report), MOST_ROWS if brief else None),
    ]
    return [section for section in found if section.rows]


def _spelled(groups: dict[str, list[list[str]]]) -> list[tuple[str, ...]]:
    return [(mode, spell_groups(each)) for mode, each in groups.items()]


def _reported(roots: list[RootCause], brief: bool) -> Section:
    title = "Known handling of malformed input, which fails only with --strict"
    if not (brief and roots):
        return _folded(title, roots, brief)
    line = "; ".join(f"{runner}: {causes}" for runner, causes in _causes_by_runner(roots))
    return Section(title, ("Causes",), [(line,)])


def _causes_by_runner(roots: list[RootCause]) -> list[tuple[str, ...]]:
    causes: dict[str, Counter[str]] = defaultdict(Counter)
    for root in roots:
        causes[root.whole.runner][root.whole.cause] += 1
    return [
        (runner, ", ".join(cause if count == 1 else f"{cause} ({count})" for cause, count in each.items()))
        for runner, each in sorted(causes.items())
    ]


def _folded(title: str, roots: list[RootCause], brief: bool) -> Section:
    if brief and len(roots) > MOST_ROWS:
        return Section(title, ("Runner", "Causes"), _causes_by_runner(roots))
    rows: list[tuple[str, ...]] = [
        (whole.runner, whole.cause, counted(whole.count, "case"), whole.reason or whole.detail)
        for _, whole, _ in roots
    ]
    return Section(title, ("Runner", "Cause", "Count", "Why"), rows)


def _skips(report: Report) -> Section:
    counts: Counter[str] = Counter()
    runners = defaultdict(set)
    for result in report.results:
        counts.update(result.skips)
        for reason in result.skips:
            runners[reason].add(result.runner)
    rows: list[tuple[str, ...]] = [
        (counted(count, "case"), f"{listed(sorted(runners[reason]))}: {reason}")
        for reason, count in counts.most_common()
    ]
    return Section("Skipped", ("Count", "Reason"), rows)


def _unexercised(report: Report, brief: bool) -> Section:
    rows: list[tuple[str, ...]] = [
        (suite, listed(missed) if brief else ", ".join(missed))
        for suite, coverage in sorted(report.coverage.items())
        if (missed := sorted(coverage.fields - coverage.exercised))
    ]
    return Section("Fields that no case set", ("Suite", "Fields"), rows)


def _notes(report: Report) -> Section:
    suites: dict[str, Counter[str]] = defaultdict(Counter)
    for (suite, text), count in sorted(report.notes.items()):
        suites[text][suite] = count
    rows: list[tuple[str, ...]] = [
        (counted(counts.total(), "case") if counts.total() else "", f"{listed(counts)}: {text}")
        for text, counts in suites.items()
    ]
    return Section("Notes", ("Count", "Note"), rows)


def _problems(report: Report) -> Section:
    """One failed build is a problem of every suite; it is told once. Fatal ones come first."""
    suites = defaultdict(list)
    for problem in sorted(report.problems, key=lambda problem: not problem.fatal):
        suites[problem.subject, problem.message].append(problem.suite)
    rows: list[tuple[str, ...]] = [
        (": ".join(filter(None, [listed(names), subject, message])),)
        for (subject, message), names in suites.items()
    ]
    return Section("Problems", ("Problem",), rows)


def _cut(section: Section, most: int | None) -> Section:
    if most is None or len(section.rows) <= most:
        return section
    title = f"{section.title} ({most} of {len(section.rows):,}; --verbose shows all)"
    return Section(title, section.columns, section.rows[:most])
