"""Where rejections concentrate, and which links would be worth more spectrum."""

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
from xrlcore.sim.network import Network
from xrlcore.sim.policy import Policy
from xrlcore.sim.replay import Replay
from xrlcore.sim.simulator import Simulator

_RATE_BANDS = 8
_MOST_LINKS = 40
_REQUESTS = (20_000, 500_000)  # the fewest and the most for each link


def by_pair(table: pd.DataFrame) -> pd.DataFrame:
    """Requests and rejections between nodes `a` and `b`, either way; most rejections first."""
    ends = table[["src", "dst"]]
    pairs = _tally(table, a=ends.min(axis=1), b=ends.max(axis=1))
    return pairs.sort_values("rejected", ascending=False, kind="stable", ignore_index=True)


def by_bit_rate(table: pd.DataFrame) -> pd.DataFrame:
    """Requests and rejections for each bit rate, or each band from `low` to `high` Gb/s."""
    rates = table["bit_rate"]
    bands = rates if rates.nunique() <= _RATE_BANDS else pd.cut(rates, _RATE_BANDS, labels=False)
    within = rates.groupby(bands)
    return _tally(table, low=within.transform("min"), high=within.transform("max"))


def by_link(table: pd.DataFrame) -> pd.DataFrame:
    """How often each link was the tightest bottleneck of a rejection; most often first."""
    return table.loc[table["link"] >= 0, "link"].value_counts().reset_index(name="rejected")


def _tally(table: pd.DataFrame, **keys: pd.Series) -> pd.DataFrame:
    lost = pd.DataFrame({**keys, "lost": table["verdict"] != "accepted"}).groupby(list(keys))
    return lost["lost"].agg(requests="size", rejected="sum", blocking="mean").reset_index()


def worth_ranking(network: Network, bottlenecks: pd.DataFrame) -> tuple[int, ...]:
    """Every link of a small network; of a large one, those that `by_link` puts first."""
    links = range(len(network.topology.links))
    return tuple(links if len(links) <= _MOST_LINKS else bottlenecks["link"][:_MOST_LINKS])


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
