"""The baseline: KSP-FF as one would first write it, with NumPy booleans and `heapq`."""

import heapq
from functools import cache

import numpy as np

from xrlcore.sim.compiled.bitsets import free_blocks
from xrlcore.sim.scenario import Scenario
from xrlcore.sim.traffic import PoissonTraffic


def plain_ksp_ff(scenario: Scenario, requests: int, every_route: bool = False) -> int:
    """The number of requests rejected. `every_route` does the work of a full observation."""
    network = scenario.network()
    candidates = cache(network.candidates)
    free = np.ones((network.grid_count, scenario.slots), dtype=bool)
    departures: list[tuple[float, list[int], int, int]] = []
    rejected = 0
    for arrival, holding, bit_rate, src, dst, _ in (
        PoissonTraffic(scenario).take(requests)[0].tolist()
    ):
        while departures and departures[0][0] <= arrival:
            _, grids, first, last = heapq.heappop(departures)
            free[grids, first:last] = True
        fits = []
        for route in candidates(src, dst):
            grids, width = list(route.grids), route.slots_needed(bit_rate)
            blocks = free_blocks(np.logical_and.reduce(free[grids]))
            fits += [(grids, first, first + width) for first, size in blocks if size >= width][:1]
            if fits and not every_route:
                break
        if fits:
            grids, first, last = fits[0]
            free[grids, first:last] = False
            heapq.heappush(departures, (arrival + holding, grids, first, last))
        rejected += not fits
    return rejected
