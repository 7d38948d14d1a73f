"""Blocking with intervals over seeds and traffic, and the load that each policy carries."""

from __future__ import annotations

import math
from collections.abc import Sequence
from itertools import repeat
from statistics import fmean

import numpy as np

from xrlcore.intervals import Interval, mean_interval, rate_interval
from xrlcore.pipeline.steps.results import TARGET_BLOCKING, LoadPoint, Score
from xrlcore.policies.variants import Variant
from xrlcore.sim.scenario import EPISODE_REQUESTS


def pooled(seeds: Sequence[Interval], floor: float = -math.inf) -> Interval:
    """The mean of several training seeds, from each one's interval over traffic.

    Seeds share their traffic, so their spread does not show its luck. The two half-widths are
    independent, and add in quadrature.
    """
    mean, low, high = np.mean(seeds, axis=0).tolist()
    spread = mean_interval([seed.mean for seed in seeds]).high - mean if len(seeds) > 1 else 0.0
    low, high = mean - math.hypot(mean - low, spread), mean + math.hypot(high - mean, spread)
    return Interval(mean, max(low, floor), high)


def blocking_of(scores: Sequence[Score]) -> Interval:
    mean, low, high = pooled([Interval(score.blocking, *score.ci95) for score in scores], 0)
    return Interval(mean, low, min(high, 1))


def difference(scores: Sequence[Score], rivals: Sequence[Score]) -> Interval:
    """Blocking less a rival's, paired by stream, and by seed if both have seeds."""
    pairs = zip(scores, repeat(rivals[0]) if len(rivals) == 1 else rivals, strict=False)
    gaps = (np.subtract(own.stream_blocking, other.stream_blocking) for own, other in pairs)
    return pooled([mean_interval(gap) for gap in gaps])


def episode_reward(scores: Sequence[Score], variant: Variant) -> float:
    """What the variant would pay for these decisions, as a mean over seeds."""
    return EPISODE_REQUESTS * fmean(variant.mean_reward(score.verdicts) for score in scores)


def _rungs(curve: Sequence[LoadPoint]) -> dict[float, Interval]:
    return {
        rung.load: rate_interval(rung.blocked, [rung.requests] * len(rung.blocked))
        for rung in curve
    }


def load_points(curves: Sequence[Sequence[LoadPoint]]) -> dict[float, Interval]:
    """A policy's blocking by load. A load has the seeds that were tried at it."""
    seeds = [_rungs(curve) for curve in curves]
    loads = sorted({load for seed in seeds for load in seed})
    return {load: pooled([seed[load] for seed in seeds if load in seed], 0) for load in loads}


def _crossing(loads: Sequence[float], rates: Sequence[float]) -> float | None:
    """Where a rising curve first reaches the target: straight between points on log-log axes."""
    rises = (at for at in range(1, len(rates)) if rates[at - 1] < TARGET_BLOCKING <= rates[at])
    if (over := next(rises, None)) is None:
        return None
    around = slice(over - 1, over + 1)
    scale = np.log if rates[over - 1] > 0 else np.asarray
    return math.exp(np.interp(scale(TARGET_BLOCKING), scale(rates[around]), np.log(loads[around])))


def carried_load(curves: Sequence[Sequence[LoadPoint]]) -> Interval | None:
    """The load at 1% blocking, or None if no load gives that.

    A seed's bounds are where the bounds of its blocking cross 1%, within the loads tried.
    """
    seeds = []
    for curve in map(_rungs, curves):
        loads = list(curve)
        mean, high, low = (_crossing(loads, rates) for rates in zip(*curve.values(), strict=True))
        if mean is None:
            return None
        seeds.append(Interval(mean, min(low or loads[0], mean), max(high or loads[-1], mean)))
    return pooled(seeds, 0)
