"""`check`: from arguments and the project's settings to a report."""

from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

from conformance.api.jobs import is_shipped, resolve_job
from conformance.api.schema_changes import record_report
from conformance.api.values import StrPath, several
from conformance.config.project import project_root
from conformance.config.resolve import resolve_settings
from conformance.engine.run import Progress, run
from conformance.formats import FORMATS
from conformance.model.errors import ConformanceError
from conformance.model.report import Report
from conformance.repository import unignored_files
from conformance.suites.loading import load_suites
from conformance.suites.targets import find_suites

_MOST_FILES_SEARCHED = 100_000
"""The working folder may be a home folder, and no repository."""


def check(*targets: StrPath, progress: Progress | None = None, **options: Any) -> Report:
    """Does what `conformance check` does. An option is `rules`, a compiler's name or a field of `Settings`.

    What is left out comes from the project's file.
    """
    if rules := options.pop("rules", None):
        from conformance.api.canonical import find_rules

        options["checks"] = [*several(options.get("checks") or ()), find_rules(rules).name]
    settings = resolve_settings({"suites": targets, **options})
    if not (targets or settings.file):
        if any(map(is_shipped, settings.runners or ())):
            settings = replace(settings, suites=(str(project_root(settings)),))
        else:
            _require_no_schemas(project_root(settings))
    suites = load_suites(find_suites(settings), settings)
    is_whole = not (targets or settings.types)
    return run(replace(resolve_job(settings, suites, is_whole), record_report=record_report), progress)


def _require_no_schemas(root: Path) -> None:
    """A pass of the built-in suites would be taken for one of the repository's own schemas."""
    sources = {each.suffixes[0] for each in FORMATS.values()}
    schema = None
    with suppress(ConformanceError):  # A folder that cannot be read was not asked for.
        files = islice(unignored_files(root), _MOST_FILES_SEARCHED)
        schema = next((file for file in files if file.suffix.lower() in sources), None)
    if schema:
        raise ConformanceError(
            f"{root} has schemas, such as {schema.relative_to(root)}, but no settings; "
            "`conformance init` sets up the gate, and `conformance check .` checks them once"
        )
