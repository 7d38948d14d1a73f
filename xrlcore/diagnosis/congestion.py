"""How much of the traffic would find no room, if it came right now."""

from __future__ import annotations

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from xrlcore.sim.records import Array
from xrlcore.sim.scenario import Scenario
from xrlcore.sim.spectrum import Spectrum
from xrlcore.sim.traffic import offered_traffic

MOST_PAIRS = 4_000  # of a larger network, this many are drawn by their weights


class Congestion(NamedTuple):
    share: float
    is_exact: bool


class _Mix(NamedTuple):
    sources: Array
    targets: Array
    weights: Array  # by pair
    rates: Array  # rising
    share_from: Array  # of the requests, those at this rate or a higher one; then 0
    is_exact: bool


def no_room_share(scenario: Scenario, spectrum: Spectrum) -> Congestion:
    """The chance that a random request of the scenario fits on none of its candidate routes."""
    mix = _mix(scenario)
    fitting = spectrum.count_fitting(mix.sources, mix.targets, mix.rates)
    return Congestion(float(mix.weights @ mix.share_from[fitting]), mix.is_exact)


@lru_cache(maxsize=8)
def _mix(scenario: Scenario) -> _Mix:
    by_pair, _ = offered_traffic(scenario)
    pairs = np.flatnonzero(by_pair)
    weights = by_pair.ravel()[pairs] / by_pair.sum()
    is_exact = len(pairs) <= MOST_PAIRS
    if not is_exact:
        pairs = np.random.default_rng(0).choice(pairs, MOST_PAIRS, p=weights)
        weights = np.full(MOST_PAIRS, 1 / MOST_PAIRS)
    sources, targets = np.divmod(pairs, len(by_pair))
    rates, shares = np.array(sorted(scenario.bit_rates)).T.copy()
    share_from = np.append(np.cumsum(shares[::-1])[::-1] / shares.sum(), 0)
    return _Mix(sources, targets, weights, rates, share_from, is_exact)
