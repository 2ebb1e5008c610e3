"""Where a command's results go. They never take the place of a file that a person would miss."""

import fcntl
import os
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

import click

from conformance.cli.options import STDOUT
from conformance.files import write_atomically
from conformance.formats import FORMATS
from conformance.model.errors import ConformanceError

_STEP_SUMMARY_BYTES = 2**20 - 1
"""GitHub drops a larger one."""


def emit(data: bytes, path: Path | None) -> None:
    if path and path != STDOUT:
        write_atomically(path, data)
    else:
        sys.stdout.buffer.write(data)


def emit_markdown(render: Callable[..., str], path: Path) -> None:
    """Adds to GitHub's step summary, and replaces any other file. `render` takes a `limit` in bytes."""
    summary = os.environ.get("GITHUB_STEP_SUMMARY")
    if not summary or path == STDOUT or path.resolve() != Path(summary).resolve():
        emit(render().encode(), path)
        return
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("ab") as file:
            fcntl.flock(file, fcntl.LOCK_EX)  # A step may run several checks at once.
            size = os.fstat(file.fileno()).st_size
            gap = b"\n\n" if size else b""
            room = _STEP_SUMMARY_BYTES - size - len(gap)
            data = render(limit=room).encode() if room > 0 else b""
            if 0 < len(data) <= room:
                file.write(gap + data)
            else:
                click.echo(f"{path}: the step summary is full, so the report is left out", err=True)
    except OSError as error:
        raise ConformanceError(f"{path}: cannot write: {error.strerror}") from None


def require_free(options: Sequence[str]) -> None:
    """Refuses the files that these options of the running command name, unless they can be replaced."""
    given = dict(click.get_current_context().params)
    paths: list[Path] = [path for option in options if (path := given.pop(option))]
    if paths.count(STDOUT) > 1:
        raise ConformanceError("only one report can go to standard output; give the others a file")
    paths = [path for path in paths if path != STDOUT]
    words = [word for value in given.values() for word in (value if isinstance(value, tuple) else [value])]
    inputs = [Path(word) for word in words if isinstance(word, str | Path) and Path(word).is_file()]
    inputs += map(Path, given.get("inputs", ()))
    places = [path.resolve() for path in paths]
    for path, place in zip(paths, places, strict=True):
        if path.exists() and not path.is_file():
            continue
        if places.count(place) > 1:
            raise ConformanceError(f"{path}: named for two reports; give each a file of its own")
        if path.exists() and (what := _worth_keeping(place, inputs, is_report="output" not in options)):
            raise ConformanceError(f"{path}: will not overwrite {what}; name another file for the output")


def _worth_keeping(place: Path, inputs: Sequence[Path], is_report: bool) -> str:
    """`check --json a.proto` is an easy slip, so files that the command does not read count too."""
    from conformance.suites.suite import suite_file

    if any(place.is_relative_to(each.resolve()) for each in inputs):
        return "an input of this command"
    # An encoded message may be named like a compiled schema.
    schemas = [
        suffix for each in FORMATS.values() for suffix in (each.suffixes if is_report else each.suffixes[:1])
    ]
    if place.suffix.lower() in schemas:
        return "a schema"
    if place.suffix.lower() == ".toml":
        return "settings"
    is_golden = suite_file(place.parent.parent).is_file() and place.with_suffix(".bin").is_file()
    return "a golden" if is_golden else ""
