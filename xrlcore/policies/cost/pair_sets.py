"""Sets of node pairs, a bit each: those that cross a route, and those that have a slot free."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from xrlcore.jit import inline
from xrlcore.policies.cost.simd import LANES, Lanes, either, fill, load, store, without, zero_lanes
from xrlcore.sim.compiled.bitsets import ONE, ZERO, short_loop, trailing_zeros
from xrlcore.sim.records import Array, Words


def in_blocks(words: Array) -> Array:
    """(row, word) as (row, block, lane), filled up with zeros."""
    blocks = max(-(-words.shape[1] // LANES), 1)
    padded = zero_lanes(len(words), blocks)
    padded.reshape(len(words), blocks * LANES)[:, : words.shape[1]] = words
    return padded


class PairSets(NamedTuple):
    """Scratch that follows the spectrum from request to request. A set is (block, lane) words."""

    crossing: Words  # by grid: the pairs whose best route crosses it
    free: Words  # (grid, word), in whole blocks: the slots free on some fibre, as last seen
    free_for: Words  # (block, slot, lane): the pairs that have this slot free all along
    affected: Words  # the pairs that share a grid with the route in hand
    used: NDArray[np.int32]  # the grids on which the slot in hand is used

    @classmethod
    def of(cls, crossing: Words, slots: int, widest: int) -> PairSets:
        """`free_for` runs on for `widest` slots past the last, which are free for no pair."""
        grids, blocks, _ = crossing.shape
        return cls(
            crossing,
            free=zero_lanes(grids, -(-slots // (64 * LANES))).reshape(grids, -1),
            free_for=zero_lanes(blocks, slots + widest),
            affected=zero_lanes(blocks),
            used=np.empty(grids, dtype=np.int32),
        )


@inline
def _crossing_any(sets: PairSets, grids: Array, block: int) -> Lanes:
    pairs = fill(0)
    for hop in range(len(grids)):
        short_loop()
        pairs = either(pairs, load(sets.crossing, grids[hop] * len(sets.affected) + block))
    return pairs


@inline
def free_for(sets: PairSets, block: int, slot: int) -> Lanes:
    return load(sets.free_for, block * sets.free_for.shape[1] + slot)


@inline
def mark_affected(sets: PairSets, grids: Array) -> None:
    for block in range(len(sets.affected)):
        store(sets.affected, block, _crossing_any(sets, grids, block))


@inline
def catch_up(sets: PairSets, free: Words) -> None:
    """Bring the sets up to date. Only a few slots change from one request to the next."""
    fibres, grids, words = free.shape
    for index in range(words):
        changed = ZERO
        for grid in range(grids):
            short_loop()
            word = free[0, grid, index]
            for fibre in range(1, fibres):
                short_loop()
                word |= free[fibre, grid, index]
            changed |= word ^ sets.free[grid, index]
            sets.free[grid, index] = word
        while changed:
            bit, count = trailing_zeros(changed), 0
            changed &= changed - ONE
            for grid in range(grids):
                sets.used[np.uint32(count)] = grid
                count += (sets.free[grid, index] >> np.uint64(bit)) & ONE == ZERO
            for block in range(len(sets.affected)):
                blocked = _crossing_any(sets, sets.used[:count], block)
                row = block * sets.free_for.shape[1] + 64 * index + bit
                store(sets.free_for, row, without(fill(-1), blocked))
