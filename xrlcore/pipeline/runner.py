"""Runs a study's unfinished tasks, and saves each result as it arrives."""

from __future__ import annotations

import time
from collections.abc import Callable, Collection, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import closing
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from xrlcore.errors import InputError, StudyError, unknown
from xrlcore.pipeline import store
from xrlcore.pipeline.plan import plan
from xrlcore.pipeline.settings import StudySettings
from xrlcore.pipeline.study import MANIFEST, Result, Study
from xrlcore.pipeline.task import Task
from xrlcore.pipeline.workers import LocalWorkers, Report, Workers
from xrlcore.policies.names import HEURISTICS, VARIANTS
from xrlcore.sim.presets import load_scenario
from xrlcore.sim.scenario import Scenario

TRAIN_EXTRA_HINT = 'In a clone of xrlcore, run: pip install ".[train]"'


@dataclass(frozen=True)
class Status:
    done: int  # tasks finished by this run
    total: int  # tasks that this run has to do
    fraction: float  # of their expected time
    seconds_left: float
    running: Mapping[str, Report]  # by task name


def can_train() -> bool:
    return all(find_spec(module) for module in ("torch", "stable_baselines3", "sb3_contrib"))


def run_study(
    scenario: str | Path | Scenario,
    out: str | Path,
    settings: StudySettings | None = None,
    *,
    steps: Collection[str] | None = None,
    functions: Mapping[str, Callable[..., Any]] | None = None,
    workers: Workers | None = None,
    on_status: Callable[[Status], object] = lambda status: None,
) -> Study:
    """Do whatever the study in `out` lacks: everything, or only `steps` and what they need.

    `settings` default to those that the folder last had. `functions` are policies of your own,
    by name, to explain beside the agents. Only the step "train" ever trains.
    """
    folder, scenario = Path(out), load_scenario(scenario)
    with closing(workers or LocalWorkers()) as pool, store.locked(folder):
        before = Study(folder) if (folder / MANIFEST).exists() else None
        settings = settings or (before.settings if before else StudySettings())
        settings = settings.replace(policies=(*settings.policies, *(functions or ())))
        tasks = plan(scenario, settings, _sources(scenario, settings, before, functions or {}))
        known = dict.fromkeys(["train", "collect", "fit", "explain", *(t.step for t in tasks)])
        for step in set(steps or ()) - set(known):
            raise unknown("step", step, known)
        wanted = [task for task in tasks if steps is None or task.step in steps]
        pending = _pending(folder, tasks, wanted, settings.lean)
        training = [task for task in pending if task.step == "train"]
        if training and steps is not None and "train" not in steps:
            raise StudyError(
                f"{str(folder)!r} has no agent {training[0].subject.policy_name!r} trained with "
                "these settings. Run `xrl train` first."
            )
        needs_torch = any(task.subject.name in VARIANTS for task in training)
        if needs_torch and isinstance(pool, LocalWorkers) and not can_train():
            raise InputError(f"Training needs the 'train' extra. {TRAIN_EXTRA_HINT}")
        store.write_manifest(folder, scenario, settings, tasks)
        _run(folder, pending, pool, on_status)
        if settings.lean and steps is None:
            _thin(folder, tasks)
    return Study(folder)


def _sources(
    scenario: Scenario,
    settings: StudySettings,
    study: Study | None,
    functions: Mapping[str, Callable[..., Any]],
) -> dict[str, tuple[Any, str]]:
    """What a worker needs to rebuild each policy of the user's, and a digest of its behaviour."""
    imported = study.imported() if study else {}
    sources = {}
    for name in settings.policies:
        if name in functions and (name in HEURISTICS or name.partition("@")[0] in VARIANTS):
            raise InputError(f"{name!r} is a built-in policy. Give your function another name.")
        if name in HEURISTICS:
            continue
        if name not in functions and name not in imported and ":" not in name:
            raise unknown("policy", name, [*HEURISTICS, *imported])
        from xrlcore.pipeline.agents import fingerprint, make_policy

        source = functions.get(name) or (imported[name].read_bytes() if name in imported else None)
        policy = make_policy(name, scenario, source)
        sources[name] = getattr(policy, "function", source), fingerprint(policy)
    return sources


def _pending(folder: Path, tasks: Sequence[Task], wanted: list[Task], lean: bool) -> list[Task]:
    pending: set[Task] = set()

    def require(task: Task, whole: bool) -> None:
        result = store.intact_result(folder, task)
        if task not in pending and (result is None or (whole and store.THINNED in result)):
            pending.add(task)
            for need in task.needs:
                require(need, whole=True)

    for task in wanted:
        require(task, whole=not lean)
    return [task for task in tasks if task in pending]


def _run(
    folder: Path, tasks: list[Task], workers: Workers, on_status: Callable[[Status], object]
) -> None:
    # The task with the most work behind it goes first, so that no core is left alone at the end.
    behind: dict[Task, float] = {}
    for task in reversed(tasks):
        after = (behind[other] for other in behind if task in other.needs)
        behind[task] = task.seconds + max(after, default=0)
    waiting = sorted(tasks, key=lambda task: -behind[task])
    running: dict[Future[dict[str, bytes]], Task] = {}
    expected, started = sum(task.seconds for task in tasks), time.monotonic()
    while waiting or running:
        unfinished = {*waiting, *running.values()}
        ready = [task for task in waiting if unfinished.isdisjoint(task.needs)]
        for task in ready[: max(workers.capacity - len(running), 0)]:
            waiting.remove(task)
            inputs = {
                need.step: dict(Result(store.result_folder(folder, need))) for need in task.needs
            }
            running[workers.submit(task, inputs)] = task
        finished, _ = wait(running, timeout=0.3, return_when=FIRST_COMPLETED)
        for future in sorted(finished, key=lambda future: future.exception() is not None):
            store.write_result(folder, running.pop(future), future.result())
            (folder / MANIFEST).touch()  # tells readers' caches that there is more to see

        reports = {task: workers.latest(task) for task in running.values()}
        left = sum(task.seconds for task in waiting)
        left += sum(task.seconds * (1 - fraction) for task, (fraction, _) in reports.items())
        # The pace starts at the plan's guess, and follows the clock as work gets done.
        prior = 0.05 * expected
        pace = (time.monotonic() - started + prior / max(workers.capacity, 1)) / (
            expected - left + prior
        )
        done = len(tasks) - len(waiting) - len(running)
        by_name = {task.name: report for task, report in reports.items()}
        on_status(Status(done, len(tasks), 1 - left / expected, left * pace, by_name))


def _thin(folder: Path, tasks: Sequence[Task]) -> None:
    """Keep scores and summaries, and the chosen surrogates of each variant's first seed."""
    for task in tasks:
        if task.step in ("collect", "fit") or (task.step == "explain" and task.subject.seed):
            store.thin_result(folder, task, lambda name: name.endswith(".json"))
