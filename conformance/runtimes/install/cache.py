"""Folders in the user's cache that are made once, however many processes want them or die trying."""

import hashlib
import json
import logging
import re
import shutil
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import Any

from conformance.files import cache_folder, write_atomically
from conformance.model.errors import ConformanceError
from conformance.runtimes.install import inventory

log = logging.getLogger("conformance")

_RECEIPT = ".conformance-receipt.json"

Stamps = dict[Path, int]
"""Folders that were found whole, each with the time when it was filled."""

_in_use: ContextVar[Stamps] = ContextVar("in_use")


def place(kind: str, title: str, key: object) -> Path:
    """The folder for a thing that `key`, plain data, fully describes. The title is for people."""
    digest = hashlib.sha256(json.dumps(key, sort_keys=True, default=str).encode()).hexdigest()
    readable = re.sub(r"[^A-Za-z0-9.]+", "-", title)[:48]
    return cache_folder() / kind / f"{readable}-{digest[:16]}"


def once(
    folder: Path, make: Callable[[], object], fits: Callable[[Any], bool] = lambda made: made is None
) -> Any:
    """The plain data that `make` returned when it filled the folder, now or in an earlier run.

    Toolchains remember where they were put, so the folder is filled in place. The receipt is written last,
    and a folder without one is the debris of an attempt that failed. A damaged folder is filled again, as is
    one whose receipt does not hold what `fits`.
    """
    in_use = _in_use.get({})
    try:
        is_verified = folder in in_use and in_use[folder] == _stamp(folder)
        receipt = _receipt(folder, fits)
        if not (receipt and (is_verified or inventory.matches(folder, receipt))):
            receipt = _fill(folder, make, fits)
        elif not (folder / inventory.FILE).exists():
            _adopt(folder)
        in_use[folder] = _stamp(folder)
        return json.loads(receipt)
    except OSError as error:
        raise ConformanceError(
            f"{error.filename or folder}: {error.strerror}; CONFORMANCE_CACHE can name another cache folder"
        ) from None


@contextmanager
def recording(stamps: Stamps) -> Iterator[None]:
    """Adds the folders that the block uses to `stamps`. Those already there are not verified again."""
    token = _in_use.set(stamps)
    try:
        yield
    finally:
        _in_use.reset(token)


def disturbed(stamps: Stamps) -> Path | None:
    """A folder that has been damaged since it was found whole, or filled again by another run.

    Damaged bytecode is deleted on the way, since no inventory has it.
    """
    if mended := [folder for folder in stamps if inventory.drop_cut_bytecode(folder)]:
        return mended[0]
    for folder, stamp in stamps.items():
        # A build may be changing the folder, so a mismatch counts only once that is over.
        if _stamp(folder) != stamp or not _is_whole(folder):
            with lock(folder):
                if _stamp(folder) != stamp or not _is_whole(folder):
                    return folder
    return None


@contextmanager
def changing(folder: Path) -> Iterator[None]:
    """Takes turns in a filled folder. What the block does to its files is no damage, even if it is killed."""
    with lock(folder):
        if not _is_whole(folder):
            raise damage_error(folder)
        (folder / inventory.FILE).unlink(missing_ok=True)
        try:
            yield
        finally:
            if receipt := _receipt(folder):
                inventory.take(folder, receipt)


def damage_error(folder: Path) -> ConformanceError:
    return ConformanceError(f"{folder}: files of the cache were deleted or cut short while in use; run again")


def lock(folder: Path, wait: bool = True) -> AbstractContextManager[object]:
    """Waits for the folder's other users. The system releases the lock of one that dies."""
    from filelock import FileLock

    folder.parent.mkdir(parents=True, exist_ok=True)
    return FileLock(f"{folder}.lock", timeout=-1 if wait else 0)


def _receipt(folder: Path, fits: Callable[[Any], bool] = lambda _: True) -> bytes:
    """Empty if it is missing or garbled."""
    with suppress(OSError, ValueError, RecursionError):
        if fits(json.loads(receipt := (folder / _RECEIPT).read_bytes())):
            return receipt
    return b""


def _is_whole(folder: Path) -> bool:
    receipt = _receipt(folder)
    return bool(receipt) and inventory.matches(folder, receipt)


def _stamp(folder: Path) -> int:
    with suppress(OSError):
        return (folder / _RECEIPT).stat().st_mtime_ns
    return 0


def _adopt(folder: Path) -> None:
    """An earlier release took no inventory. That can wait if the folder is busy or read-only."""
    with suppress(OSError, ConformanceError), lock(folder, wait=False):
        if (receipt := _receipt(folder)) and not (folder / inventory.FILE).exists():
            inventory.take(folder, receipt)


def _fill(folder: Path, make: Callable[[], object], fits: Callable[[Any], bool]) -> bytes:
    with lock(folder):
        if (receipt := _receipt(folder, fits)) and inventory.matches(folder, receipt):
            return receipt
        if (folder / _RECEIPT).is_file():
            log.info("%s is damaged, and is made again", folder)
            (folder / _RECEIPT).unlink()  # First, so that no other run trusts what is left.
        if folder.exists():
            shutil.rmtree(folder)
        folder.mkdir()
        receipt = json.dumps(make()).encode()
        inventory.take(folder, receipt)
        write_atomically(folder / _RECEIPT, receipt)
        return receipt
