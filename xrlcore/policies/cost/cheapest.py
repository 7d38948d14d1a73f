"""What a placement costs, and the search for the cheapest.

Costs are whole numbers, so their parts add up exactly, in any order and on any machine. No term is
negative, so the search drops a candidate as soon as part of its cost reaches the best so far.
"""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from xrlcore.jit import inline, kernel
from xrlcore.limits import MAX_K
from xrlcore.policies.cost.loss import Footprint, loss, loss_by_pair
from xrlcore.policies.cost.pair_sets import mark_affected
from xrlcore.policies.cost.placements import PairCounts, PairTables, start_counting
from xrlcore.sim.compiled.bitsets import (
    ALL,
    ONE,
    ZERO,
    leading_zeros,
    next_free,
    next_used,
    popcount,
    short_loop,
)
from xrlcore.sim.compiled.fit import last_start, lowest_fibre, next_start
from xrlcore.sim.compiled.kernels import hops_of, route_width, try_route
from xrlcore.sim.records import FIRST_FIT, Array, Fabric, Offer, Words

UNIT = 2**24
"""A cost of 1, in the whole numbers that the kernels add."""
NEVER = 2**62
"""The cost of rejecting, to a policy that never declines."""
FIRST_SLOT, BLOCK_ENDS, EVERY_SLOT, NEAR_EDGES = range(4)
"""Which first slots of a route are tried.

An edge is where a free block of any fibre begins or ends. Placements lost change at a steady rate
while both ends of the lightpath are further from every edge than a placement is wide. So if they
are the whole cost, `NEAR_EDGES` finds what `EVERY_SLOT` does.
"""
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
    footprint: Footprint
    prices: NDArray[np.float64]  # by grid: of one slot
    floors: NDArray[np.int64]  # by candidate: the least that it can cost
    edges: Words  # the slots that differ from the one below on some fibre

    @classmethod
    def of(cls, tables: CostTables) -> Costing:
        counts = PairCounts.of(tables.pairs)
        footprint = Footprint.of(tables.pairs, counts)
        prices, floors = np.empty(len(tables.grid_weight)), np.empty(MAX_K, np.int64)
        edges = np.empty(-(-tables.pairs.slots // 64), np.uint64)
        return cls(tables, counts, footprint, prices, floors, edges)


@inline
def _take_in(costing: Costing, free: Words) -> None:
    """Note what the spectrum means for every placement of one request."""
    tables, (fibres, grids, words) = costing.tables, free.shape
    start_counting(tables.pairs, costing.counts, free)
    for grid in range(grids):
        slots = 0
        for fibre in range(fibres):
            for index in range(words):
                short_loop()
                slots += popcount(free[fibre, grid, index])
        if fibres > 1:
            slots //= tables.pairs.fibres[grid]
        costing.prices[grid] = tables.grid_weight[grid] * tables.price[np.uint32(slots)]
    if tables.slot_choice == NEAR_EDGES:
        _mark_edges(free, costing.edges)


@inline
def _mark_edges(free: Words, edges: Words) -> None:
    for index in range(len(edges)):
        found = ZERO
        for fibre in range(len(free)):
            for grid in range(free.shape[1]):
                short_loop()
                word = free[fibre, grid, index]
                below = free[fibre, grid, index - 1] >> np.uint64(63) if index else ZERO
                found |= word ^ (word << ONE | below)
        edges[index] = found


@inline
def _price(costing: Costing, grid: int, width: int) -> int:
    return int(costing.prices[np.uint32(grid)] * width)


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
def _gap_cost(costing: Costing, free: Words, grid: Any, slot: int, width: int) -> int:
    words, gap = free[np.uint32(lowest_fibre(free, grid, slot, width)), grid], costing.tables.gap
    below, above = _free_below(words, slot), next_used(words, slot) - slot - width
    return int(costing.prices[grid] * (gap[np.uint32(below)] + gap[np.uint32(above)]))


@inline
def _position_cost(tables: CostTables, slot: int, width: int) -> int:
    slope = tables.position[width]
    return int(max(slope * slot, slope * (slot + width - tables.pairs.slots)))


@inline
def _next_slot(costing: Costing, choice: int, offer: Offer, slot: int, width: int) -> int:
    """The next first slot to try after this one, or -1."""
    if choice == FIRST_SLOT:
        return -1
    last = last_start(offer.free, offer.words, slot, width)
    if slot >= last:
        return next_start(offer.free, offer.words, last, width)
    if choice == NEAR_EDGES:
        reach = costing.tables.pairs.reaching.shape[1] + 1
        near = last
        for end in (0, width):
            edge = next_free(costing.edges, max(slot + end - reach, 0))
            near = min(near, edge - reach - end)
        return max(near, slot + 1)
    return slot + 1 if choice == EVERY_SLOT else last


@inline
def _floor(costing: Costing, fabric: Fabric, offer: Offer, route: int) -> int:
    """The price of the slots taken, which no choice of slot avoids. NEVER if it cannot fit."""
    grids, width = fabric.grids[hops_of(fabric, route)], route_width(fabric, route, offer.bit_rate)
    if not 0 < width <= fabric.slots:
        return NEVER
    floor = 0
    for hop in range(len(grids)):
        short_loop()
        floor += _price(costing, grids[hop], width)
    return floor


@inline
def _cheapest_on(
    costing: Costing, fabric: Fabric, offer: Offer, route: int, floor: int, cap: int, skip: int
) -> tuple[int, int]:
    """The cost and slot of a route's cheapest placement below `cap`, or else (`cap`, -1)."""
    tables, counts, free = costing.tables, costing.counts, offer.free
    grids, best = fabric.grids[hops_of(fabric, route)], -1
    # The second cheapest slot may lie anywhere.
    choice = EVERY_SLOT if skip >= 0 and tables.slot_choice == NEAR_EDGES else tables.slot_choice
    slot, width = try_route(fabric, offer, route)
    if slot >= 0:
        mark_affected(counts.sets, grids)
    while slot >= 0:
        cost = floor + len(grids) * _position_cost(tables, slot, width)
        for hop in range(len(grids) if len(tables.gap) else 0):
            if cost >= cap:
                break
            cost += _gap_cost(costing, free, np.uint32(grids[hop]), slot, width)
        if cost < cap and slot != skip:
            footprint = costing.footprint
            cost += loss(tables.pairs, counts, footprint, free, grids, slot, width, cap - cost)
            if cost < cap:
                cap, best = cost, slot
        slot = _next_slot(costing, choice, offer, slot, width)
    return cap, best


@inline
def cheapest(costing: Costing, fabric: Fabric, offer: Offer) -> tuple[int, int]:
    """The policy's decision. Ties go to the earlier route, then to the lower slot."""
    _take_in(costing, offer.free)
    first, floors = fabric.first[offer.src, offer.dst], costing.floors
    routes = fabric.size[offer.src, offer.dst]
    for x in range(routes):
        floors[x] = _floor(costing, fabric, offer, first + x)
    action, first_slot, lowest = fabric.k, FIRST_FIT, costing.tables.rejection_cost
    # The route with the lowest floor goes first, since it most often rules out the others.
    while True:
        x, floor = 0, NEVER
        for other in range(routes):
            if floors[other] < floor:
                x, floor = other, floors[other]
        if floor == NEVER or floor > lowest:
            return action, first_slot
        floors[x] = NEVER
        cap = lowest + 1 if x < action < fabric.k else lowest
        cost, slot = _cheapest_on(costing, fabric, offer, first + x, floor, cap, -1)
        if slot >= 0:
            action, first_slot, lowest = x, slot, cost


@kernel
def cheapest_on_route(
    costing: Costing, fabric: Fabric, offer: Offer, route: int, skip: int
) -> tuple[int, int]:
    """The cost and slot of a route's cheapest placement other than `skip`; slot -1 if none."""
    _take_in(costing, offer.free)
    floor = _floor(costing, fabric, offer, route)
    return _cheapest_on(costing, fabric, offer, route, floor, NEVER, skip)


@kernel
def itemise(
    costing: Costing, free: Words, grids: Array, slot: int, width: int, links: Array, pairs: Array
) -> None:
    """Write one placement's cost by (hop, link term) and by pair."""
    tables, counts, footprint = costing.tables, costing.counts, costing.footprint
    _take_in(costing, free)
    for hop in range(len(grids)):
        links[hop, 0] = _price(costing, grids[hop], width)
        if len(tables.gap):
            links[hop, 1] = _gap_cost(costing, free, grids[hop], slot, width)
        links[hop, 2] = _position_cost(tables, slot, width)
    mark_affected(counts.sets, grids)
    loss_by_pair(tables.pairs, counts, footprint, free, grids, slot, width, pairs)


@kernel
def price_grids(costing: Costing, free: Words) -> None:
    """Fill `costing.prices`."""
    _take_in(costing, free)
