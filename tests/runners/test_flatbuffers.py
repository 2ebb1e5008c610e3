"""Every FlatBuffers runtime against its dialect, its known losses and our verifier."""

from random import Random

import pytest

import conformance
from conformance.files import bundled
from conformance.formats.flatbuffers import FORMAT
from conformance.formats.flatbuffers.checks.damaged import Damaged
from conformance.formats.flatbuffers.codec.decode import read
from conformance.formats.flatbuffers.generate.damage import damaged
from conformance.model.checks import ValidCase
from conformance.model.requests import Status
from conformance.runtimes.build.builder import build
from conformance.runtimes.catalog.selection import select_runners
from conformance.runtimes.install.compilers import find_compiler
from conformance.runtimes.protocol.runner import connect

pytestmark = [pytest.mark.toolchains, pytest.mark.usefixtures("project")]

SUITES = ["tflite_gpu", *(f"flatbuffers_{part}" for part in ("features", "arrays", "advanced", "defaults"))]
CAUSES = {
    "flatbuffers-python": {"misaligned", "value"},
    "flatbuffers-cpp": {"misaligned", "empty-dropped", "cut-at-nul", "lookup-missed"},
    "flatbuffers-go": {"misaligned", "empty-dropped", "empty-added"},
    "flatbuffers-ts": {"misaligned", "empty-added", "bom-dropped"},
    "flatbuffers-java": {
        "misaligned",
        "empty-added",
        "zero-dropped",
        "absent-optional",
        "malformed-output",
        "value",
        "field-dropped",
        "value-changed",
        "lookup-missed",
        "unsorted-keys",
    },
    "flatbuffers-rust": {
        "misaligned",
        "unaligned-empty-vector",
        "lone-union-tag",
        "zero-offset",
        "misaligned-struct",
        "bad-nested-buffer",
        "long-size-prefix",
    },
}
RARE = {"unknown-member-offset"}
OLDER = {
    "flatbuffers-python@2.0.7": {"misaligned"},
    "flatbuffers-python@23.5.26": {"misaligned"},
    "flatbuffers-python@25.9.23": {"misaligned"},
    "flatbuffers-python@25.12.19": {"misaligned"},
    "flatbuffers-cpp@24.3.25": CAUSES["flatbuffers-cpp"],
    "flatbuffers-ts@23.5.26": CAUSES["flatbuffers-ts"] | {"zero-dropped"},
}


def causes(report):
    """Of the failing findings, which must all be known losses."""
    assert not report.problems
    failing = [finding for finding in report.findings if finding.verdict.fails()]
    assert [finding for finding in failing if not finding.known] == []
    return {finding.cause for finding in failing if finding.verdict is not conformance.Verdict.UNSUPPORTED}


@pytest.mark.parametrize("seed", [0, 1])
@pytest.mark.parametrize("runner", CAUSES)
def test_only_the_known_losses_happen(runner, seed):
    report = conformance.check(*SUITES, runners=[runner], cases=150, seed=seed)
    assert causes(report) - RARE == CAUSES[runner]


@pytest.mark.parametrize("runner", OLDER)
def test_older_versions(runner):
    report = conformance.check("flatbuffers_features", runners=[runner], cases=60)
    assert causes(report) == OLDER[runner]


def test_rarer_shapes_are_predicted_too(project):
    many = " ".join(f"f{number}:{('byte', 'long')[number % 2]};" for number in range(127))
    schema = project(
        "rare.fbs",
        f"""namespace one; struct P {{ x:long; }} table lower {{ p:P; next:two.Many; }}
        table Aligned {{ names:[string] (force_align:16); points:[P] (force_align:32); }}
        namespace two; table Many {{ {many} }} table Back {{ first:one.Aligned; }}""",
    )
    runners = [name for name in CAUSES if name != "flatbuffers-go"]  # Go's packages cannot import each other.
    report = conformance.check(schema, runners=runners, cases=60)
    causes(report)
    assert {each.runner for each in report.results if each.cases} == {"flatc", *runners}
    assert {each.runner for each in report.findings if each.cause == "misaligned"} == set(runners)


@pytest.mark.parametrize("runner", ["flatbuffers-cpp", "flatbuffers-rust"])
def test_a_string_default_never_becomes_code(project, runner):
    report = conformance.check(project("quote.fbs", r'table T{s:string="a\"b";}'), runners=[runner], cases=1)
    [found] = report.failures
    assert (found.verdict, found.cause) == (conformance.Verdict.UNSUPPORTED, "unsupported-feature")
    assert "without escaping" in found.detail
    assert not any(each.cases for each in report.results if each.runner == runner)


@pytest.mark.parametrize(
    ("schema", "pattern"),
    [
        ("monster", "*.mon"),
        ("tflite", "*.tflite"),
        ("fgb-header", "fgb-*-header.bin"),
        ("arrow-message", "arrow-*-message.bin"),
    ],
)
def test_real_files_go_through_every_runner(corpus, schema, pattern):
    folder = corpus / "real/flatbuffers"
    files = sorted(folder.glob(pattern))
    report = conformance.check(folder / f"{schema}.bfbs", inputs=files, runners=list(CAUSES), cases=0)
    causes(report)
    checked = {each.runner: each.cases for each in report.results if each.check == "input"}
    assert [checked[runner] for runner in CAUSES] == [len(files)] * len(CAUSES)


@pytest.mark.parametrize(
    ("path", "count"),
    [
        ("flatbuffers_features/features.fbs", 30_000),
        ("flatbuffers_advanced/advanced.fbs", 10_000),
        ("tflite_gpu/tflite_gpu.fbs", 10_000),
    ],
)
def test_our_verifier_agrees_with_the_cpp_one(path, count):
    """Also on the buffers that `check` leaves out because stricter verifiers refuse them."""
    schema = FORMAT.load([bundled("golden") / path], [], lambda: find_compiler("flatc"))
    choices, cases, check = Random(0), [], Damaged(schema)
    for index in range(count):
        name = choices.choice(schema.types)
        value = schema.generate(name, choices)
        reading = read(schema.definitions.tables[name], schema.encode(name, value))
        data = damaged(reading, index, choices)
        cases.append(check.case(name, "", data, bytes([value.size_prefixed])))
    cases.sort(key=lambda case: case.type)
    (runner,) = select_runners(["flatbuffers-cpp"])
    with connect(build(runner, schema)) as connection:
        answers = connection.exchange([check.request(case) for case in cases])
    ours = [Status.OK if isinstance(case, ValidCase) else Status.REFUSED for case in cases]
    assert count / 10 < ours.count(Status.OK) < count / 2
    pairs = zip(cases, ours, answers, strict=True)
    assert [(case.type, case.data.hex()) for case, status, answer in pairs if answer.status != status] == []


@pytest.mark.toolchains
def test_go_gets_the_right_verdict_for_a_nan_default_and_the_right_field_for_an_added_vector(project):
    schema = project("t.fbs", "table T { a: [int]; b: [int]; d: double = nan; }")
    real = project("a.bin", conformance.encode(conformance.load_schema(schema), '{"a": [1]}'))

    generated = conformance.check(schema, runners=["flatbuffers-go"])
    given = conformance.check(schema, runners=["flatbuffers-go"], inputs=[real], cases=0)

    assert {(each.verdict, each.cause) for each in generated.failures} == {("lossy", "empty-added")}
    assert [(each.cause, each.path) for each in given.failures] == [("empty-added", "b")]
