"""Shapley values of a policy's own probabilities, with no surrogate in between.

A player is a feature, or a group of them. A coalition's worth is the policy's mean probability
when its players keep this decision's values and the others take those of each background state.
Masks are recomputed for every such mixture.
"""

from __future__ import annotations

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from math import ceil, comb

import numpy as np
from numpy.typing import NDArray

from xrlcore.attribution.choices import Target
from xrlcore.attribution.dataset import target_probabilities
from xrlcore.errors import InputError
from xrlcore.sim.evaluate import chunks, warmed_up
from xrlcore.sim.policy import Policy
from xrlcore.sim.records import BIT_RATE, Array
from xrlcore.sim.simulator import Log
from xrlcore.sim.traffic import PoissonTraffic, Traffic

BACKGROUND = 256
EXACT_PLAYERS = 11  # the request and ten routes; each one more doubles the work
_SPAN = 10_000  # requests that the background is drawn from
_STREAMS = 16
_BATCH = 2**19  # feature values in memory at a time


@dataclass(frozen=True, eq=False)
class Shapley:
    """For every action, `base + values.sum(axis=0)` is its probability in this state."""

    base: NDArray[np.float64]  # (action,): the mean probability over the background
    estimates: NDArray[np.float64]  # (pair of walks, player, action); only one if exact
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
        errors = 1.96 * estimates.std(axis=0) / np.sqrt(len(estimates))
        return float(self.base @ signs), estimates.mean(axis=0), errors


class Explainer:
    """One policy against one background. With several `targets`, their actions follow in turn."""

    def __init__(
        self, policy: Policy, background: Array, targets: Sequence[Target] = ("action",)
    ) -> None:
        self.policy, self.targets = policy, targets
        # Each state starts one walk, and walks come in pairs, so a short background is repeated.
        repeats = 1 if len(background) == BACKGROUND else 2 * ceil(BACKGROUND / 2 / len(background))
        self.background = np.repeat(background, repeats, axis=0)
        self._starts = self.probabilities(self.background)
        self.base = self._starts.mean(axis=0)

    def probabilities(self, states: Array) -> NDArray[np.float64]:
        """(state, action)."""
        masks = self.policy.columns.masks(states)
        chosen = self.policy.probabilities(states, masks)
        return np.hstack([target_probabilities(target, chosen, masks) for target in self.targets])

    def by_feature(self, features: Array) -> Shapley:
        """Sampled. The same state always gets the same values."""
        return self._sampled(features, np.arange(len(features)))

    def by_group(self, features: Array) -> Shapley:
        """Over the request and each route, as `policy.columns` groups them. Exact to ten routes."""
        players = self.policy.columns.groups
        estimate = self._exact if players.max() < EXACT_PLAYERS else self._sampled
        return estimate(features, players)

    def _sampled(self, features: Array, players: Array) -> Shapley:
        """Walk from each background state to this one, a player at a time, in a random order.

        A player is credited with what its turn changes. Neighbouring states, which are alike,
        walk in opposite orders, and that cancels much of the noise.
        """
        walks, count = len(self.background), int(players.max()) + 1
        generator = np.random.default_rng(zlib.crc32(features.astype(np.float32).tobytes()))
        turns = generator.permuted(np.tile(np.arange(count), (walks, 1)), axis=1)
        turns[1::2] = count - 1 - turns[::2]

        # Only a turn that changes the state needs the policy, and the last ends at this state.
        is_new = np.zeros((walks, count), dtype=bool)
        walk, feature = np.nonzero(self.background != features)
        is_new[walk, turns[walk, players[feature]]] = True
        steps = is_new.cumsum(axis=1)
        has_arrived = steps == steps[:, -1:]
        is_new &= ~has_arrived
        walk, turn = np.nonzero(is_new)
        feature_turns, turn = turns[:, players].astype(np.int16), turn.astype(np.int16)
        found = [self.probabilities(features[None]), self._starts]
        for batch in self._batches(len(walk), len(features)):
            kept = feature_turns[walk[batch]] <= turn[batch, None]
            found.append(self.probabilities(np.where(kept, features, self.background[walk[batch]])))

        # For each walk, the rows of `found` at its start and after each turn.
        rows = np.zeros((walks, count + 1), dtype=np.int64)
        rows[:, 0] = 1 + np.arange(walks)
        rows[:, 1:][is_new] = 1 + walks + np.arange(len(walk))
        rows = np.maximum.accumulate(rows, axis=1)
        rows[:, 1:][has_arrived] = 0
        before, after = (np.take_along_axis(rows, turns + shift, axis=1) for shift in (0, 1))
        worth = np.concatenate(found)
        changes = worth.take(after, axis=0) - worth.take(before, axis=0)
        return Shapley(self.base, (changes[::2] + changes[1::2]) / 2, exact=False)

    def _exact(self, features: Array, players: Array) -> Shapley:
        count = int(players.max()) + 1
        members = (np.arange(2**count)[:, None] >> np.arange(count) & 1).astype(bool)
        worth = []
        for batch in self._batches(len(members), self.background.size):
            mixed = np.where(members[batch, None, players], features, self.background)
            probabilities = self.probabilities(mixed.reshape(-1, len(features)))
            worth.append(probabilities.reshape(*mixed.shape[:2], -1).mean(axis=1))
        # By the number of other players in a coalition: its worth counts for each member, and
        # against everyone else.
        by_others = np.array([1 / (count * comb(count - 1, others)) for others in range(count)])
        weights = by_others[members.sum(axis=1, keepdims=True) - members] * np.where(members, 1, -1)
        return Shapley(self.base, (weights.T @ np.concatenate(worth))[None], exact=True)

    @staticmethod
    def _batches(items: int, values_each: int) -> list[slice]:
        size = max(_BATCH // values_each, 1)
        return [slice(first, first + size) for first in range(0, items, size)]


def explainer_of(
    policy: Policy, traffic: Traffic | None = None, targets: Sequence[Target] = ("action",)
) -> Explainer:
    """Against the policy's usual background, which every seed shares. A trace has its own."""
    trace = None if isinstance(traffic, PoissonTraffic) else traffic
    return Explainer(policy, _background(policy, trace), targets)


def real_states(policy: Policy, traffic: Traffic | None = None, size: int = BACKGROUND) -> Array:
    """A background: observations from a stretch of the policy's own running.

    They are spread evenly over its actions and bit rates, so that rare ones get their due share.
    """
    # A policy in Python takes as long for many streams as for one.
    streams = 1 if traffic or policy.compiled() else _STREAMS
    traffic = traffic.copy() if traffic else PoissonTraffic(policy.scenario, 0, streams, "collect")
    if traffic.length == 0:
        raise InputError("Shapley values compare with real states, and this run has no traffic.")
    simulator = warmed_up(policy, traffic)
    each = min(ceil(max(_SPAN, size) / streams), traffic.length or _SPAN + size)
    logs = chunks(simulator, policy, traffic, each, features=True)
    log = Log.join([chunk.select(stream) for chunk in logs for stream in range(streams)])
    span = each * streams
    order = np.lexsort((log.features[:, BIT_RATE], log.decisions["action"], log.rejected))
    size = min(size, span)
    return np.asarray(log.features[order[(2 * np.arange(size) + 1) * span // (2 * size)]])


_background = lru_cache(maxsize=32)(real_states)
