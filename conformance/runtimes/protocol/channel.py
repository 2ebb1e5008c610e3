"""The pipes to one running program, with limits on how long it may take and how much it may say."""

import contextlib
import fcntl
import os
import selectors
import subprocess
import time
from collections.abc import Callable, Iterator
from enum import Enum, auto
from subprocess import PIPE
from typing import IO, cast

from conformance import processes
from conformance.model.errors import ConformanceError
from conformance.runtimes.protocol.launch import Launch, environment

_CHUNK_BYTES = 1 << 16
_PIPE_BYTES = 1 << 18
_STDERR_TAIL_BYTES = 2000
_STDERR_FLOOD_BYTES = 16 << 20
_TICK_SECONDS = 0.2


class FaultKind(Enum):
    DIED = auto()
    HUNG = auto()
    FLOODED = auto()
    PROTOCOL_ERROR = auto()


class Fault(Exception):
    """The program broke the protocol. The text completes a sentence that starts with its name."""

    def __init__(self, kind: FaultKind, text: str) -> None:
        super().__init__(text)
        self.kind = kind


def protocol_error(received: bytearray, what: str) -> Fault:
    return Fault(FaultKind.PROTOCOL_ERROR, f"wrote {what} to standard output: {bytes(received[:60])!r}")


class Channel:
    def __init__(self, launch: Launch) -> None:
        self.received = bytearray()
        """Standard output that has not been taken yet."""
        self._stderr = b""
        self._stderr_bytes = 0
        self._outbox: Iterator[bytes] = iter(())
        self._sending = memoryview(b"")
        self._stack = contextlib.ExitStack()
        env = environment(dict(launch.env), launch.path)
        try:
            self._process = self._stack.enter_context(
                processes.spawn(
                    launch.command,
                    cwd=launch.folder,
                    env=env,
                    bufsize=0,
                    stdin=PIPE,
                    stdout=PIPE,
                    stderr=PIPE,
                )
            )
        except OSError as error:
            raise ConformanceError(
                f"cannot start {launch.label}: {launch.command[0]}: {error.strerror}"
            ) from None
        pipes = self._process.stdin, self._process.stdout, self._process.stderr
        self._in, self._out, self._err = (cast(IO[bytes], pipe).fileno() for pipe in pipes)
        for descriptor in (self._in, self._out, self._err):
            os.set_blocking(descriptor, False)
        # With more room, long values take fewer turns. Only Linux offers it, and only up to a user's quota.
        with contextlib.suppress(AttributeError, OSError):
            for descriptor in (self._in, self._out):
                fcntl.fcntl(descriptor, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)
        self._selector = selectors.PollSelector()
        self._selector.register(self._out, selectors.EVENT_READ, self._read_stdout)
        self._selector.register(self._err, selectors.EVENT_READ, self._read_stderr)

    def send(self, chunks: Iterator[bytes]) -> None:
        """They are written while we wait, as fast as the program takes them."""
        self._outbox, self._stderr = chunks, b""
        if self._in not in self._selector.get_map():
            self._selector.register(self._in, selectors.EVENT_WRITE, self._write)

    def wait(self, done: Callable[[], bool], seconds: float) -> None:
        """Moves bytes both ways until `done()`. Raises Fault."""
        deadline = time.monotonic() + seconds
        self._stderr_bytes = 0
        while not done():
            late = time.monotonic() > deadline
            before = len(self.received)
            ready = self._selector.select(0 if late else min(seconds, _TICK_SECONDS))
            for key, _ in ready:
                key.data()
            if len(self.received) > before and done():
                return
            # A child of the program may hold the pipes open after its death.
            if self._out not in self._selector.get_map() or (not ready and self._has_died_silent()):
                raise Fault(FaultKind.DIED, self._describe_end())
            if self._stderr_bytes > _STDERR_FLOOD_BYTES:
                raise Fault(FaultKind.FLOODED, "flooded standard error")
            if late:
                raise Fault(FaultKind.HUNG, f"gave no answer in {seconds:.3g} s")

    def explain(self, fault: Fault) -> str:
        """The fault, and the end of what the program wrote to standard error since the last `send`."""
        if self._err in self._selector.get_map():
            with contextlib.suppress(BlockingIOError):
                self._read_stderr()
        return f"{fault}\n{self._stderr.decode(errors='replace').strip()}".strip()

    def close(self) -> None:
        self._stack.close()

    def _write(self) -> None:
        self._sending = self._sending or memoryview(next(self._outbox, b""))
        if not self._sending:
            self._selector.unregister(self._in)
            return
        try:
            self._sending = self._sending[os.write(self._in, self._sending) :]
        except BrokenPipeError:  # What it answered before it stopped reading still counts.
            self._selector.unregister(self._in)

    def _read_stdout(self) -> None:
        self.received += self._read(self._out)

    def _read_stderr(self) -> None:
        chunk = self._read(self._err)
        self._stderr = (self._stderr + chunk)[-_STDERR_TAIL_BYTES:]
        self._stderr_bytes += len(chunk)

    def _read(self, descriptor: int) -> bytes:
        if not (chunk := os.read(descriptor, _CHUNK_BYTES)):
            self._selector.unregister(descriptor)
        return chunk

    def _has_died_silent(self) -> bool:
        return self._process.poll() is not None and not self._selector.select(0)

    def _describe_end(self) -> str:
        try:
            return processes.describe_exit(self._process.wait(1))
        except subprocess.TimeoutExpired:
            return "closed its standard output"
