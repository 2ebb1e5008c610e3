from collections import Counter
from dataclasses import replace
from itertools import pairwise

import pytest

from conformance.model.differences import Difference, Span
from conformance.model.report import Problem, Report, Result
from conformance.model.requests import Answer, Encoding, Exchange, Request, Status
from conformance.model.verdicts import Verdict
from conformance.reports.finding_text import finding_lines
from conformance.reports.terminal import show, show_differences, show_exchange, show_spans


def describe(finding):
    return "\n".join(line.plain for line in finding_lines(finding))


def words(text):
    return [line.split() for line in text.splitlines()]


def marked(text):
    """The bytes with carets under them, line by line."""
    return [
        " ".join(above[at : at + 2] for at in range(len(line)) if line.startswith("^^", at))
        for above, line in pairwise(text.splitlines())
        if "^^" in line
    ]


def test_each_runtime_has_a_row_and_each_concern_a_column(report, printed):
    text = printed(show, report)

    assert words(text)[:5] == [
        ["cases", "valid", "skew", "operations", "json", "text", "malformed"],
        ["protoc", "35.1", "20", "ok", *"-----"],
        ["csharp", "3.21.12", "20", "LOSSY", *"-----"],
        ["go", "1.36.0", "10", "ok", *"-----"],
        ["costs:", "2", "types,", "2/3", "fields", "exercised"],
    ]
    assert "go  oneof-last  2 cases  name written after cost_us" in text
    assert "10 cases  go: no such type" in text
    assert "4 cases  costs: holds unknown fields" in text
    assert "\nFAILED: 1 failing finding, 50 cases checked, 10 skipped (seed 7, 1.5 s); not checked: " in text


def test_verbose_also_shows_one_suite_by_type(report, printed):
    assert words(printed(show, report, verbose=True))[6:9] == [
        ["costs", "cases", "protoc", "csharp", "go"],
        ["demo.Cost", "30", "identical", "LOSSY", "equivalent"],
        ["demo.List", "20", "identical", "identical", "skipped"],
    ]


def test_a_failure_is_shown_in_full_and_its_command_is_not_wrapped(report, loss, printed):
    text = printed(show, report, width=60)

    assert describe(loss) in text
    assert f"{loss.replay}\n" in text
    for part in ("demo.Cost at cost_us (double)", "3 cases", loss.reason, "cost_us: -0.0", "at offset 3"):
        assert part in text


def test_an_accepted_finding_is_folded_unless_verbose(report, loss, printed):
    loss.accepted = True

    text = printed(show, report)

    assert ["csharp", "3.21.12", "20", "accepted", *"-----"] in words(text)
    assert "PASSED: 1 accepted finding" in text
    assert loss.replay not in text
    assert describe(loss) in printed(show, report, verbose=True)


def test_exact_turns_a_harmless_finding_into_a_failure(report, printed):
    report.exact = True

    text = printed(show, report)

    assert ["go", "1.36.0", "10", "EQUIVALENT", *"-----"] in words(text)
    assert "go: equivalent, oneof-last" in text


def test_one_cause_is_shown_in_full_once_with_its_smallest_case(report, loss, printed):
    report.findings.insert(0, replace(loss, suite="other", kind="float", input=bytes(99), replay="larger"))

    text = printed(show, report)

    assert text.count("csharp: lossy, negative-zero") == 1
    assert "also      in other" in text
    assert "larger" not in text


def test_a_failed_build_is_told_once_and_leaves_the_run_incomplete(printed):
    problems = [Problem(suite, "go", "build failed:\nmain.go:1: oops", fatal=True) for suite in "ab"]

    assert printed(show, Report(problems=problems)).splitlines() == [
        "Problems",
        "  a, b: go: build failed:",
        "  main.go:1: oops",
        "",
        "INCOMPLETE: 2 problems, 0 cases checked (seed 0, 0.0 s)",
    ]


def test_many_problems_are_cut_but_a_fatal_one_is_seen(printed):
    stale = [Problem("a", f"case-{number}", "stale") for number in range(50)]
    report = Report(problems=[*stale, Problem("z", "go", "build failed", fatal=True)])

    assert printed(show, report).startswith("Problems (8 of 51; --verbose shows all)\n  z: go: build failed")
    assert "case-49" in printed(show, report, verbose=True)


