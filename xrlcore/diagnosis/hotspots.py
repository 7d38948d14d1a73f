"""Which links are bottlenecks, and what unlimited spectrum on each would bring."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from xrlcore.diagnosis.budget import affordable_requests
from xrlcore.errors import whole_number
from xrlcore.intervals import Interval, mean_interval
from xrlcore.progress import Progress, part, silent
from xrlcore.sim.evaluate import Evaluation, evaluate
from xrlcore.sim.policy import Policy
from xrlcore.sim.replay import Replay
from xrlcore.sim.simulator import Simulator

_REQUESTS = (20_000, 500_000)  # the fewest and the most for each link


def by_link(table: pd.DataFrame) -> pd.DataFrame:
    """How often each link was the tightest bottleneck of a rejection; most often first."""
    return table.loc[table["link"] >= 0, "link"].value_counts().reset_index(name="rejected")


class Relief(NamedTuple):
    link: int
    blocking: float  # with unlimited spectrum on this link
    fall: Interval  # from the real network's blocking, on the same requests


@dataclass(frozen=True)
class Ranking:
    blocking: float
    links: tuple[Relief, ...]  # largest fall first
    requests: int  # in each simulation


def rank_links(
    replay: Replay,
    links: Sequence[int] | None = None,
    requests: int | None = None,
    progress: Progress = silent,
) -> Ranking:
    """Simulate the run's policy with each link in turn unlimited. Interventions are left out."""
    policy = replay.policy
    every = range(len(policy.scenario.topology.links))
    links = every if links is None else [whole_number("links", at, 0, every[-1]) for at in links]
    runs = len(links) + 1
    if requests is None:
        requests = int(np.clip(affordable_requests(policy) // runs, *_REQUESTS))

    def simulate(index: int, link: int | None) -> Evaluation:
        def simulator(policy: Policy, streams: int) -> Simulator:
            if link is None:
                return Simulator.for_policy(policy, streams)
            return Simulator(policy.network.relaxed(link), streams, policy.observed.relaxed(link))

        trace = replay.traffic.copy() if replay.traffic.length else None
        report = part(progress, index, runs)
        return evaluate(policy, requests, traffic=trace, simulator=simulator, progress=report)

    real, reliefs = simulate(0, None), []
    for index, link in enumerate(links, 1):
        relaxed = simulate(index, link)
        fall = mean_interval(real.stream_blocking - relaxed.stream_blocking)
        reliefs.append(Relief(link, relaxed.blocking, fall))
    reliefs.sort(key=lambda relief: -relief.fall.mean)
    return Ranking(real.blocking, tuple(reliefs), real.requests)
