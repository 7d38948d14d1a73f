"""Where tasks run: by default, in processes on this machine."""

from __future__ import annotations

import json
import os
import signal
import tempfile
import threading
import time
import warnings
from collections.abc import Mapping
from concurrent.futures import BrokenExecutor, Future
from contextlib import suppress
from pathlib import Path
from typing import Any, Protocol, runtime_checkable

import psutil

from xrlcore.errors import whole_number
from xrlcore.pipeline.execution.status import Report
from xrlcore.pipeline.task import Files, Task, Work, execute, to_json
from xrlcore.threads import core_count


@runtime_checkable
class Workers(Protocol):
    @property
    def capacity(self) -> int:
        """How many tasks can run at a time."""

    def submit(
        self, task: Task, inputs: Mapping[str, Files], kept: bytes | None
    ) -> Future[dict[str, bytes]]: ...

    def latest(self, task: Task) -> Report: ...

    def take_kept(self, task: Task) -> bytes | None:
        """What a running task has passed to `Work.keep` since the last call."""

    def close(self) -> None:
        """Stop whatever still runs."""


class Reporter:
    """Gathers a task's reports in its worker, and passes them on a few times a second."""

    def __init__(self) -> None:
        self._curve: list[dict[str, float]] = []
        self._sent = 0.0

    def __call__(self, fraction: float, point: Mapping[str, float] | None = None) -> None:
        if point:
            self._curve.append(dict(point))
        if time.monotonic() - self._sent > 0.3:
            self._sent = time.monotonic()
            self.send((float(fraction), self._curve))

    def send(self, report: Report) -> None:
        raise NotImplementedError


class _FileReporter(Reporter):
    def __init__(self, path: Path) -> None:
        super().__init__()
        self._path = path

    def send(self, report: Report) -> None:
        with suppress(OSError):  # a lost report costs nothing
            self._path.with_suffix(".new").write_bytes(to_json(report))
            self._path.with_suffix(".new").replace(self._path)

    def keep(self, state: bytes) -> None:
        with suppress(OSError):  # that costs only time, and only after an interruption
            self._path.with_suffix(".new").write_bytes(state)
            self._path.with_suffix(".new").replace(self._path.with_suffix(".kept"))


def _serve(parent: int) -> None:
    """Set up a worker, which ends when its parent does, however that happens."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to handle
    os.dup2(2, 1)  # what a user's policy prints must not end up in --json

    def watch() -> None:
        with suppress(psutil.NoSuchProcess):
            process = psutil.Process(parent)
            while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.5)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


class LocalWorkers:
    """Training has processes of its own: torch and the boosters clash over OpenMP on macOS."""

    def __init__(self, jobs: int | None = None) -> None:
        self.capacity = core_count() if jobs is None else whole_number("workers", jobs, 1, 1024)
        self._reports = tempfile.TemporaryDirectory(prefix="xrl-", ignore_cleanup_errors=True)
        # Each process, with whether it trains and its latest task.
        self._workers: dict[Any, tuple[bool, Future[dict[str, bytes]]]] = {}

    def submit(
        self, task: Task, inputs: Mapping[str, Files], kept: bytes | None
    ) -> Future[dict[str, bytes]]:
        reporter = _FileReporter(Path(self._reports.name, task.key))
        work = Work(task, inputs, reporter, reporter.keep, kept)
        trains = task.step == "train"
        resting = [one for one, (_, last) in self._workers.items() if last.done()]
        idle = [one for one in resting if self._workers[one][0] == trains]
        if resting and not idle:  # one of the other kind makes way, and gives its memory back
            self._retire(resting[0])
        while True:
            worker = idle.pop() if idle else self._start()
            try:
                future: Future[dict[str, bytes]] = worker.submit(execute, work)
            except BrokenExecutor:  # it was killed
                self._retire(worker)
            else:
                self._workers[worker] = trains, future
                return future

    def _retire(self, worker: Any) -> None:
        del self._workers[worker]
        worker.shutdown(kill_workers=True)

    def _start(self) -> Any:
        from joblib.externals.loky import ProcessPoolExecutor

        threads = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
        # Loky renews a process that has grown. That loses nothing, so users need not hear of it.
        warnings.filterwarnings("ignore", "A worker stopped while some jobs")
        return ProcessPoolExecutor(1, initializer=_serve, initargs=(os.getpid(),), env=threads)

    def latest(self, task: Task) -> Report:
        try:
            fraction, curve = json.loads(Path(self._reports.name, task.key).read_bytes())
        except OSError:
            return 0.0, []
        return fraction, curve

    def take_kept(self, task: Task) -> bytes | None:
        path = Path(self._reports.name, f"{task.key}.kept")
        with suppress(OSError):
            return path.replace(path.with_suffix(".taken")).read_bytes()
        return None

    def close(self) -> None:
        for worker in self._workers:
            worker.shutdown(kill_workers=True)
        self._reports.cleanup()
