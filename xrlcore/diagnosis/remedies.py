"""What would let a request in. Each remedy is first applied to a copy of the network."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from xrlcore.diagnosis.blockers import Occupancy
from xrlcore.diagnosis.causes import RouteCheck
from xrlcore.diagnosis.elsewhere import shortest_with_room
from xrlcore.diagnosis.rearrange import Rearrangement, Search
from xrlcore.sim.records import ACCEPTED, FIRST_FIT, Array
from xrlcore.sim.replay import Moment
from xrlcore.sim.route import Route
from xrlcore.sim.simulator import Simulator


class Lower(NamedTuple):
    bit_rate: int  # the highest whole Gb/s that fits now
    choice: int


class Later(NamedTuple):
    """Relies on hindsight: no policy knows when lightpaths end."""

    wait: float
    choice: int


class Elsewhere(NamedTuple):
    route: Route
    slot: int
    width: int


class Moves(NamedTuple):
    found: Rearrangement | None
    complete: bool  # False if the search ran out of tries


@dataclass(frozen=True, eq=False)
class Remedies:
    """Each is worked out when it is first read, and is None if there is no such remedy."""

    moment: Moment
    checks: Sequence[RouteCheck]
    occupancy: Occupancy

    @property
    def needed(self) -> bool:
        """No candidate has room. Otherwise `elsewhere` and `moves` are not looked for."""
        return not any(check.fits for check in self.checks)

    @cached_property
    def lower(self) -> Lower | None:
        rates = [check.route.highest_rate(check.largest_block) for check in self.checks]
        if not any(rates):
            return None
        best = Lower(max(rates), rates.index(max(rates)))
        _place(self.moment.before.copy(), self._request(bit_rate=best.bit_rate), best.choice)
        return best

    @cached_property
    def later(self) -> Later | None:
        times = [self._opening_time(check) for check in self.checks]
        time = min(times, default=math.inf)
        if time == math.inf:
            return None
        _place(self.moment.before.copy(), self._request(arrival=time), times.index(time))
        return Later(time - self.moment.arrival, times.index(time))

    @cached_property
    def elsewhere(self) -> Elsewhere | None:
        route = shortest_with_room(self.moment) if self.needed else None
        if route is None:
            return None
        only = self.moment.before.on(self.moment.network.with_routes([route.nodes]))
        decision = _place(only, self.moment.request, 0)
        return Elsewhere(route, int(decision["slot"]), int(decision["width"]))

    @cached_property
    def moves(self) -> Moves:
        if not self.needed:
            return Moves(None, complete=True)
        search = Search(self.moment, self.checks, self.occupancy)
        if found := search.best():
            simulator = self.moment.before.copy()
            simulator.release([move.lightpath.request for move in found.moves])
            _place(simulator, self._request(holding=math.inf), found.choice, found.slot)
            for lightpath, choice, _, slot, _ in found.moves:
                (src, dst), rate = lightpath.ends, lightpath.bit_rate
                request = self._request(src=src, dst=dst, bit_rate=rate, holding=math.inf)
                _place(simulator, request, choice, slot)
        return Moves(found, complete=bool(found) or not search.gave_up)

    def _request(self, **changes: float) -> Array:
        request = self.moment.request.copy()
        for field, value in changes.items():
            request[field] = value
        return request

    def _opening_time(self, check: RouteCheck) -> float:
        if not check.could_fit:
            return math.inf
        clear = np.full(self.moment.network.slots, self.moment.arrival)
        records = np.sort(self.occupancy.on(check.route.grids), order="end")
        for end, slot, width in records[["end", "slot", "width"]].tolist():
            clear[slot : slot + width] = end
        return float(sliding_window_view(clear, check.needed).max(axis=1).min())


def _place(simulator: Simulator, request: Array, choice: int, slot: int = FIRST_FIT) -> Array:
    decision = simulator.force(request, choice, slot)[0]
    if decision["verdict"] != ACCEPTED:
        raise RuntimeError(f"The simulator refused a remedy: {request}, route {choice}, {slot}.")
    return np.asarray(decision)
