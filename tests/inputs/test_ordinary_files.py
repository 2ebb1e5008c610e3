"""Files as people save them give the same result as clean ones."""

import os
import subprocess
from pathlib import Path

import pytest

import conformance
from conformance import ConformanceError
from conformance.api.goldens import regenerate
from conformance.api.scaffold import init

SAVED = {
    "bom": lambda text: "\ufeff" + text,
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "no-last-newline": str.rstrip,
}
VALUES = [
    ("shop.proto", "v.txtpb", '# Größe\nname: "Zoë"\nprice: 1.5\n'),
    ("shop.proto", "v.json", '{\n"name": "Zoë",\n"price": 1.5}\n'),
    ("shop.fbs", "v.json", '// Größe\n{\n"name": "Zoë",\n"price": 1.5}\n'),
]


def cases(report):
    return {(each.runner, each.check): each.cases for each in report.results}


@pytest.mark.parametrize("save", SAVED.values(), ids=SAVED)
@pytest.mark.parametrize(("schema", "value", "text"), VALUES)
def test_schemas_and_values(shop, run, save, schema, value, text):
    clean = run("encode", schema, shop(value, text))
    assert "Zoë".encode() in clean[1]
    odd_schema = shop(f"mes données/{schema.upper()}", save(Path(schema).read_text("utf-8")))
    assert run("encode", odd_schema, shop(f"-a=b/{value.upper()}", save(text)).absolute()) == clean


def test_a_comment_does_not_swallow_a_value_whose_lines_end_in_cr(shop, run):
    assert run("encode", "shop.proto", shop("v.txtpb", '# c\rname: "a"\r')) == (0, b"\n\x01a")


@pytest.mark.parametrize("schema", ["shop.proto", "shop.fbs"])
def test_a_whole_project_saved_on_windows(shop, snapshot, schema):
    init("my suite é", schema)
    shop("conformance-baseline.toml", "# Nothing yet\nformat = 1\n")
    clean = cases(conformance.check(runners=["none"], cases=1))
    for path, data in snapshot().items():
        if path.suffix != ".bin" and path.name != ".gitattributes":
            path.write_bytes(b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n"))
        if path.suffix in (".bin", ".txtpb", ".json", ".toml"):
            path.rename(path.with_suffix(path.suffix.upper()))
    report = conformance.check(runners=["none"], cases=1)
    assert report.passed
    assert cases(report) == clean
    assert not regenerate()[0].changes


def test_goldens_survive_a_checkout_that_changes_line_ends(shop):
    init("suite", "shop.proto")
    shop(
        "suite/shop.Order/lines.txtpb",
        'name: "a line that is long enough to look like text\\nand another\\n"\n',
    )
    regenerate()[0].write()
    git = ["git", "-c", "core.autocrlf=true", "-c", "core.safecrlf=false"]
    for arguments in (["init", "-q"], ["add", "."], ["checkout-index", "--all", "--prefix=windows/"]):
        subprocess.run([*git, *arguments], check=True, capture_output=True)
    assert b"\r\n" in Path("windows/suite/shop.Order/lines.txtpb").read_bytes()
    assert conformance.check("windows/suite", runners=["none"], cases=0).passed


@pytest.mark.parametrize("name", ["shop.proto", "shop.fbs"])
def test_utf16_is_named_as_the_cause(shop, name):
    shop(name, Path(name).read_text("utf-8").encode("utf-16"))
    with pytest.raises(ConformanceError, match=f"{name}: .*UTF-16"):
        conformance.load_schema(name)


def test_the_api_takes_one_name_without_a_list(shop):
    shop("order.bin", b"\n\x01a")
    report = conformance.check(
        "shop.proto", import_paths=Path(), types="Order", inputs="order.bin", runners="none", cases=0
    )
    assert cases(report) == {("protoc", "input"): 1}


def test_a_question_mark_may_be_escaped_as_in_c(shop):
    assert conformance.encode(conformance.load_schema("shop.proto"), r'name: "\?\\?"') == b"\n\x03?\\?"


def test_the_api_takes_bytes_of_any_kind(shop):
    schema = conformance.load_schema("shop.fbs")
    data = conformance.encode(schema, '{"name": "a"}')
    assert '"a"' in conformance.decode(schema, bytearray(data))
    assert conformance.diff(schema, memoryview(data), bytearray(data)).verdict == "identical"


def test_a_terminal_that_cannot_show_a_character(shop, cli):
    data = shop("a.bin", b"\n\x04Zo\xc3\xab")
    shown = cli("decode", "shop.proto", data, "--annotate", env=os.environ | {"PYTHONIOENCODING": "ascii"})
    assert r"Zo\xeb" in shown.stdout


def test_a_pipe_in_a_folder_of_inputs_is_not_waited_for(shop):
    os.mkfifo(shop("data/a.bin", b"").with_name("pipe"))
    report = conformance.check("shop.proto", inputs=["data"], runners=["none"], cases=0)
    assert cases(report) == {("protoc", "input"): 1}
