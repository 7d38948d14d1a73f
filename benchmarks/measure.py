"""Timing, peak memory, and Markdown rows."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from typing import NamedTuple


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
    command = [sys.executable, *map(str, arguments)]
    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as err:
        started = time.perf_counter()
        process = subprocess.Popen(command, stdout=out, stderr=err, env=os.environ | threads)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        out.seek(0)
        err.seek(0)
        if status:
            raise RuntimeError(f"{command} failed: {err.read()}")
        unit = 1e6 if sys.platform == "darwin" else 1e3
        return Finished(seconds, usage.ru_maxrss / unit, out.read())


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
