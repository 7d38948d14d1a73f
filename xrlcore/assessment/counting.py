"""Simulating a trial, and counting what was rejected."""

from __future__ import annotations

import math
from collections.abc import Mapping

import numpy as np

from xrlcore.assessment.groups import Grouping
from xrlcore.assessment.trials import Group, Tally
from xrlcore.intervals import rate_intervals
from xrlcore.progress import Progress
from xrlcore.sim.evaluate import chunks, warmed_up
from xrlcore.sim.policy import Policy
from xrlcore.sim.records import Array
from xrlcore.sim.simulator import Log
from xrlcore.sim.traffic import Traffic

_BATCHES = 20
_FEWEST_BATCHES = 5
_NEVER = np.iinfo(np.int64).max


def batch_edges(traffic: Traffic, requests: int) -> Array:
    """Where each stream's counted requests are cut into batches, whose spread gives intervals.

    Neighbouring requests share a network state, so a batch should span some holding times.
    """
    length = math.ceil(requests / traffic.streams)
    wanted = np.clip(2 * requests // max(traffic.warm_up, 1), _FEWEST_BATCHES, _BATCHES)
    batches = min(max(int(wanted) // traffic.streams, 1), length)
    return np.arange(batches + 1) * length // batches


def count_rejections(
    policy: Policy,
    traffic: Traffic,
    requests: int,
    cut: int | None,
    groupings: Mapping[str, Grouping],
    progress: Progress,
) -> Tally:
    simulator = warmed_up(policy, traffic, cut)
    edges = batch_edges(traffic, requests)
    lost = np.zeros((traffic.streams, len(edges) - 1), dtype=np.int64)
    counters = {name: _GroupCounter(grouping, lost.shape) for name, grouping in groupings.items()}
    mistakes, first_rejection, first_mistake = 0, None, None
    for batch, size in enumerate(np.diff(edges).tolist()):
        for log in chunks(simulator, policy, traffic, size):
            start = simulator.number - log.requests.shape[1]
            rejected, mistaken = log.rejected, log.had_room
            lost[:, batch] += np.count_nonzero(rejected, axis=1)
            mistakes += int(np.count_nonzero(mistaken))
            if first_rejection is None and rejected[0].any():
                first_rejection = start + int(rejected[0].argmax())
            if first_mistake is None and mistaken[0].any():
                first_mistake = start + int(mistaken[0].argmax())
            for counter in counters.values():
                counter.add(log, batch, start)
            progress((simulator.number - traffic.warm_up) / edges[-1])
    return Tally(
        offered=np.tile(np.diff(edges), traffic.streams).tolist(),
        lost=lost.ravel().tolist(),
        mistakes=mistakes,
        first_rejection=first_rejection,
        first_mistake=first_mistake,
        groups={name: counter.groups() for name, counter in counters.items()},
    )


def as_groups(offered: Array, lost: Array, examples: Array | None = None) -> list[Group]:
    """From counts by (batch, key). A key that no request had is left out."""
    keys = np.flatnonzero(offered.any(axis=0))
    offered, lost = offered[:, keys], lost[:, keys]
    _, low, high = rate_intervals(lost, offered, comparisons=max(len(keys), 1))
    firsts = np.full(len(keys), _NEVER) if examples is None else examples[keys]
    columns = keys, offered.sum(axis=0), lost.sum(axis=0), low, high
    return [
        Group._make([*row, None if first == _NEVER else first])
        for *row, first in zip(*(array.tolist() for array in (*columns, firsts)), strict=True)
    ]


class _GroupCounter:
    def __init__(self, grouping: Grouping, batches: tuple[int, ...]) -> None:
        self._grouping = grouping
        self._offered = np.zeros((*batches, grouping.size), dtype=np.int64)
        self._lost = np.zeros_like(self._offered)
        self._examples = np.full(grouping.size, _NEVER)

    def add(self, log: Log, batch: int, start: int) -> None:
        keys, rejected = self._grouping.keys(log.requests), log.rejected
        for stream, own in enumerate(keys):
            np.add.at(self._offered[stream, batch], own, 1)
            np.add.at(self._lost[stream, batch], own[rejected[stream]], 1)
        np.minimum.at(self._examples, keys[0, rejected[0]], start + np.flatnonzero(rejected[0]))

    def groups(self) -> list[Group]:
        size = self._grouping.size
        offered, lost = self._offered.reshape(-1, size), self._lost.reshape(-1, size)
        if self._grouping.follows_time:  # a period meets a batch or two, which tell no spread
            offered, lost = offered.sum(axis=0, keepdims=True), lost.sum(axis=0, keepdims=True)
        return as_groups(offered, lost, self._examples)
