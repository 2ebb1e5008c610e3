"""What a run is busy with between two batches, for whoever shows its progress."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_BEAT_SECONDS = 1.0

listener: ContextVar[Callable[[str | None], object] | None] = ContextVar("listener", default=None)
"""Takes a few words, which are empty when that work is over; or None, from a thread, as time passes."""


def announce(words: str) -> None:
    if listen := listener.get():
        listen(words)


@contextmanager
def heartbeat() -> Iterator[None]:
    """Has a thread, so workers must be forked before it starts."""
    if not (listen := listener.get()):
        yield
        return
    over = threading.Event()

    def beat() -> None:
        while not over.wait(_BEAT_SECONDS):
            listen(None)

    thread = threading.Thread(target=beat, daemon=True)
    thread.start()
    try:
        yield
    finally:
        over.set()
        thread.join()
