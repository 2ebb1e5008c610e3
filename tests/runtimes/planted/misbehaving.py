"""A runner that hands back its input, unless the input names a way to misbehave."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

from protocol import serve


def flood(descriptor):
    while True:
        os.write(descriptor, b"x" * 65536)


def abort():
    print("assertion failed: the planted one", file=sys.stderr, flush=True)
    os.kill(os.getpid(), signal.SIGKILL)


def start_child():
    return subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"]).pid


def crash_once():
    if Path("fuse").exists():
        Path("fuse").rmdir()
        os._exit(3)


def hang_with_a_child():
    with Path(os.environ["PIDS"]).open("a") as pids:
        print(os.getppid(), os.getpid(), start_child(), file=pids)
    time.sleep(600)


FAULTS = {
    b"exit": lambda: os._exit(3),
    b"abort": abort,
    b"hang": lambda: time.sleep(600),
    b"hang with a child": hang_with_a_child,
    b"print": lambda: os.write(1, b"debugging\n"),
    b"huge length": lambda: os.write(1, b"\0\xff\xff\xff\xff"),
    b"flood stdout": lambda: flood(1),
    b"flood stderr": lambda: flood(2),
    b"leave a child": lambda: (start_child(), os._exit(3)),
}
HARMLESS = {
    b"chatter": lambda: os.write(2, b"x" * 200_000),
    b"pids": lambda: f"{os.getpid()} {start_child()}",
    b"refuse": lambda: int("refused"),
    b"crash once": crash_once,
}


def act(type_name, data, argument):
    action = (FAULTS | HARMLESS).get(data)
    return data + argument, str(action()) if action else type_name


if __name__ == "__main__":
    serve(str, {"roundtrip": act, "merge": act})
