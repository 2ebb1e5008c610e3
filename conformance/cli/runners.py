"""`conformance runners`."""

from collections.abc import Sequence
from pathlib import Path

import click

from conformance.cli import options
from conformance.reports.wording import printable


@click.command()
@click.option(
    "--copy", metavar="NAME DIR", type=(str, options.PATH), help="Start a runner of your own from NAME."
)
def runners(copy: tuple[str, Path] | None) -> None:
    """List the runners, with their versions, their options and what each needs."""
    from conformance.config.project import PROJECT_FILE
    from conformance.config.resolve import resolve_settings
    from conformance.runtimes.catalog.selection import copy_runner, list_runners

    folders = resolve_settings({}).runner_folders
    if copy:
        name, target = copy
        copy_runner(name, target, folders)
        click.echo(printable(f"Copied {name} to {target}. List that under runner_folders in {PROJECT_FILE},"))
        click.echo(printable(f"and select it with --runners {target.resolve().name}."))
        return
    rows = [("runner", "format", "version", "other versions", "needs")]
    listings = list_runners(folders)
    for each in listings:
        others = [version for version in each.versions if version != each.version]
        if each.any_version:
            others.append("any")
        name = f"{each.name} (default)" if each.default else each.name
        rows.append((name, each.format, each.version, ", ".join(others), ", ".join(each.needs)))
    _print_table(rows)
    click.echo("\nA tool that is needed and not on PATH installs from conda-forge.\n")
    with_options = [(f"{each.name}+{name}", text) for each in listings for name, text in each.options.items()]
    _print_table([("with an option", "what it stands for"), *with_options])


def _print_table(rows: Sequence[Sequence[str]]) -> None:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        click.echo(printable("  ".join(map(str.ljust, row, widths)).rstrip()))
