"""Runs a worker's methods in other processes, or in this one."""

import os
from collections.abc import Callable, Iterator, Sequence
from multiprocessing.connection import Connection, wait
from types import TracebackType
from typing import Any, Generic, Self, TypeVar

from conformance.engine.activity import announce
from conformance.engine.execute.children import Closable, start_children
from conformance.model.errors import ConformanceError

W = TypeVar("W", bound=Closable)
T = TypeVar("T")


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Pool(Generic[W]):
    """Unlike the standard pools, this one lets a worker clean up, and ends with its parent."""

    def __init__(self, worker: W, processes: int) -> None:
        self._worker = worker
        self._children = start_children(worker, processes if processes > 1 else 0)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, error: object, trace: TracebackType | None) -> None:
        self._worker.close()
        for child in self._children:
            child.pipe.close()
            if kind:
                child.terminate()
        for child in self._children:
            child.wait()

    def map(self, method: Callable[..., T], tasks: Sequence[tuple[Any, ...]]) -> Iterator[tuple[int, T]]:
        """Each task's index and result, as they finish."""
        if not self._children:
            yield from enumerate(method(self._worker, *task) for task in tasks)
            return
        waiting = list(enumerate(tasks))[::-1]
        idle = [child.pipe for child in self._children]
        busy: dict[Connection, int] = {}
        while waiting or busy:
            while waiting and idle:
                index, task = waiting.pop()
                pipe = idle.pop()
                busy[pipe] = index
                pipe.send((method, task))
            ready = wait(list(busy))
            for pipe in [pipe for pipe in busy if pipe in ready]:
                match _receive(pipe):
                    case str(words):
                        announce(words)
                    case result, None:
                        idle.append(pipe)
                        yield busy.pop(pipe), result
                    case _, error:
                        raise error


def _receive(pipe: Connection) -> Any:
    """What the worker is busy with, or else its task's result and error."""
    try:
        return pipe.recv()
    except (EOFError, ConnectionError):
        raise ConformanceError("a worker process died; the machine may be out of memory") from None
