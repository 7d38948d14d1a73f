"""Which tasks a study still lacks, and handing them to workers in a good order."""

from __future__ import annotations

import time
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from functools import cache, partial
from pathlib import Path

from xrlcore.errors import StudyError
from xrlcore.pipeline.execution.plan import chain_seconds
from xrlcore.pipeline.execution.status import Journal, Status
from xrlcore.pipeline.execution.workers import Workers
from xrlcore.pipeline.storage import store
from xrlcore.pipeline.storage.manifest import MANIFEST
from xrlcore.pipeline.study import Result
from xrlcore.pipeline.task import Task

_TICK = 0.3  # seconds between looks at the workers
_ATTEMPTS = 3  # for a task whose process dies


def dependants(tasks: Sequence[Task], roots: Collection[Task]) -> set[Task]:
    """The tasks of a plan that build on any of `roots`, directly or not."""
    found: set[Task] = set()
    for task in tasks:
        if any(need in roots or need in found for need in task.needs):
            found.add(task)
    return found


class Schedule:
    """The work that `wanted` calls for, out of a plan of `tasks`."""

    def __init__(
        self, folder: Path, tasks: Sequence[Task], wanted: Sequence[Task], lean: bool
    ) -> None:
        self._folder, self._tasks = folder, tasks
        self._stored = cache(partial(store.intact_result, folder))
        # A lost step may come out otherwise on this machine, so what was built on it is redone.
        outdated: set[Task] = set()
        while True:
            pending = self._lacking(wanted, lean, outdated)
            self._lost = {task for task in pending if self._stored(task) is None}
            if (found := dependants(tasks, self._lost)) <= outdated:
                break
            outdated |= found
        self._outdated = {task for task in outdated if self._stored(task) is not None}
        self.pending = [task for task in tasks if task in pending]

    def _lacking(self, wanted: Sequence[Task], lean: bool, outdated: set[Task]) -> set[Task]:
        pending: set[Task] = set()

        def require(task: Task, whole: bool) -> None:
            result = self._stored(task)
            is_good = result is not None and not (whole and store.THINNED in result)
            if task not in pending and (task in outdated or not is_good):
                pending.add(task)
                for need in task.needs:
                    require(need, whole=True)

        for task in wanted:
            require(task, whole=not lean)
        return pending

    def run(
        self, workers: Workers, journal: Journal, on_status: Callable[[Status], object]
    ) -> None:
        """Save each result as it arrives. A failure holds up only the tasks that need it."""
        # Agents come first, and a slow baseline never holds them up. Otherwise the task with the
        # most work behind it goes first, so that no core idles at the end.
        chains = chain_seconds(self.pending)
        waiting = sorted(
            self.pending, key=lambda task: (task.step != "train", task.kind.is_slow, -chains[task])
        )
        running: dict[Future[dict[str, bytes]], Task] = {}
        attempts: Counter[Task] = Counter()
        pace, done = _Pace(self.pending), 0
        failures: list[str] = []
        while waiting or running:
            capacity, unfinished = workers.capacity, {*waiting, *running.values()}
            ready = [task for task in waiting if unfinished.isdisjoint(task.needs)]
            for task in ready[: max(capacity - len(running), 0)]:
                waiting.remove(task)
                attempts[task] += 1
                running[workers.submit(task, self._inputs(task), journal.kept(task.key))] = task
            if not running:  # a cluster between workers
                time.sleep(_TICK)
            for future in wait(running, _TICK, FIRST_COMPLETED).done:
                task, error = running.pop(future), future.exception()
                if error is None:
                    self._save(task, future.result())
                    journal.drop_kept(task.key)
                    done += 1
                elif isinstance(error, BrokenExecutor) and attempts[task] < _ATTEMPTS:
                    waiting.insert(0, task)
                else:
                    failures.append(f"The step {task.name!r} failed. {_cause(error, journal)}")
                    blocked = dependants(self._tasks, {task})
                    waiting = [other for other in waiting if other not in blocked]

            for task in running.values():
                if state := workers.take_kept(task):
                    journal.keep(task.key, state)
            reports = {task: workers.latest(task) for task in running.values()}
            shares = dict.fromkeys(waiting, 0.0) | {task: at for task, (at, _) in reports.items()}
            by_name = {task.name: report for task, report in reports.items()}
            progress = pace.at(shares, capacity)
            status = Status(done, len(self.pending), *progress, by_name, [*failures])
            journal.update(status)
            on_status(status)
        if failures:
            more = f" {len(failures) - 1} more failed too." if failures[1:] else ""
            raise StudyError(f"{failures[0]}{more} Finished steps are kept.")

    def _inputs(self, task: Task) -> dict[str, dict[str, bytes]]:
        folders = {need.step: store.result_folder(self._folder, need) for need in task.needs}
        return {step: dict(Result(folder)) for step, folder in folders.items()}

    def _save(self, task: Task, files: dict[str, bytes]) -> None:
        if task in self._lost and self._outdated:
            for old in dependants(self._tasks, {task}) & self._outdated:
                store.remove_result(self._folder, old)
                self._outdated.remove(old)
        store.write_result(self._folder, task, files)
        (self._folder / MANIFEST).touch()  # tells readers' caches that there is more to see


def _cause(error: BaseException, journal: Journal) -> str:
    if isinstance(error, BrokenExecutor):
        return f"Its process died {_ATTEMPTS} times, perhaps out of memory: try fewer --jobs."
    return journal.explain(error)


class _Pace:
    """The time left starts at the estimate, and follows the clock as work gets done."""

    def __init__(self, tasks: Sequence[Task]) -> None:
        self._seconds = {task: task.seconds for task in tasks}
        self._expected, self._started = sum(self._seconds.values()), time.monotonic()

    def at(self, shares: dict[Task, float], capacity: int) -> tuple[float, float]:
        """The fraction done and the seconds left, from the share done of each unfinished task."""
        left = sum(self._seconds[task] * (1 - share) for task, share in shares.items())
        prior, busy = 0.1 * self._expected, max(min(capacity, len(self._seconds)), 1)
        elapsed = time.monotonic() - self._started
        pace = (elapsed + prior / busy) / (self._expected - left + prior)
        return min(max(1 - left / self._expected, 0), 1), left * pace
