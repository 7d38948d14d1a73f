"""Blocking against load, around the load at which a policy blocks 1%.

Loads lie on one ladder through the scenario's own, and every policy meets the same streams on a
rung. `loads.json` lists the rungs tried, lowest first: the `load`, the `requests` counted in each
stream, and how many of them each stream `blocked`.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from xrlcore.limits import MAX_LOAD
from xrlcore.pipeline.agents import policy_of
from xrlcore.pipeline.task import Files, Work, to_json
from xrlcore.progress import Progress, silent
from xrlcore.sim.evaluate import chunks, warm_up
from xrlcore.sim.policy import Policy
from xrlcore.sim.scenario import Scenario
from xrlcore.sim.simulator import Simulator
from xrlcore.sim.traffic import PoissonTraffic

TARGET_BLOCKING = 0.01
LOADS_SEED = 1100
_RUNGS_A_DOUBLING = 8
_LOWEST_LOAD = 1e-3
_AROUND = (-2, -1, 2, 4, 7)  # rungs added to the two that enclose the crossing, from the lower one
_USUAL_RUNGS = 9


def load_curve(
    policy_at: Callable[[Scenario], Policy],
    scenario: Scenario,
    streams: int,
    requests: int,
    wide: bool = True,
    progress: Progress = silent,
) -> list[dict[str, Any]]:
    """Stride along the ladder until blocking crosses 1%, halve the gap, then fill in around it.

    `requests` are counted in each stream. Without `wide`, little is filled in.
    """
    points: dict[int, dict[str, Any]] = {}

    def load_at(rung: int) -> float:
        load = scenario.load * 2 ** (rung / _RUNGS_A_DOUBLING)
        return float(f"{load:.3g}") if rung else scenario.load

    def allowed(rung: int) -> bool:
        return _LOWEST_LOAD <= load_at(rung) <= MAX_LOAD

    def is_over(rung: int) -> bool:
        if rung not in points:
            policy = policy_at(scenario.replace(load=load_at(rung)))
            simulator = Simulator.for_policy(policy, streams)
            traffic = PoissonTraffic(policy.scenario, LOADS_SEED, streams)
            warm_up(simulator, policy, traffic)
            logs = chunks(simulator, policy, traffic, requests)
            blocked = np.sum([log.rejected.sum(axis=1) for log in logs], axis=0).tolist()
            points[rung] = {"load": load_at(rung), "requests": requests, "blocked": blocked}
            progress(min(len(points) / _USUAL_RUNGS, 0.95))
        return bool(np.mean(points[rung]["blocked"]) >= TARGET_BLOCKING * requests)

    near, stride = 0, 2
    sign = -1 if is_over(0) else 1
    while allowed(far := near + sign * stride) and is_over(far) == is_over(0):
        near, stride = far, min(2 * stride, 2 * _RUNGS_A_DOUBLING)
    if allowed(far):
        low, high = sorted((near, far))
        while high - low > 1:
            middle = (low + high) // 2
            low, high = (low, middle) if is_over(middle) else (middle, high)
        for offset in _AROUND if wide else (-1, 2):
            if allowed(low + offset):
                is_over(low + offset)
    return [points[rung] for rung in sorted(points)]


def loads(work: Work) -> Files:
    def policy_at(scenario: Scenario) -> Policy:
        return policy_of(work, scenario=scenario)

    streams, requests, wide = (work.options[name] for name in ("streams", "requests", "wide"))
    curve = load_curve(policy_at, work.scenario, streams, requests, wide, work.report)
    return {"loads.json": to_json(curve)}
