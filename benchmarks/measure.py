"""Timing, peak memory, and Markdown rows."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from typing import NamedTuple

# A process's peak memory starts at its parent's size, so a small one starts each command.
_LAUNCHER = """
import resource, subprocess, sys, time
started = time.perf_counter()
subprocess.run(sys.argv[1:], check=True)
print("\\0", time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


class Finished(NamedTuple):
    seconds: float
    megabytes: float  # the peak of the largest process
    output: str


def best_time(work: Callable[[], object], repeats: int = 3) -> float:
    """These machines are noisy, and noise only ever adds."""
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return min(times)


def run_python(*arguments: object) -> Finished:
    """Run Python in a process of its own, with one thread for each numerical library."""
    threads = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    command = [sys.executable, "-c", _LAUNCHER, sys.executable, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, env=os.environ | threads)
    if done.returncode:
        raise RuntimeError(f"{arguments} failed: {done.stderr}")
    output, _, figures = done.stdout.rpartition("\0")
    seconds, peak = map(float, figures.split())
    return Finished(seconds, peak / (1e6 if sys.platform == "darwin" else 1e3), output)


def heading(title: str, columns: Sequence[str]) -> None:
    print(f"\n## {title}\n")
    row(*columns)
    row(*["---"] * len(columns))


def row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def seconds(value: float) -> str:
    return f"{1000 * value:.3g} ms" if value < 0.9995 else f"{value:.3g} s"


def rate(value: float) -> str:
    if value >= 1e6:
        return f"{value / 1e6:.3g} million/s"
    return f"{value / 1e3:.3g} thousand/s" if value >= 1e3 else f"{value:.3g}/s"
