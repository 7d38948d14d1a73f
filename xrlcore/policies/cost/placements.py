"""Counts the ways to place future requests on each pair's best route, and those that would be lost.

A placement is a first slot from which a request of some width would fit. Widths come in bands of
eight lanes. Each pair is counted at most once a request, however many candidates cross it.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from xrlcore.jit import inline
from xrlcore.policies.cost.simd import (
    LANES,
    Lanes,
    add,
    bits_from,
    both,
    count_bits,
    either,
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
from xrlcore.sim.fit import free_on_single_fibres, lowest_fibre
from xrlcore.sim.kernels import hops_of
from xrlcore.sim.records import Array, Fabric, Words
from xrlcore.sim.spectrum import ALL, ONE, ZERO, leading_zeros, span, trailing_zeros

VALUE_BITS = 12  # after the binary point


class PairTables(NamedTuple):
    """The routes that future requests will want, and the value of a placement on each."""

    fabric: Fabric
    routes: NDArray[np.int32]  # by pair
    crossing: Words  # by grid: the set of pairs whose route crosses it
    widths: NDArray[np.int64]  # (band, lane), ascending
    shifts: NDArray[np.int64]  # (band, step, lane): from `doubling_shifts`
    weight: NDArray[np.int64]  # (pair, band, lane)
    value: NDArray[np.int64]  # by their number: the value of placements at a weight of 1


class PairCounts(NamedTuple):
    """Scratch: the pairs' placements as the spectrum stands."""

    counted: Words  # the set of pairs counted so far
    affected: NDArray[np.int32]  # the pairs that share a grid with the route in hand
    starts: NDArray[np.int64]  # (pair, band, word, lane): their placements, as bits
    left: NDArray[np.int64]  # (pair, band, lane): how many there are
    value: NDArray[np.int64]  # (pair, band, lane): their value
    overlapped: NDArray[np.int64]  # (word, lane): the starts that a new lightpath would overlap
    fibre_starts: NDArray[np.int64]  # (grid, fibre, band, word, lane), for grids with several
    spared: NDArray[np.int64]  # (hop, word, lane): starts on the fibres that it would not take
    words: Words

    @classmethod
    def of(cls, tables: PairTables) -> PairCounts:
        fabric, pairs, bands = tables.fabric, len(tables.routes), len(tables.widths)
        words, fibres = (fabric.slots + 63) // 64, int(fabric.fibres.max())

        def lanes(*shape: int) -> NDArray[np.int64]:
            return np.empty((*shape, LANES), dtype=np.int64)

        return cls(
            counted=np.zeros(tables.crossing.shape[1], dtype=np.uint64),
            affected=np.empty(pairs, dtype=np.int32),
            starts=lanes(pairs, bands, words),
            left=lanes(pairs, bands),
            value=lanes(pairs, bands),
            overlapped=lanes(words),
            fibre_starts=lanes(len(fabric.fibres) if fibres > 1 else 0, fibres, bands, words),
            spared=lanes(len(fabric.first), words),
            words=np.empty(words, dtype=np.uint64),
        )


def doubling_shifts(widths: Array) -> NDArray[np.int64]:
    """The shifts by which `word &= word >> shift` leaves the starts of runs of each width."""
    within_a_word = np.minimum(widths, 65)[:, None]
    covered = 1 << np.arange(int(within_a_word.max(initial=1) - 1).bit_length())[:, None]
    return np.asarray(np.clip(within_a_word - covered, 0, covered))


@inline
def start_counting(tables: PairTables, counts: PairCounts, free: Words) -> None:
    """Drop what was counted for the last request."""
    for index in range(len(counts.counted)):
        counts.counted[index] = ZERO
    for grid in range(len(counts.fibre_starts)):
        fibres = tables.fabric.fibres[grid]
        for fibre in range(fibres if fibres > 1 else 0):
            for band in range(len(tables.widths)):
                row = _fibre_row(counts, grid, fibre, band)
                _store_starts(tables, free[fibre, grid], band, counts.fibre_starts, row)


@inline
def _fibre_row(counts: PairCounts, grid: int, fibre: int, band: int) -> int:
    """The row of `fibre_starts` that holds the first word."""
    _, fibres, bands, words, _ = counts.fibre_starts.shape
    return int(((grid * fibres + fibre) * bands + band) * words)


@inline
def _store_starts(tables: PairTables, words: Words, band: int, out: Array, row: int) -> Lanes:
    """Write the starts of each width in these free slots, from `row` on. Returns their number."""
    steps, widths, count = tables.shifts.shape[1], load(tables.widths, band), fill(0)
    above = 0  # free slots that begin the words after this one
    for index in range(len(words) - 1, -1, -1):
        word = words[np.uint32(index)]
        starts = fill(word)
        for step in range(band * steps, (band + 1) * steps):
            starts = both(starts, shift_down(starts, load(tables.shifts, step)))
        top_run = bits_from(fill(64 - leading_zeros(~word)))
        too_high = bits_from(subtract(fill(65 + above), widths))
        starts = either(starts, without(top_run, too_high))
        store(out, row + index, starts)
        count = add(count, count_bits(starts))
        above = above + 64 if word == ALL else trailing_zeros(~word)
    return count


