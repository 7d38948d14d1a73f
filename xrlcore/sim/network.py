"""A topology with its spectrum and candidate routes."""

from __future__ import annotations

import copy
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from xrlcore.network.modulation import SLOT_GBPS, Modulation, best_modulation
from xrlcore.network.routes import RouteTable
from xrlcore.network.topology import Topology
from xrlcore.sim.kernels import slots_needed
from xrlcore.sim.records import Array, Fabric


def gbps_a_slot(modulation: Modulation) -> float:
    # As floats 12.5 x 2.3 falls short of 28.75, and 115 Gb/s would take a fifth slot.
    return round(SLOT_GBPS * modulation.bits, 12)


@dataclass(frozen=True)
class Route:
    """A path from source to destination. `grids` holds the spectrum that it uses on each link."""

    nodes: tuple[int, ...]
    links: tuple[int, ...]
    grids: tuple[int, ...]
    km: float
    modulation: Modulation | None  # None when out of reach
    guard_slots: int

    @property
    def hops(self) -> int:
        return len(self.links)

    @property
    def slot_gbps(self) -> float:
        return gbps_a_slot(self.modulation) if self.modulation else 0.0

    def slots_needed(self, bit_rate: float) -> int:
        """Guard slots included; 0 when out of reach."""
        return slots_needed(bit_rate, self.slot_gbps, self.guard_slots)


class Network:
    """What stays fixed during a run. Get one from `Scenario.network`."""

    def __init__(
        self,
        topology: Topology,
        table: RouteTable,
        k: int,
        slots: int,
        directions: int,
        modulations: tuple[Modulation, ...],
        max_km: float | None,
        guard_slots: int,
    ) -> None:
        self.topology, self.table, self.k, self.slots = topology, table, k, slots
        self.directions = directions  # grids a link: 1 if shared, else 2
        self.grid_count = directions * len(topology.links)
        self._modulations, self._max_km = modulations, max_km
        self._grid_between = np.zeros((len(topology.nodes),) * 2, dtype=np.int32)
        for index, link in enumerate(topology.links):
            grids = self.grids_of(index)
            self._grid_between[[link.a, link.b], [link.b, link.a]] = grids[0], grids[-1]

        # Neighbours in the flat node list are hops, except across the end of a route.
        grids_crossed = np.delete(
            self._grid_between[table.nodes[:-1], table.nodes[1:]], table.start[1:-1] - 1
        )
        start: Array = table.start - np.arange(len(table.start), dtype=np.int32)
        link_km = np.array([link.km for link in topology.links])
        km = np.add.reduceat(link_km[grids_crossed // directions], start[:-1])
        gbps = np.array([*map(gbps_a_slot, modulations), 0.0])
        self.fabric = Fabric(
            slots=slots,
            guard=guard_slots,
            k=k,
            first=table.first,
            size=table.size,
            start=start,
            grids=grids_crossed,
            hops=np.diff(start),
            slot_gbps=gbps[best_modulation(km, modulations, max_km)],
        )

    def grids_of(self, link: int) -> range:
        return range(link * self.directions, (link + 1) * self.directions)

    def grid_label(self, grid: int) -> str:
        """The link's name, with an arrow if each direction has its own spectrum."""
        if self.directions == 1:
            return self.topology.link_label(grid)
        link, labels = self.topology.links[grid // 2], self.topology.labels
        tail, head = (link.b, link.a) if grid % 2 else (link.a, link.b)
        return f"{labels[tail]} → {labels[head]}"

    def along(self, nodes: Sequence[int]) -> Route:
        """The route through these nodes, whether or not it is a candidate."""
        grids = tuple(int(self._grid_between[hop]) for hop in pairwise(nodes))
        links = tuple(self.topology.link_between[hop] for hop in pairwise(nodes))
        km = sum(self.topology.links[link].km for link in links)
        best = best_modulation(np.array([km]), self._modulations, self._max_km)[0]
        modulation = self._modulations[best] if best >= 0 else None
        return Route(tuple(nodes), links, grids, km, modulation, self.fabric.guard)

    def route(self, index: int) -> Route:
        """The route that a decision or a lightpath refers to."""
        return self.along(self.table.path(index))

    def candidates(self, src: int, dst: int) -> list[Route]:
        first = self.table.first[src, dst]
        return [self.route(first + x) for x in range(self.table.size[src, dst])]

    def crossings(self, routes: Array) -> tuple[Array, Array]:
        """For every hop of these routes: the position in `routes`, and the grid."""
        begin = self.fabric.start[routes]
        hops = self.fabric.start[routes + 1] - begin
        owner = np.repeat(np.arange(len(routes)), hops)
        within = np.arange(len(owner)) - (np.cumsum(hops) - hops)[owner]
        return owner, self.fabric.grids[begin[owner] + within]

    def relaxed(self, link: int) -> Network:
        """This network with unlimited spectrum on one link."""
        kept = self.fabric.grids // self.directions != link
        start = np.concatenate([[0], np.cumsum(kept)])[self.fabric.start].astype(np.int32)
        network = copy.copy(self)
        network.fabric = self.fabric._replace(start=start, grids=self.fabric.grids[kept])
        return network
