"""Each command from start to exit, with compiled kernels in the cache."""

import shlex
import tempfile

from benchmarks.measure import heading, row, run_python, seconds

# {n} is the size, and {out} a scratch folder.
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
    "report operator --out {out}/report.html": 0,
}


def _time(*arguments: str, repeats: int = 2) -> tuple[str, str]:
    best = min(run_python(*arguments) for _ in range(repeats))
    return seconds(best.seconds), f"{best.megabytes:.0f}"


def main() -> None:
    heading("Command line", ["Command", "N", "Time", "At 10 N", "Peak MB"])
    plain, memory = _time("-c", "import numba, pandas")
    row("Plain: `import numba, pandas`", "", plain, "", memory)
    with tempfile.TemporaryDirectory() as out:
        for command, size in COMMANDS.items():
            sizes = (size, 10 * size) if size else (0,)
            words = (shlex.split(command.format(n=n, out=shlex.quote(out))) for n in sizes)
            times, peaks = zip(*(_time("-m", "xrlcore", *line) for line in words), strict=True)
            shown = command.replace("{out}/", "").format(n="N")
            row(f"`xrl {shown}`", f"{size:,}" * bool(size), *(*times, "")[:2], ", ".join(peaks))
        quick, memory = _time(
            "-m", "xrlcore", "run", "operator", "--quick", "--out", f"{out}/quick", repeats=1
        )
        row("`xrl run operator --quick`", "", quick, "", memory)
