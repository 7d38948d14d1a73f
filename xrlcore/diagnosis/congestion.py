"""How much of the traffic would find no room, if it came right now."""

from __future__ import annotations

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from xrlcore.jit import inline, kernel
from xrlcore.sim.fit import find_room, narrowest_mode
from xrlcore.sim.records import Array, Fabric, Words
from xrlcore.sim.scenario import Scenario
from xrlcore.sim.spectrum_view import Spectrum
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
    fitting = count_fitting(spectrum, mix.sources, mix.targets, mix.rates)
    return Congestion(float(mix.weights @ mix.share_from[fitting]), mix.is_exact)


def count_fitting(spectrum: Spectrum, sources: Array, targets: Array, rates: Array) -> Array:
    """For each pair, how many of these rising rates fit on one of its candidate routes."""
    fitting, room = np.empty_like(sources), np.empty_like(spectrum.words[0, 0])
    _count_fitting(spectrum.network.fabric, spectrum.words, sources, targets, rates, room, fitting)
    return fitting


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


@kernel
def _count_fitting(
    fabric: Fabric,
    free: Words,
    sources: Array,
    targets: Array,
    rates: Array,
    room: Words,
    fitting: Array,
) -> None:
    """A higher rate is never narrower, so we bisect."""
    for pair in range(len(sources)):
        first = fabric.first[sources[pair], targets[pair]]
        count = 0
        for route in range(first, first + fabric.size[sources[pair], targets[pair]]):
            at_most = len(rates)
            tried = at_most  # most pairs have room for every rate
            while count < at_most:
                if _fits(fabric, free, route, rates[tried - 1], room):
                    count = tried
                else:
                    at_most = tried - 1
                tried = (count + at_most + 1) // 2
        fitting[pair] = count


@inline
def _fits(fabric: Fabric, free: Words, route: int, bit_rate: float, room: Words) -> bool:
    _, width = narrowest_mode(fabric.modes[fabric.mode_set[route]], bit_rate, fabric.guard)
    grids = fabric.grids[fabric.start[route] : fabric.start[route + 1]]
    if not 0 < width <= fabric.slots:
        return False
    return find_room(free, fabric.fibres, grids, fabric.slots, width, room) >= 0
