"""Tasks on a Dask cluster. Inputs and results travel as bytes, so workers share no disk."""

from __future__ import annotations

import inspect
import logging
import re
import sys
import threading
import time
import warnings
from collections.abc import Mapping
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import ExitStack, suppress
from importlib import metadata
from pathlib import Path
from types import ModuleType
from typing import Any
from uuid import uuid4

from xrlcore.errors import InputError, StudyError, quote
from xrlcore.pipeline.execution.status import Report
from xrlcore.pipeline.execution.workers import Reporter
from xrlcore.pipeline.task import Files, Task, Work, execute
from xrlcore.policies.own_code import NAMED

# Training seeds the process's own random generators, so a worker's threads take turns.
_one_at_a_time = threading.Lock()
# On a worker, until the client fetches it: the scheduler would store every one sent as an event.
_kept: dict[str, bytes] = {}


class ClusterWorkers:
    """One task at a time on each worker process. Workers may come and go during a run."""

    def __init__(self, address: str, jobs: int | None = None, patience: float = 10) -> None:
        """Wait `patience` seconds for the scheduler, and thirty times that for a worker."""
        try:
            from distributed import Client
        except ImportError:
            raise InputError(
                "--scheduler needs the 'cluster' extra. In a clone of xrlcore, run: "
                'pip install ".[cluster]"'
            ) from None
        try:
            if not re.fullmatch(r"(\w+://)?[^/\s]+:\d+", address):
                raise ValueError("it names no host and port")
            self._client = Client(address, timeout=patience, set_as_default=False, name="xrl")
        except (OSError, ValueError) as error:
            raise InputError(
                f"Cannot reach a Dask scheduler at {quote(address)}: {error}. "
                "An address looks like tcp://HOST:8786."
            ) from None
        self._address, self._most, self._patience = address, jobs, patience
        self._topic = f"xrl-{uuid4().hex}"
        self._reports: dict[str, Report] = {}
        self._have_kept: set[str] = set()  # tasks whose worker holds a new state
        self._empty_since: float | None = None
        self._collectors = ThreadPoolExecutor(4096)  # threads start as they are needed
        self._client.subscribe_topic(self._topic, self._receive)

    @property
    def capacity(self) -> int:
        try:
            if self._client.status != "running":
                raise ConnectionError
            count = len(self._client.nthreads(callback_timeout=6 * self._patience))
        except (OSError, RuntimeError, AttributeError):  # the last once the client has given up
            raise self._lost("lost its scheduler") from None
        if count:
            self._empty_since = None
        elif self._empty_since is None:
            self._empty_since = time.monotonic()
            logging.getLogger("xrlcore").warning(
                "Waiting for a worker: dask worker %s", self._address
            )
        elif time.monotonic() - self._empty_since > 30 * self._patience:
            raise self._lost("has no worker")
        return min(count, self._most or count)

    def submit(
        self, task: Task, inputs: Mapping[str, Files], kept: bytes | None
    ) -> Future[dict[str, bytes]]:
        # Packed here, so that the scheduler passes it on without opening it.
        reporter = _EventReporter(self._topic, task.key)
        packed = _pack(Work(task, inputs, reporter, reporter.keep, kept))
        with warnings.catch_warnings():
            # Dask suggests scattering large inputs, but those are lost with their worker.
            warnings.filterwarnings("ignore", "Sending large graph")
            key = f"{task.step}-{uuid4().hex}"
            remote = self._client.submit(_execute, packed, metadata.version("xrlcore"), key=key)
        return self._collectors.submit(self._collect, remote)

    def _collect(self, remote: Any) -> dict[str, bytes]:
        from distributed import KilledWorker

        try:
            return dict(remote.result())
        except KilledWorker:
            raise StudyError("Every worker that tried it died, perhaps out of memory.") from None
        except CancelledError:
            raise self._lost("dropped the task") from None
        finally:
            remote.release()

    def latest(self, task: Task) -> Report:
        return self._reports.get(task.key, (0.0, []))

    def take_kept(self, task: Task) -> bytes | None:
        if task.key not in self._have_kept:
            return None
        self._have_kept.remove(task.key)
        with suppress(OSError, RuntimeError):  # its worker has just gone
            found = self._client.run(_take_kept, f"{self._topic}/{task.key}", on_error="ignore")
            return next(filter(None, found.values()), None)
        return None

    def close(self) -> None:
        with suppress(OSError):
            self._client.close(timeout=self._patience)
        self._collectors.shutdown(wait=False, cancel_futures=True)

    def _receive(self, event: tuple[float, tuple[str, float | None, Any]]) -> None:
        key, fraction, curve = event[1]
        if fraction is None:
            self._have_kept.add(key)
        else:
            self._reports[key] = fraction, list(curve)

    def _lost(self, what: str) -> StudyError:
        return StudyError(
            f"The cluster at {quote(self._address)} {what}. Run the same command to resume."
        )


def _pack(work: Work) -> bytes:
    """A user's function takes its own file's code along, since workers may not have that file."""
    import cloudpickle

    task = work.task
    code = [getattr(task.policy, "function", task.policy), task.function, task.kind.build]
    code += [named.function for named in NAMED]
    with ExitStack() as stack:
        for module in filter(_is_users, {inspect.getmodule(one) for one in code}):
            cloudpickle.register_pickle_by_value(module)
            stack.callback(cloudpickle.unregister_pickle_by_value, module)
        return bytes(cloudpickle.dumps(work))


def _is_users(module: ModuleType | None) -> bool:
    path = Path(getattr(module, "__file__", None) or sys.prefix)
    installed = sys.prefix, sys.base_prefix, str(Path(__file__).parents[2])
    return not any(map(path.is_relative_to, installed))


def _execute(packed: bytes, version: str) -> dict[str, bytes]:
    import cloudpickle

    if (ours := metadata.version("xrlcore")) != version:
        raise InputError(f"A worker has xrlcore {ours}, not {version}. Install the same on all.")
    try:
        with _one_at_a_time:
            return execute(cloudpickle.loads(packed))
    except ModuleNotFoundError as error:
        raise InputError(
            f"A worker lacks the module {error.name!r}. Workers need xrlcore with the extras "
            "'train' and 'cluster', and whatever your own policies import."
        ) from None


def _take_kept(name: str) -> bytes | None:
    return _kept.pop(name, None)


class _EventReporter(Reporter):
    def __init__(self, topic: str, key: str) -> None:
        super().__init__()
        self._topic, self._key = topic, key

    def keep(self, state: bytes) -> None:
        from distributed import get_worker

        _kept.clear()
        _kept[f"{self._topic}/{self._key}"] = state
        get_worker().log_event(self._topic, (self._key, None, ()))

    def send(self, report: Report) -> None:
        from distributed import get_worker

        worker = get_worker()
        # Dask cannot stop a thread, so a task that nobody waits for any more stops itself.
        if worker.state.tasks[worker.get_current_task()].state == "cancelled":
            raise CancelledError
        worker.log_event(self._topic, (self._key, report[0], list(report[1])))
