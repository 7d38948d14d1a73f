"""One study on a loopback Dask cluster, with one worker and with two.

    python benchmarks/cluster.py

Workers are already running, with their libraries loaded, as on a standing cluster. The time is
that of the whole `run_study` call: connecting, planning, transfers and saving included.
"""

from __future__ import annotations

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import typer

from xrlcore.pipeline.execution.cluster import ClusterWorkers
from xrlcore.pipeline.execution.run_study import run_study
from xrlcore.pipeline.settings import QUICK, StudySettings
from xrlcore.pipeline.study import Study

_LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


@dataclass(frozen=True)
class Cluster:
    address: str
    scheduler: subprocess.Popen[bytes]
    workers: list[subprocess.Popen[bytes]]


@contextmanager
def loopback_cluster(workers: int) -> Iterator[Cluster]:
    """A scheduler and worker processes, which run in a folder of their own."""
    from distributed import Client

    with ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="xrl-cluster-"))
        environment = os.environ | {"OMP_NUM_THREADS": "1", "DASK_TEMPORARY_DIRECTORY": folder}

        def start(role: str, *options: str) -> subprocess.Popen[bytes]:
            command = [sys.executable, "-m", f"distributed.cli.dask_{role}", *options, *_LOOPBACK]
            process = subprocess.Popen(
                command, cwd=folder, env=environment, stderr=subprocess.DEVNULL
            )
            stack.callback(process.wait)
            stack.callback(process.kill)
            return process

        contact = ("--scheduler-file", str(Path(folder, "scheduler.json")))
        scheduler = start("scheduler", "--port", "0", *contact)
        started = [
            start("worker", "--no-nanny", "--nthreads", "1", *contact) for _ in range(workers)
        ]
        with Client(scheduler_file=contact[1], timeout=120, set_as_default=False) as client:
            client.wait_for_workers(workers, timeout=120)
            address = client.scheduler.address
        yield Cluster(address, scheduler, started)


def contents(study: Study) -> dict[str, object]:
    """Every file of every result."""
    return {
        f"{name}/{path.name}": path.read_bytes()
        for name, folder in study.finished().items()
        for path in folder.iterdir()
    }


def _load_libraries() -> None:
    from importlib import import_module

    for module in (
        "xrlcore.pipeline.steps.train_ppo",
        "xrlcore.pipeline.steps.fit",
        "shap",
        "xgboost",
        "lightgbm",
    ):
        import_module(module)


def measure(workers: int, settings: StudySettings) -> tuple[float, dict[str, object]]:
    from distributed import Client

    with loopback_cluster(workers) as cluster, tempfile.TemporaryDirectory() as out:
        with Client(cluster.address, set_as_default=False) as client:
            client.run(_load_libraries)
        started = time.perf_counter()
        study = run_study("operator", out, settings, workers=ClusterWorkers(cluster.address))
        return time.perf_counter() - started, contents(study)


def main(
    seeds: Annotated[int, typer.Option(help="Seeds of each of the three variants.")] = 1,
    scale: Annotated[float, typer.Option(help="The budget, in multiples of --quick.")] = 1.0,
) -> None:
    sizes = {key: round(size * scale) for key, size in QUICK.items()}
    settings = StudySettings().replace(seeds=seeds, **sizes)
    (one, alone), (two, shared) = (measure(workers, settings) for workers in (1, 2))
    print(f"One worker {one:.1f} s, two workers {two:.1f} s: {one / two:.2f} times as fast.")
    if differing := sorted(key for key in alone | shared if alone.get(key) != shared.get(key)):
        sys.exit(f"The results differ: {', '.join(differing)}")
    print(f"All {len(alone)} result files are equal.")


if __name__ == "__main__":
    typer.run(main)
