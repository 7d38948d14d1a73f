"""Do variants differ by more than two trainings of one variant do?"""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations
from statistics import fmean
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from xrlcore.attribution.choices import Target
from xrlcore.pipeline.evidence.importance import importances, shares
from xrlcore.pipeline.evidence.measurements import Measurements
from xrlcore.pipeline.steps.table import SCORE
from xrlcore.pipeline.task import Subject
from xrlcore.sim.records import Array

T = TypeVar("T")

SIGNIFICANT = 0.05
ALIKE = 1.25
"""Variants are alike if they differ by less than this many times what seeds do."""


class Pair(NamedTuple):
    first: Subject
    second: Subject
    distance: float


@dataclass(frozen=True)
class Contrast:
    pairs: list[Pair]
    between_seeds: float  # the mean distance of two agents of one variant
    between_variants: float
    p_value: float  # of so large a gap, were the variants' names dealt at random within each seed
    can_reach_significance: bool

    @property
    def verdict(self) -> str:
        """What accounts for the difference: "variant", "seed", or else "unclear"."""
        if self.p_value <= SIGNIFICANT:
            return "variant"
        is_alike = self.between_variants <= ALIKE * self.between_seeds
        return "seed" if is_alike and self.can_reach_significance else "unclear"


def contrast(values: Mapping[Subject, ArrayLike]) -> Contrast | None:
    """Each agent's value is a distribution; a distance is the share that has to move.

    Agents with the same seed start from the same weights and train on the same requests, so only
    pairs with different seeds count, on both sides. None without two variants and two seeds.
    """
    from scipy.stats import permutation_test

    variants = list(dict.fromkeys(agent.name for agent in values if agent.seed is not None))
    seeds = sorted({agent.seed for agent in values if agent.seed is not None})
    seeds = [seed for seed in seeds if all(Subject(name, seed) in values for name in variants)]
    if len(variants) < 2 or len(seeds) < 2:
        return None
    agents = [Subject(name, seed) for name in variants for seed in seeds]
    points = np.array([values[agent] for agent in agents], dtype=float)
    distances = np.array([np.abs(points - point).sum(axis=1) / 2 for point in points])
    pairs = [
        Pair(agents[a], agents[b], float(distances[a, b]))
        for a, b in combinations(range(len(agents)), 2)
        if agents[a].seed != agents[b].seed
    ]

    def spread_within(*groups: Array, axis: int) -> Array:
        members = np.array(groups, dtype=int)  # (variant, permutation, seed)
        within = distances[members[..., None], members[..., None, :]]
        return np.asarray(within.sum(axis=(0, -2, -1)).round(12))

    test = permutation_test(
        np.arange(len(agents)).reshape(len(variants), -1),
        spread_within,
        permutation_type="samples",
        vectorized=True,
        alternative="less",
        n_resamples=999,
        random_state=np.random.default_rng(0),
    )
    return Contrast(
        pairs,
        between_seeds=fmean(p.distance for p in pairs if p.first.name == p.second.name),
        between_variants=fmean(p.distance for p in pairs if p.first.name != p.second.name),
        p_value=float(test.pvalue),
        can_reach_significance=math.factorial(len(variants)) ** (1 - len(seeds)) <= SIGNIFICANT,
    )


def _of_variants(measured: Measurements, found: Mapping[Subject, T]) -> list[tuple[Subject, T]]:
    names = {*measured.settings.definitions, *measured.settings.imported_seeds}
    return [item for item in found.items() if item[0].name in names]


def contrasts(measured: Measurements, target: Target, family: str) -> dict[str, Contrast]:
    """For "importance", "route use" and "blocking", where there are agents enough."""
    scores = _of_variants(measured, measured.of(SCORE))
    sizes = _of_variants(measured, importances(measured, target, family))
    found = {
        "importance": contrast({agent: shares(values) for agent, values in sizes}),
        "route use": contrast({agent: shares(score.route_use) for agent, score in scores}),
        "blocking": contrast({a: [score.blocking, 1 - score.blocking] for a, score in scores}),
    }
    return {measure: result for measure, result in found.items() if result}
