"""How the benchmarks measure: work and baseline take turns, and the fastest run of each counts."""

import math
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

VCBOUND = str(Path(sys.executable).with_name("vcbound"))
IMPORTS = "`import click, numpy`"
# A child's peak memory starts from its parent's, so a small parent has to launch it.
PEAK = (
    "import resource, subprocess, sys;"
    "subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True);"
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)

Row = tuple[str, str, float, str, bool]  # Work, baseline, ratio, target, and whether it is met.
Task = Callable[[], object]


def command(arguments: str) -> Task:
    line = [VCBOUND, *arguments.split()]
    return lambda: subprocess.run(line, capture_output=True, check=True)


def imports() -> None:
    subprocess.run([sys.executable, "-c", "import click, numpy"], check=True)


def fastest(tasks: list[Task], rounds: int) -> list[float]:
    best = [math.inf] * len(tasks)
    for _ in range(rounds):
        for i, task in enumerate(tasks):
            start = time.perf_counter()
            task()
            best[i] = min(best[i], time.perf_counter() - start)
    return best


def megabytes(arguments: str) -> float:
    line = [sys.executable, "-c", PEAK, VCBOUND, *arguments.split()]
    peak = int(subprocess.run(line, capture_output=True, check=True).stdout)
    return peak / (1e6 if sys.platform == "darwin" else 1e6 / 1024)


def at_most(work: str, baseline: str, ratio: float, limit: float) -> Row:
    return work, baseline, ratio, f"<= {limit:g}", ratio <= limit
