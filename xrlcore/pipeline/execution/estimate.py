"""How long tasks take. The plan's guesses are for NSFNET; these rules carry them to any network."""

from __future__ import annotations

import math
from collections.abc import Sequence

from xrlcore.pipeline.task import Task
from xrlcore.policies.registry import VARIANTS
from xrlcore.sim.scenario import Scenario

_START_SECONDS = 8  # for the workers to load their libraries
_TRAINING_STREAMS = 256  # each is warmed up before training starts


def seconds_of(task: Task) -> float:
    """The task's expected time on one core."""
    scenario = task.scenario
    nodes, routes = len(scenario.topology.nodes), scenario.k / 5
    request = _request_cost(scenario)
    # These two weigh what every other pair of nodes would lose.
    if task.subject.name == "priced":
        return task.seconds * (0.3 + 0.7 * (nodes / 14) ** 2)
    if task.subject.name == "mscl":
        return task.seconds * (0.05 + (nodes / 14) ** 2 * (scenario.slots / 320) ** 1.5)
    if task.step in ("fit", "explain"):  # a set of trees for each route, over more features
        return task.seconds * (0.5 + 0.5 * routes)
    if task.step == "checks":
        return task.seconds * routes**1.3
    if task.step == "train" and task.subject.name in VARIANTS:
        inputs = (1 + 2 * nodes + 8 * scenario.k) / 69
        warm_up = _TRAINING_STREAMS * scenario.warm_up * 1e-6 * request
        return task.seconds * (0.85 + 0.1 * inputs + 0.05 * request) + warm_up
    return task.seconds * request


def _request_cost(scenario: Scenario) -> float:
    """Against NSFNET with 320 slots and 5 routes. Routes lengthen with the root of the nodes."""
    hops, words = math.sqrt(len(scenario.topology.nodes) / 14), math.ceil(scenario.slots / 64) / 5
    return 0.3 + 0.7 * scenario.k / 5 * (0.5 + 0.5 * hops) * (0.3 + 0.7 * words)


def chain_seconds(tasks: Sequence[Task]) -> dict[Task, float]:
    """For each task of a plan, its time and that of the longest chain that waits for it."""
    waiting: dict[Task, float] = {}
    chains = {}
    for task in reversed(tasks):
        chains[task] = seconds_of(task) + waiting.get(task, 0)
        for need in task.needs:
            waiting[need] = max(waiting.get(need, 0), chains[task])
    return chains


def estimate(tasks: Sequence[Task], cores: int) -> float:
    """Seconds on the clock, on cores that have nothing else to do."""
    shared = sum(map(seconds_of, tasks)) / cores
    return _START_SECONDS + max([shared, *chain_seconds(tasks).values()])
