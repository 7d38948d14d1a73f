"""The tasks that make up a study, and how long they take."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from xrlcore.pipeline.settings import StudySettings
from xrlcore.pipeline.steps.step import Scope
from xrlcore.pipeline.steps.table import STEPS
from xrlcore.pipeline.study import subjects_of
from xrlcore.pipeline.task import Subject, Task
from xrlcore.sim.scenario import Scenario

if TYPE_CHECKING:
    from xrlcore.sim.policy import Policy

_START_SECONDS = 8  # for the workers to load their libraries


class OwnPolicy(NamedTuple):
    """A policy that a worker cannot build from its name."""

    policy: Policy
    fingerprint: str  # of what it does, so that an edited one is noticed


def plan(
    scenario: Scenario, settings: StudySettings, own: Mapping[str, OwnPolicy] | None = None
) -> list[Task]:
    """Every task, each after those that it needs."""
    tasks: list[Task] = []
    for subject in subjects_of(settings):
        policy = own.get(subject.policy_name) if own else None
        tasks += tasks_of(subject, scenario, settings, policy).values()
    return tasks


def tasks_of(
    subject: Subject, scenario: Scenario, settings: StudySettings, own: OwnPolicy | None = None
) -> dict[str, Task]:
    """One policy's tasks, by step."""
    kind = settings.kind_of(subject.name)
    if own:
        kind = replace(kind, training=None, reads_features=own.policy.uses_features)
    scope = Scope(scenario, settings, subject, kind)
    tasks: dict[str, Task] = {}
    for step in STEPS:
        if not step.applies(scope):
            continue
        options = dict(step.options(scope))
        if own:
            options["policy"] = own.fingerprint
        if step.version > 1:
            options["version"] = step.version
        tasks[step.name] = Task(
            subject=subject,
            step=step.name,
            function=step.function,
            scenario=scenario,
            options=options,
            needs=tuple(tasks[need] for need in step.needs if need in tasks),
            seconds=step.seconds(scope),
            result_file=step.result_file,
            kind=kind,
            policy=own.policy if own else None,
            is_thinned=step.is_thinned(subject),
        )
    return tasks


def chain_seconds(tasks: Sequence[Task]) -> dict[Task, float]:
    """For each task of a plan, its time and that of the longest chain that waits for it."""
    waiting: dict[Task, float] = {}
    chains = {}
    for task in reversed(tasks):
        chains[task] = task.seconds + waiting.get(task, 0)
        for need in task.needs:
            waiting[need] = max(waiting.get(need, 0), chains[task])
    return chains


def estimate(tasks: Sequence[Task], cores: int) -> float:
    """Seconds on the clock, on cores that have nothing else to do."""
    shared = sum(task.seconds for task in tasks) / cores
    return _START_SECONDS + max([shared, *chain_seconds(tasks).values()])
