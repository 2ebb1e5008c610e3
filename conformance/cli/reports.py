"""`conformance report`, and the report files that `check` writes too."""

from collections.abc import Callable
from functools import partial, wraps
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from conformance.cli import options
from conformance.cli.outputs import emit, emit_markdown, require_free

if TYPE_CHECKING:
    from conformance.model.report import Report

_KINDS = {"json": "JSON", "junit": "JUnit XML", "html": "one HTML page", "markdown": "Markdown"}


def report_files(command: Callable[..., int]) -> Callable[..., int]:
    """Adds an option per kind of report, and hands the command those given as `files`."""

    @wraps(command)
    def with_files(**arguments: Any) -> int:
        require_free(list(_KINDS))
        files = {kind: path for kind in _KINDS if (path := arguments.pop(kind))}
        click.get_current_context().meta[options.STDOUT_IS_TAKEN] = options.STDOUT in files.values()
        return command(files=files, **arguments)

    decorated: Callable[..., int] = with_files
    for kind, title in reversed(_KINDS.items()):
        file = click.Path(dir_okay=False, allow_dash=True, path_type=Path)
        option = click.option(f"--{kind}", metavar="FILE", type=file, help=f"Write the report as {title}.")
        decorated = option(decorated)
    return decorated


def _write(kind: str, report: "Report", path: Path) -> None:
    from conformance.reports import json_file

    render = json_file.dumps if kind == "json" else import_module(f"conformance.reports.{kind}").render
    if kind == "markdown":
        emit_markdown(partial(render, report), path)
    else:
        emit(render(report).encode(), path)


def publish(report: "Report", files: dict[str, Path], verbose: bool) -> int:
    from conformance.reports import terminal

    try:
        terminal.show(report, options.console(), verbose)
    finally:  # The files are written even if the summary cannot be, as on a full disk.
        for kind, path in files.items():
            _write(kind, report, path)
    return report.exit_status


@click.command()
@click.argument("parts", metavar="FILE...", nargs=-1, required=True, type=options.PATH)
@click.option(
    "--against", metavar="FILE", type=options.PATH, multiple=True, help="An earlier run, or each shard of it."
)
@report_files
@options.verbose
def report(parts: tuple[Path, ...], against: tuple[Path, ...], files: dict[str, Path], verbose: bool) -> int:
    """Merge the JSON reports of shards, or show what drifted between two runs."""
    from conformance.engine.gate.shards import merge
    from conformance.reports import drift, json_file, markdown, terminal

    def merged(paths: tuple[Path, ...]) -> "Report":
        return merge([json_file.load(path) for path in paths], paths)

    if not against:
        return publish(merged(parts), files, verbose)
    if other := next((kind for kind in files if kind != "markdown"), None):
        raise click.UsageError(f"drift is written only as Markdown, not with --{other}")
    drifted = drift.drift(merged(parts), merged(against))
    terminal.show_drift(drifted, options.console())
    if "markdown" in files:
        emit_markdown(partial(markdown.render_drift, drifted), files["markdown"])
    return drifted.exit_status
