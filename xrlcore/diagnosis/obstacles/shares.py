"""Each link's share of a rejection: its Shapley value in keeping the request out.

The players are the links of the candidate routes. A coalition wins if the request fits on no
candidate when only its links keep their spectrum, and all others are empty. A *place* is a route
and a first slot, so a coalition wins when it holds, for every place, a link that closes it.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache, reduce
from math import comb, sqrt
from operator import or_
from typing import NamedTuple

import numpy as np

from xrlcore.diagnosis.rejections import rejections
from xrlcore.sim.records import NO_ROOM, Array
from xrlcore.sim.replay import Replay
from xrlcore.sim.route import Route
from xrlcore.sim.simulator import Simulator

EXACT_LINKS = 20  # each one more doubles the work
ORDERS = 4_000  # random orders of the links, beyond that


class LinkShares(NamedTuple):
    by_link: dict[int, float]  # largest first, and none is 0; they sum to 1
    error: float = 0.0  # the 95% sampling error of the least certain share; 0 if exact

    def leaders(self, within: float = 0.0) -> list[int]:
        """The links that have the largest share, or come this near to it."""
        largest = max(self.by_link.values(), default=0)
        return [link for link, share in self.by_link.items() if share >= largest - within]


class ShareTable(NamedTuple):
    """A row for each `no_room` rejection that has shares, and a column for each link."""

    requests: Array  # their numbers
    shares: Array
    use: Array  # the fraction of the link's slots that were not free


def link_shares(simulator: Simulator, routes: Sequence[Route], bit_rate: float) -> LinkShares:
    """Empty if a route has room, or if none would have even in an empty network."""
    closers = _closers(simulator, routes, bit_rate)
    if not closers or not closers[0]:
        return LinkShares({})
    links = sorted(set().union(*closers))  # any other link never tips a coalition
    player_of = {link: player for player, link in enumerate(links)}
    places = [[player_of[link] for link in place] for place in closers]
    if len(links) <= EXACT_LINKS:
        values, error = _exact(places, len(links)), 0.0
    else:
        values = _sampled(places, len(links))
        error = max(1.96 * sqrt(value * (1 - value) / ORDERS) for value in values)
    ranked = sorted(zip(links, values, strict=True), key=lambda pair: -pair[1])
    return LinkShares({link: value for link, value in ranked if value}, error)


def share_table(replay: Replay, start: int, count: int) -> ShareTable:
    """The shares of the rejections among `count` requests from `start` on."""
    network = replay.policy.network
    links = len(network.topology.links)
    candidates = lru_cache(maxsize=None)(network.candidates)
    numbers, shares, use = [], [], []
    for rejection in rejections(replay, start, count):
        if rejection.decision["verdict"] != NO_ROOM:
            continue
        simulator, routes = rejection.simulator, candidates(*rejection.ends)
        if found := link_shares(simulator, routes, rejection.bit_rate).by_link:
            numbers.append(rejection.number)
            shares.append(np.bincount(list(found), list(found.values()), links))
            use.append(simulator.spectrum().use.reshape(links, -1).mean(axis=1))
    return ShareTable(
        np.array(numbers, dtype=int), np.reshape(shares, (-1, links)), np.reshape(use, (-1, links))
    )


def _closers(simulator: Simulator, routes: Sequence[Route], bit_rate: float) -> list[list[int]]:
    """For each place, the links that close it; fewest first.

    A place is left out if whatever closes another one closes it too.
    """
    spectrum, network = simulator.spectrum(), simulator.network
    found: set[bytes] = set()
    for route in routes:
        if 0 < (width := route.slots_needed(bit_rate)) <= network.slots:
            starts = spectrum.starts_by_grid(route.grids, width)[:, : network.slots - width + 1]
            closed = np.zeros((starts.shape[1], len(network.topology.links)), dtype=bool)
            closed[:, route.links] = ~starts.T
            packed = np.packbits(closed, axis=1, bitorder="little")
            found.update(packed.view(f"V{packed.shape[1]}").ravel().tolist())
    sets = sorted(int.from_bytes(bits, "little") for bits in found)
    kept: list[int] = []
    for bits in sorted(sets, key=int.bit_count):
        if not any(bits & smaller == smaller for smaller in kept):
            kept.append(bits)
    return [[link for link in range(bits.bit_length()) if bits >> link & 1] for bits in kept]


def _exact(places: list[list[int]], players: int) -> list[float]:
    """Over every coalition at once: bit c of each integer here stands for coalition c."""
    holding, of_size = _coalitions(players)
    wins = -1
    for place in places:
        wins &= reduce(or_, (holding[player] for player in place))
    values = []
    for player in range(players):
        tips = wins & holding[player] & ~(wins << (1 << player))
        values.append(
            sum(
                (tips & of_size[size]).bit_count() / (size * comb(players, size))
                for size in range(1, players + 1)
            )
        )
    return values


@lru_cache(maxsize=EXACT_LINKS + 1)
def _coalitions(players: int) -> tuple[list[int], list[int]]:
    """The coalitions that hold each player, and those of each size."""
    if not players:
        return [], [1]
    holding, of_size = _coalitions(players - 1)
    half = 1 << (players - 1)  # the upper half of the coalitions holds the last player
    last = ((1 << half) - 1) << half
    sizes = zip([*of_size, 0], [0, *of_size], strict=True)
    return (
        [*(bits | bits << half for bits in holding), last],
        [without | with_last << half for without, with_last in sizes],
    )


def _sampled(places: list[list[int]], players: int) -> list[float]:
    """Links join in random order, and the one that closes the last open place gets the credit."""
    turns = np.tile(np.arange(players, dtype=np.int16)[:, None], ORDERS)
    turns = np.random.default_rng(0).permuted(turns, axis=0)  # (player, order)
    deciding_turn = reduce(np.maximum, (turns[place].min(axis=0) for place in places))
    return list((turns == deciding_turn).mean(axis=1).tolist())
