"""Runs a study: plans its tasks, does those that the folder lacks, and keeps every result."""

from __future__ import annotations

import errno
import logging
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from xrlcore.errors import InputError, StudyError, check_type, unknown
from xrlcore.pipeline.execution.own_policies import (
    Functions,
    given_policies,
    own_policies,
    settled,
)
from xrlcore.pipeline.execution.plan import plan
from xrlcore.pipeline.execution.schedule import Schedule
from xrlcore.pipeline.execution.status import Journal, Status
from xrlcore.pipeline.execution.workers import LocalWorkers, Workers
from xrlcore.pipeline.runs import Run
from xrlcore.pipeline.settings import StudySettings
from xrlcore.pipeline.steps.table import step_names
from xrlcore.pipeline.storage import store
from xrlcore.pipeline.storage.locate import output_folder
from xrlcore.pipeline.storage.manifest import MANIFEST
from xrlcore.pipeline.study import Study
from xrlcore.pipeline.task import Task
from xrlcore.shell import command_line
from xrlcore.sim.policy import Policy
from xrlcore.sim.presets import PRESETS, is_bare_topology, load_scenario, parse_overrides
from xrlcore.sim.scenario import Scenario
from xrlcore.sim.traffic import NO_LOAD

INSTALL_TRAIN = 'pip install ".[train]"'
NEEDS_TRAIN = f"PPO agents need the 'train' extra. In a clone of xrlcore, run: {INSTALL_TRAIN}"


def can_train() -> bool:
    return all(find_spec(module) for module in ("torch", "stable_baselines3", "sb3_contrib"))


def run_study(
    scenario: str | Path | Scenario,
    out: str | Path,
    settings: StudySettings | None = None,
    *,
    steps: Collection[str] | None = None,
    functions: Functions | None = None,
    policies: Sequence[str | Policy] = (),
    workers: Workers | int | None = None,
    on_status: Callable[[Status], object] = lambda status: None,
) -> Study:
    """Do whatever the study in `out` lacks: everything, or only `steps` and what they need.

    `settings` default to those that the folder last had. `policies`, and `functions` by name,
    are explained beside the agents. Only the step "train" ever trains. `workers` may be a number
    of local processes, and are closed at the end.
    """
    check_type("settings", settings, StudySettings | None, "a StudySettings")
    steps = [steps] if isinstance(steps, str) else steps
    if not isinstance(workers, Workers):
        workers = LocalWorkers(workers)
    folder = output_folder(out)
    with closing(workers) as pool:
        if not isinstance(scenario, Scenario):
            scenario = _source(str(scenario), (), folder)[0]
        with store.locked(folder), (journal := Journal(folder)).recording(), _room_on_disk(folder):
            before = Study(folder) if (folder / MANIFEST).exists() else None
            settings = settings or (before.settings if before else StudySettings())
            given = given_policies(scenario, functions or {}, policies, before)
            names = (one for one in policies if isinstance(one, str))
            settings = settings.replace(policies=(*settings.policies, *names, *given))
            settings = settled(settings, scenario, before)
            tasks = plan(scenario, settings, own_policies(scenario, settings, before, given))
            schedule = Schedule(folder, tasks, _wanted(tasks, steps), settings.lean)
            if schedule.pending and not scenario.load:
                raise InputError(NO_LOAD)
            _check_training(folder, schedule.pending, steps, pool)
            _adopt(folder, before, scenario, settings, tasks, bool(schedule.pending))
            schedule.run(pool, journal, on_status)
            if settings.lean and steps is None:
                _thin(folder, tasks)
    return Study(folder)


def _source(scenario: str, overrides: Sequence[str], folder: Path) -> tuple[Scenario, Study | None]:
    """The scenario that a name stands for, and the study that it comes from, if any."""
    if scenario in PRESETS:  # whatever folder has that name
        return load_scenario(scenario, **parse_overrides(overrides)), None
    run = Run(scenario, overrides=tuple(overrides))
    is_open = is_bare_topology(scenario) and "load" not in parse_overrides(overrides)
    if is_open and (folder / MANIFEST).exists() and not run.open_study():
        # A topology names no load, so its study resumes at the load that it has.
        before = Study(folder).scenario
        same = Run(scenario, overrides=(*overrides, f"load={before.load!r}")).open_scenario()
        if same.fingerprint == before.fingerprint:
            return same, None
    return run.open_scenario(), run.open_study()


def prepare(
    scenario: str,
    overrides: Sequence[str],
    folder: Path,
    changes: Mapping[str, Any],
    trains: bool,
    quick: bool = False,
) -> tuple[Scenario, StudySettings]:
    """What a command means for the study in `folder`, which takes over a source's own files.

    A command that `trains` starts from the default settings, unless its scenario is the folder
    itself. Any other carries on with the folder's.
    """
    model, source = _source(scenario, overrides, folder)
    before = Study(folder) if (folder / MANIFEST).exists() else None
    is_itself = source is not None and source.folder.resolve() == folder.resolve()
    settings = before.settings if before and (is_itself or not trains) else StudySettings()
    changes = {**changes, "definitions": settings.definitions | changes.get("definitions", {})}
    settings = settings.replace(**changes)
    if quick:
        settings = settings.quick().replace(**changes)
    if source and not before:
        store.create_study(folder, model, settled(settings, model, None), source)
    return model, settings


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
    for step in steps or ():
        if step not in step_names():
            raise unknown("step", step, step_names())
    return [task for task in tasks if steps is None or task.step in steps]


def _check_training(
    folder: Path, pending: list[Task], steps: Collection[str] | None, workers: Workers
) -> None:
    agents = [task for task in pending if task.step == "train"]
    if agents and steps is not None and "train" not in steps:
        name = agents[0].subject.policy_name
        raise StudyError(
            f"{str(folder)!r} has no intact agent {name!r} trained on this "
            "scenario with these settings. Run `xrl train` first."
        )
    needs_torch = any(task.kind.training == "ppo" for task in agents)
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
                command_line([store.keep_earlier(folder)]),
            )
    store.write_manifest(folder, scenario, settings, tasks)


def _thin(folder: Path, tasks: Sequence[Task]) -> None:
    """Keep only the JSON files of the tasks that a lean study thins."""
    for task in tasks:
        if task.is_thinned:
            store.thin_result(folder, task, lambda name: name.endswith(".json"))
    (folder / MANIFEST).touch()
