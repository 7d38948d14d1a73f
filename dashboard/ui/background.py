"""Slow work that fills in later, and never holds up a page."""

from __future__ import annotations

import gc
import math
import threading
import time
from collections.abc import Callable, Hashable, Iterator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from functools import cache
from importlib import import_module
from typing import Any, TypeVar

import streamlit as st
from cachetools import LRUCache
from streamlit.runtime.scriptrunner import get_script_run_ctx

from xrlcore.errors import InputError
from xrlcore.progress import Progress
from xrlcore.serving import default_run
from xrlcore.text import escape_markdown

T = TypeVar("T")
Label = str | Callable[[], str]  # a function, for work that has news as it goes

_PATIENCE = 0.05  # seconds that a page waits before it shows progress instead
_QUICK_PATIENCE = 0.4  # for quick work: showing its progress would take as long
_ABANDONED = 5.0  # seconds without a viewer, after which work stops

_pool = ThreadPoolExecutor(3, thread_name_prefix="xrl-background")
_quick_pool = ThreadPoolExecutor(2, thread_name_prefix="xrl-quick")
_lock = threading.Lock()

_LIBRARIES = ("pandas", "altair", "pyarrow.parquet", "lightgbm", "xgboost", "shap")
_importing, _imported = threading.Lock(), threading.Event()


class _Job:
    def __init__(self, label: Label, function: Callable[[Progress], Any], quick: bool) -> None:
        self.label = label
        self.done = 0.0
        self.watch()
        self.future: Future[Any] = (_quick_pool if quick else _pool).submit(self._run, function)

    def watch(self) -> None:
        self.watched, self.viewer = time.monotonic(), _viewer()

    def _run(self, function: Callable[[Progress], Any]) -> Any:
        _imported.wait()
        self._report(0.0)
        return function(self._report)

    def _report(self, done: float) -> None:
        if time.monotonic() - self.watched > _ABANDONED:
            raise CancelledError
        self.done = min(max(done, 0.0), 1.0)

    @property
    def abandoned(self) -> bool:
        return self.future.done() and isinstance(self.future.exception(), CancelledError)


_jobs: LRUCache[Hashable, _Job] = LRUCache(128)


def later(
    key: Hashable, label: Label, function: Callable[[Progress], T], quick: bool = False
) -> T | None:
    """The function's result; or None, with progress shown here and a rerun once it is ready.

    `key` must name all that the result depends on: viewers share it. The function runs in
    another thread, so it must not call Streamlit. An `InputError` is shown in its place.
    `quick` work, which usually takes milliseconds, never queues behind long simulations.
    """
    with _lock:
        job = _jobs.get(key)
        if job is None or job.abandoned:
            job = _jobs[key] = _Job(label, function, quick)
            patience = _QUICK_PATIENCE if quick else _PATIENCE
        else:
            patience = 0
        job.watch()
    if not wait([job.future], patience).done or job.abandoned:
        _show_progress(job)
        return None
    try:
        result: T = job.future.result()
    except InputError as error:
        st.warning(escape_markdown(error))
        return None
    except Exception:
        with _lock:
            _jobs.pop(key, None)  # the next visit tries again
        raise
    return result


@contextmanager
def making_way() -> Iterator[None]:
    """Around a page. If its work has to queue, drop what the viewer no longer asks for."""
    started = time.monotonic()
    yield
    with _lock:
        own = [job for job in _jobs.values() if job.viewer == _viewer() and not job.future.done()]
    if any(job.watched >= started and not job.future.running() for job in own):
        for job in own:
            if job.watched < started:
                job.watched = -math.inf


def _viewer() -> str | None:
    context = get_script_run_ctx()
    return context.session_id if context else None


def in_stages(key: Hashable, label: str, *stages: Callable[[Progress], T]) -> T | None:
    """Like `later`, for ever better results. Each stage starts when the one before is shown."""
    best = None
    for index, stage in enumerate(stages):
        if (result := later((key, index), label, stage)) is None:
            break
        best = result
    return best


@st.fragment(run_every=0.4)
def _show_progress(job: _Job) -> None:
    job.watch()
    if job.future.done():
        st.rerun()
    st.progress(job.done, escape_markdown(job.label() if callable(job.label) else job.label))


def wait_for_imports() -> None:
    """Threads that import one library at once can see half of it, so a page waits its turn."""
    with _importing:
        pass


@cache
def warm_up() -> None:
    """Once a server, after its first page: load what the next clicks will need."""

    def load() -> None:
        try:
            for library in _LIBRARIES:
                # Without OpenMP the boosters raise these. The view that needs one says so.
                with suppress(OSError, ValueError):
                    import_module(library)
        finally:
            _importing.release()
            _imported.set()
        from xrlcore.pipeline.run_explanations import stored_explanations

        with suppress(InputError, OSError):  # the page that needs it will say what is wrong
            run = default_run()
            moment = run.replay().moment(0)
            if moment.policy.uses_features and (found := stored_explanations(run)):
                found.of(moment)
        gc.freeze()  # so that later collections do not walk the libraries' objects

    _importing.acquire()
    threading.Thread(target=load, daemon=True).start()
