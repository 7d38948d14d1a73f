"""What a placement costs, and the search for the cheapest. `mscl` and `priced` both run this.

Costs are whole numbers, so their parts add up exactly, in any order and on any machine. No term is
negative, so the search drops a candidate as soon as part of its cost reaches the best so far.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from xrlcore.jit import inline, kernel
from xrlcore.policies.cost.placements import (
    PairCounts,
    PairTables,
    count_affected,
    loss,
    start_counting,
)
from xrlcore.sim.fit import last_start, lowest_fibre, next_start
from xrlcore.sim.kernels import hops_of, route_width, try_route
from xrlcore.sim.records import FIRST_FIT, Array, Fabric, Offer, Words
from xrlcore.sim.spectrum import ALL, leading_zeros, next_used, popcount

UNIT = 2**24
"""A cost of 1, in the whole numbers that the kernels add."""
NEVER = 2**62
"""The cost of rejecting, to a policy that never declines."""
FIRST_SLOT, BLOCK_ENDS, EVERY_SLOT = range(3)
"""Which first slots of a route are tried."""
LINK_TERMS = ("price", "gaps", "position")


class CostTables(NamedTuple):
    """A policy's numbers as tables."""

    slot_choice: int
    rejection_cost: int  # a placement that costs this much or more is declined
    price: NDArray[np.float64]  # of one slot, by the free slots on a fibre of its grid
    grid_weight: NDArray[np.float64]  # a factor on that price
    gap: NDArray[np.float64]  # by size: a gap left beside the lightpath, in slots at that price
    position: NDArray[np.float64]  # by width: for each slot from the low (+) or high (-) end
    pairs: PairTables


class Costing(NamedTuple):
    """The cost tables, with scratch for one thread."""

    tables: CostTables
    counts: PairCounts
    prices: NDArray[np.float64]  # by hop of the route in hand


@inline
def _slot_price(tables: CostTables, free: Words, grid: Any) -> float:
    slots = 0
    for fibre in range(len(free)):
        for index in range(free.shape[2]):
            slots += popcount(free[fibre, grid, index])
    if len(free) > 1:
        slots //= tables.pairs.fabric.fibres[grid]
    return float(tables.grid_weight[grid] * tables.price[np.uint32(slots)])


@inline
def _price_links(costing: Costing, free: Words, grids: Array, width: int) -> int:
    """Note each link's price. Returns that of the slots taken, which no choice of slot avoids."""
    cost = 0
    for hop in range(len(grids)):
        costing.prices[hop] = _slot_price(costing.tables, free, np.uint32(grids[hop]))
        cost += int(costing.prices[hop] * width)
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
def _gap_cost(costing: Costing, free: Words, grids: Array, hop: int, slot: int, width: int) -> int:
    grid: Any = np.uint32(grids[hop])
    gap = costing.tables.gap
    words = free[np.uint32(lowest_fibre(free, grid, slot, width)), grid]
    below, above = _free_below(words, slot), next_used(words, slot) - slot - width
    return int(costing.prices[hop] * (gap[np.uint32(below)] + gap[np.uint32(above)]))


@inline
def _position_cost(tables: CostTables, slot: int, width: int) -> int:
    slope = tables.position[width]
    return int(max(slope * slot, slope * (slot + width - tables.pairs.fabric.slots)))


@inline
def _next_slot(choice: int, offer: Offer, slot: int, width: int) -> int:
    """The next first slot to try after this one, or -1."""
    if choice == FIRST_SLOT:
        return -1
    last = last_start(offer.free, offer.words, slot, width)
    if slot < last:
        return slot + 1 if choice == EVERY_SLOT else last
    return next_start(offer.free, offer.words, last, width)


@inline
def _cheapest_on(
    costing: Costing, fabric: Fabric, offer: Offer, route: int, cap: int, skip: int
) -> tuple[int, int]:
    """The cost and slot of a route's cheapest placement below `cap`, or else (`cap`, -1)."""
    tables, counts, free = costing.tables, costing.counts, offer.free
    grids, width = fabric.grids[hops_of(fabric, route)], route_width(fabric, route, offer.bit_rate)
    best, affected = -1, -1
    if not 0 < width <= fabric.slots:
        return cap, best
    floor = _price_links(costing, free, grids, width)
    slot = try_route(fabric, offer, route)[0] if floor < cap else -1
    while slot >= 0:
        cost = floor + len(grids) * _position_cost(tables, slot, width)
        for hop in range(len(grids) if len(tables.gap) else 0):
            cost += _gap_cost(costing, free, grids, hop, slot, width)
        if cost < cap and slot != skip:
            if affected < 0:
                affected = count_affected(tables.pairs, counts, free, grids)
            pairs = counts.affected[:affected]
            cost += loss(tables.pairs, counts, pairs, free, grids, slot, width, cap - cost)
            if cost < cap:
                cap, best = cost, slot
        slot = _next_slot(tables.slot_choice, offer, slot, width)
    return cap, best


@inline
def cheapest(costing: Costing, fabric: Fabric, offer: Offer) -> tuple[int, int]:
    """The policy's decision. Ties go to the earlier route, then to the lower slot."""
    start_counting(costing.tables.pairs, costing.counts, offer.free)
    action, first_slot, lowest = fabric.k, FIRST_FIT, costing.tables.rejection_cost
    for x in range(fabric.size[offer.src, offer.dst]):
        route = fabric.first[offer.src, offer.dst] + x
        lowest, slot = _cheapest_on(costing, fabric, offer, route, lowest, -1)
        if slot >= 0:
            action, first_slot = x, slot
    return action, first_slot


@kernel
def cheapest_on_route(
    costing: Costing, fabric: Fabric, offer: Offer, route: int, skip: int
) -> tuple[int, int]:
    """The cost and slot of a route's cheapest placement other than `skip`; slot -1 if none."""
    start_counting(costing.tables.pairs, costing.counts, offer.free)
    return _cheapest_on(costing, fabric, offer, route, NEVER, skip)


@kernel
def itemise(
    costing: Costing, free: Words, grids: Array, slot: int, width: int, links: Array, pairs: Array
) -> None:
    """Write one placement's cost by (hop, link term) and by pair."""
    tables, counts = costing.tables, costing.counts
    _price_links(costing, free, grids, width)
    for hop in range(len(grids)):
        links[hop, 0] = int(costing.prices[hop] * width)
        if len(tables.gap):
            links[hop, 1] = _gap_cost(costing, free, grids, hop, slot, width)
        links[hop, 2] = _position_cost(tables, slot, width)
    start_counting(tables.pairs, counts, free)
    for at in range(count_affected(tables.pairs, counts, free, grids)):
        alone = counts.affected[at : at + 1]
        pairs[alone[0]] = loss(tables.pairs, counts, alone, free, grids, slot, width, NEVER)


@kernel
def price_grids(tables: CostTables, free: Words, prices: Array) -> None:
    """Write the price of one slot on each grid."""
    for grid in range(len(prices)):
        prices[grid] = _slot_price(tables, free, grid)
