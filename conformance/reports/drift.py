"""What changed between two runs, whether or not they pass."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from conformance.model.errors import ConformanceError
from conformance.model.labels import Label
from conformance.model.report import Finding, Report
from conformance.model.round_trips import GOLDEN
from conformance.reports.summary import Section, place
from conformance.reports.wording import counted


class Change(NamedTuple):
    """A case, or a range of cases, for which a runner now writes other bytes."""

    suite: str
    type: str
    check: str
    case: str
    gained: tuple[str, ...]
    lost: tuple[str, ...]
    kept: tuple[str, ...]

    @property
    def explanations(self) -> list[str]:
        moves = [f"now {cause}" for cause in self.gained] + [f"no longer {cause}" for cause in self.lost]
        return moves or [f"other bytes, still {cause}" for cause in self.kept] or ["other bytes"]

    @property
    def place(self) -> str:
        """A golden's name holds its type."""
        return (
            f"{self.suite}: {self.case}"
            if self.check == GOLDEN
            else f"{self.suite}: {self.type}, {self.case}"
        )


@dataclass(slots=True)
class RunnerDrift:
    title: str
    compared: int = 0
    unmatched: int = 0
    """Outputs that only one of the two runs has."""
    changes: list[Change] = field(default_factory=list)
    came: list[Finding] = field(default_factory=list)
    went: list[Finding] = field(default_factory=list)

    @property
    def changed(self) -> bool:
        return bool(self.changes or self.came or self.went)


@dataclass(slots=True)
class Drift:
    runners: list[RunnerDrift]
    gaps: list[str]
    """What the new run has, or should have had, that could not be compared."""
    absent: list[str]
    """Runners of the old run alone."""

    @property
    def exit_status(self) -> int:
        return 2 if self.gaps else int(any(runner.changed for runner in self.runners))

    @property
    def outcome(self) -> str:
        word = ("NO DRIFT", "DRIFT", "INCOMPLETE")[self.exit_status]
        changed = sum(runner.changed for runner in self.runners)
        compared = counted(sum(runner.compared for runner in self.runners), "output")
        return f"{word}: {changed} of {counted(len(self.runners), 'runner')} changed ({compared} compared)"

    @property
    def sections(self) -> list[Section]:
        left_out = [*self.gaps, *(f"{runner}: only in the old run" for runner in self.absent)]
        left_out += [
            f"{runner.title}: {counted(runner.unmatched, 'output')} in only one of the runs"
            for runner in self.runners
            if runner.unmatched
        ]
        same = [runner for runner in self.runners if not runner.changed]
        found = [
            Section(
                "Unchanged", ("Runner", "Compared"), [(r.title, counted(r.compared, "output")) for r in same]
            ),
            *(_changes(runner) for runner in self.runners),
            Section("Not compared", ("What",), [(line,) for line in left_out]),
        ]
        return [section for section in found if section.rows]


def drift(new: Report, old: Report) -> Drift:
    """Raises ConformanceError if the two runs did not put the same questions."""
    if new.seed != old.seed:
        raise ConformanceError(
            f"the runs have different seeds ({new.seed} and {old.seed}), so their cases differ; "
            f"run the new one with --seed {old.seed}"
        )
    if new.shards != old.shards:
        raise ConformanceError("the runs hold different shards; merge each with `conformance report` first")
    changed = _changed_schemas(new, old)
    new, old = _without(new, changed), _without(old, changed)
    unlike = [f"{suite}: the schema changed between the runs, so their cases differ" for suite in changed]
    new_runners, old_runners = ({result.runner for result in report.results} for report in (new, old))
    pairs = list(_pairs(new_runners, old_runners))
    compared = {pair: runner for pair in pairs if (runner := _compare(new, old, *pair)).compared}
    if not compared:
        reason = "; ".join(unlike) or "the runs have no runner and case in common"
        raise ConformanceError(f"nothing to compare: {reason}")
    alone = sorted(new_runners - {label for label, _ in compared})
    gaps = unlike + [f"{label}: no case in common with the old run" for label in alone]
    gaps += sorted({f"{each.subject}: did not finish in the new run" for each in new.problems if each.fatal})
    return Drift(list(compared.values()), gaps, sorted(old_runners - {label for _, label in pairs}))


