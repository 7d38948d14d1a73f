"""The lightpaths that stand between a request and a route."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from xrlcore.diagnosis.obstacles.causes import RouteCheck
from xrlcore.sim.lightpaths import Lightpath
from xrlcore.sim.records import Array
from xrlcore.sim.simulator import Simulator

MOST_SETS = 256  # choices of fibres that are followed up, for one place

Owners = frozenset[int]
"""Lightpaths, by their positions in `Occupancy.records`."""


@dataclass(frozen=True)
class Miss:
    """A place on candidate `choice`, and the lightpaths that would have to leave it."""

    choice: int
    slot: int
    width: int
    blockers: tuple[Lightpath, ...]


class Occupancy:
    """Which lightpath holds each slot of each fibre."""

    def __init__(self, simulator: Simulator) -> None:
        self.network = network = simulator.network
        self.records = records = np.sort(simulator.lightpaths(), order="request")
        self._owners, self._grids = network.crossings(records["route"])
        self._fibres = network.fibres_taken(records)
        self._holders: dict[int, Array] = {}
        self._lightpaths: dict[int, Lightpath] = {}

    def lightpaths(self, owners: Iterable[int]) -> tuple[Lightpath, ...]:
        """Oldest first."""
        ordered = sorted(owners)
        for owner in ordered:
            if owner not in self._lightpaths:
                self._lightpaths[owner] = Lightpath.of(self.network, self.records[owner])
        return tuple(self._lightpaths[owner] for owner in ordered)

    def on(self, grids: Sequence[int]) -> list[int]:
        """The positions of the lightpaths that use any of these grids, oldest first."""
        return list(np.unique(self._owners[np.isin(self._grids, grids)]).tolist())

    def holders(self, grid: int) -> Array:
        """(fibre, slot): the position of the lightpath there, or -1."""
        if grid not in self._holders:
            holders = np.full((self.network.fibres[grid], self.network.slots), -1)
            here = self._grids == grid
            owners, fibres = self._owners[here], self._fibres[here].tolist()
            spans = self.records[owners][["slot", "width"]].tolist()
            for owner, fibre, (slot, width) in zip(owners.tolist(), fibres, spans, strict=True):
                holders[fibre, slot : slot + width] = owner
            self._holders[grid] = holders
        return self._holders[grid]

    def at_least(self, check: RouteCheck) -> Array:
        """For each of `check.places`, how many lightpaths are in the way at the very least.

        That is the exact number, unless a link of the route has several fibres.
        """
        by_link = [self.holders(grid) for grid in check.route.grids]
        single = [holders for holders in by_link if len(holders) == 1]
        certain = np.unique(single) if single else np.empty(0, dtype=int)
        counts = self._overlaps(certain, check)
        for holders in by_link:
            if len(holders) > 1:
                by_fibre = [self._overlaps(np.union1d(certain, row), check) for row in holders]
                counts = np.maximum(counts, np.min(by_fibre, axis=0))
        return counts

    def sets_in_the_way(self, check: RouteCheck, slot: int) -> list[Owners]:
        """For each choice of fibres, the lightpaths that keep this place closed; fewest first."""
        sets = [Owners()]
        for grid in check.route.grids:
            fibres = self.holders(grid)[:, slot : slot + check.needed].tolist()
            options = [Owners(holders) - {-1} for holders in fibres]
            grown = dict.fromkeys(so_far | option for so_far in sets for option in options)
            sets = sorted(grown, key=len)[:MOST_SETS]
        return sets

    def nearest_miss(self, choice: int, check: RouteCheck) -> Miss | None:
        """The place with the fewest lightpaths in the way, then the fewest slots taken.

        Every place is counted, so no smaller set opens this route. None if no set does.
        """
        if not len(check.places):
            return None
        least = self.at_least(check)
        taken = self._over_windows(check, lambda holders: holders >= 0, np.sum).sum(axis=0)
        best_slot, best = -1, None
        for at in np.lexsort((taken, least)).tolist():
            if best is not None and least[at] >= len(best):
                break
            owners = self.sets_in_the_way(check, int(check.places[at]))[0]
            if best is None or len(owners) < len(best):
                best_slot, best = int(check.places[at]), owners
        return Miss(choice, best_slot, check.needed, self.lightpaths(best or ()))

    def opening_time(self, check: RouteCheck) -> float:
        """When departures alone will first have cleared a place on this route."""
        if not len(check.places):
            return math.inf
        ends = np.append(self.records["end"], -math.inf)  # the last stands for a free slot
        return float(self._over_windows(check, ends.take, np.max).max(axis=0).min())

    def _overlaps(self, owners: Array, check: RouteCheck) -> Array:
        """For each place, how many of these lightpaths lie on any of its slots."""
        records = self.records[owners[owners >= 0]]
        begun = np.sort(records["slot"]).searchsorted(check.places + check.needed)
        over = np.sort(records["slot"] + records["width"]).searchsorted(check.places, "right")
        return np.asarray(begun - over)

    def _over_windows(
        self, check: RouteCheck, of_slots: Callable[[Array], Array], combine: Callable[..., Array]
    ) -> Array:
        """(hop, place): a figure of each slot, combined over the place, on the best fibre."""
        by_hop = []
        for grid in check.route.grids:
            windows = sliding_window_view(of_slots(self.holders(grid)), check.needed, axis=1)
            by_hop.append(combine(windows, axis=2).min(axis=0)[check.places])
        return np.array(by_hop)
