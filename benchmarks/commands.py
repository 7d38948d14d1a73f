"""Each command from start to exit, with compiled kernels in the cache."""

import shlex
import subprocess
import sys
import tempfile
import time
from contextlib import suppress

import psutil

from benchmarks.measure import heading, row, run_python, seconds

# {n} is the size, {load} a load that grows with it, and {out} a scratch folder.
_SIZED = "--set slots={n} --set load={load}"
_LONG = 15  # seconds; a command that takes longer is run only once
COMMANDS = {
    "--help": 0,
    "results operator": 0,
    "topology germany50": 0,
    "simulate operator --policy ksp-ff --requests {n}": 1_000_000,
    "simulate operator --policy ksp-ff --requests {n} --threads 2": 10_000_000,
    "simulate operator --policy masked --requests {n} --log {out}/{n}.csv": 200_000,
    "simulate operator --policy masked --trace {out}/{n}.csv": 200_000,
    "why operator --policy masked --request {n}": 100_000,
    "why deeprmsa --policy priced --request {n}": 100_000,
    "why operator --policy ksp-ff --set load=700 --set k={n} --request 5004": 10,
    "simulate carrier --policy masked --requests {n}": 200_000,
    "simulate germany50 --policy ksp-ff-hops --requests {n}": 1_000_000,
    "why carrier --demand Hamburg München 400 --set slots={n}": 384,
    "headroom carrier --set slots={n}": 384,
    f"assess operator --policy masked {_SIZED}": 320,
    f"plan operator --policy masked {_SIZED}": 320,
    "report operator --out {out}/report.html": 0,
    "report paper --figures {out}/figures": 0,
}


def _filled(command: str, size: int, out: str) -> str:
    return command.format(n=size, load=1.75 * size, out=shlex.quote(out))


def _time(*arguments: str) -> tuple[str, str]:
    best = run_python(*arguments)
    if best.seconds < _LONG:
        best = min(best, run_python(*arguments))
    return seconds(best.seconds), f"{best.megabytes:.0f}"


def main() -> None:
    heading("Command line", ["Command", "N", "Time", "At 10 N", "Peak MB"])
    plain, memory = _time("-c", "import numba, pandas")
    row("Plain: `import numba, pandas`", "", plain, "", memory)
    with tempfile.TemporaryDirectory() as out:
        for command, size in COMMANDS.items():
            sizes = (size, 10 * size) if size else (0,)
            words = (shlex.split(_filled(command, n, out)) for n in sizes)
            times, peaks = zip(*(_time("-m", "xrlcore", *line) for line in words), strict=True)
            shown = command.replace("{out}/", "").format(n="N", load="1.75N")
            count, at_ten_times = (f"{size:,}", times[1]) if size else ("", "")
            row(f"`xrl {shown}`", count, times[0], at_ten_times, ", ".join(peaks))


def _study(*options: str) -> tuple[str, str]:
    """The time of a whole study on every core, and the peak memory of all its processes."""
    with tempfile.TemporaryDirectory() as out:
        command = [sys.executable, "-m", "xrlcore", "run", "operator", "--out", out, *options]
        started, peak = time.perf_counter(), 0
        run = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        while run.poll() is None:
            with suppress(psutil.NoSuchProcess):
                peak = max(peak, sum(p.memory_info().rss for p in [run, *run.children(True)]))
            time.sleep(0.25)
        if run.returncode:
            raise RuntimeError(f"{command} failed")
        return seconds(time.perf_counter() - started), f"{peak / 1e6:.0f}"


def studies() -> None:
    heading("Whole studies", ["From nothing, on two cores", "Time", "Peak MB, all processes"])
    row("`xrl run operator --quick`", *_study("--quick"))
    row("`xrl run operator`", *_study())
