"""What the paths on pytest's command line stand for."""

from pathlib import Path

import pytest

from conformance.formats import FORMATS


def is_collected(file: Path, config: pytest.Config) -> bool:
    """Whether the whole file is among the paths that pytest was given."""
    paths = (config.invocation_params.dir / argument for argument in config.args)
    return any(file.resolve().is_relative_to(path.resolve()) for path in paths)


def is_schema(file: Path) -> bool:
    return any(
        file.suffix.lower() in each.suffixes or file.name in each.discovery.workspaces
        for each in FORMATS.values()
    )


def may_hold_suites(file: Path) -> bool:
    """By its name alone."""
    return file.suffix == ".toml" or is_schema(file)
