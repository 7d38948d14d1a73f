"""MSCL's decision in one sweep over each route's room, for networks with one fibre a link.

It takes the placement that `cheapest` would, far sooner. MSCL's loss is linear in the placements
lost, so pairs need not be counted one by one: with a bit for each pair, one operation counts 512
of them, and a running sum gives the loss at every slot.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from xrlcore.jit import inline
from xrlcore.policies.cost.cheapest import NEVER
from xrlcore.policies.cost.pair_sets import PairSets, catch_up, free_for, in_blocks, mark_affected
from xrlcore.policies.cost.simd import (
    add,
    both,
    count_bits,
    empty_lanes,
    fill,
    load,
    multiply,
    store,
    subtract,
    total,
)
from xrlcore.sim.compiled.bitsets import pack, short_loop
from xrlcore.sim.compiled.fit import last_start, next_start
from xrlcore.sim.compiled.kernels import hops_of, try_route
from xrlcore.sim.records import FIRST_FIT, Array, Fabric, Offer, Words

_STRETCH = 16  # first slots that are ruled out together, if they can be


class SweepTables(NamedTuple):
    """Sets of pairs are (block, lane) words. All the pairs in a word have the same weights."""

    crossing: Words  # by grid: the set of pairs whose route crosses it
    widths: NDArray[np.int64]  # ascending
    weight: Words  # (block, width, lane): the cost of one placement lost

    @classmethod
    def of(cls, crosses: Array, widths: Array, weight: Array) -> SweepTables:
        """From (grid, pair) booleans, and whole weights by (width, pair)."""
        kinds, kind_of = np.unique(weight, axis=1, return_inverse=True)
        sets = [
            pack(np.ascontiguousarray(crosses[:, kind_of == at])) for at in range(kinds.shape[1])
        ]
        sizes = [words.shape[1] for words in sets]
        no_pairs = np.zeros((len(crosses), 0), dtype=np.uint64)
        by_word = in_blocks(kinds.repeat(sizes, axis=1)).swapaxes(0, 1)
        return cls(in_blocks(np.hstack([no_pairs, *sets])), widths, np.ascontiguousarray(by_word))


class Sweep(NamedTuple):
    """The tables, with scratch for one thread."""

    tables: SweepTables
    sets: PairSets
    steps: Words  # (slot, lane): how the loss changes from one first slot to the next

    @classmethod
    def of(cls, tables: SweepTables, slots: int) -> Sweep:
        widest = int(tables.widths[-1])
        sets = PairSets.of(tables.crossing, slots, widest)
        return cls(tables, sets, empty_lanes(2 * slots + 2 * widest))


@inline
def _sure_loss(sweep: Sweep, first: int, last: int, width: int) -> int:
    """A lower bound on the loss at all these first slots: that of the pairs free all around."""
    tables, sets = sweep.tables, sweep.sets
    widths, lost = tables.widths, fill(0)
    for block in range(len(sets.affected)):
        around, covered = load(sets.affected, block), 1
        for slot in range(first, last + width):
            around = both(around, free_for(sets, block, slot))
        for at in range(len(widths)):
            if widths[at] > first + 1:
                break
            while covered < widths[at]:
                below = free_for(sets, block, first - covered)
                above = free_for(sets, block, last + width - 1 + covered)
                around = both(around, both(below, above))
                covered += 1
                short_loop()
            placements = multiply(count_bits(around), fill(width + covered - 1))
            lost = add(lost, multiply(placements, load(tables.weight, block * len(widths) + at)))
    return int(total(lost))


@inline
def _least_loss(sweep: Sweep, first: int, last: int, width: int) -> tuple[int, int]:
    """The least loss among the first slots from `first` to `last`, and the lowest that has it."""
    tables, sets = sweep.tables, sweep.sets
    widths = tables.widths
    widest = widths[len(widths) - 1]
    begin, end = max(first + 1 - widest, 0), last + width
    # A placement of width w at slot t is lost to a lightpath that starts from t - width + 1 to
    # t + w - 1. Row 0 of `steps` stands for the first of those when t is `begin`.
    for row in range(end - begin + width + widest - 1):
        store(sweep.steps, row, fill(0))
    for block in range(len(sets.affected)):
        affected = load(sets.affected, block)
        for slot in range(begin, end):
            fitting, covered, lost = affected, 0, fill(0)
            for at in range(len(widths)):
                while covered < widths[at]:
                    fitting = both(fitting, free_for(sets, block, slot + covered))
                    covered += 1
                    short_loop()
                cost = multiply(count_bits(fitting), load(tables.weight, block * len(widths) + at))
                lost = add(lost, cost)
                past = slot - begin + width - 1 + covered
                store(sweep.steps, past, subtract(load(sweep.steps, past), cost))
            store(sweep.steps, slot - begin, add(load(sweep.steps, slot - begin), lost))
    lost, least, best = fill(0), NEVER, -1
    for row in range(end - begin):
        lost = add(lost, load(sweep.steps, row))
        slot = begin + row - width + 1
        if slot >= first and total(lost) < least:
            least, best = total(lost), slot
    return least, best


@inline
def fewest_lost(sweep: Sweep, fabric: Fabric, offer: Offer) -> tuple[int, int]:
    """MSCL's decision. Ties go to the earlier route, then to the lower slot."""
    catch_up(sweep.sets, offer.free)
    action, first_slot, lowest = fabric.k, FIRST_FIT, NEVER
    for x in range(fabric.size[offer.src, offer.dst]):
        route = fabric.first[offer.src, offer.dst] + x
        first, width = try_route(fabric, offer, route)
        if first < 0:
            continue
        mark_affected(sweep.sets, fabric.grids[hops_of(fabric, route)])
        while first >= 0:
            last = last_start(offer.free, offer.words, first, width)
            for begin in range(first, last + 1, _STRETCH):
                end = min(begin + _STRETCH - 1, last)
                if _sure_loss(sweep, begin, end, width) < lowest:
                    lost, slot = _least_loss(sweep, begin, end, width)
                    if lost < lowest:
                        action, first_slot, lowest = x, slot, lost
            first = next_start(offer.free, offer.words, last, width)
    return action, first_slot
