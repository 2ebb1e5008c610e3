"""A commit's schemas, copied out of git. Neither the work tree nor the index is written."""

import io
import os
import subprocess
from collections.abc import Collection
from pathlib import Path

from conformance.formats import FORMATS
from conformance.model.errors import ConformanceError
from conformance.suites.suite import SUITE_FILE

_LINK, _SUBMODULE = b"120000", b"160000"
_LARGEST_UNNAMED = 2**24
"""A file that is named like a compiled schema may be a model of gigabytes."""


class Commit:
    def __init__(self, ref: str, folder: Path) -> None:
        """`folder` is any in the repository."""
        self.ref = ref
        self.root = Path(os.fsdecode(_git(folder, "rev-parse", "--show-toplevel").removesuffix(b"\n")))
        try:
            found = _git(self.root, "rev-parse", "--verify", "--end-of-options", f"{ref}^{{commit}}")
        except ConformanceError:
            raise ConformanceError(
                f"{ref}: no such commit in {self.root}; a shallow clone may have to fetch it first"
            ) from None
        self.id = found.decode().strip()

    def renames(self) -> dict[Path, Path]:
        """Where the tracked files that have moved since lay, by where they lie today."""
        listing = _git(self.root, "diff-index", "-M", "--name-status", "--diff-filter=R", "-z", self.id, "--")
        words = [self.root / os.fsdecode(word) for word in listing.split(b"\0")]
        return dict(zip(words[2::3], words[1::3], strict=True))

    def copy_schemas(self, to: Path, named: Collection[Path]) -> None:
        """Writes schemas and suite files in the commit's layout. Those `named` are copied at any size."""
        try:
            _copy(self.root, self.id, to, named)
        except OSError as error:
            raise ConformanceError(f"{self.ref}: cannot copy its schemas: {error}") from None


def _copy(root: Path, commit: str, to: Path, named: Collection[Path]) -> None:
    """`git archive` would leave out what .gitattributes marks as export-ignore."""
    suffixes = {suffix for each in FORMATS.values() for suffix in each.suffixes}
    configurations = {
        SUITE_FILE,
        *(name for each in FORMATS.values() for name in each.discovery.configurations),
    }
    # Generated code counts only in the languages in which it serves as a schema today.
    endings = (ending for each in FORMATS.values() for ending in each.discovery.generated)
    generated = tuple(each for each in endings if any(file.name.lower().endswith(each) for file in named))
    wanted = []
    for line in _git(root, "ls-tree", "-r", "-l", "-z", commit).split(b"\0")[:-1]:
        facts, _, spelt = line.partition(b"\t")
        (mode, _, blob, size), name = facts.split(), Path(os.fsdecode(spelt))
        if name.is_absolute() or ".." in name.parts:
            continue
        if mode == _SUBMODULE:
            if (root / name / ".git").exists():
                _copy(root / name, blob.decode(), to / name, named)
        elif mode == _LINK or name.name.lower() in configurations or root / name in named:
            wanted.append((mode == _LINK, name, blob))
        elif (name.suffix.lower() in suffixes or name.name.lower().endswith(generated)) and int(
            size
        ) <= _LARGEST_UNNAMED:
            wanted.append((False, name, blob))
    wanted.sort()  # Links come last, so that no file is written through one.
    blobs = io.BytesIO(_git(root, "cat-file", "--batch", text=b"".join(blob + b"\n" for *_, blob in wanted)))
    for is_link, name, _ in wanted:
        *_, size = blobs.readline().split()
        if not size.isdigit():
            raise ConformanceError(f"{root / name}: git does not have its content at {commit[:12]}")
        content = blobs.read(int(size) + 1)[:-1]
        (to / name).parent.mkdir(parents=True, exist_ok=True)
        if is_link:
            target = Path(os.path.normpath(root / name.parent / os.fsdecode(content)))
            (to / name).symlink_to(to / target.relative_to(root) if target.is_relative_to(root) else target)
        else:
            (to / name).write_bytes(content)


def _git(folder: Path, *arguments: str, text: bytes = b"") -> bytes:
    try:
        done = subprocess.run(["git", *arguments], cwd=folder, input=text, capture_output=True, check=False)
    except OSError as error:
        raise ConformanceError(f"--against needs git, which cannot be run: {error.strerror}") from None
    if done.returncode:
        said = done.stderr.decode(errors="replace").strip().partition("\n")[0].removeprefix("fatal: ")
        raise ConformanceError(f"{folder}: git {arguments[0]}: {said}")
    return done.stdout
