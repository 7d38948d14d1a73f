"""Why a route does or does not fit a request, and which links are to blame."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from xrlcore.sim.compiled.bitsets import unpack
from xrlcore.sim.replay import Moment
from xrlcore.sim.route import Route
from xrlcore.sim.simulator import Simulator
from xrlcore.sim.spectrum import Spectrum

Cause = Literal["link_down", "out_of_reach", "capacity", "contiguity", "continuity", "fits"]

CAUSES: dict[Cause, str] = {
    "link_down": "a link is cut",
    "out_of_reach": "no format or mode reaches that far",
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
    largest_block: int  # the slots of the widest lightpath that fits
    bottlenecks: tuple[int, ...]  # hops of the route, tightest first
    spectrum: Spectrum

    @property
    def fits(self) -> bool:
        return self.cause == "fits"

    @cached_property
    def free(self) -> NDArray[np.bool_]:
        """(hop, slot): free on some fibre. For drawing and counting; it does not say what fits."""
        return _free(self.spectrum, self.route)

    @cached_property
    def places(self) -> NDArray[np.intp]:
        """The first slots at which it would fit with nothing lit, but the same reserved and cut."""
        if self.cause == "link_down":
            return np.empty(0, dtype=np.intp)
        network = self.spectrum.network
        return np.flatnonzero(Spectrum(network, network.usable).starts(self.route, self.needed))

    @property
    def bottleneck_links(self) -> tuple[int, ...]:
        return tuple(self.route.links[hop] for hop in self.bottlenecks)

    @property
    def bottleneck_grids(self) -> tuple[int, ...]:
        return tuple(self.route.grids[hop] for hop in self.bottlenecks)

    def widest_on(self, hop: int) -> int:
        """`largest_block` of one link alone."""
        return self.spectrum.widest(self.spectrum.network.along(self.route.nodes[hop : hop + 2]))


def check_route(simulator: Simulator, route: Route, bit_rate: float) -> RouteCheck:
    """Any route, candidate or not, in the simulator's present spectrum."""
    return _check(simulator.spectrum(), simulator.down, route, bit_rate)


def check_routes(moment: Moment) -> list[RouteCheck]:
    """Each of the policy's candidates, in the order of its actions."""
    spectrum, down = moment.before.spectrum(), moment.before.down
    return [_check(spectrum, down, route, moment.bit_rate) for route in moment.routes]


def _check(spectrum: Spectrum, down: Collection[int], route: Route, bit_rate: float) -> RouteCheck:
    needed = route.slots_needed(bit_rate)
    cause: Cause
    if cut := [hop for hop, link in enumerate(route.links) if link in down]:
        cause, hops = "link_down", cut
    elif not needed:
        cause, hops = "out_of_reach", []
    elif spectrum.first_fit(route, needed) >= 0:
        cause, hops = "fits", []
    else:
        cause, hops = _shortage(spectrum, route, needed)
    return RouteCheck(route, cause, needed, spectrum.widest(route), tuple(hops), spectrum)


def _free(spectrum: Spectrum, route: Route) -> NDArray[np.bool_]:
    return unpack(np.bitwise_or.reduce(spectrum.words[:, route.grid_array]), spectrum.network.slots)


def _shortage(spectrum: Spectrum, route: Route, needed: int) -> tuple[Cause, list[int]]:
    totals = _free(spectrum, route).sum(axis=1)
    places = spectrum.starts_by_grid(route.grids, needed)  # (hop, first slot)
    order = np.lexsort((totals, places.sum(axis=1)))
    if (totals < needed).any():
        return "capacity", order[totals[order] < needed].tolist()
    if not places.any(axis=1).all():
        return "contiguity", order[places[order].sum(axis=1) == 0].tolist()
    # Set the tightest links aside, one by one, until the gaps of the others line up.
    aligned = np.logical_and.accumulate(places[order[::-1]]).any(axis=1)
    return "continuity", order[: len(order) - aligned.sum()].tolist()
