"""Starts worker processes, and is what they run."""

import gc
import logging
import multiprocessing
import os
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import NamedTuple, Protocol

from conformance.engine import activity
from conformance.model.errors import ConformanceError

_SPAWNED = f"import sys; sys.path[:] = sys.argv[2:]; import {__name__} as children; children.serve_spawned()"


class Closable(Protocol):
    def close(self) -> None: ...


class Child(NamedTuple):
    pipe: Connection
    terminate: Callable[[], object]
    wait: Callable[[], object]


def start_children(worker: Closable, count: int) -> list[Child]:
    """Forking hands loaded schemas over for free, but is safe only on Linux and without threads."""
    choice = os.environ.get("CONFORMANCE_WORKERS") or "fork"
    if choice not in ("fork", "spawn"):
        raise ConformanceError(f"CONFORMANCE_WORKERS must be spawn or fork, not {choice!r}")
    can_fork = sys.platform == "linux" and threading.active_count() == 1
    if can_fork and choice == "fork":
        children: list[Child] = []
        for _ in range(count):
            children.append(_fork(worker, [child.pipe for child in children]))
        return children
    children = [_spawn() for _ in range(count)]
    log = logging.getLogger("conformance")
    for child in children:
        child.pipe.send((worker, log.getEffectiveLevel()))
    return children


def _fork(worker: Closable, siblings: list[Connection]) -> Child:
    ours, theirs = multiprocessing.Pipe()

    def serve() -> None:
        for pipe in (ours, *siblings):
            pipe.close()
        parent = multiprocessing.parent_process()
        assert parent
        _serve(worker, theirs, parent.join)

    process = multiprocessing.get_context("fork").Process(target=serve)
    process.start()
    theirs.close()
    return Child(ours, process.terminate, process.join)


def _spawn() -> Child:
    """multiprocessing's own way would run the user's main module again, which few scripts are ready for."""
    ours, theirs = multiprocessing.Pipe()
    with theirs:
        process = subprocess.Popen(
            [sys.executable, "-c", _SPAWNED, str(theirs.fileno()), *sys.path],
            stdin=subprocess.PIPE,
            pass_fds=[theirs.fileno()],
            start_new_session=True,  # Ctrl-C is for the parent to act on.
        )

    def wait() -> None:
        process.wait()
        assert process.stdin
        process.stdin.close()

    return Child(ours, process.terminate, wait)


def serve_spawned() -> None:
    """Its standard input ends when its parent does."""
    pipe = Connection(int(sys.argv[1]))
    with suppress(EOFError, ConnectionError):
        worker, level = pipe.recv()
        logging.basicConfig(format="%(message)s")
        logging.getLogger("conformance").setLevel(level)
        _serve(worker, pipe, lambda: os.read(0, 1))


def _serve(worker: Closable, pipe: Connection, wait_for_parent: Callable[[], object]) -> None:
    def end_with_parent() -> None:
        """A parent that is killed cannot stop a worker that is busy with a build or a hung runner."""
        wait_for_parent()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    # A batch keeps a great many small objects alive, and hardly a cycle among them.
    gc.freeze()
    gc.set_threshold(200_000)
    threading.Thread(target=end_with_parent, daemon=True).start()
    activity.listener.set(pipe.send)
    try:
        while True:
            method, task = pipe.recv()
            try:
                pipe.send((method(worker, *task), None))
            except (ConformanceError, OSError, MemoryError) as error:
                pipe.send((None, error))
    except (EOFError, ConnectionError):
        pass
    finally:
        worker.close()
