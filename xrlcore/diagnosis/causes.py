"""Why a route does or does not fit a request, and which links are to blame."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from xrlcore.sim.records import Array
from xrlcore.sim.replay import Moment
from xrlcore.sim.route import Route
from xrlcore.sim.simulator import Simulator
from xrlcore.sim.spectrum import free_blocks

Cause = Literal["link_down", "out_of_reach", "capacity", "contiguity", "continuity", "fits"]

CAUSES: dict[Cause, str] = {
    "link_down": "a link is cut",
    "out_of_reach": "too long for any modulation",
    "capacity": "a link has too few free slots",
    "contiguity": "a link has enough free slots, but not side by side",
    "continuity": "every link has a gap, but the gaps do not line up",
    "fits": "there is room",
}
"""In the order in which they are tested: a route's cause is the first that holds."""


@dataclass(frozen=True, eq=False)
class RouteCheck:
    """One route against one request."""

    route: Route
    cause: Cause
    needed: int  # adjacent slots, guard included; 0 when out of reach
    largest_block: int  # the longest run that is free on every link
    bottlenecks: tuple[int, ...]  # hops of the route, tightest first
    free: NDArray[np.bool_]  # (hop, slot)

    @property
    def fits(self) -> bool:
        return self.cause == "fits"

    @property
    def could_fit(self) -> bool:
        """It would fit in an empty network, with the same links cut."""
        return self.cause != "link_down" and 0 < self.needed <= self.free.shape[1]

    @property
    def bottleneck_links(self) -> tuple[int, ...]:
        return tuple(self.route.links[hop] for hop in self.bottlenecks)

    @property
    def bottleneck_grids(self) -> tuple[int, ...]:
        return tuple(self.route.grids[hop] for hop in self.bottlenecks)


def window_sums(values: Array, width: int) -> NDArray[np.int32]:
    """The sum over each run of `width` slots along the last axis, by its first slot."""
    totals = np.zeros((*values.shape[:-1], values.shape[-1] + 1), dtype=np.int32)
    np.cumsum(values, axis=-1, out=totals[..., 1:])
    return totals[..., width:] - totals[..., :-width]


def largest_block(free: Array) -> int:
    return max((size for _, size in free_blocks(free)), default=0)


def check_route(simulator: Simulator, route: Route, bit_rate: float) -> RouteCheck:
    """Any route, candidate or not, in the simulator's present spectrum."""
    free = simulator.free_slots()[list(route.grids)]
    needed, largest = route.slots_needed(bit_rate), largest_block(np.asarray(free.all(axis=0)))
    cause: Cause
    if down := [hop for hop, link in enumerate(route.links) if link in simulator.down]:
        cause, hops = "link_down", down
    elif not needed:
        cause, hops = "out_of_reach", []
    elif largest >= needed:
        cause, hops = "fits", []
    else:
        cause, hops = _shortage(free, needed)
    return RouteCheck(route, cause, needed, largest, tuple(hops), free)


def check_routes(moment: Moment) -> list[RouteCheck]:
    """Each of the policy's candidates, in the order of its actions."""
    return [check_route(moment.before, route, moment.bit_rate) for route in moment.routes]


def _shortage(free: NDArray[np.bool_], needed: int) -> tuple[Cause, list[int]]:
    totals = free.sum(axis=1)
    places = window_sums(free, needed) == needed  # (hop, first slot)
    order = np.lexsort((totals, places.sum(axis=1)))
    if (totals < needed).any():
        return "capacity", order[totals[order] < needed].tolist()
    if not places.any(axis=1).all():
        return "contiguity", order[~places.any(axis=1)[order]].tolist()
    # Set the tightest links aside, one by one, until the gaps of the others line up.
    aligned = np.logical_and.accumulate(places[order[::-1]]).any(axis=1)
    return "continuity", order[: len(order) - aligned.sum()].tolist()