def _changed_schemas(new: Report, old: Report) -> list[str]:
    """A report of the first release has no checksum of a schema, but has the names of its fields."""

    def differs(suite: str) -> bool:
        if suite in new.schemas and suite in old.schemas:
            return new.schemas[suite] != old.schemas[suite]
        now, then = (_fields_by_type(report, suite) for report in (new, old))
        return any(now[name] != then[name] for name in now.keys() & then.keys())

    return sorted(filter(differs, {result.suite for result in new.results}))


def _fields_by_type(report: Report, suite: str) -> dict[str, set[str]]:
    fields = defaultdict(set)
    for name in report.coverage[suite].fields if suite in report.coverage else ():
        fields[name.rpartition(".")[0]].add(name)
    return fields


def _without(report: Report, suites: list[str]) -> Report:
    return replace(report, results=[result for result in report.results if result.suite not in suites])


def _pairs(new: set[str], old: set[str]) -> Iterator[tuple[str, str]]:
    """A runner meets its own label if the old run has it, or else its other versions."""
    for label in sorted(new):
        kin = {other for other in old if Label.parse(other).name == Label.parse(label).name}
        for other in [label] if label in old else sorted(kin - new or kin):
            yield label, other


def _compare(new: Report, old: Report, new_label: str, old_label: str) -> RunnerDrift:
    versions = [report.versions.get(label, label) for report, label in ((old, old_label), (new, new_label))]
    runner = RunnerDrift(f"{new_label.partition('@')[0]} {' -> '.join(dict.fromkeys(versions))}")
    now, then = _outputs(new, new_label), _outputs(old, old_label)
    shared = [key for key in now if key in then]
    runner.compared, runner.unmatched = len(shared), len(now.keys() ^ then.keys())
    for key in shared:
        (checksum, *causes), (old_checksum, *old_causes) = now[key].split(" "), then[key].split(" ")
        if checksum != old_checksum:
            after, before = set(causes), set(old_causes)
            gained, lost, kept = (
                tuple(sorted(move)) for move in (after - before, before - after, after & before)
            )
            runner.changes.append(Change(*key, gained, lost, kept))
    found, known = _findings(new, new_label), _findings(old, old_label)
    both = _checks(new, new_label) & _checks(old, old_label)
    for ours, theirs, moved in ((found, known, runner.came), (known, found, runner.went)):
        for key_of_finding, finding in ours.items():
            places = {(finding.suite, type_name, finding.check) for type_name in finding.types}
            if key_of_finding not in theirs and places & both:
                moved.append(finding)
    return runner


def _outputs(report: Report, label: str) -> dict[tuple[str, str, str, str], str]:
    return {
        (result.suite, result.type, result.check, case): output
        for result in report.results
        if result.runner == label
        for case, output in result.outputs.items()
    }


def _checks(report: Report, label: str) -> set[tuple[str, str, str]]:
    return {
        (each.suite, each.type, each.check) for each in report.results if each.runner == label and each.cases
    }


def _findings(report: Report, label: str) -> dict[tuple[str, ...], Finding]:
    return {
        (each.suite, each.verdict, each.cause, each.kind): each
        for each in report.findings
        if each.runner == label
    }


def _changes(runner: RunnerDrift) -> Section:
    """A row per quirk that was gained or lost, and per cause of findings. A golden makes the best example."""
    changes = defaultdict(list)
    for change in sorted(runner.changes, key=lambda change: change.check != GOLDEN):
        for explanation in change.explanations:
            changes[explanation].append(change)
    rows: list[tuple[str, ...]] = [
        (explanation, counted(len(alike), "output"), alike[0].place)
        for explanation, alike in sorted(changes.items())
    ]
    for word, findings in (("new finding", runner.came), ("finding gone", runner.went)):
        groups = defaultdict(list)
        for finding in sorted(findings, key=lambda finding: finding.size):
            groups[finding.verdict, finding.cause].append(finding)
        for _, group in sorted(groups.items()):
            first, cases = group[0], sum(finding.count for finding in group)
            rows.append((f"{word}: {first.verdict}, {first.cause}", counted(cases, "case"), place(first)))
    title = f"{runner.title}: {len(runner.changes):,} of {counted(runner.compared, 'output')} changed"
    return Section(title, ("Change", "Count", "Example"), rows)
