"""The files of a cache folder and their sizes, to tell later whether any was deleted or cut short."""

import marshal
import os
from collections.abc import Iterator
from contextlib import suppress
from importlib.util import MAGIC_NUMBER
from pathlib import Path

import msgspec

from conformance.files import write_atomically

FILE = ".conformance-inventory.json"

_BYTECODE_HEADER = 16


class Inventory(msgspec.Struct):
    receipt: bytes
    sizes: dict[str, int]


def take(folder: Path, receipt: bytes) -> None:
    write_atomically(folder / FILE, msgspec.json.encode(Inventory(receipt, dict(_sizes(str(folder), "")))))


def matches(folder: Path, receipt: bytes) -> bool:
    """Files may come and grow, as logs do. A folder without an inventory cannot be faulted."""
    try:
        inventory = msgspec.json.decode((folder / FILE).read_bytes(), type=Inventory)
    except FileNotFoundError:
        return True
    except (OSError, ValueError, msgspec.DecodeError):
        return False
    root = f"{folder}/"
    return inventory.receipt == receipt and all(
        _is_whole(root + name, size) for name, size in inventory.sizes.items()
    )


def drop_cut_bytecode(folder: Path) -> bool:
    """Python caches a runner's modules after the inventory is taken, and fails if those are cut short."""
    found = False
    for path in folder.glob("__pycache__/*.pyc"):
        with suppress(OSError):
            try:
                if (data := path.read_bytes()).startswith(MAGIC_NUMBER):
                    marshal.loads(data[_BYTECODE_HEADER:])
            except (EOFError, ValueError, TypeError):
                path.unlink()
                found = True
    return found


def _is_whole(path: str, size: int) -> bool:
    try:
        return os.lstat(path).st_size >= size
    except OSError:
        return "/__pycache__/" in path  # Python writes those again.


def _sizes(folder: str, prefix: str) -> Iterator[tuple[str, int]]:
    with os.scandir(folder) as entries:
        for entry in entries:
            if entry.name == FILE or not entry.name.isprintable():  # JSON holds only UTF-8.
                continue
            with suppress(FileNotFoundError, PermissionError):
                if entry.is_dir(follow_symlinks=False):
                    yield from _sizes(entry.path, f"{prefix}{entry.name}/")
                else:
                    yield prefix + entry.name, entry.stat(follow_symlinks=False).st_size
