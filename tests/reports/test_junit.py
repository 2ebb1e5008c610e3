from xml.etree.ElementTree import fromstring

from conformance.model.report import Problem
from conformance.model.root_causes import root_causes
from conformance.reports import junit
from conformance.reports.finding_text import describe


def counts(element):
    return [int(element.get(name)) for name in ("tests", "failures", "errors", "skipped")]


def test_each_type_and_runner_is_a_test(report):
    root = fromstring(junit.render(report))

    assert counts(root) == counts(root.find("testsuite")) == [6, 1, 0, 1]
    assert root.find(".//testcase[@classname='costs.demo.Cost'][@name='csharp']/failure").text == describe(
        root_causes(report)[0]
    )
    assert root.find(".//testcase[@name='go']/skipped").get("message") == "no such type"


def test_an_accepted_finding_fails_no_test(report, loss):
    loss.accepted = True

    assert counts(fromstring(junit.render(report))) == [6, 0, 0, 1]


def test_a_failing_finding_without_a_tally_still_fails(report):
    report.results.clear()

    assert fromstring(junit.render(report)).get("failures") == "1"


def test_problems_are_failures_and_fatal_ones_errors(report):
    report.problems = [
        Problem("costs", "a.bin", "stale"),
        Problem("", "shards", "1 of 2 missing", fatal=True),
    ]

    assert counts(fromstring(junit.render(report))) == [8, 2, 1, 1]


def test_users_text_stays_text(awkward_report):
    root = fromstring(junit.render(awkward_report).encode())

    assert root.find(".//img") is None
    assert "<img src=x>&amp;" in root.find(".//testcase").get("name")
    assert r"]]> \x1b[2J\x00" in root.find(".//failure").text
