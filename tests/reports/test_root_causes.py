"""One root cause is one finding, the worst comes first, and no worse case hides behind a milder one."""

import json
import re
from dataclasses import replace
from xml.etree.ElementTree import fromstring

from conformance.model.checks import Concern
from conformance.model.verdicts import Verdict
from conformance.reports import html, json_file, junit, markdown, terminal


def findings(report):
    return json.loads(json_file.dumps(report))["findings"]


def test_findings_go_by_concern_and_then_by_verdict(report, loss):
    report.findings = [
        replace(loss, runner="a", concern=Concern.MALFORMED, verdict=Verdict.CRASHED),
        replace(loss, runner="b", concern=Concern.OPERATIONS),
        replace(loss, runner="c", concern=Concern.SKEW),
        replace(loss, runner="d", verdict=Verdict.REJECTED),
        replace(loss, runner="e", known=True),
        replace(loss, runner="f"),
    ]

    assert [each["runner"] for each in findings(report)] == list("fedcba")


def test_one_known_behaviour_is_one_finding_with_all_its_fields(report, loss):
    report.findings = [
        replace(loss, known=True, fields={"T.a"}, concern=Concern.OPERATIONS, cause="clone-mishandled"),
        replace(loss, known=True, fields={"T.b"}, kind="float", input=bytes(99)),
        replace(loss, known=True, fields={"U.c"}, suite="other", input=bytes(100)),
    ]

    (found,) = findings(report)

    assert (found["fields"], found["count"], found["kind"]) == (["T.a", "T.b", "U.c"], 9, "float")
    assert len(found["members"]) == 3


def test_an_ordinary_value_is_shown_before_a_smaller_odd_one(report, loss):
    report.findings = [replace(loss, is_special=True, input=b""), replace(loss, kind="float")]

    assert [each["kind"] for each in findings(report)] == ["float"]


def test_what_differs_in_gravity_is_not_joined(report, loss):
    changed = replace(loss, cause="value-changed", reason="")
    report.findings = [
        replace(changed, kind="float", change="rounded"),
        replace(changed, kind="string", change="erased"),
        replace(changed, kind="bytes", change="erased", accepted=True),
        replace(changed, kind="int32", change="erased", verdict=Verdict.CRASHED),
    ]

    assert len(findings(report)) == 4


def test_every_report_has_the_same_findings_in_the_same_order(report, loss, printed):
    report.findings = [
        replace(loss, cause=f"cause-{concern}", concern=concern, kind=kind, fix=f"Mend {concern}.")
        for concern in reversed(Concern)
        for kind in ("double", "float")
    ]
    texts = [printed(terminal.show, report), markdown.render(report), html.render(report)]
    texts += [fromstring(junit.render(report)).find(".//failure").text, json_file.dumps(report)]

    for text in texts:
        assert list(dict.fromkeys(re.findall(r"cause-(\w+)", text))) == list(Concern)
        assert list(dict.fromkeys(re.findall(r"Mend (\w+)", text))) == list(Concern)
    assert all("FAILED: 6 failing findings" in text for text in texts[:3])
    assert texts[2].count("<article") == len(findings(report)) == 6


def test_many_findings_get_a_line_each(report, loss, printed):
    report.findings = [replace(loss, cause=f"cause-{number}") for number in range(25)]

    text = printed(terminal.show, report)

    assert len(text.splitlines()) <= 60
    assert (text.count("csharp: lossy, cause-"), text.count("  replay  ")) == (25, 1)
