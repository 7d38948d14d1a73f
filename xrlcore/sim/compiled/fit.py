"""How wide a request is on a route, and where it fits. Nothing else decides either.

`free` is a network's spectrum as (fibre, grid, word). A fibre that a link lacks has no free slot.
A start is a first slot from which a lightpath would fit.
"""

import math
from typing import Any

import numpy as np

from xrlcore.jit import inline
from xrlcore.sim.compiled.bitsets import (
    ALL,
    ZERO,
    first_fit,
    next_free,
    next_used,
    run_starts,
    short_loop,
)
from xrlcore.sim.records import Array, Words

_MANY_WORDS = 16  # a longer spectrum is quicker to take link by link, in vector instructions


@inline
def narrowest_mode(modes: Any, bit_rate: float, guard: int) -> tuple[int, int]:
    """The position of the best of these modes, and the slots that the request then needs.

    A mode is the Gb/s and the slots of one carrier; a row of zeros ends the list. The narrowest
    total wins, then fewer carriers, then the earlier mode. With no mode, the answer is (-1, 0).
    """
    best, narrowest, fewest = -1, 0, 0
    for index in range(len(modes)):
        if modes[index][0] == 0:
            break
        carriers = math.ceil(bit_rate / modes[index][0])
        slots = carriers * int(modes[index][1]) + guard
        if best < 0 or slots < narrowest or (slots == narrowest and carriers < fewest):
            best, narrowest, fewest = index, slots, carriers
    return best, narrowest


@inline
def find_room(free: Words, fibres: Array, grids: Array, slots: int, width: int, room: Words) -> int:
    """The lowest start from which each of these grids has one fibre with `width` slots, or -1.

    `room` is filled for `last_start` and `next_start`. Where every link has one fibre, it holds
    the slots that are free all along, which is quickest. Otherwise it holds the starts.
    """
    free_on_single_fibres(free, fibres, grids, slots, room)
    if len(free) == 1:
        return first_fit(room, width)
    keep_starts(room, width)
    for hop in range(len(grids)):
        grid = np.uint32(grids[hop])
        if fibres[grid] == 1:
            continue
        for index in range(len(room)):
            if room[index]:
                starts = ZERO
                for fibre in range(fibres[grid]):
                    starts |= run_starts(free[fibre, grid], index, width)
                room[index] &= starts
    return first_fit(room, 1)


@inline
def last_start(free: Words, room: Words, slot: int, width: int) -> int:
    """The last of the starts that follow `slot` without a break. Less than it, if it is none."""
    return next_used(room, slot) - (width if len(free) == 1 else 1)


@inline
def next_start(free: Words, room: Words, last: int, width: int) -> int:
    """The first start after a run of starts that ends with `last`, or -1."""
    end = next_used(room, last)
    while True:
        slot = next_free(room, end)
        end = next_used(room, slot)
        if end == slot:
            return -1
        if len(free) > 1 or end - slot >= width:
            return slot


@inline
def lowest_fibre(free: Words, grid: int, slot: int, width: int) -> int:
    """The fibre that a lightpath takes on a grid where it fits."""
    for fibre in range(len(free) - 1):
        if next_used(free[fibre, grid], slot) >= slot + width:
            return fibre
    return len(free) - 1


@inline
def keep_starts(words: Words, width: int) -> None:
    """Turn free slots into starts."""
    for index in range(len(words)):
        words[index] = run_starts(words, index, width)


@inline
def free_on_single_fibres(
    free: Words, fibres: Array, grids: Array, slots: int, words: Words
) -> None:
    """Fill `words` with the slots that are free on all those of the grids that have one fibre."""
    if len(words) > _MANY_WORDS and len(free) == 1 and len(grids):
        for hop in range(len(grids)):
            row = free[0, np.uint32(grids[hop])]
            for index in range(len(words)):
                words[index] = row[index] & words[index] if hop else row[index]
        return
    for index in range(len(words)):
        word = ALL
        for hop in range(len(grids)):
            short_loop()
            grid = np.uint32(grids[hop])
            if len(free) == 1 or fibres[grid] == 1:
                word &= free[0, grid, index]
        words[index] = word
    # With no such grid, nothing has cleared the bits past the last slot.
    words[len(words) - 1] &= ALL >> np.uint64(-slots & 63)


@inline
def free_on_any_fibre(free: Words, grids: Array, slots: int, words: Words) -> None:
    """Fill `words` with the slots that each of these grids has free on some fibre."""
    for index in range(len(words)):
        word = ALL
        for hop in range(len(grids)):
            somewhere = ZERO
            for fibre in range(len(free)):
                short_loop()
                somewhere |= free[fibre, np.uint32(grids[hop]), index]
            word &= somewhere
        words[index] = word
    words[len(words) - 1] &= ALL >> np.uint64(-slots & 63)