def test_many_runners_fit_a_narrow_screen_and_formats_stay_apart(printed):
    runners = ["protoc", *(f"protobuf-runner@{number}" for number in range(10, 27))]
    pairs = [(suite, runner) for suite in ("profiled_instructions", "hlo") for runner in runners]
    pairs += [("tflite", "flatc"), ("tflite", "flatbuffers-go")]
    results = [
        Result(suite, "T", runner, "golden", 1, Counter([Verdict.IDENTICAL])) for suite, runner in pairs
    ]
    results[2].verdicts = Counter([Verdict.EQUIVALENT])

    report = Report(results=results, compilers={"protoc", "flatc"})

    assert max(map(len, printed(show, report).splitlines()[:-1])) <= 80
    lines = printed(show, report, verbose=True).split("\n\n", 1)[1].splitlines()[:-1]
    assert max(map(len, lines)) <= 100
    row = next(line for line in lines if "profiled" in line)
    assert lines[2].index("protobuf-runner@11") == row.index("~")
    assert ["tflite", "2", "identical", "identical"] in [line.split() for line in lines]


def test_users_text_cannot_act_on_the_terminal(awkward_report, printed):
    text = printed(show, awkward_report, verbose=True)

    assert text.replace("\n", "").isprintable()
    assert "[red]<img" in text
    assert r"\x1b[2J\x00\r\u202e\uffffé" in text


@pytest.mark.parametrize(
    ("expected", "actual", "marks"),
    [
        ("0801 1002 1803", "0801 1005 1803", ["02", "05"]),
        ("0a04 0801 1002", "0a02 1002", ["04 08 01", "02"]),
        ("0801", "0801 1000", ["10 00"]),
        ("0100 0000 0200", "0300 0000 0400", ["01 02", "03 04"]),
        ("0801", "0801", []),
    ],
)
def test_only_the_differing_bytes_are_marked(loss, expected, actual, marks):
    finding = replace(loss, expected=bytes.fromhex(expected), actual=bytes.fromhex(actual))

    assert marked(describe(finding)) == marks


def test_long_encodings_are_shown_around_the_first_difference(loss):
    expected = bytes(100_000) + b"\x01" + bytes(100_000)
    finding = replace(loss, input=expected, expected=expected, actual=expected.replace(b"\x01", b"\x02"))

    text = describe(replace(finding, value="line\n" * 10_000))

    assert marked(text) == ["01", "02"]
    assert "at offset 100000" in text
    assert len(text) < 3000


def test_a_refusal_shows_the_input_alone(loss):
    text = describe(replace(loss, verdict=Verdict.REJECTED, actual=b""))

    assert "input     0a 01 61 11" in text
    assert "actual" not in text


def test_an_exchange_shows_both_directions_and_then_the_findings(loss, printed):
    request = Request("merge", "demo.Cost", b"\x08\x01", b"\x10\x02")

    text = printed(
        show_exchange, Exchange("csharp", request, Encoding.BINARY, Answer(Status.OK, b"\x08\x03")), [loss]
    )

    assert text.splitlines()[:5] == [
        "Sent to csharp: merge demo.Cost",
        "  input     08 01",
        "  argument  10 02",
        "Answer: ok",
        "  output    08 03",
    ]
    assert text.endswith(f"{describe(loss)}\n\nlossy\n")


@pytest.mark.parametrize(("status", "ending"), [(Status.REFUSED, "identical"), (Status.SKIPPED, "skipped")])
def test_an_exchange_without_findings_passes_unless_it_was_skipped(printed, status, ending):
    exchange = Exchange("go", Request("roundtrip", "T", b"\x08"), Encoding.BINARY, Answer(status, note="why"))
    text = printed(show_exchange, exchange, [])

    assert text.endswith(f"note      why\n\n{ending}\n")


def test_differences_come_worst_first_under_the_verdict(printed):
    differences = [
        Difference(Verdict.EQUIVALENT, "map-order", 'tags["[b]"]', "map"),
        Difference(Verdict.LOSSY, "trailing-dropped", "", "buffer", "4 bytes"),
    ]

    assert printed(show_differences, []) == "identical\n"
    assert printed(show_differences, differences).splitlines() == [
        "lossy",
        "  trailing-dropped  (whole value)  4 bytes",
        '  map-order         tags["[b]"]',
    ]


def test_spans_put_paths_beside_bytes_and_cut_long_runs(printed):
    data = b"\x08\x01" + b"\xff" * 1000

    lines = words(printed(show_spans, data, iter([Span(0, 2, "id", "1\n"), Span(2, 1002, "blob", "bytes")])))

    assert lines[0] == ["0", "08", "01", "id", r"1\n"]
    assert lines[1] == ["2", *["ff"] * 12, "blob", "bytes"]
    assert lines[-1] == ["50", "...", "952", "more", "bytes"]
