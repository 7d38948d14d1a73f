"""How often a policy rejects one node pair in the long run, against the best other policy."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from threading import Lock
from typing import NamedTuple

import numpy as np
from cachetools import LRUCache, cached

from xrlcore.diagnosis.budget import affordable_in_one_stream
from xrlcore.diagnosis.conduct.opinions import other_policies
from xrlcore.errors import InputError
from xrlcore.intervals import Interval, rate_interval
from xrlcore.pipeline.runs import Run
from xrlcore.progress import Progress, part, silent
from xrlcore.sim.evaluate import STREAMS, chunks, warmed_up
from xrlcore.sim.records import Array
from xrlcore.sim.replay import Replay

TRIAL_REQUESTS = 30_000  # at most, for each other policy, to find the best
REQUESTS = 400_000  # at most, for the two that are compared


class PairBlocking(NamedTuple):
    policy: str
    routes: int  # that it picks from
    requests: int  # between the pair, either way
    blocking: Interval


class LongRun(NamedTuple):
    """Either is None if its simulation met too few of the pair's requests."""

    own: PairBlocking | None
    rival: PairBlocking | None  # the other policy that blocked least over all pairs


def long_run(run: Run, src: int, dst: int, progress: Progress = silent) -> LongRun:
    """On the run's own traffic, with no intervention."""
    plain = replace(run, interventions=())
    trial, own, rival = (part(progress, stage, 3) for stage in range(3))
    best = _best_other(plain, trial)
    return LongRun(
        _pair_blocking(plain, src, dst, own),
        _pair_blocking(replace(plain, policy=best), src, dst, rival) if best else None,
    )


def _best_other(run: Run, progress: Progress) -> str | None:
    """Policies that cannot run here, or are too slow even to warm up, are passed over."""
    names, blocking = other_policies(run), {}
    for at, name in enumerate(names):
        with suppress(InputError):
            replay = replace(run, policy=name).replay()
            affordable = affordable_in_one_stream(replay.policy)
            if replay.warm_up <= affordable:
                count = min(TRIAL_REQUESTS, affordable // 4)
                blocking[name] = _outcomes(replay, count, part(progress, at, len(names)))[1].mean()
    return min(blocking, key=blocking.__getitem__, default=None)


def _pair_blocking(run: Run, src: int, dst: int, progress: Progress) -> PairBlocking | None:
    replay = run.replay()
    count = min(REQUESTS, affordable_in_one_stream(replay.policy))
    ends, rejected = _outcomes(replay, count, progress)
    lost = rejected[(ends == sorted((src, dst))).all(axis=1)]
    if len(lost) < STREAMS:
        return None
    stretches = np.array_split(lost, STREAMS)  # long enough to count as independent
    interval = rate_interval([each.sum() for each in stretches], list(map(len, stretches)))
    return PairBlocking(run.policy, replay.policy.network.k, len(lost), interval)


@cached(LRUCache(32), key=lambda replay, count, progress: (replay, count), lock=Lock())
def _outcomes(replay: Replay, count: int, progress: Progress) -> tuple[Array, Array]:
    """Each request's two ends, the lower first, and whether it was rejected.

    It is cached, so that one simulation answers for every node pair.
    """
    policy, traffic = replay.policy, replay.traffic.copy()
    simulator = warmed_up(policy, traffic)
    count = min(count, traffic.length or count)
    ends, rejected = [], []
    for log in chunks(simulator, policy, traffic, count):
        ends.append(np.sort([log.requests["src"][0], log.requests["dst"][0]], axis=0).T)
        rejected.append(log.rejected[0])
        progress(sum(map(len, rejected)) / count)
    return np.concatenate(ends), np.concatenate(rejected)
