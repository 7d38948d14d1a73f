"""Counts the ways to place future requests on each pair's best route.

A placement is a first slot from which a request of some width would fit. Widths come in bands of
eight lanes. A pair is counted only when a candidate would cost it something, and once a request.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from xrlcore.jit import inline
from xrlcore.policies.cost.pair_sets import PairSets, catch_up
from xrlcore.policies.cost.simd import (
    LANES,
    Lanes,
    add,
    both,
    count_bits,
    either,
    empty_lanes,
    fill,
    load,
    look_up,
    shift_down,
    store,
)
from xrlcore.sim.compiled.bitsets import ALL, ZERO, leading_zeros, short_loop, trailing_zeros
from xrlcore.sim.records import Array, Words

VALUE_BITS = 12  # after the binary point


class PairTables(NamedTuple):
    """The routes that future requests will want, and the value of a placement on each."""

    slots: int
    fibres: NDArray[np.int32]  # by grid
    start: NDArray[np.int32]  # pair p's route crosses `grids[start[p]:start[p + 1]]`
    grids: NDArray[np.int32]
    crossing: Words  # (grid, block, lane): the set of pairs whose route crosses it
    widths: NDArray[np.int64]  # (band, lane), ascending
    shifts: NDArray[np.int64]  # (band, step, lane): from `doubling_shifts`
    reaching: Words  # (band, slots, lane): from `reaching_bits`
    weight: Words  # (pair, band, lane)
    value: NDArray[np.int64]  # by their number: the value of placements at a weight of 1


class PairCounts(NamedTuple):
    """Scratch: the pairs' placements as the spectrum stands.

    Pairs take their places in the order in which they are counted, which keeps them in the cache.
    """

    sets: PairSets
    counted: Words  # the set of pairs counted so far
    place: NDArray[np.int32]  # by pair; the last entry is the next place
    starts: Words  # (place, band, word, lane): the placements, as bits
    totals: Words  # (place, band, 2, lane): their number, and their value
    fibre_starts: Words  # (grid, fibre, band, word, lane), for grids with several
    words: Words  # one pair's free slots, in whole blocks

    @classmethod
    def of(cls, tables: PairTables) -> PairCounts:
        pairs, bands, _ = tables.weight.shape
        words, fibres = (tables.slots + 63) // 64, int(tables.fibres.max())
        sets = PairSets.of(tables.crossing, tables.slots, 0)
        grids = len(tables.fibres) if fibres > 1 else 0
        return cls(
            sets,
            counted=np.empty(sets.affected.size, dtype=np.uint64),
            place=np.empty(pairs + 1, dtype=np.int32),
            starts=empty_lanes(pairs, bands, words),
            totals=empty_lanes(pairs, bands, 2),
            fibre_starts=empty_lanes(grids, fibres, bands, words),
            words=empty_lanes(sets.free.shape[1] // LANES).ravel(),
        )


def doubling_shifts(widths: Array) -> NDArray[np.int64]:
    """The shifts by which `word &= word >> shift` leaves the starts of runs of each width."""
    within_a_word = np.minimum(widths, 65)[:, None]
    covered = 1 << np.arange(int(within_a_word.max(initial=1) - 1).bit_length())[:, None]
    return np.asarray(np.clip(within_a_word - covered, 0, covered))


def reaching_bits(widths: Array) -> Words:
    """By the free slots that follow a word: its bits from which each width ends within them."""
    after = np.arange(widths.max())[:, None]
    count = np.clip(65 + after - widths[:, None], 0, 64).astype(np.uint64)
    return np.where(count > 0, ALL >> (np.uint64(64) - count) % np.uint64(64), ZERO)


@inline
def start_counting(tables: PairTables, counts: PairCounts, free: Words) -> None:
    """Take in the spectrum, and drop what was counted for the last request."""
    catch_up(counts.sets, free)
    for block in range(len(counts.sets.affected)):
        store(counts.counted, block, fill(0))
    counts.place[len(counts.place) - 1] = 0
    for grid in range(len(counts.fibre_starts)):
        fibres = tables.fibres[grid]
        for fibre in range(fibres if fibres > 1 else 0):
            for band in range(len(tables.widths)):
                row = _fibre_row(counts, grid, fibre, band)
                _store_starts(tables, free[fibre, grid], band, counts.fibre_starts, row)


@inline
def count_pair(tables: PairTables, counts: PairCounts, pair: int) -> None:
    """Give the pair a place, and write its placements there."""
    free, (_, bands, words, _) = counts.sets.free, counts.starts.shape
    place = counts.place[np.uint32(pair)] = counts.place[len(counts.place) - 1]
    counts.place[len(counts.place) - 1] += 1
    blocks = free.shape[1] // LANES
    grids = tables.grids[np.uint32(tables.start[pair]) : np.uint32(tables.start[pair + 1])]
    for block in range(blocks):
        common = fill(-1)
        for hop in range(len(grids)):
            short_loop()
            common = both(common, load(free, grids[hop] * blocks + block))
        store(counts.words, block, common)
    for band in range(bands):
        row = place * bands + band
        left = _store_starts(tables, counts.words[:words], band, counts.starts, row * words)
        if len(counts.fibre_starts):
            left = _narrow_to_fibres(tables, counts, grids, band, row * words)
        store(counts.totals, 2 * row, left)
        store(counts.totals, 2 * row + 1, look_up(tables.value, left))


@inline
def starts_on_fibres(
    counts: PairCounts, fibres: int, grid: int, but: int, band: int, index: int
) -> Lanes:
    """One word of the starts that a grid has on any fibre but one."""
    starts = fill(0)
    for fibre in range(fibres):
        short_loop()
        if fibre != but:
            row = _fibre_row(counts, grid, fibre, band) + index
            starts = either(starts, load(counts.fibre_starts, row))
    return starts


@inline
def _fibre_row(counts: PairCounts, grid: int, fibre: int, band: int) -> int:
    """The row of `fibre_starts` that holds the first word."""
    _, fibres, bands, words, _ = counts.fibre_starts.shape
    return int(((grid * fibres + fibre) * bands + band) * words)


@inline
def _store_starts(tables: PairTables, words: Words, band: int, out: Array, row: int) -> Lanes:
    """Write the starts of each width in these free slots, from `row` on. Returns their number."""
    steps, widest, count = tables.shifts.shape[1], tables.reaching.shape[1], fill(0)
    after = 0  # free slots that begin the words after this one
    for index in range(len(words) - 1, -1, -1):
        word = words[np.uint32(index)]
        starts = fill(word)
        for step in range(band * steps, (band + 1) * steps):
            short_loop()
            starts = both(starts, shift_down(starts, load(tables.shifts, step)))
        top_block = word if word == ALL else ~(ALL >> np.uint64(leading_zeros(~word)))
        reaching = load(tables.reaching, band * widest + min(after, widest - 1))
        starts = either(starts, both(fill(top_block), reaching))
        store(out, row + index, starts)
        count = add(count, count_bits(starts))
        after = after + 64 if word == ALL else trailing_zeros(~word)
    return count


@inline
def _narrow_to_fibres(
    tables: PairTables, counts: PairCounts, grids: Array, band: int, row: int
) -> Lanes:
    """Keep the starts that lie whole on one fibre of each grid. Returns their number."""
    count = fill(0)
    for index in range(counts.starts.shape[2]):
        starts = load(counts.starts, row + index)
        for grid in grids:
            fibres = tables.fibres[grid]
            if fibres > 1:
                starts = both(starts, starts_on_fibres(counts, fibres, grid, -1, band, index))
        store(counts.starts, row + index, starts)
        count = add(count, count_bits(starts))
    return count
