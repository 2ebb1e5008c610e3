"""The `conformance` command. Each subcommand imports what it needs when it runs, so start-up is quick."""

import logging
import os
import re
import sys
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

import click

from conformance.cli import canonical, check, evolve, goldens, reports, runners, values
from conformance.cli.progress import CLEAR_LINE
from conformance.cli.streams import open_streams
from conformance.model.errors import ConformanceError
from conformance.reports.wording import printable


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(package_name="wire-conformance")
def conformance() -> None:
    """Tells whether your protobuf and FlatBuffers runtimes agree on the bytes, and why not.

    Exit status: 0 passed, 1 the check found something, 2 it could not run.
    """


for _command in (
    check.check,
    check.replay,
    goldens.golden,
    goldens.init,
    evolve.evolve,
    canonical.canonical,
    values.encode,
    values.decode,
    values.diff,
    reports.report,
    runners.runners,
):
    conformance.add_command(_command)


def main() -> NoReturn:
    open_streams()
    log = logging.getLogger("conformance")
    handler = logging.StreamHandler()
    handler.setFormatter(logging.Formatter(f"{CLEAR_LINE if sys.stderr.isatty() else ''}%(message)s"))
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    try:
        status = conformance.main(standalone_mode=False)
        sys.stdout.flush()
    except click.ClickException as error:
        error.show()
        status = 2
    except click.Abort:
        status = 130
    except ConformanceError as error:
        status = _complain(str(error))
    except MemoryError:
        status = _complain("out of memory")
    except OSError as error:
        # Python would flush a full standard output once more as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        status = _complain(f"{error.filename or 'output'}: {error.strerror}")
    sys.exit(status)


def _complain(message: str) -> int:
    # Paths are absolute from the settings on. People know theirs as seen from the working folder.
    with suppress(OSError):
        message = re.sub(rf"(?<![\w./-]){re.escape(str(Path.cwd()))}/(?=.)", "", message)
    click.echo("error: " + "\n".join(map(printable, message.splitlines())), err=True)
    return 2
