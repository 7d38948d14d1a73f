"""The lightpaths that stand between a request and a route."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from xrlcore.diagnosis.causes import RouteCheck, window_sums
from xrlcore.sim.network import Network
from xrlcore.sim.records import Array
from xrlcore.sim.route import Route
from xrlcore.sim.simulator import Simulator


@dataclass(frozen=True)
class Lightpath:
    request: int  # the number of the request that placed it
    route: Route
    choice: int  # the route's position among the candidates of its pair
    slot: int
    width: int
    bit_rate: float
    end: float

    @classmethod
    def of(cls, network: Network, record: Array) -> Lightpath:
        route = network.route(int(record["route"]))
        first = network.table.first[route.nodes[0], route.nodes[-1]]
        return cls(
            request=int(record["request"]),
            route=route,
            choice=int(record["route"] - first),
            slot=int(record["slot"]),
            width=int(record["width"]),
            bit_rate=float(record["bit_rate"]),
            end=float(record["end"]),
        )

    @property
    def ends(self) -> tuple[int, int]:
        return self.route.nodes[0], self.route.nodes[-1]

    @property
    def detour(self) -> bool:
        """The policy sent it on another route than the first of its pair."""
        return self.choice > 0

    def avoidable(self, network: Network, route: Route) -> bool:
        """On the first route of its pair, it would share no spectrum with `route`."""
        first = network.route(network.table.first[self.ends])
        return set(first.grids).isdisjoint(route.grids)


@dataclass(frozen=True)
class Miss:
    """A place on candidate `choice`, and the lightpaths that would have to leave it."""

    choice: int
    slot: int
    width: int
    blockers: tuple[Lightpath, ...]
    taken: int  # slots in use there, summed over the links


class Occupancy:
    """Which lightpaths cross which links."""

    def __init__(self, simulator: Simulator) -> None:
        self.network = simulator.network
        self.records = np.sort(simulator.lightpaths(), order="request")
        self._owners, self._grids = self.network.crossings(self.records["route"])

    def on(self, grids: Sequence[int]) -> Array:
        """The LIGHTPATH records that use any of these grids, oldest first."""
        return self.records[np.unique(self._owners[np.isin(self._grids, grids)])]

    def counts(self, check: RouteCheck) -> Array:
        """For each first slot of the request on this route, how many lightpaths are in the way."""
        records, starts = self.on(check.route.grids), self.network.slots - check.needed + 1
        slot = records["slot"].astype(int)
        enters = np.bincount(np.maximum(slot - check.needed + 1, 0), minlength=starts)
        leaves = np.bincount(slot + records["width"], minlength=starts)
        return np.cumsum(enters[:starts] - leaves[:starts])

    def nearest_miss(self, choice: int, check: RouteCheck) -> Miss | None:
        """The place with the fewest lightpaths in the way, then the fewest slots taken.

        Every place is tried, so no smaller set opens this route. None if no set does.
        """
        if not check.could_fit:
            return None
        taken = window_sums((~check.free).sum(axis=0), check.needed)
        slot = int(np.lexsort((taken, self.counts(check)))[0])
        records = overlapping(self.on(check.route.grids), slot, check.needed)
        blockers = tuple(Lightpath.of(self.network, record) for record in records)
        return Miss(choice, slot, check.needed, blockers, int(taken[slot]))


def overlapping(records: Array, slot: int, width: int) -> Array:
    return records[(records["slot"] < slot + width) & (records["slot"] + records["width"] > slot)]


def fewest_blockers(misses: Sequence[Miss | None]) -> Miss | None:
    """The nearest of the routes' nearest misses; the earlier route on a tie."""
    return min(filter(None, misses), key=lambda miss: len(miss.blockers), default=None)
