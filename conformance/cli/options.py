"""Options and output that several commands share."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

if TYPE_CHECKING:
    from rich.console import Console

F = TypeVar("F", bound=Callable[..., Any])

PATH = click.Path(path_type=Path)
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


def compilers(command: F) -> F:
    for name in ("flatc", "protoc"):
        command = click.option(f"--{name}", metavar="X", help=f"Another {name}: a version or a path.")(
            command
        )
    return command


def _split_testees(
    _context: click.Context, _option: click.Parameter, given: tuple[str, ...]
) -> dict[str, str]:
    pairs = [each.partition("=") for each in given]
    if not all(name and command for name, _, command in pairs) or len({pair[0] for pair in pairs}) < len(
        pairs
    ):
        raise click.BadParameter("write NAME=COMMAND, each with a name of its own")
    return {name: command for name, _, command in pairs}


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
    metavar="A,B|all|none",
    callback=lambda _context, _option, given: (
        None if given is None else [name.strip() for name in given.split(",")]
    ),
    help="Runtimes, each NAME or NAME@VERSION. Default: the Python ones.",
)


def console(stderr: bool = False) -> "Console":
    from rich.console import Console

    return Console(stderr=stderr, highlight=False)
