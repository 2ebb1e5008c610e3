"""The reference: values go to the real flatc as JSON, many to a process."""

import io
import re
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from conformance.files import read_bytes
from conformance.formats.flatbuffers.defects import obstacle
from conformance.formats.flatbuffers.definitions import Definitions, Table
from conformance.formats.flatbuffers.printer import TerseWriter
from conformance.formats.flatbuffers.values import Value
from conformance.model.cases import Refusal, Skip
from conformance.model.errors import ConformanceError
from conformance.model.format import Compiler

_VALUES_PER_PROCESS = 5000
"""Well within any system's limit on a command line."""


@contextmanager
def scratch_folder() -> Iterator[Path]:
    try:
        with tempfile.TemporaryDirectory(prefix="conformance-") as name:
            yield Path(name)
    except OSError as error:
        raise ConformanceError(f"cannot use temporary files for flatc: {error.strerror}") from None


def run_flatc(compiler: Compiler, arguments: Sequence[str], folder: Path) -> str | None:
    """What flatc said if it refused its input. Raises ConformanceError if it dies."""
    command = [str(compiler.path), "--binary", "--no-warnings", *arguments]
    try:
        done = subprocess.run(
            command, cwd=folder, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
        )
    except OSError as error:
        raise ConformanceError(f"{compiler.path}: cannot run it as flatc: {error.strerror}") from None
    said = done.stdout.decode(errors="replace")
    if done.returncode == 0:
        return None
    if done.returncode == 1 and "error" in said:
        return said
    how = f"killed by signal {-done.returncode}" if done.returncode < 0 else f"exit status {done.returncode}"
    raise ConformanceError(f"{compiler.path}: flatc died ({how}) {complaint(said)}".strip())


def complaint(said: str) -> str:
    """flatc's error on one line, without the usage that it may print around it."""
    error = said[said.find("error:") :] if "error:" in said else said
    return " ".join(error.partition("\nUsage:")[0].replace("error:", "").split())[:500]


def schema_arguments(source: Path, import_paths: Sequence[Path], folder: Path) -> list[str]:
    """The last is the schema file. flatc knows extensions only in lower case, so it may get a copy."""
    options = [word for path in (source.parent, *import_paths) for word in ("-I", str(path))]
    if source.suffix in (".fbs", ".bfbs"):
        return [*options, str(source)]
    copy = folder / f"copy{'.bfbs' if source.suffix.lower() == '.bfbs' else '.fbs'}"
    copy.write_bytes(read_bytes(source))
    return [*options, str(copy)]


def reference(
    definitions: Definitions, values: Sequence[tuple[Table, Value]], compiler: Compiler
) -> list[bytes | Skip | Refusal]:
    results: dict[int, bytes | Skip | Refusal] = {}
    groups: dict[tuple[Path, bool], list[int]] = {}
    for index, (table, value) in enumerate(values):
        if not value.vetted and (reason := obstacle(table, value)):
            results[index] = Skip(reason)
        else:
            groups.setdefault((definitions.sources[table.name], value.size_prefixed), []).append(index)
    for (source, size_prefixed), indexes in groups.items():
        options = ["--strict-json", "--allow-non-utf8", *["--size-prefixed"] * size_prefixed]
        indexes.sort(key=lambda index: values[index][0].identifier)  # One can be set but not unset.
        for start in range(0, len(indexes), _VALUES_PER_PROCESS):
            batch = indexes[start : start + _VALUES_PER_PROCESS]
            with scratch_folder() as folder:
                arguments = [*options, *schema_arguments(source, definitions.import_paths, folder)]
                outputs = _convert(compiler, arguments, [values[index] for index in batch], folder)
            results.update(zip(batch, outputs, strict=True))
    return [results[index] for index in range(len(values))]


def _convert(
    compiler: Compiler, arguments: Sequence[str], values: Sequence[tuple[Table, Value]], folder: Path
) -> list[bytes | Skip | Refusal]:
    """flatc stops at a value that it refuses, and is started again after it."""
    outputs: list[bytes | Skip | Refusal] = []
    _write_values(folder, values)
    while len(outputs) < len(values):
        names = [f"{number}.json" for number in range(len(outputs), len(values))]
        refusal = run_flatc(compiler, [*arguments, "first.json", *names], folder)
        if refusal is not None and not (folder / "first.bin").exists():
            reason = f"flatc {compiler.version} refuses the schema: {complaint(refusal)}"
            return [Skip(reason)] * len(values)
        with suppress(FileNotFoundError):
            while len(outputs) < len(values):
                with io.FileIO(f"{folder}/{len(outputs)}.bin") as file:
                    outputs.append(file.readall())
        if refusal is not None:
            outputs.append(Refusal(re.sub(r"^.*\.json[:(][\d:, )]*", "", complaint(refusal))))
        elif len(outputs) < len(values):
            raise ConformanceError(f"{compiler.path}: flatc ended without writing its output")
    return outputs[: len(values)]


def _write_values(folder: Path, values: Sequence[tuple[Table, Value]]) -> None:
    """A JSON file may begin with declarations, so one process can take values of many types."""
    # An include makes flatc forget the schema's own file identifier and file extension.
    (folder / "conformance-first.fbs").write_text("table ConformanceFirst {}")
    (folder / "first.json").write_text('include "conformance-first.fbs"; root_type ConformanceFirst; {}')
    writer = TerseWriter()
    for number, (table, value) in enumerate(values):
        preamble = f"root_type {table.name};"
        if table.identifier:
            preamble += 'file_identifier "{}";'.format("".join(f"\\x{byte:02x}" for byte in table.identifier))
        with io.BufferedWriter(io.FileIO(f"{folder}/{number}.json", "w")) as file:
            file.writelines(writer.pieces(value.fields, preamble))
