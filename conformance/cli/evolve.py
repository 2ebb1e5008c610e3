"""`conformance evolve`."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from conformance.cli import options
from conformance.cli.progress import ProgressLine
from conformance.cli.reports import publish, report_files


def _imports_of(side: str) -> Callable[[options.F], options.F]:
    return click.option(
        f"--{side}-imports",
        f"{side}_import_paths",
        metavar="DIR",
        type=options.PATH,
        multiple=True,
        help=f"Like -I, for {side.upper()} alone.",
    )


@click.command()
@click.argument("targets", metavar="OLD NEW | --against GIT_REF [TARGET]...", nargs=-1)
@click.option("--against", metavar="GIT_REF", help="Take the old version from this branch, tag or commit.")
@options.imports
@_imports_of("old")
@_imports_of("new")
@click.option(
    "--type",
    "types",
    metavar="NAME|OLD=NEW",
    multiple=True,
    help="A root type, or a renamed one. Repeatable. Default: all.",
)
@click.option(
    "--runners",
    metavar="A,B|all",
    default="none",
    callback=options.split_names,
    help="Runtimes that read the data too.",
)
@click.option(
    "--cases", metavar="N", type=click.IntRange(0), help="Per type, if more than its edge values take."
)
@options.seed
@click.option(
    "--input",
    "inputs",
    metavar="FILE",
    multiple=True,
    help="A real file that the old version wrote, or a folder of them. Repeatable.",
)
@click.option("--check", "checks", metavar="json", multiple=True, help="Also fail on what breaks only JSON.")
@click.option("--baseline", metavar="FILE", help="The intended breaks. Default: conformance-baseline.toml.")
@click.option("--accept", is_flag=True, help="Write today's breaks to the baseline.")
@click.option("--jobs", metavar="N", type=click.IntRange(1, 1024), help="Processes. Default: one per core.")
@options.compilers
@report_files
@options.verbose
def evolve(targets: tuple[str, ...], files: dict[str, Path], verbose: bool, **arguments: Any) -> int:
    """Check that two versions of a schema can be deployed side by side.

    Each version writes values, and the other reads them. OLD and NEW are schemas, folders of them, suites,
    or the built-in tensorflow-1.15.3 and tensorflow-2.3.0. With --against, each TARGET is compared with
    itself at that commit; without any, the project's suites are.
    """
    from conformance.api import evolution

    with ProgressLine() as progress:
        report = evolution.evolve(*targets, progress=progress, **arguments)
    return publish(report, files, verbose)
