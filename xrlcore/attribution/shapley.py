"""Shapley values of a policy's own action probabilities, with no surrogate in between.

A player is a feature, or a group of them. A coalition's worth is the policy's mean probability
when its players keep this decision's values and the others take those of each background state.
Masks are recomputed for every such mixture.
"""

from __future__ import annotations

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from xrlcore.intervals import mean_interval
from xrlcore.progress import Progress, silent
from xrlcore.sim.evaluate import chunks, warm_up
from xrlcore.sim.policy import Policy
from xrlcore.sim.records import Array
from xrlcore.sim.simulator import Simulator
from xrlcore.sim.traffic import PoissonTraffic, Traffic

BACKGROUND = 64
EXACT_PLAYERS = 11  # the request and ten routes; each one more doubles the work
_SPAN = 10_000  # requests that the background is drawn from
_BATCH = 2**19  # feature values in memory at a time

_generator_lock = threading.Lock()


@dataclass(frozen=True, eq=False)
class Shapley:
    """For every action, `base + values.sum(axis=0)` is its probability in this state."""

    base: NDArray[np.float64]  # (action,): the mean probability over the background
    estimates: NDArray[np.float64]  # (repeat, player, action); one repeat if exact
    exact: bool

    @property
    def values(self) -> NDArray[np.float64]:
        """(player, action)."""
        return np.asarray(self.estimates.mean(axis=0))

    def towards(self, action: int, instead_of: int | None = None) -> tuple[float, Array, Array]:
        """The base, the values and their 95% sampling errors, for one action's probability.

        With `instead_of`, for the difference between two actions' probabilities.
        """
        signs = np.eye(len(self.base))[action]
        if instead_of is not None:
            signs[instead_of] -= 1
        estimates = self.estimates @ signs
        values = estimates.mean(axis=0)
        highs = values if self.exact else [mean_interval(player).high for player in estimates.T]
        return float(self.base @ signs), values, highs - values


def real_states(policy: Policy, traffic: Traffic | None = None, size: int = BACKGROUND) -> Array:
    """A background: observations spread evenly over a stretch of the policy's own running."""
    traffic = traffic.copy() if traffic else PoissonTraffic(policy.scenario, purpose="collect")
    simulator = Simulator.for_policy(policy)
    warm_up(simulator, policy, traffic)
    span = min(max(_SPAN, size), traffic.length or max(_SPAN, size))
    logs = chunks(simulator, policy, traffic, span, features=True)
    seen = np.concatenate([log.features[0] for log in logs])
    return seen[np.linspace(0, span - 1, min(size, span)).astype(int)]


def group_shapley(
    policy: Policy, features: Array, background: Array, progress: Progress = silent
) -> Shapley:
    """Over the request and each route, as `policy.columns` groups them. Exact up to ten routes."""
    return shapley(policy, features, background, policy.columns.groups, progress=progress)


def feature_shapley(
    policy: Policy,
    features: Array,
    background: Array,
    *,
    repeats: int = 6,
    seed: int = 0,
    progress: Progress = silent,
) -> Shapley:
    """Over single features, by sampling. The errors need at least two `repeats`."""
    return shapley(policy, features, background, np.arange(len(features)), repeats, seed, progress)


def shapley(
    policy: Policy,
    features: Array,
    background: Array,
    players: Array,
    repeats: int = 6,
    seed: int = 0,
    progress: Progress = silent,
) -> Shapley:
    """For one observation. `players` gives each feature's player, counted from 0."""
    # Kernel SHAP is exact when it sees every coalition. Unlike shap's Exact and Permutation
    # explainers, it has nothing to compile on first use.
    from shap import KernelExplainer

    def worth(coalitions: Array) -> Array:
        kept = coalitions[:, None, players] > 0
        step, means = max(_BATCH // background.size, 1), []
        for at in range(0, len(kept), step):
            mixed = np.where(kept[at : at + step], features, background).reshape(-1, len(features))
            probabilities = policy.probabilities(mixed, policy.columns.masks(mixed))
            means.append(probabilities.reshape(-1, len(background), probabilities.shape[1]).mean(1))
        return np.concatenate(means)

    count = int(players.max()) + 1
    exact = count <= EXACT_PLAYERS
    explainer = KernelExplainer(worth, np.zeros((1, count)))
    coalitions, rounds = (2**count, 1) if exact else (max(12 * count, 300), repeats)
    estimates = []
    for repeat in range(rounds):
        with _seeded(seed, repeat):
            estimates.append(explainer.shap_values(np.ones(count), nsamples=coalitions, l1_reg=0))
        progress((repeat + 1) / rounds)
    return Shapley(np.asarray(explainer.expected_value), np.array(estimates), exact)


@contextmanager
def _seeded(*seed: int) -> Iterator[None]:
    """shap draws from NumPy's global generator, which threads and our caller share."""
    with _generator_lock:
        before = np.random.get_state()  # noqa: NPY002
        np.random.seed(seed)  # noqa: NPY002
        try:
            yield
        finally:
            np.random.set_state(before)  # noqa: NPY002
