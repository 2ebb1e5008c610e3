"""Options and output that several commands share."""

import re
import secrets
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from conformance.formats import COMPILERS, FORMATS

if TYPE_CHECKING:
    from rich.console import Console

F = TypeVar("F", bound=Callable[..., Any])

PATH = click.Path(path_type=Path)
STDOUT = Path("-")
STDOUT_IS_TAKEN = "conformance.stdout_is_taken"
"""A key of the context's `meta`: a report goes to standard output."""
RULES = "adr-027|bazel|dag-pb"

imports = click.option(
    "-I",
    "import_paths",
    metavar="DIR",
    type=PATH,
    multiple=True,
    help="A folder to look for imports in. Repeatable.",
)
one_type = click.option(
    "--type", "type_name", metavar="NAME", help="Default: the root type, or the only type."
)
several_types = click.option(
    "--type",
    "types",
    metavar="NAME",
    multiple=True,
    help="Repeatable. Default: all types of the named files.",
)
output = click.option("-o", "output", metavar="FILE", type=PATH, help="Write here, not to standard output.")
verbose = click.option("-v", "--verbose", is_flag=True, help="Show every finding and skip in full.")


class Switches(click.Option):
    """Its help lists the optional checks, which means importing them all, so it is made only when shown."""

    def get_help_record(self, ctx: click.Context) -> tuple[str, str] | None:
        names = ", ".join(name for each in FORMATS.values() for name in each.switches)
        self.help = f"Turn on an optional check: {names}. Repeatable."
        return super().get_help_record(ctx)


def compilers(command: F) -> F:
    for name in reversed(COMPILERS):
        option = click.option(f"--{name}", metavar="X", help=f"Another {name}: a version or a path.")
        command = option(command)
    return command


def _split_testees(
    _context: click.Context, _option: click.Parameter, given: tuple[str, ...]
) -> dict[str, str]:
    commands: dict[str, str] = {}
    for each in given:
        name, _, command = each.partition("=")
        if not (name and command) or name in commands:
            raise click.BadParameter("write NAME=COMMAND, each with a name of its own")
        commands[name] = command
    return commands


def split_names(_context: click.Context, _option: click.Parameter, given: str | None) -> list[str] | None:
    return None if given is None else [name.strip() for name in given.split(",")]


def join_names(_context: click.Context, _option: click.Parameter, given: tuple[str, ...]) -> list[str]:
    return [name.strip() for names in given for name in names.split(",")]


def _parse_seed(_context: click.Context, _option: click.Parameter, given: str | None) -> int | None:
    if given == "random":
        return secrets.randbits(32)
    if given is not None and not re.fullmatch(r"-?[0-9]{1,20}", given):
        raise click.BadParameter("write a whole number, or random")
    return None if given is None else int(given)


seed = click.option("--seed", metavar="S|random", callback=_parse_seed, help="Default: 0.")
testees = click.option(
    "--testee",
    "testees",
    metavar="NAME=COMMAND",
    multiple=True,
    callback=_split_testees,
    help="A program that speaks Google's conformance protocol. Repeatable.",
)
runners = click.option(
    "--runners",
    metavar="A,B|shipped|all|none",
    callback=split_names,
    help="Runtimes, each NAME, NAME@VERSION, or NAME:DIR for your generated code. Default: the Python ones.",
)


def console(stderr: bool = False) -> "Console":
    from rich.console import Console

    is_taken = click.get_current_context().meta.get(STDOUT_IS_TAKEN, False)
    return Console(stderr=stderr or is_taken, highlight=False)
