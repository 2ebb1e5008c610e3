"""The runner protocol's framing, on standard input and output."""

import gc
import os
import struct
import sys

DONE, REFUSED, SKIPPED = range(3)
U32 = struct.Struct("<I")
HEAD = struct.Struct("<BI")


def serve(find_type, operations):
    """Answers requests until the input ends.

    An operation is called with what `find_type` gave, the input and the argument.
    It returns the output and the note, or raises the runtime's refusal.
    """
    source = os.fdopen(sys.stdin.fileno(), "rb", buffering=1 << 16)
    # Pure Python makes many small objects for each message, and the collector would keep visiting them.
    gc.freeze()
    gc.set_threshold(50_000)
    gc.enable()

    read, unpack = source.read, U32.unpack

    def read_frame():
        return read(unpack(read(4))[0])

    # Buffered even under PYTHONUNBUFFERED.
    with os.fdopen(sys.stdout.fileno(), "wb", buffering=1 << 16) as sink:
        sink.write(frame(b"conformance 1"))
        sink.flush()
        while source.peek(1):
            operation = operations.get(read_frame().decode())
            found = find_type(read_frame().decode())
            for _ in range(*unpack(read(4))):
                status, output, note = answer(operation, found, read_frame(), read_frame())
                sink.write(HEAD.pack(status, len(output)))
                sink.write(output)
                sink.write(frame(note.encode(errors="replace")))
            sink.flush()


def answer(operation, found, data, argument):
    if not (operation and found):
        return SKIPPED, b"", "no such type or operation"
    try:
        return DONE, *operation(found, data, argument)
    except Exception as error:  # Runtimes refuse input with many kinds of exception.
        return REFUSED, b"", f"{type(error).__name__}: {error}"


def frame(data):
    return U32.pack(len(data)) + data
