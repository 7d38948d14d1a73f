"""Runs a study: plans its tasks, does those that the folder lacks, and keeps every result."""

from __future__ import annotations

import errno
import logging
import shlex
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from xrlcore.errors import InputError, StudyError, describe, quote, unknown
from xrlcore.pipeline import store
from xrlcore.pipeline.execution.plan import plan
from xrlcore.pipeline.execution.schedule import Schedule
from xrlcore.pipeline.execution.status import Journal, Status
from xrlcore.pipeline.execution.workers import LocalWorkers, Workers
from xrlcore.pipeline.runs import Run
from xrlcore.pipeline.settings import StudySettings
from xrlcore.pipeline.study import MANIFEST, Study
from xrlcore.pipeline.task import Task
from xrlcore.policies.registry import AGENTS, HEURISTICS, VARIANTS
from xrlcore.sim.scenario import Scenario

INSTALL_TRAIN = 'pip install ".[train]"'
NEEDS_TRAIN = f"PPO agents need the 'train' extra. In a clone of xrlcore, run: {INSTALL_TRAIN}"

Functions = Mapping[str, Callable[..., Any]]


def can_train() -> bool:
    return all(find_spec(module) for module in ("torch", "stable_baselines3", "sb3_contrib"))


def run_study(
    scenario: str | Path | Scenario,
    out: str | Path,
    settings: StudySettings | None = None,
    *,
    steps: Collection[str] | None = None,
    functions: Functions | None = None,
    workers: Workers | None = None,
    on_status: Callable[[Status], object] = lambda status: None,
) -> Study:
    """Do whatever the study in `out` lacks: everything, or only `steps` and what they need.

    `settings` default to those that the folder last had. `functions` are policies of your own,
    by name, to explain beside the agents. Only the step "train" ever trains. `workers` are
    closed at the end.
    """
    folder = Path(out)
    with closing(workers or LocalWorkers()) as pool:
        if not isinstance(scenario, Scenario):
            scenario = Run(str(scenario)).open_scenario()
        with store.locked(folder), (journal := Journal(folder)).recording(), _room_on_disk(folder):
            before = Study(folder) if (folder / MANIFEST).exists() else None
            settings = settings or (before.settings if before else StudySettings())
            settings = settings.replace(policies=(*settings.policies, *(functions or ())))
            tasks = plan(scenario, settings, _sources(scenario, settings, before, functions or {}))
            schedule = Schedule(folder, tasks, _wanted(tasks, steps), settings.lean)
            _check_training(folder, schedule.pending, steps, pool)
            _adopt(folder, before, scenario, settings, tasks, bool(schedule.pending))
            schedule.run(pool, journal, on_status)
            if settings.lean and steps is None:
                _thin(folder, tasks)
    return Study(folder)


@contextmanager
def _room_on_disk(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise
        raise StudyError(
            f"The disk that holds {str(folder)!r} is full. Finished steps are kept: "
            "make room, and resume."
        ) from None


def _wanted(tasks: list[Task], steps: Collection[str] | None) -> list[Task]:
    known = dict.fromkeys(["train", "collect", "fit", "explain", *(task.step for task in tasks)])
    for step in set(steps or ()) - set(known):
        raise unknown("step", step, known)
    return [task for task in tasks if steps is None or task.step in steps]


def _check_training(
    folder: Path, pending: list[Task], steps: Collection[str] | None, workers: Workers
) -> None:
    agents = [task.subject for task in pending if task.step == "train"]
    if agents and steps is not None and "train" not in steps:
        raise StudyError(
            f"{str(folder)!r} has no intact agent {agents[0].policy_name!r} trained on this "
            "scenario with these settings. Run `xrl train` first."
        )
    needs_torch = any(agent.name in VARIANTS for agent in agents)
    if needs_torch and isinstance(workers, LocalWorkers) and not can_train():
        raise InputError(NEEDS_TRAIN)


def _adopt(
    folder: Path,
    before: Study | None,
    scenario: Scenario,
    settings: StudySettings,
    tasks: list[Task],
    has_work: bool,
) -> None:
    """Make these the folder's scenario and settings. What they displace can still be opened."""
    keys = {task.name: task.key for task in tasks}
    if before:
        old = before.manifest
        if not has_work and (old.scenario, old.settings, old.steps) == (scenario, settings, keys):
            return
        displaced = any(keys.get(name) != old.steps[name] for name in before.finished())
        if displaced or old.scenario.fingerprint != scenario.fingerprint:
            logging.getLogger("xrlcore").warning(
                "The folder held a study with other settings. It stays at hand: xrl results %s",
                shlex.quote(str(store.keep_earlier(folder))),
            )
    store.write_manifest(folder, scenario, settings, tasks)


def _sources(
    scenario: Scenario, settings: StudySettings, study: Study | None, functions: Functions
) -> dict[str, tuple[Any, str]]:
    """What a worker needs to rebuild each policy of the user's, and a digest of its behaviour."""
    imported = study.imported() if study else {}
    for name, function in functions.items():
        if name in (*HEURISTICS, *AGENTS, *imported) or "@" in name or not name:
            raise InputError(f"The name {quote(name)} is taken. Give your function another.")
        if not callable(function):
            raise InputError(f"The policy {quote(name)} should be a function.")
    sources = {}
    for name in settings.policies:
        if name in HEURISTICS:
            continue
        if name not in functions and name not in imported and ":" not in name:
            raise _missing_policy(name, study)
        from xrlcore.pipeline.agents import fingerprint, make_policy

        try:
            if study and name in imported:
                policy, source = study.policy(name, scenario), imported[name].read_bytes()
            else:
                policy, source = make_policy(name, scenario, functions.get(name)), None
            sources[name] = getattr(policy, "function", source), fingerprint(policy)
        except InputError:
            raise
        except Exception as error:
            raise InputError(f"The policy {quote(name)} failed. {describe(error)}") from error
    return sources


def _missing_policy(name: str, study: Study | None) -> InputError:
    if name.partition("@")[0] in AGENTS:
        return InputError(f"{quote(name)} is an agent to train: list it under 'variants'.")
    if study and name in study.settings.policies:
        return InputError(
            f"The study's policy {quote(name)} is a Python function, or an imported agent that "
            "is gone. Pass it again in run_study(functions=...), or leave it out of 'policies'."
        )
    return unknown("policy", name, [*HEURISTICS, *(study.imported() if study else ())])


def _thin(folder: Path, tasks: Sequence[Task]) -> None:
    """Keep scores and summaries, and the chosen surrogates of each variant's first seed."""
    for task in tasks:
        if task.step in ("collect", "fit") or (task.step == "explain" and task.subject.seed):
            store.thin_result(folder, task, lambda name: name.endswith(".json"))
    (folder / MANIFEST).touch()
