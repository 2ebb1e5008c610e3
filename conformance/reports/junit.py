"""JUnit XML: a test suite per suite, with a test per type and runner, and one per problem."""

from collections import defaultdict
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from conformance.model.report import Problem, Report, Standing
from conformance.model.root_causes import RootCause, root_causes
from conformance.reports.finding_text import describe, headline
from conformance.reports.matrix import Cell, State, rows
from conformance.reports.wording import clipped, counted, listed, printable

_TOTALS = {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}
"""Each attribute of a group, and the element that it counts."""


def render(report: Report) -> str:
    tests = defaultdict(list)
    roots = root_causes(report, report.failures)
    descriptions = list(map(describe, roots))
    places = {member.key: place for place, root in enumerate(roots) for member in root.members}
    for row in rows(report, by_type=True):
        for runner, cell in sorted(row.cells.items()):
            test = _test(f"{row.suite}.{row.type}", runner)
            own = sorted({places[finding.key] for finding in cell.failures})
            _add_outcome(test, cell, [roots[at] for at in own], "\n\n".join(descriptions[at] for at in own))
            tests[row.suite].append(test)
    for problem in report.problems:
        tests[problem.suite or "conformance"].append(_problem_test(problem))
    root = Element("testsuites", name="conformance", time=f"{report.seconds:.3f}")
    for name, members in tests.items():
        SubElement(root, "testsuite", name=printable(name)).extend(members)
    for group in [root, *root]:
        for attribute, tag in _TOTALS.items():
            group.set(attribute, str(len(group.findall(f".//{tag}"))))
    indent(root)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{tostring(root, encoding="unicode")}\n'


def _test(classname: str, name: str) -> Element:
    return Element("testcase", classname=printable(classname), name=printable(name))


def _add_outcome(test: Element, cell: Cell, roots: list[RootCause], description: str) -> None:
    if cell.failures:
        message = listed(dict.fromkeys(headline(root.whole) for root in roots))
        SubElement(test, "failure", message=printable(message), type=cell.word.lower()).text = description
    elif cell.state is State.SKIPPED:
        SubElement(test, "skipped", message=printable(listed(cell.skips)))
    tally = [f"{counted(count, 'case')} {verdict}" for verdict, count in cell.verdicts.items()]
    tally += [f"{counted(count, 'case')} skipped: {reason}" for reason, count in cell.skips.items()]
    for standing in (Standing.ACCEPTED, Standing.REPORTED):
        tally += dict.fromkeys(f"{standing}: {headline(finding)}" for finding in cell.findings[standing])
    SubElement(test, "system-out").text = "\n".join(map(printable, tally))


def _problem_test(problem: Problem) -> Element:
    test = _test(problem.suite or "conformance", problem.subject)
    lines = clipped(problem.message, most=200, width=2000)
    outcome = SubElement(test, "error" if problem.fatal else "failure", message="".join(lines[:1]))
    outcome.text = "\n".join(lines)
    return test
