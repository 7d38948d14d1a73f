"""The value of the placements that a new lightpath would take from the pairs."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from xrlcore.jit import inline
from xrlcore.policies.cost.pair_sets import free_for
from xrlcore.policies.cost.placements import (
    VALUE_BITS,
    PairCounts,
    PairTables,
    count_pair,
    starts_on_fibres,
)
from xrlcore.policies.cost.simd import (
    LANES,
    Lanes,
    add,
    bits_from,
    both,
    count_bits,
    either,
    empty_lanes,
    fill,
    load,
    look_up,
    multiply,
    shift_down,
    store,
    subtract,
    total,
    without,
)
from xrlcore.sim.compiled.bitsets import ONE, short_loop, span, trailing_zeros
from xrlcore.sim.compiled.fit import lowest_fibre
from xrlcore.sim.records import Array, Words


class Footprint(NamedTuple):
    """Scratch: what the lightpath in hand would cover."""

    overlapped: Words  # (band, word, lane): the starts that would overlap it
    spared: Words  # (hop, band, word, lane): starts on the fibres that it leaves alone
    losers: Words  # one block of the pairs that have one of its slots free

    @classmethod
    def of(cls, tables: PairTables, counts: PairCounts) -> Footprint:
        _, bands, words, _ = counts.starts.shape
        hops = len(tables.fibres) if len(counts.fibre_starts) else 0
        losers = empty_lanes()
        return cls(empty_lanes(bands, words), empty_lanes(hops, bands, words), losers)


@inline
def _lay_down(
    tables: PairTables,
    counts: PairCounts,
    footprint: Footprint,
    free: Words,
    grids: Array,
    slot: int,
    width: int,
) -> tuple[int, int]:
    """Fill the footprint. Returns the range of words that it touches."""
    bands, words, _ = footprint.overlapped.shape
    begin = max(slot + 1 - tables.reaching.shape[1], 0) >> 6
    end = ((slot + width - 1) >> 6) + 1
    for band in range(bands):
        first = subtract(fill(slot + 1), load(tables.widths, band))
        for index in range(begin, end):
            short_loop()
            from_first = bits_from(subtract(first, fill(64 * index)))
            overlapped = both(from_first, fill(span(index, 0, slot + width)))
            store(footprint.overlapped, band * words + index, overlapped)
        for hop in range(len(grids) if len(free) > 1 else 0):
            grid = grids[hop]
            fibres, taken = tables.fibres[grid], lowest_fibre(free, grid, slot, width)
            for index in range(begin, end):
                others = starts_on_fibres(counts, fibres, grid, taken, band, index)
                store(footprint.spared, (hop * bands + band) * words + index, others)
    return begin, end


@inline
def _spared(tables: PairTables, footprint: Footprint, grids: Array, pair: int, row: int) -> Lanes:
    """The starts that a pair keeps, because each link that it shares has another fibre for them."""
    _, bands, words, _ = footprint.spared.shape
    spared, (block, lane) = fill(-1), divmod(pair >> 6, LANES)
    for hop in range(len(grids)):
        short_loop()
        if tables.crossing[np.uint32(grids[hop]), block, lane] >> np.uint64(pair & 63) & ONE:
            spared = both(spared, load(footprint.spared, hop * bands * words + row))
    return spared


@inline
def _set_loss(
    tables: PairTables,
    counts: PairCounts,
    footprint: Footprint,
    grids: Array,
    index: int,
    pairs: np.uint64,
    touched: tuple[int, int],
    simple: bool,
) -> Lanes:
    """What the counted pairs in word `index` of a set would lose.

    `simple` promises one band, one word touched and one fibre. As a constant, it removes loops.
    """
    (bands, words, _), (begin, end) = footprint.overlapped.shape, touched
    if simple:
        bands, end = 1, begin + 1
    cost = fill(0)
    while pairs:
        pair = 64 * index + trailing_zeros(pairs)
        pairs &= pairs - ONE
        for band in range(bands):
            row = counts.place[np.uint32(pair)] * bands + band
            left = load(counts.totals, 2 * row)
            for word in range(begin, end):
                starts = load(counts.starts, row * words + word)
                lost = both(starts, load(footprint.overlapped, band * words + word))
                if not simple and len(footprint.spared):
                    spared = _spared(tables, footprint, grids, pair, band * words + word)
                    lost = without(lost, spared)
                left = subtract(left, count_bits(lost))
            drop = subtract(load(counts.totals, 2 * row + 1), look_up(tables.value, left))
            weight = load(tables.weight, pair * bands + band)
            cost = add(cost, shift_down(multiply(drop, weight), fill(VALUE_BITS)))
    return cost


@inline
def loss(
    tables: PairTables,
    counts: PairCounts,
    footprint: Footprint,
    free: Words,
    grids: Array,
    slot: int,
    width: int,
    cap: int,
) -> int:
    """What a new lightpath would take from the affected pairs, or any sum from `cap` up."""
    touched = _lay_down(tables, counts, footprint, free, grids, slot, width)
    sets, cost = counts.sets, fill(0)
    simple = len(tables.widths) == len(free) == touched[1] - touched[0] == 1
    for block in range(len(sets.affected)):
        losers = fill(0)
        for covered in range(slot, slot + width):
            short_loop()
            losers = either(losers, free_for(sets, block, covered))
        store(footprint.losers, 0, both(losers, load(sets.affected, block)))
        for lane in range(LANES):
            index, pairs = block * LANES + lane, footprint.losers[lane]
            new = pairs & ~counts.counted[index]
            counts.counted[index] |= pairs
            while new:
                count_pair(tables, counts, 64 * index + trailing_zeros(new))
                new &= new - ONE
            if simple:
                lost = _set_loss(tables, counts, footprint, grids, index, pairs, touched, True)
            else:
                lost = _set_loss(tables, counts, footprint, grids, index, pairs, touched, False)
            cost = add(cost, lost)
            # The first pairs have the shortest routes and lose most, so they often settle it.
            if total(cost) >= cap:
                return cap
    return int(total(cost))


@inline
def loss_by_pair(
    tables: PairTables,
    counts: PairCounts,
    footprint: Footprint,
    free: Words,
    grids: Array,
    slot: int,
    width: int,
    losses: Array,
) -> None:
    """Write the parts of `loss`, with no cap."""
    touched = _lay_down(tables, counts, footprint, free, grids, slot, width)
    for pair in range(len(losses)):
        index, alone = pair >> 6, ONE << np.uint64(pair & 63)
        if counts.sets.affected[index // LANES, index % LANES] & alone:
            count_pair(tables, counts, pair)
            lost = _set_loss(tables, counts, footprint, grids, index, alone, touched, False)
            losses[pair] = total(lost)
