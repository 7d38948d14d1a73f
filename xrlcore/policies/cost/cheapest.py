"""What a placement costs, and the search for the cheapest. `mscl` and `priced` both run this.

Costs are whole numbers, so their parts add up exactly, in any order and on any machine. No term is
negative, so the search drops a candidate as soon as part of its cost reaches the best so far.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from xrlcore.jit import inline, kernel
from xrlcore.policies.cost.placements import Survey, Watch, forget, loss, survey_route
from xrlcore.sim.kernels import slots_needed, try_route
from xrlcore.sim.records import FIRST_FIT, Array, Fabric, Offer, Words
from xrlcore.sim.spectrum import ALL, leading_zeros, next_free, next_used, popcount

UNIT = 2**24
"""A cost of 1, in the whole numbers that the kernels add."""
NEVER = 2**62
"""The worth of a request to a policy that never declines."""
FIRST_SLOT, BLOCK_ENDS, EVERY_SLOT = range(3)
"""Which first slots of a route are tried."""
LINK_TERMS = ("price", "gaps", "position")


class CostTables(NamedTuple):
    """A policy's numbers as tables."""

    slot_choice: int
    worth: int  # a placement that costs this much or more is declined
    price: NDArray[np.float64]  # of one slot, by the free slots of its grid
    grid_weight: NDArray[np.float64]  # a factor on that price
    gap: NDArray[np.float64]  # by size: a gap left beside the lightpath, in slots at that price
    pull: NDArray[np.float64]  # by width: for each slot away from the low (+) or high (-) end
    watch: Watch


Parameters = tuple[CostTables, Survey, NDArray[np.float64]]
"""The cost tables, and scratch for the pairs and for the prices along one route."""


@inline
def _price_links(parameters: Parameters, free: Words, grids: Array, width: int) -> int:
    """Note each link's price. Returns that of the slots taken, which no choice of slot avoids."""
    tables, _, prices = parameters
    cost = 0
    for hop in range(len(grids)):
        grid, slots = np.uint32(grids[hop]), 0
        for index in range(free.shape[1]):
            slots += popcount(free[grid, index])
        prices[hop] = tables.grid_weight[grid] * tables.price[np.uint32(slots)]
        cost += int(prices[hop] * width)
    return cost


@inline
def _free_below(words: Words, slot: int) -> int:
    """How many free slots lie directly below this one."""
    wanted = ~(ALL << np.uint64(slot & 63))
    for index in range(slot >> 6, -1, -1):
        used = ~words[np.uint32(index)] & wanted
        if used:
            return slot - 64 * (index + 1) + leading_zeros(used)
        wanted = ALL
    return slot


@inline
def _gap_cost(tables: CostTables, words: Words, price: float, slot: int, width: int) -> int:
    below, above = _free_below(words, slot), next_used(words, slot) - slot - width
    return int(price * (tables.gap[np.uint32(below)] + tables.gap[np.uint32(above)]))


@inline
def _position_cost(tables: CostTables, slot: int, width: int) -> int:
    pull = tables.pull[width]
    return int(max(pull * slot, pull * (slot + width - tables.watch.fabric.slots)))


@inline
def _next_slot(choice: int, words: Words, slot: int, width: int) -> int:
    """The next first slot to try after this one, or -1."""
    if choice == FIRST_SLOT:
        return -1
    end = next_used(words, slot)
    if slot + width < end:
        return slot + 1 if choice == EVERY_SLOT else end - width
    while True:
        slot = next_free(words, end)
        end = next_used(words, slot)
        if end - slot >= width:
            return slot
        if end == slot:
            return -1


@inline
def _cheapest_on(
    parameters: Parameters, fabric: Fabric, offer: Offer, route: int, cap: int, skip: int
) -> tuple[int, int]:
    """The cost and slot of a route's cheapest placement below `cap`, or else (`cap`, -1)."""
    tables, survey, prices = parameters
    grids, best, found = fabric.grids[fabric.start[route] : fabric.start[route + 1]], -1, -1
    width = slots_needed(offer.bit_rate, fabric.slot_gbps[route], fabric.guard)
    if not 0 < width <= fabric.slots:
        return cap, best
    floor = _price_links(parameters, offer.free, grids, width)
    slot = try_route(fabric, offer, route)[0] if floor < cap else -1
    while slot >= 0:
        cost = floor + len(grids) * _position_cost(tables, slot, width)
        for hop in range(len(grids) if len(tables.gap) else 0):
            cost += _gap_cost(tables, offer.free[np.uint32(grids[hop])], prices[hop], slot, width)
        if cost < cap and slot != skip:
            if found < 0:
                found = survey_route(tables.watch, survey, offer.free, grids)
            cost += loss(tables.watch, survey, survey.members[:found], slot, width, cap - cost)
            if cost < cap:
                cap, best = cost, slot
        slot = _next_slot(tables.slot_choice, offer.words, slot, width)
    return cap, best


@inline
def cheapest(parameters: Parameters, fabric: Fabric, offer: Offer) -> tuple[int, int]:
    """The policy's decision. Ties go to the earlier route, then to the lower slot."""
    tables, survey, _ = parameters
    forget(survey)
    action, first_slot, lowest = fabric.k, FIRST_FIT, tables.worth
    for x in range(fabric.size[offer.src, offer.dst]):
        route = fabric.first[offer.src, offer.dst] + x
        lowest, slot = _cheapest_on(parameters, fabric, offer, route, lowest, -1)
        if slot >= 0:
            action, first_slot = x, slot
    return action, first_slot


@kernel
def quote_route(
    parameters: Parameters, fabric: Fabric, offer: Offer, route: int, skip: int
) -> tuple[int, int]:
    """The cost and slot of a route's cheapest placement other than `skip`; slot -1 if none."""
    return _cheapest_on(parameters, fabric, offer, route, NEVER, skip)


@kernel
def itemise(
    parameters: Parameters,
    free: Words,
    grids: Array,
    slot: int,
    width: int,
    links: Array,
    pairs: Array,
) -> None:
    """Write one placement's cost by (hop, link term) and by pair."""
    tables, survey, prices = parameters
    _price_links(parameters, free, grids, width)
    for hop in range(len(grids)):
        links[hop, 0] = int(prices[hop] * width)
        if len(tables.gap):
            links[hop, 1] = _gap_cost(tables, free[grids[hop]], prices[hop], slot, width)
        links[hop, 2] = _position_cost(tables, slot, width)
    for member in range(survey_route(tables.watch, survey, free, grids)):
        alone = survey.members[member : member + 1]
        pairs[alone[0]] = loss(tables.watch, survey, alone, slot, width, NEVER)
