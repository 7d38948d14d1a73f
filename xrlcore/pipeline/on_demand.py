"""Any step of a study for any policy, done now and in this process."""

from __future__ import annotations

import io
import threading
import zipfile
from functools import lru_cache
from typing import Any

from cachetools import LRUCache

from xrlcore import cache
from xrlcore.errors import InputError
from xrlcore.pipeline.execution.plan import OwnPolicy, tasks_of
from xrlcore.pipeline.settings import StudySettings
from xrlcore.pipeline.steps.step import Step
from xrlcore.pipeline.subjects import fingerprint
from xrlcore.pipeline.task import Files, Subject, Task, Work, perform
from xrlcore.progress import Progress, silent
from xrlcore.sim.policy import Policy

# Also in memory, so that a cache folder which cannot be written costs only time.
_recent: LRUCache[str, Files] = LRUCache(10)
_lock = threading.Lock()


def compute(
    step: Step[Any], policy: Policy, settings: StudySettings, progress: Progress = silent
) -> Files:
    """The step's files, and the JSON files of the steps that it needs."""
    return _compute(_task(step, OwnPolicy(policy, ""), policy.name, settings), progress)


def cached(step: Step[Any], policy: Policy, settings: StudySettings) -> Files | None:
    """What `obtain` gave before, if it is still there."""
    key = _cached_task(step, policy, settings).key
    with _lock:
        files = _recent.get(key)
    if files is None and (entry := cache.read("steps", key)):
        archive = zipfile.ZipFile(io.BytesIO(entry))
        files = {name: archive.read(name) for name in archive.namelist()}
        with _lock:
            _recent[key] = files
    return files


def obtain(
    step: Step[Any], policy: Policy, settings: StudySettings, progress: Progress = silent
) -> Files:
    """Like `compute`, but cached by what the policy does."""
    task = _cached_task(step, policy, settings)
    with _lock_for(task.key):  # viewers who ask at once share the work
        if files := cached(step, policy, settings):
            return files
        files, entry = _compute(task, progress), io.BytesIO()
        with zipfile.ZipFile(entry, "w") as archive:
            for name, data in files.items():
                archive.writestr(name, data)
        cache.write("steps", task.key, entry.getvalue())
        with _lock:
            _recent[task.key] = files
    return files


@lru_cache(maxsize=64)
def _lock_for(key: str) -> threading.Lock:
    return threading.Lock()


_fingerprint = lru_cache(maxsize=32)(fingerprint)


def _cached_task(step: Step[Any], policy: Policy, settings: StudySettings) -> Task:
    return _task(step, OwnPolicy(policy, _fingerprint(policy)), policy.name, settings)


def _task(step: Step[Any], own: OwnPolicy, name: str, settings: StudySettings) -> Task:
    asked = settings.model_copy(update={"policies": (name,)})
    tasks = tasks_of(Subject(name), own.policy.scenario, asked, own)
    if step.name not in tasks:
        raise InputError(f"The step {step.name!r} is not for the policy {name!r}.")
    return tasks[step.name]


def _compute(last: Task, progress: Progress) -> Files:
    tasks = list(dict.fromkeys(_with_needs(last)))
    total, before = sum(task.seconds for task in tasks), 0.0
    done: dict[str, Files] = {}
    for task in tasks:

        def report(fraction: float, before: float = before, task: Task = task) -> None:
            progress((before + fraction * task.seconds) / total)

        done[task.step] = perform(Work(task, done, report))
        before += task.seconds
    earlier = {name: data for files in done.values() for name, data in files.items()}
    return {name: earlier[name] for name in earlier if name.endswith(".json")} | {**done[last.step]}


def _with_needs(task: Task) -> list[Task]:
    return [*(earlier for need in task.needs for earlier in _with_needs(need)), task]
