"""Every remedy works: a finding shows it, and is gone once it is applied."""

import re
from collections import defaultdict
from pathlib import Path

import pytest

import conformance
from conformance.formats.protobuf.compare.obstacles import FIXES
from conformance.runtimes.catalog.selection import list_runners, select_runners
from tests.runners.remedy_proofs import FLATBUFFERS, PROOFS, PROTOBUF, SAME_FAULT, Proof, Sample
from tests.shipped.gogoproto_project import import_root

HEADS = {"proto2": 'syntax = "proto2";', "proto3": 'syntax = "proto3";', "2023": 'edition = "2023";'}
IMPORTS = {
    "google.protobuf.StringValue": "wrappers",
    "google.protobuf.Struct": "struct",
    "google.protobuf.Timestamp": "timestamp",
}
UNBUILT = "does-not-build"


def name_of(label: str) -> str:
    return re.split("[+@]", label)[0]


def is_protobuf(proof: Proof) -> bool:
    return not proof.runner.startswith("flatbuffers")


def sample_of(proof: Proof) -> Sample:
    return (PROTOBUF if is_protobuf(proof) else FLATBUFFERS)[proof.sample]


def switched(proof: Proof) -> str:
    """The runner with the proof's option or version."""
    return proof.runner.partition("@")[0] + proof.switch if proof.switch else proof.runner


def asks_for(fix: str, proof: Proof) -> bool:
    """Whether the fix is the one that the proof applies."""
    if proof.switch.startswith("+"):
        return fix.endswith(f"{proof.switch})")
    return (f"Upgrade to {proof.switch[1:]} or later" if proof.switch else sample_of(proof).fix) in fix


def declared(source: str, name: str) -> str:
    return re.sub("«(.*?)»", rf"{name.lower()}_\1", source.replace("$", name))


def declarations(proof: Proof) -> list[tuple[str, str]]:
    """The syntax and source of the sample before and after. What a runner cannot build is left out."""
    sample, is_built = sample_of(proof), proof.causes != UNBUILT
    found = [(sample.syntax, declared(sample.source, f"With{proof.sample}"))] if is_built else []
    if sample.changed:
        syntax = sample.syntax if is_built else "proto3"
        found.append((syntax, declared(sample.changed, f"Mended{proof.sample}")))
    return found


def write_schema(project, folder: str, proof: Proof, types: list[tuple[str, str]]) -> Path:
    by_syntax = defaultdict(list)
    for syntax, source in dict.fromkeys(types):
        by_syntax[syntax].append(source)
    for syntax, sources in by_syntax.items():
        text = "\n".join(sources)
        if is_protobuf(proof):
            imports = [
                f'import "google/protobuf/{file}.proto";' for name, file in IMPORTS.items() if name in text
            ]
            if "(gogoproto." in text:
                project(
                    f"{folder}/gogoproto/gogo.proto", (import_root() / "gogoproto/gogo.proto").read_bytes()
                )
                imports.append('import "gogoproto/gogo.proto";')
            project(f"{folder}/in_{syntax}.proto", "\n".join([HEADS[syntax], *imports, text]))
        else:
            project(f"{folder}/within.fbs", text)
    return Path(folder)


@pytest.mark.toolchains
@pytest.mark.parametrize("proof", PROOFS, ids=lambda proof: "-".join([*proof[:2], proof.causes.split()[0]]))
def test_a_remedy_ends_its_finding(project, monkeypatch, proof):
    sample, before, causes = sample_of(proof), f"With{proof.sample}", proof.causes.split()
    # One schema serves all the proofs of a runner, so that it is built once.
    kin = [each for each in PROOFS if name_of(each.runner) == name_of(proof.runner)]
    if (
        "@" in proof.runner and not is_protobuf(proof) and proof.causes != UNBUILT
    ):  # An old flatc fails on the others' types.
        kin = [proof]
    shared = first = write_schema(project, "all", proof, [each for one in kin for each in declarations(one)])
    if proof.causes == UNBUILT:
        first = write_schema(project, "unbuilt", proof, [(sample.syntax, declared(sample.source, before))])
    inputs = [project(f"{place}.bin", bytes.fromhex(each)) for place, each in enumerate(sample.inputs)]

    def check(schema: Path, type_name: str, runner: str):
        checks = ["json"] if any("json" in cause for cause in causes) else []
        report = conformance.check(
            schema, types=[type_name], runners=[runner], inputs=inputs, checks=checks, jobs=1
        )
        assert [each for each in report.failures if not each.known] == []
        return report

    with monkeypatch.context() as patch:
        if proof == Proof("python-pure@6.33.6", "MapChain", "value", "@7.36"):  # It hangs.
            patch.setenv("CONFORMANCE_TIMEOUT", "1")
        found = [each for each in check(first, before, proof.runner).findings if each.cause in causes]
    shown = [each for each in found if asks_for(each.fix, proof)]
    assert {each.cause for each in shown} == set(causes), [(each.cause, each.fix) for each in found]

    is_changed = sample.changed and sample.fix in shown[0].fix
    report = check(shared, f"Mended{proof.sample}" if is_changed else before, switched(proof))

    assert not report.problems
    ran = {each.check for each in report.results if each.runner == switched(proof) and each.cases}
    assert ran >= {"read", "build"}
    assert not {(each.verdict, each.cause) for each in shown} & {
        (each.verdict, each.cause) for each in report.findings
    }


def remedies() -> set[tuple[str, str, str]]:
    """The name, cause and fix of each, in any listed version, with any one option."""
    found = set()
    for listing in list_runners():
        labels = [f"{listing.name}@{version}" for version in listing.versions]
        for runner in select_runners([*labels, *(f"{listing.name}+{each}" for each in listing.options)]):
            manifest = runner.manifest
            losses = {loss.cause for loss in manifest.losses}
            mended = {cause for option in manifest.options.values() for cause in option.mends}
            fixes = [(loss.cause, runner.remedy_for_loss(loss)) for loss in manifest.losses]
            fixes += [(each, runner.option_for(each)) for each in mended - losses]
            found |= {(listing.name, cause, re.sub(r"@[\d.]+\)$", ")", fix)) for cause, fix in fixes if fix}
    return found


def test_the_table_proves_every_remedy():
    def is_proved(name: str, cause: str, fix: str) -> bool:
        return any(
            asks_for(fix, proof) and cause in (proved, *SAME_FAULT.get((name, proved), "").split())
            for proof in PROOFS
            if name_of(proof.runner) == name
            for proved in proof.causes.split()
        )

    assert all(proof.switch or sample_of(proof).fix for proof in PROOFS)
    assert sorted(each for each in remedies() if not is_proved(*each)) == []


@pytest.mark.parametrize("quirk", FIXES)
def test_the_table_proves_each_change_that_ends_a_quirk(quirk):
    assert any(quirk in each.causes.split() and asks_for(FIXES[quirk], each) for each in PROOFS)


def test_a_remedy_fits_a_line():
    assert [fix for _, _, fix in remedies() if len(fix.partition(" (--runners")[0]) > 90] == []
