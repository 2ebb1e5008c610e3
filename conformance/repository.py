"""The files that belong to a repository: not those that Git ignores, nor other people's packages."""

import os
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from conformance.files import is_hidden, visible_files

BORROWED = {"vendor", "testdata"}
"""Folders of other people's code, or of code that is never built."""
_OF_TOOLS = {".git", ".hg", ".jj", ".svn", ".cache", ".cargo", ".gradle", ".m2", ".yarn"}
_INSTALLED = {"node_modules", "site-packages"}


def unignored_files(folder: Path) -> Iterator[Path]:
    """Without installed packages. The folder itself counts even if it is ignored, since it was asked for."""
    ignored = _ignored(folder)
    return visible_files(folder, lambda path: path in ignored or is_hidden(path) or _is_installed(path))


def own_files(folder: Path, with_ignored: bool = False) -> Iterator[Path]:
    """A hidden folder counts unless Git ignores it. Among ignored files, all that is hidden is left out."""
    ignored = set() if with_ignored else _ignored(folder)

    def is_left_out(path: Path) -> bool:
        is_private = is_hidden(path) if with_ignored else path.name in _OF_TOOLS
        return is_private or path in ignored or path.name in BORROWED or _is_installed(path)

    return visible_files(folder, is_left_out)


def files_ending_in(folder: Path, endings: tuple[str, ...]) -> list[Path]:
    """For a search: ignored and borrowed files count, and a folder that cannot be read is passed over."""
    found: list[Path] = []
    for parent, folders, names in os.walk(folder):
        folders[:] = [
            name
            for name in sorted(folders)
            if not (name.startswith(".") or _is_installed(Path(parent, name)))
        ]
        found += (Path(parent, name) for name in sorted(names) if name.lower().endswith(endings))
    return [file for file in found if os.path.isfile(file)]  # noqa: PTH113 (it never raises)


def _is_installed(path: Path) -> bool:
    """Cargo and other tools mark their output folders with a CACHEDIR.TAG."""
    return path.name in _INSTALLED or (not path.suffix and os.path.exists(path / "CACHEDIR.TAG"))  # noqa: PTH110 (it never raises)


def _ignored(folder: Path) -> set[Path]:
    """Git decides, so that a tracked file counts whatever a .gitignore says. Without Git, all files count."""
    listing = ["ls-files", "-z", "--others", "--ignored", "--directory", "--exclude-per-directory=.gitignore"]
    with suppress(OSError, subprocess.CalledProcessError):
        try:
            names = _git(folder, *listing)
        except subprocess.CalledProcessError:  # A copy of a repository has its .gitignore, but no .git.
            if not any(folder.rglob(".gitignore")):
                return set()
            with tempfile.TemporaryDirectory() as empty:
                _git(Path(empty), "init", "--quiet", "--bare")
                names = _git(folder, f"--git-dir={empty}", "--work-tree=.", *listing)
        return {folder / os.fsdecode(name) for name in names.split(b"\0") if name}
    return set()


def _git(folder: Path, *arguments: str) -> bytes:
    command = ["git", "-c", "core.fsmonitor=false", *arguments]  # A repository's monitor is a program.
    env = {name: value for name, value in os.environ.items() if name not in ("GIT_DIR", "GIT_WORK_TREE")}
    return subprocess.run(
        command, cwd=folder, env=env, stdin=subprocess.DEVNULL, capture_output=True, check=True
    ).stdout
