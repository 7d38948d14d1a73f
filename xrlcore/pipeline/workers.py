"""Where tasks run: by default, in processes on this machine."""

from __future__ import annotations

import json
import os
import tempfile
import threading
import time
from collections.abc import Mapping
from concurrent.futures import Future
from contextlib import suppress
from pathlib import Path
from typing import Any, Protocol

from xrlcore.pipeline.task import Files, Task, Work, execute, to_json

Report = tuple[float, list[dict[str, float]]]
"""A running task's fraction done, and its learning curve so far."""


class Workers(Protocol):
    @property
    def capacity(self) -> int:
        """How many tasks can run at a time."""

    def submit(self, task: Task, inputs: Mapping[str, Files]) -> Future[dict[str, bytes]]: ...

    def latest(self, task: Task) -> Report: ...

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


def _stop_with(parent: int) -> None:
    """End this worker when its parent ends, however that happens."""
    import psutil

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
        from joblib import cpu_count

        self.capacity = jobs or cpu_count()
        self._reports = tempfile.TemporaryDirectory(prefix="xrl-", ignore_cleanup_errors=True)
        self._idle: dict[bool, list[Any]] = {True: [], False: []}
        self._all: list[Any] = []

    def submit(self, task: Task, inputs: Mapping[str, Files]) -> Future[dict[str, bytes]]:
        idle = self._idle[task.step == "train"]
        worker = idle.pop() if idle else self._start()
        work = Work(task, inputs, _FileReporter(Path(self._reports.name, task.key)))
        future: Future[dict[str, bytes]] = worker.submit(execute, work)
        future.add_done_callback(lambda _: idle.append(worker))
        return future

    def _start(self) -> Any:
        from joblib.externals.loky import ProcessPoolExecutor

        threads = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
        worker = ProcessPoolExecutor(
            1, timeout=30, initializer=_stop_with, initargs=(os.getpid(),), env=threads
        )
        self._all.append(worker)
        return worker

    def latest(self, task: Task) -> Report:
        try:
            fraction, curve = json.loads(Path(self._reports.name, task.key).read_bytes())
        except OSError:
            return 0.0, []
        return fraction, curve

    def close(self) -> None:
        for worker in self._all:
            worker.shutdown(kill_workers=True)
        self._reports.cleanup()
