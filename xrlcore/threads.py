"""Simulations side by side in one process. The kernels release the GIL."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_EXCEPTION, CancelledError, ThreadPoolExecutor, wait
from statistics import fmean
from typing import TypeVar

from xrlcore.progress import Progress

Job = TypeVar("Job")
Result = TypeVar("Result")

_REPORT_SECONDS = 0.1


def core_count() -> int:
    """The cores that this process may use, within a container's quota."""
    from joblib import cpu_count

    return int(cpu_count())


def in_threads(
    perform: Callable[[Job, Progress], Result],
    jobs: Sequence[Job],
    threads: int,
    progress: Progress,
    sizes: Sequence[float] | None = None,
) -> list[Result]:
    """Each job's result. They start in this order, and `sizes` weigh their progress.

    If a job or `progress` raises, or on Ctrl-C, the other jobs stop at their next report.
    """
    done, abandoned = [0.0] * len(jobs), threading.Event()

    def one(index: int) -> Result:
        def report(fraction: float) -> None:
            if abandoned.is_set():
                raise CancelledError
            done[index] = fraction

        result = perform(jobs[index], report)
        done[index] = 1
        return result

    pool = ThreadPoolExecutor(threads)
    try:
        futures = [pool.submit(one, index) for index in range(len(jobs))]
        pending = set(futures)
        while pending:
            finished, pending = wait(pending, _REPORT_SECONDS, FIRST_EXCEPTION)
            for future in finished:
                future.result()
            progress(fmean(done, sizes))
    finally:
        abandoned.set()
        pool.shutdown(cancel_futures=True)
    return [future.result() for future in futures]
