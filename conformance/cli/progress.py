"""Progress on standard error. It starts no thread, which would keep a run from forking its workers."""

import shutil
import sys
import threading
import time
from typing import Self

from conformance.engine import activity
from conformance.reports.wording import printable

CLEAR_LINE = "\r\x1b[K"

_QUIET_SECONDS = 1.0
_REDRAW_SECONDS = 0.1
_LOG_SECONDS = 15.0
_WIDTH = 20


class ProgressLine:
    """A bar that redraws on a terminal, and a line now and then in a log."""

    def __init__(self) -> None:
        self._live = sys.stderr.isatty()
        self._started = time.monotonic()
        self._due = self._started + (_QUIET_SECONDS if self._live else _LOG_SECONDS)
        self._share = 0.0
        self._activity = ""
        self._drawing = threading.Lock()

    def __enter__(self) -> Self:
        self._token = activity.listener.set(self._show)
        return self

    def __exit__(self, *_: object) -> None:
        activity.listener.reset(self._token)
        if self._live:
            print(CLEAR_LINE, end="", file=sys.stderr, flush=True)

    def __call__(self, done: int, total: int) -> None:
        self._share = done / total
        self._show(None)

    def _show(self, words: str | None) -> None:
        with self._drawing:
            self._activity = self._activity if words is None else words
            if (now := time.monotonic()) < self._due:
                return
            self._due = now + (_REDRAW_SECONDS if self._live else _LOG_SECONDS)
            bar = "#" * int(_WIDTH * self._share)
            line = f"Checking [{bar:<{_WIDTH}}] {self._share:.0%}, {now - self._started:.0f} s"
            line += f", {printable(self._activity)}" if self._activity else ""
            if self._live:  # A line that wraps cannot be redrawn.
                line = CLEAR_LINE + line[: shutil.get_terminal_size().columns - 1]
            print(line, end="\r" if self._live else "\n", file=sys.stderr, flush=True)
