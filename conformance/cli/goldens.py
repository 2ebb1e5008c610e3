"""`conformance golden` and `conformance init`."""

import os
from pathlib import Path
from typing import Any

import click

from conformance.cli import options
from conformance.reports.wording import counted, printable

_DONE = {
    "missing": "written",
    "unrecorded": "written",
    "stale": "rewritten",
    "orphaned": "deleted",
    "carried": "carried to today's schema",
    "deleted": "dropped from goldens.lock",
}
_FOUND = {
    "carried": "written for the recorded schema",
    "unrecorded": "not there yet; `conformance golden` writes it, and `check` then sees schema changes",
}


def _shown(path: Path) -> Path:
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path


def _outcome(state: str, only_check: bool) -> str:
    if state == "foreign":
        return "has no value, and `conformance golden` did not write it: move or delete it yourself"
    return _FOUND.get(state, state) if only_check else _DONE[state]


@click.command()
@click.argument("targets", metavar="[SUITE]...", nargs=-1)
@click.option(
    "--check", "only_check", is_flag=True, help="Write nothing; exit with 1 if a golden is out of date."
)
@options.imports
@options.compilers
def golden(targets: tuple[str, ...], only_check: bool, **arguments: Any) -> int:
    """Regenerate golden bytes with the real compilers, and agree to a change of the schema."""
    from conformance.api.goldens import regenerate

    suites = regenerate(*targets, **arguments)
    for suite in suites:
        for line in suite.breaks:
            click.echo(printable(f"{_shown(suite.folder)}: BREAKS {line}"))
    if not only_check:
        for suite in suites:
            suite.write()
    changes = [change for suite in suites for change in suite.changes]
    for path, state, dropped in changes:
        loss = f"; there is no place for its {', '.join(dict.fromkeys(dropped))}" if dropped else ""
        click.echo(printable(f"{_shown(path)}: {_outcome(state, only_check)}{loss}"))
    for old, new in (move for suite in suites for move in suite.moves.items()):
        click.echo(printable(f"{_shown(old)}: {'belongs in' if only_check else 'moved to'} {_shown(new)}"))
    left = sum(each.state != "unrecorded" if only_check else each.state == "foreign" for each in changes)
    total = counted(sum(len(suite.files) for suite in suites), "golden")
    click.echo(f"FAILED: {counted(left, 'file')} out of date, of {total}" if left else f"{total} up to date")
    return int(bool(left))


@click.command()
@click.argument("folder", metavar="[DIR", type=options.PATH, required=False)
@click.argument("schema", metavar="SCHEMA]", type=options.PATH, required=False)
@options.imports
@options.several_types
@options.compilers
def init(folder: Path | None, schema: Path | None, **arguments: Any) -> None:
    """Set up the gate from the repository's schemas and generated code.

    With DIR and SCHEMA, start one suite there, and list it in the project's settings.
    """
    if folder and schema:
        _start_suite(folder, schema, arguments)
    elif folder or arguments["types"]:
        raise click.UsageError("name both DIR and SCHEMA for one suite, or nothing for the whole repository")
    else:
        _set_up(arguments)
    click.echo("`conformance check` is now the gate.")


def _start_suite(folder: Path, schema: Path, arguments: dict[str, Any]) -> None:
    from conformance.api import scaffold

    written = scaffold.init(folder, schema, **arguments)
    goldens = counted(sum(path.suffix == ".bin" for path in written), "golden")
    click.echo(printable(f"Wrote {folder}, with {goldens}, and listed it in {os.path.relpath(written[-1])}."))


def _set_up(arguments: dict[str, Any]) -> None:
    from conformance.api.setup import set_up

    setup = set_up(**arguments)
    lines = [f"Wrote {os.path.relpath(setup.file)}."]
    lines += [f"  suite     {name}: {why}" for name, why in setup.suites.items()]
    lines += [f"  runner    {label}: {why}" for label, why in setup.runners.items()]
    lines += [f"  left out  {each}" for each in setup.left_out]
    click.echo("\n".join(map(printable, lines)))