@inline
def _on_other_fibres(
    counts: PairCounts, fibres: int, grid: int, but: int, band: int, index: int
) -> Lanes:
    """One word of the starts that a grid has on any fibre but one."""
    starts = fill(0)
    for fibre in range(fibres):
        if fibre != but:
            row = _fibre_row(counts, grid, fibre, band) + index
            starts = either(starts, load(counts.fibre_starts, row))
    return starts


@inline
def _narrow_to_fibres(
    fabric: Fabric, counts: PairCounts, grids: Array, band: int, row: int
) -> Lanes:
    """Keep the starts that also fit the grids with several fibres. Returns their number."""
    count = fill(0)
    for index in range(len(counts.words)):
        starts = load(counts.starts, row + index)
        for grid in grids:
            if fabric.fibres[grid] > 1:
                starts = both(
                    starts, _on_other_fibres(counts, fabric.fibres[grid], grid, -1, band, index)
                )
        store(counts.starts, row + index, starts)
        count = add(count, count_bits(starts))
    return count


@inline
def _count(tables: PairTables, counts: PairCounts, free: Words, pair: int) -> None:
    fabric, words, bands = tables.fabric, len(counts.words), len(tables.widths)
    grids = fabric.grids[hops_of(fabric, tables.routes[np.uint32(pair)])]
    free_on_single_fibres(free, fabric.fibres, grids, fabric.slots, counts.words)
    for band in range(bands):
        row = pair * bands + band
        left = _store_starts(tables, counts.words, band, counts.starts, row * words)
        if len(free) > 1:
            left = _narrow_to_fibres(fabric, counts, grids, band, row * words)
        store(counts.left, row, left)
        store(counts.value, row, look_up(tables.value, left))


@inline
def count_affected(tables: PairTables, counts: PairCounts, free: Words, grids: Array) -> int:
    """List and count the pairs that share one of these grids. Returns how many there are."""
    found = 0
    for index in range(len(counts.counted)):
        touched = ZERO
        for hop in range(len(grids)):
            touched |= tables.crossing[np.uint32(grids[hop]), index]
        new = touched & ~counts.counted[index]
        counts.counted[index] |= touched
        while touched:
            counts.affected[np.uint32(found)] = 64 * index + trailing_zeros(touched)
            touched &= touched - ONE
            found += 1
        while new:
            _count(tables, counts, free, 64 * index + trailing_zeros(new))
            new &= new - ONE
    return found


@inline
def _spared(tables: PairTables, counts: PairCounts, grids: Array, pair: int, index: int) -> Lanes:
    """The starts that a pair keeps, because each link that it shares has another fibre for them."""
    spared = fill(-1)
    for hop in range(len(grids)):
        if tables.crossing[np.uint32(grids[hop]), pair >> 6] >> np.uint64(pair & 63) & ONE:
            spared = both(spared, load(counts.spared, hop * len(counts.words) + index))
    return spared


@inline
def loss(
    tables: PairTables,
    counts: PairCounts,
    pairs: Array,
    free: Words,
    grids: Array,
    slot: int,
    width: int,
    cap: int,
) -> int:
    """What a new lightpath would take from these counted pairs, or any sum from `cap` up."""
    words, bands, cost = len(counts.words), len(tables.widths), fill(0)
    for band in range(bands):
        first = subtract(fill(slot + 1), load(tables.widths, band))
        begin = max(slot + 1 - tables.widths[band, LANES - 1], 0) >> 6
        end = ((slot + width - 1) >> 6) + 1
        for index in range(begin, end):
            from_first = bits_from(subtract(first, fill(64 * index)))
            store(counts.overlapped, index, both(from_first, fill(span(index, 0, slot + width))))
        for hop in range(len(grids) if len(free) > 1 else 0):
            grid = grids[hop]
            fibres, taken = tables.fabric.fibres[grid], lowest_fibre(free, grid, slot, width)
            for index in range(begin, end):
                others = _on_other_fibres(counts, fibres, grid, taken, band, index)
                store(counts.spared, hop * words + index, others)
        for at in range(len(pairs)):
            row = pairs[at] * bands + band
            left = load(counts.left, row)
            for index in range(begin, end):
                lost = both(
                    load(counts.starts, row * words + index), load(counts.overlapped, index)
                )
                if len(free) > 1:
                    lost = without(lost, _spared(tables, counts, grids, pairs[at], index))
                left = subtract(left, count_bits(lost))
            drop = subtract(load(counts.value, row), look_up(tables.value, left))
            cost = add(cost, shift_down(multiply(drop, load(tables.weight, row)), fill(VALUE_BITS)))
            # The first pairs have the shortest routes and lose most, so they often settle it.
            if at & 3 == 3 and total(cost) >= cap:
                return cap
    return int(total(cost))
