"""Writes the page of runtime differences from a real run of each protobuf runner, newest and oldest."""

import sys
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

import conformance
from conformance.files import write_atomically
from conformance.model.report import Finding
from conformance.runtimes.catalog.selection import list_runners
from conformance.suites.suite import built_in_suites

CASES = 500
PAGE = Path(__file__).parent.parent / "docs" / "reference" / "differences.md"
INTRODUCTION = f"""\
# Runtime differences

How each protobuf runtime departs from protoc {{protoc}}, with the smallest example of each.
[FlatBuffers](flatbuffers.md#where-runtimes-fall-short) has its own list, flatc's defects included.

`nox -s differences` writes this page from a real run: the built-in suites, with ProtoJSON and
{CASES} generated cases per type. An example is a type, the bytes sent (or protoc's, if those came back)
and the bytes answered.
The [causes](causes.md#protobuf) that are `equivalent` lose nothing.
"""


def main() -> None:
    runners = [
        each.name if version == each.version else f"{each.name}@{version}"
        for each in list_runners()
        if each.format == "protobuf"
        for version in dict.fromkeys([each.version, *each.versions[:1]])
    ]
    suites = [name for name in built_in_suites() if conformance.load_schema(name).format == "protobuf"]
    report = conformance.check(*suites, runners=runners, cases=CASES, checks=["json"])
    if report.problems:
        sys.exit(report.problems[0].message)
    lines = [INTRODUCTION.format(protoc=report.versions["protoc"])]
    for runner in runners:
        lines += [f"## {runner.partition('@')[0]} {report.versions[runner]}\n"]
        lines += ["| Verdict | Cause | Example | What happens |\n| --- | --- | --- | --- |"]
        lines += [*_rows([each for each in report.findings if each.runner == runner]), ""]
    write_atomically(PAGE, "\n".join(lines).encode())


def _rows(findings: list[Finding]) -> Iterator[str]:
    def cause(finding: Finding) -> tuple[bool, str, str, str]:
        return finding.verdict.fails(), finding.verdict, finding.cause, finding.reason

    for _, group in groupby(sorted(findings, key=cause), key=cause):
        smallest = min(group, key=lambda each: each.size[2:])
        what = " ".join((smallest.reason or smallest.detail).split()).replace("|", "\\|")
        yield f"| {smallest.verdict} | `{smallest.cause}` | {_example(smallest)} | {what} |"


def _example(finding: Finding) -> str:
    def shown(data: bytes) -> str:
        if not data:
            return "nothing"
        return f"`{data.hex()}`" if len(data) <= 32 else f"`{data[:24].hex()}...`"

    # Where a runtime keeps its input's layout, that shows only beside protoc's.
    first = (finding.input == finding.actual and finding.expected) or finding.input
    if finding.verdict == "unsupported":
        return f"the suite `{finding.suite}`"
    if finding.check == "build-malformed":
        return f"`{finding.type.rpartition('.')[2]}` built from `{finding.input.decode()}`"
    sent = shown(first) + (f" with {shown(finding.argument)}" if finding.argument else "")
    answered = finding.verdict in ("equivalent", "lossy") and finding.encoding == "binary"
    return f"`{finding.type.rpartition('.')[2]}` {sent}" + (f" → {shown(finding.actual)}" if answered else "")


if __name__ == "__main__":
    main()
