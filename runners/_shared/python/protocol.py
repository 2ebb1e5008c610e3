"""The runner protocol's framing, on standard input and output."""

import gc
import os
import struct
import sys

DONE, REFUSED, SKIPPED = range(3)
U32 = struct.Struct("<I")


def serve(find_type, operations):
    """Answers requests until the input ends.

    An operation is called with what `find_type` gave, the input and the argument.
    It returns the output and the note, or raises the runtime's refusal.
    """
    source = sys.stdin.buffer
    # Pure Python makes many small objects for each message, and the collector would keep visiting them.
    gc.freeze()
    gc.set_threshold(50_000)

    def read_u32():
        return U32.unpack(source.read(4))[0]

    # Buffered even under PYTHONUNBUFFERED.
    with os.fdopen(sys.stdout.fileno(), "wb", buffering=1 << 16) as sink:
        sink.write(frame(b"conformance 1"))
        sink.flush()
        while source.peek(1):
            operation = operations.get(source.read(read_u32()).decode())
            found = find_type(source.read(read_u32()).decode())
            for _ in range(read_u32()):
                data = source.read(read_u32())
                argument = source.read(read_u32())
                status, output, note = answer(operation, found, data, argument)
                sink.write(bytes([status]) + frame(output) + frame(note.encode(errors="replace")))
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
