"""`conformance check` and `conformance replay`."""

import re
from pathlib import Path
from typing import Any

import click

from conformance.cli import options
from conformance.cli.progress import ProgressLine
from conformance.cli.reports import publish, report_files

_CHOICE = "Checks, or concerns (valid, skew, operations, json, text, malformed),"


def _shard(_context: click.Context, _option: click.Parameter, given: str | None) -> tuple[int, int] | None:
    if given is None:
        return None
    if not (match := re.fullmatch(r"([0-9]{1,9})/([0-9]{1,9})", given)):
        raise click.BadParameter("write I/N, such as 1/4")
    return int(match[1]), int(match[2])


@click.command()
@click.argument("targets", metavar="[TARGET]...", nargs=-1)
@options.imports
@options.several_types
@click.option(
    "--cases", metavar="N", type=int, help="Generated cases per type. Default: enough for every edge value."
)
@options.seed
@click.option(
    "--input", "inputs", metavar="FILE", multiple=True, help="A real file, or a folder of them. Repeatable."
)
@options.runners
@options.testees
@click.option("--check", "checks", cls=options.Switches, metavar="NAME", multiple=True)
@click.option("--rules", metavar=options.RULES, help="Also hold the runtimes to this canonical form.")
@click.option("--only", metavar="A,B", multiple=True, callback=options.join_names, help=f"{_CHOICE} to run.")
@click.option(
    "--skip", metavar="A,B", multiple=True, callback=options.join_names, help=f"{_CHOICE} to leave out."
)
@click.option("--strict", is_flag=True, help="Also fail on a runtime's known handling of malformed input.")
@click.option("--exact", is_flag=True, help="Fail on any difference, even a harmless one.")
@click.option("--baseline", metavar="FILE", help="The accepted findings. Default: conformance-baseline.toml.")
@click.option("--accept", is_flag=True, help="Write today's failing findings to the baseline.")
@click.option("--jobs", metavar="N", type=click.IntRange(1, 1024), help="Processes. Default: one per core.")
@click.option("--shard", metavar="I/N", callback=_shard, help="Run the I-th of N parts, counting from 1.")
@options.compilers
@report_files
@options.verbose
def check(targets: tuple[str, ...], files: dict[str, Path], verbose: bool, **arguments: Any) -> int:
    """Check Python's bytes against the compilers, and runtimes against each other.

    A TARGET is a suite folder, a built-in suite, a schema, or a folder of schemas. Without any, the
    project's suites are checked, or else the built-in ones.
    """
    from conformance.api import checking

    with ProgressLine() as progress:
        report = checking.check(*targets, fingerprints="json" in files, progress=progress, **arguments)
    status = publish(report, files, verbose)
    if arguments["rules"]:
        from conformance.reports.forms import show_writers

        show_writers(arguments["rules"], report, options.console())
    return status


@click.command()
@click.argument("finding")
@options.testees
@options.compilers
def replay(finding: str, **arguments: Any) -> int:
    """Run one saved finding again, alone, and show the exchange.

    FINDING is the word in a finding's replay command, or REPORT.json#ID.
    """
    from conformance.api import replaying
    from conformance.reports.terminal import show_exchange

    report = replaying.replay(finding, **arguments)
    show_exchange(next(iter(report.exchanges), None), report.findings, options.console())
    return report.exit_status
