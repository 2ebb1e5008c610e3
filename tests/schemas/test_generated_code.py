"""Generated code in the place of a schema."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

import conformance
from conformance import ConformanceError

ORDER = r"""
package shop;
import "shop/money.proto";
import "google/protobuf/timestamp.proto";
message Order {
  optional Money unit_price = 1;
  optional google.protobuf.Timestamp at = 2 [json_name = "when"];
  optional string note = 300 [default = "é ??/ \"'\\ \001 7"];
  map<string, sint64> counts = 4;
}"""
TYPES = ["shop.Money", "shop.Order"]


@pytest.fixture
def generate(project, run_compiler):
    """Leaves only the generated code, and returns the schema's record."""

    def run(*options, order=ORDER):
        project("src/shop/order.proto", f'syntax = "proto2"; option go_package = "x/shop"; {order}')
        money = "package shop; message Money { sint64 cents = 1; }"
        project("src/shop/money.proto", f'syntax = "proto3"; option go_package = "x/shop"; {money}')
        record = conformance.load_schema("src").to_record()
        Path("gen").mkdir(exist_ok=True)
        run_compiler("protoc", "-Isrc", *options, "shop/order.proto", "shop/money.proto")
        shutil.rmtree("src")
        return record

    return run


def sorted_record(record):
    return {**record, "types": sorted(record["types"])} if "types" in record else record


@pytest.mark.parametrize("language", ["python", "cpp", "java", "csharp"])
def test_the_schema_is_the_one_that_it_was_generated_from(generate, language):
    record = generate(f"--{language}_out=gen")
    for file in Path("gen").rglob("*.*"):
        file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", b"\r\n"))
    assert sorted_record(conformance.load_schema(".").to_record()) == sorted_record(record)


def test_a_descriptor_that_is_too_long_for_one_literal(generate):
    fields = "".join(f"optional int32 field_{'x' * 300}_{at} = {at};" for at in range(1, 200))
    generate("--cpp_out=gen", "--java_out=gen", order=f"package shop; message Order {{ {fields} }}")
    for file in ("gen/shop/order.pb.cc", "gen/shop/OrderOuterClass.java"):
        assert len(conformance.load_schema(file).layout("shop.Order")) == 199


def test_several_languages_give_one_suite_and_a_source_goes_first(generate, proto3, types_at, sources_at):
    generate("--python_out=gen", "--java_out=gen")
    assert types_at(".") == {".": TYPES}
    assert sources_at(".") == [["."]]
    assert conformance.check("gen/shop/order_pb2.py", runners=["none"], cases=2, jobs=1).passed
    assert types_at("gen/shop/order_pb2.py") == {"gen/shop/order_pb2.py": ["shop.Order"]}
    proto3("a.proto", "message A {}")
    assert types_at(".") == {".": ["A"]}


def test_against_a_commit(generate, git):
    generate("--python_out=gen")
    git("add", "-A")
    git("commit", "-m", "Start")
    generate("--python_out=gen", order=ORDER.replace("sint64", "int64"))
    assert not conformance.evolve("gen/shop/order_pb2.py", against="main", jobs=1).passed


def test_no_code_is_run_and_bad_code_is_named(generate, project, types_at):
    generate("--python_out=gen")
    file = Path("gen/shop/money_pb2.py")
    text = file.read_text()
    file.write_text(f"open('ran', 'w')\n{text}")
    assert types_at(".") == {".": TYPES}
    assert not Path("ran").exists()
    file.write_text(text.replace(r"(b'\n", r"(b'\xff\xff"))
    with pytest.raises(ConformanceError, match=r"money_pb2.py: the descriptor in it is damaged"):
        types_at(".")
    file.unlink()
    with pytest.raises(ConformanceError, match=r"order_pb2.py: its import shop/money.proto was not found"):
        types_at(".")
    with pytest.raises(ConformanceError, match=r"Main.java: embeds no descriptor"):
        types_at(project("Main.java", "class Main {}"))


@pytest.mark.toolchains
@pytest.mark.parametrize(
    ("module", "file", "type_name"),
    [
        ("google.golang.org/protobuf@v1.28.1", "types/known/apipb/api.pb.go", "google.protobuf.Mixin"),
        ("google.golang.org/protobuf@v1.36.5", "types/known/apipb/api.pb.go", "google.protobuf.Mixin"),
        ("google.golang.org/protobuf@v1.36.6", "types/known/apipb/api.pb.go", "google.protobuf.Mixin"),
        ("github.com/golang/protobuf@v1.3.2", "ptypes/any/any.pb.go", "google.protobuf.Any"),
        ("github.com/gogo/protobuf@v1.3.2", "test/casttype/combos/both/casttype.pb.go", "casttype.Wilson"),
    ],
)
def test_each_way_in_which_go_embeds_it(project, module, file, type_name):
    answer = subprocess.run(["go", "mod", "download", "-json", module], check=True, capture_output=True)
    copy = project(Path(file).name, Path(json.loads(answer.stdout)["Dir"], file).read_bytes())
    assert type_name in conformance.load_schema(copy).types


@pytest.mark.toolchains
def test_protobuf_es(generate):
    install = [
        "npm",
        "install",
        "--ignore-scripts",
        "--no-audit",
        "--prefix=.",
        "@bufbuild/protoc-gen-es@2.17.0",
    ]
    subprocess.run(install, check=True)
    record = generate("--plugin=node_modules/.bin/protoc-gen-es", "--es_out=target=ts:gen")
    assert sorted_record(conformance.load_schema(".").to_record()) == sorted_record(record)
