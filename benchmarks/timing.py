"""Runs a command and takes its time and memory."""

import json
import multiprocessing
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import NamedTuple

HERE = Path(__file__).parent
CONFORMANCE = Path(sys.executable).with_name("conformance")

Row = tuple[str, str, str, str]


class Cost(NamedTuple):
    seconds: float
    megabytes: float
    """The peak of the largest process."""

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.megabytes:,.0f} MB"


def cost(*command: object, status: int = 0, stdin: Path | None = None, times: int = 3) -> Cost:
    """The median of some runs. A command that ends with another status measures nothing."""
    runs = []
    for _ in range(times):
        with (stdin or Path(os.devnull)).open("rb") as source, tempfile.TemporaryFile() as log:
            started = time.perf_counter()
            process = subprocess.Popen([*map(str, command)], stdin=source, stdout=log, stderr=log)
            _, ending, usage = os.wait4(process.pid, 0)
            runs.append(Cost(time.perf_counter() - started, usage.ru_maxrss / 1024))
            process.returncode = os.waitstatus_to_exitcode(ending)
            if process.returncode != status:
                log.seek(0)
                said = log.read()[-3000:].decode(errors="replace")
                sys.exit(f"{command[:8]} ended with {process.returncode}:\n{said}")
    return Cost(*map(median, zip(*runs, strict=True)))


def apart(function: Callable[..., None], *arguments: object) -> bool:
    """Calls it in a child: a command's peak memory is never less than that of the process that starts it."""
    child = multiprocessing.get_context("fork").Process(target=function, args=arguments)
    child.start()
    child.join()
    return child.exitcode == 0


def command(*arguments: object, **options: object) -> Cost:
    return cost(CONFORMANCE, *arguments, **options)


class Rate(NamedTuple):
    cases: int
    bytes: int
    seconds: float

    @property
    def per_second(self) -> float:
        return self.cases / self.seconds

    def __str__(self) -> str:
        return f"{self.per_second:,.0f}/s at {self.bytes / self.cases:,.0f} B"


def check_rate(runner: str, *arguments: object, status: int = 0) -> Rate:
    """Of all the cases that `runner` got. A first run, which also warms the cache, counts them."""
    command("check", *arguments, "--json", "count.json", status=status, times=1)
    results = [
        each for each in json.loads(Path("count.json").read_text())["results"] if each["runner"] == runner
    ]
    seconds = command("check", *arguments, status=status).seconds
    return Rate(sum(each["cases"] for each in results), sum(each["bytes"] for each in results), seconds)


def compared(job: str, ours: Rate, baseline: str, theirs: Rate) -> Row:
    return job, str(ours), f"{baseline}: {theirs}", f"{ours.per_second / theirs.per_second:.2f}"


def scaled(job: str, large: Cost, small: Cost) -> Row:
    return job, str(large), f"a tenth of it: {small}", f"{large.seconds / small.seconds:.1f}"
