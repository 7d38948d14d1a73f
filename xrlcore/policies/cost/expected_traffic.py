"""The requests to come, as `mscl` and `priced` expect them: on which routes, and how wide."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from xrlcore.limits import MAX_ROUTES
from xrlcore.policies.cost.pair_sets import in_blocks
from xrlcore.policies.cost.placements import VALUE_BITS, PairTables, doubling_shifts, reaching_bits
from xrlcore.policies.cost.simd import LANES
from xrlcore.sim.compiled.bitsets import pack
from xrlcore.sim.network import Network
from xrlcore.sim.records import Array
from xrlcore.sim.scenario import Scenario
from xrlcore.sim.traffic import pair_weights

MAX_WIDTHS = 16  # a mix with more is rounded up to this many
MAX_PAIRS = 8_192  # beyond that, those with the most traffic


def own_network(scenario: Scenario, routes: int) -> Network:
    """The routes of fewest hops, or the scenario's own if it lists them."""
    if scenario.routes:
        return scenario.network()
    nodes = len(scenario.topology.nodes)
    allowed = MAX_ROUTES // (nodes * (nodes - 1) // 2)
    return scenario.network(min(max(routes, scenario.k), allowed), "hops")


@dataclass(frozen=True, eq=False)
class ExpectedTraffic:
    """Each node pair's best route. With shared spectrum, one entry serves both directions."""

    network: Network
    ends: Array  # (pair, 2): source and destination
    routes: Array  # by pair: position in the route table
    share: Array  # by pair: its part of all requests
    widths: Array  # slots that a request may need, ascending
    mix: Array  # (width, pair): the part of the pair's requests that need that width

    @classmethod
    def of(cls, scenario: Scenario, network: Network) -> ExpectedTraffic:
        fabric, traffic = network.fabric, pair_weights(scenario)
        if network.directions == 1:
            traffic = np.triu(traffic + traffic.T)
        ends = np.argwhere(traffic > 0)
        ends = ends[np.argsort(-traffic[*ends.T], kind="stable")[:MAX_PAIRS]]
        x = np.minimum(np.arange(network.k), fabric.size[*ends.T][:, None] - 1)
        choices = fabric.first[*ends.T][:, None] + x
        with np.errstate(divide="ignore"):
            spectrum = fabric.hops[choices] / network.efficiency[choices]
        routes = choices[np.arange(len(ends)), spectrum.argmin(axis=1)]
        # Routes of equal hops side by side keep the kernel's branches predictable.
        order = np.argsort(fabric.hops[routes], kind="stable")
        order = order[network.efficiency[routes[order]] > 0]
        ends, routes = ends[order], routes[order].astype(np.int32)
        widths, mix = _width_mix(scenario, network, routes)
        return cls(network, ends, routes, traffic[*ends.T], widths, mix)

    @cached_property
    def _crossings(self) -> tuple[Array, Array]:
        return self.network.crossings(self.routes)

    @cached_property
    def crosses(self) -> Array:
        """(grid, pair): whether the pair's route uses the grid."""
        crosses = np.zeros((self.network.grid_count, len(self.routes)), dtype=bool)
        pairs, grids = self._crossings
        crosses[grids, pairs] = True
        return crosses

    @cached_property
    def _slots_offered(self) -> Array:
        """By pair: the slots that an average request asks of it."""
        return np.asarray(self.share * (self.widths @ self.mix))

    @cached_property
    def typical_width(self) -> float:
        return max(float(self._slots_offered.sum() / max(self.share.sum(), 1e-300)), 1.0)

    @cached_property
    def typical_spectrum(self) -> float:
        """Slots x hops of an average request."""
        return max(float(self._slots_offered @ self.network.fabric.hops[self.routes]), 1.0)

    @cached_property
    def pairs_per_grid(self) -> float:
        return max(float(self.crosses.sum(axis=1).mean()), 1.0)

    @cached_property
    def relative_load(self) -> Array:
        """By grid: a fibre's load over the mean, with all requests on best routes. Kept above 0."""
        pairs, grids = self._crossings
        offered = np.bincount(grids, self._slots_offered[pairs], self.network.grid_count)
        load = offered / self.network.fibres
        return np.asarray((load / (load.mean() or 1) + 0.1) / 1.1)

    @cached_property
    def route_traits(self) -> Array:
        """(3, pair): logarithms of traffic, hops and Gb/s a slot, each over its usual value."""
        fabric = self.network.fabric
        logs = np.log([self.share, fabric.hops[self.routes], self.network.efficiency[self.routes]])
        return np.asarray(logs - logs.sum(axis=1, keepdims=True) / max(len(self.routes), 1))

    def sum_along(self, by_link: Array) -> Array:
        """By pair: the sum of these values over its route, over the root of its hops."""
        pairs, grids = self._crossings
        sums = np.bincount(pairs, by_link[grids // self.network.directions], len(self.routes))
        return np.asarray(sums / np.sqrt(self.network.fabric.hops[self.routes]))

    @cached_property
    def _unweighted(self) -> PairTables:
        spare = -len(self.widths) % LANES
        widths = np.append(self.widths, self.widths[-1:].repeat(spare)).reshape(-1, LANES)
        hops = self.network.fabric.hops[self.routes]
        return PairTables(
            slots=self.network.slots,
            fibres=self.network.fibres,
            start=np.append(0, hops.cumsum()).astype(np.int32),
            grids=self._crossings[1],
            crossing=in_blocks(pack(self.crosses)),
            widths=widths,
            shifts=doubling_shifts(widths),
            reaching=reaching_bits(widths),
            weight=np.empty(0, dtype=np.uint64),
            value=np.empty(0, dtype=np.int64),
        )

    def pair_tables(self, weight: Array, scarcity: Array) -> PairTables:
        """The kernel's tables, from weights by (width, pair) and the n-th placement's value."""
        value = np.cumsum((scarcity * 2**VALUE_BITS).astype(np.int64))
        return self._unweighted._replace(weight=in_blocks(weight.T), value=value)

    def label(self, pair: int) -> str:
        src, dst = (self.network.topology.labels[node] for node in self.ends[pair])
        return f"{src} {'and' if self.network.directions == 1 else 'to'} {dst}"


def _width_mix(scenario: Scenario, network: Network, routes: Array) -> tuple[Array, Array]:
    bit_rates, weights = np.array(scenario.bit_rates).T
    # Routes that the same modes serve need the same widths.
    mode_sets = network.fabric.mode_set[routes]
    _, examples, kind_of = np.unique(mode_sets, return_index=True, return_inverse=True)
    needed = network.widths(routes[examples], bit_rates)
    widths = np.unique(needed[needed <= scenario.slots])
    if not len(widths):  # no request can ever fit, so any width will do
        return np.ones(1, dtype=np.int64), np.zeros((1, len(routes)))
    if len(widths) > MAX_WIDTHS:
        widths = widths[np.linspace(0, len(widths) - 1, MAX_WIDTHS).round().astype(int)]
    # The extra row collects the requests that are wider than the spectrum.
    mix = np.zeros((len(widths) + 1, len(examples)))
    cells = np.searchsorted(widths, needed), np.arange(len(examples))[:, None]
    np.add.at(mix, cells, np.broadcast_to(weights / weights.sum(), needed.shape))
    return widths, np.ascontiguousarray(mix[:-1, kind_of])
