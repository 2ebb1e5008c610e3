from dataclasses import replace

from markdown_it import MarkdownIt

from conformance.model.root_causes import root_causes
from conformance.reports import markdown
from conformance.reports.finding_text import describe


def parse(report):
    return MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(markdown.render(report))


def test_the_summary_has_the_outcome_the_matrix_and_the_failures(report):
    text = markdown.render(report)

    assert "**FAILED: 1 failing finding" in text
    assert "| csharp 3.21.12 | 20 | 🔴 LOSSY | - | - | - | - | - |" in text
    assert [token.content for token in parse(report) if token.type == "fence"] == [
        describe(root_causes(report)[0]) + "\n"
    ]


def test_very_many_failures_still_fit_a_job_page(report, loss):
    report.findings = [replace(loss, cause=f"cause-{number}") for number in range(20_000)]

    text = markdown.render(report)

    assert len(text.encode()) < 2**20
    assert "| csharp: lossy, cause-" in text
    assert text.endswith("The HTML and JSON reports have it._\n")


def test_users_text_stays_text(awkward_report):
    tokens = parse(awkward_report)
    inline = [child for token in tokens for child in token.children or []]

    assert {child.type for child in inline} == {"text", "strong_open", "strong_close", "html_inline"}
    assert {child.content for child in inline if child.type == "html_inline"} == {"<br>"}
    assert sum(token.type == "fence" for token in tokens) == 1
    spelt_out = r"[red]<img src=x>&amp;|`` ``` *b* _i_ [l](u) ]]> \x1b[2J\x00\r\u202e\uffffé"
    assert spelt_out in [child.content for child in inline]
