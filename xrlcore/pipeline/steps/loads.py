"""Blocking against load, around the load at which a policy blocks 1%.

The loads tried rise in equal ratios from the scenario's own (see `load_search.ladder_load`), and
every policy meets the same streams at each.
"""

from __future__ import annotations

import numpy as np

from xrlcore.pipeline.steps.results import TARGET_BLOCKING, LoadPoint
from xrlcore.pipeline.subjects import policy_of
from xrlcore.pipeline.task import Output, Work
from xrlcore.progress import Progress, silent
from xrlcore.sim.evaluate import chunks, warmed_up
from xrlcore.sim.load_search import USUAL_TRIALS, ladder_load, rung_below
from xrlcore.sim.policy import Policy
from xrlcore.sim.traffic import PoissonTraffic

LOADS_SEED = 1100
_AROUND = (-2, -1, 2, 4, 7)  # rungs added to the two that enclose the crossing, from the lower one


def load_curve(
    policy: Policy, streams: int, requests: int, wide: bool = True, progress: Progress = silent
) -> list[LoadPoint]:
    """The loads tried, lowest first. Without `wide`, few are added around the crossing.

    `requests` are counted in each stream.
    """
    start = policy.scenario.load
    points: dict[float, LoadPoint] = {}

    def is_over(load: float) -> bool:
        if load not in points:
            traffic = PoissonTraffic(policy.scenario.replace(load=load), LOADS_SEED, streams)
            simulator = warmed_up(policy, traffic)
            blocked, counted = np.zeros(streams, dtype=int), 0
            for log in chunks(simulator, policy, traffic, requests):
                blocked += log.rejected.sum(axis=1)
                counted += log.rejected.shape[1]
                progress(min((len(points) + counted / requests) / USUAL_TRIALS, 0.95))
            points[load] = LoadPoint(load=load, requests=requests, blocked=blocked.tolist())
        return bool(np.mean(points[load].blocked) >= TARGET_BLOCKING * requests)

    if (rung := rung_below(start, is_over)) is not None:
        for offset in _AROUND if wide else (-1, 2):
            is_over(ladder_load(start, rung + offset))
    return [points[load] for load in sorted(points)]


def loads(work: Work) -> Output:
    streams, requests, wide = (work.options[name] for name in ("streams", "requests", "wide"))
    return Output(load_curve(policy_of(work), streams, requests, wide, work.report))
