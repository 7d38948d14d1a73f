"""Did the choice pay? Take each possible action, and run the same futures after each."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from xrlcore.diagnosis.budget import affordable_requests
from xrlcore.errors import whole_number
from xrlcore.intervals import Interval, mean_interval
from xrlcore.progress import Progress, silent
from xrlcore.sim.records import ACCEPTED, FIRST_FIT, Array
from xrlcore.sim.replay import Moment, Replay
from xrlcore.sim.traffic import PoissonTraffic

HOLDING_TIMES = 3  # a future's length: by then 95% of such lightpaths have ended
_REQUESTS = (20, 20_000)  # the shortest and the longest future
_FUTURES = (32, 2_000)
_MOST_FUTURES = 1_000_000  # that a caller may ask for
_BATCH = 32  # futures in memory at a time
_CHUNK = 256  # requests between reports of progress
_POOL = 5_000  # requests of a trace that its futures are drawn from


class Branch(NamedTuple):
    action: int
    lost: float  # requests in a future, on average, this one included
    extra: Interval  # lost beyond the action taken; the intervals hold together at 95%


@dataclass(frozen=True)
class Fork:
    taken: int  # the reject action, for any rejection
    lost: float  # after the action taken
    others: tuple[Branch, ...]
    futures: int
    horizon: int  # requests in each future


def has_choice(moment: Moment) -> bool:
    """Some route fits. Rejecting is always possible, so that makes two actions."""
    return bool(moment.mask[:-1].any())


def is_slow(replay: Replay, moment: Moment) -> bool:
    """Even the fewest futures would take over about half a minute."""
    requests = _FUTURES[0] * int(moment.mask.sum()) * _Futures(replay, moment).horizon
    return requests > 8 * affordable_requests(moment.policy)


def fork(
    replay: Replay, moment: Moment, futures: int | None = None, progress: Progress = silent
) -> Fork:
    """The policy decides every later request. Other routes are taken at their first fit."""
    policy, source = moment.policy, _Futures(replay, moment)
    taken = moment.action if moment.accepted else moment.network.k
    actions = [taken, *(x for x in np.flatnonzero(moment.mask).tolist() if x != taken)]
    if futures is None:
        affordable = affordable_requests(policy) // (len(actions) * source.horizon)
        futures = int(np.clip(affordable, *_FUTURES))
    futures = whole_number("futures", futures, 2, _MOST_FUTURES)
    lost = np.empty((len(actions), futures))
    for first in range(0, futures, _BATCH):
        batch = range(first, min(first + _BATCH, futures))
        requests = source.draw(batch)
        # The policy could not know how long this request stays, so each future draws that anew:
        # the last request's holding time serves, as nothing else depends on it.
        request = moment.request.repeat(len(batch))
        request["holding"] = requests[:, -1]["holding"]
        for row, action in enumerate(actions):
            simulator = moment.before.copy(len(batch))
            now = simulator.force(request, action, moment.slot if row == 0 else FIRST_FIT)
            counts = (now["verdict"] != ACCEPTED).astype(int)
            for at in range(0, source.horizon, _CHUNK):
                counts += simulator.run(policy, requests[:, at : at + _CHUNK]).rejected.sum(axis=1)
                done = (row + at / source.horizon) / len(actions)
                progress((first + len(batch) * done) / futures)
            lost[row, batch] = counts
    others = (
        Branch(action, float(counts.mean()), mean_interval(counts - lost[0], len(lost) - 1))
        for action, counts in zip(actions[1:], lost[1:], strict=True)
    )
    return Fork(taken, float(lost[0].mean()), tuple(others), futures, source.horizon)


class _Futures:
    """The scenario's traffic; or, for a trace, its nearby requests drawn again at random."""

    def __init__(self, replay: Replay, moment: Moment) -> None:
        self._moment, self._pool = moment, None
        in_service = moment.policy.scenario.real_load
        if replay.traffic.length:
            start = max(min(moment.number - _POOL // 2, replay.length - _POOL), 0)
            self._pool = pool = replay.log(start, start + _POOL).requests
            self._gaps = np.diff(pool["arrival"]) if len(pool) > 1 else np.zeros(1)
            gap = self._gaps.mean()
            in_service = pool["holding"].mean() / gap if gap else len(pool)
        self.horizon = math.ceil(np.clip(HOLDING_TIMES * in_service, *_REQUESTS))

    def draw(self, futures: range) -> Array:
        moment = self._moment
        if self._pool is None:
            traffic = PoissonTraffic(
                moment.policy.scenario, moment.number, futures, "fork", moment.arrival
            )
            return traffic.take(self.horizon)
        generator = np.random.default_rng((moment.number, futures.start))
        shape = len(futures), self.horizon
        requests = generator.choice(self._pool, shape)
        requests["arrival"] = moment.arrival + generator.choice(self._gaps, shape).cumsum(axis=1)
        return requests
