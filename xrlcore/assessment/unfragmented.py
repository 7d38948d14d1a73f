"""Blocking if free slots could be used wherever they lie: what fragmentation does not explain.

The router counts the free slots of each link, and takes the least congested of many routes. That
gives an estimate, not a bound: a cleverer router could do better still.
"""

from __future__ import annotations

import numpy as np

from xrlcore.assessment.counting import batch_edges
from xrlcore.assessment.trials import Tally
from xrlcore.jit import inline, kernel
from xrlcore.policies.cost.expected_traffic import own_network
from xrlcore.progress import Progress
from xrlcore.sim.compiled.departures import make_room, remove_first
from xrlcore.sim.compiled.kernels import hops_of, route_width
from xrlcore.sim.records import Array, Fabric
from xrlcore.sim.scenario import Scenario
from xrlcore.sim.simulator import Simulator
from xrlcore.sim.traffic import Traffic

ROUTES = 40
_CHUNK = 2**14


def count_unfragmented(
    scenario: Scenario, traffic: Traffic, requests: int, progress: Progress
) -> Tally:
    """For one stream. Reserved spectrum and the inventory take up their slots."""
    # The simulator only lends its spectrum at time 0, and its heap of departures.
    start = Simulator(own_network(scenario.replace(routes=None), ROUTES))
    free = start.spectrum().free.sum(axis=(0, 2), dtype=np.int64)
    sizes = np.diff(batch_edges(traffic, requests)).tolist()

    def lost_of(count: int) -> int:
        lost = 0
        for done in range(0, count, _CHUNK):
            chunk = start.admit(traffic.take(min(_CHUNK, count - done)))
            heap, active = start.state.lightpaths[0], start.state.active
            lost += _route_by_counts(start.network.fabric, free, heap, active, chunk[0])
            progress(traffic.taken / (traffic.warm_up + requests))
        return lost

    lost_of(traffic.warm_up)
    return Tally(offered=sizes, lost=[lost_of(size) for size in sizes])


@inline
def _congestion(fabric: Fabric, free: Array, route: int, width: int) -> float:
    """The share of its free slots that each link would give up, summed. Infinite without room."""
    total = 0.0
    for grid in fabric.grids[hops_of(fabric, route)]:
        if not 0 < width <= min(free[grid], fabric.slots):
            return np.inf
        total += width / free[grid]
    return total


@inline
def _give(fabric: Fabric, free: Array, route: int, slots: int) -> None:
    for grid in fabric.grids[hops_of(fabric, route)]:
        free[grid] += slots


@kernel
def _route_by_counts(
    fabric: Fabric, free: Array, heap: Array, active: Array, requests: Array
) -> int:
    """Returns how many requests were rejected."""
    lost = 0
    for request in requests:
        while active[0] and heap[0]["end"] <= request["arrival"]:
            _give(fabric, free, heap[0]["route"], heap[0]["width"])
            remove_first(heap, active[0])
            active[0] -= 1
        best, best_width, least = -1, 0, np.inf
        first = fabric.first[request["src"], request["dst"]]
        for route in range(first, first + fabric.size[request["src"], request["dst"]]):
            width = route_width(fabric, route, request["bit_rate"])
            congestion = _congestion(fabric, free, route, width)
            if congestion < least:
                best, best_width, least = route, width, congestion
        if best < 0:
            lost += 1
            continue
        _give(fabric, free, best, -best_width)
        end = request["arrival"] + request["holding"]
        lightpath = heap[make_room(heap, active[0], end)]
        lightpath["end"], lightpath["route"], lightpath["width"] = end, best, best_width
        active[0] += 1
    return lost
