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
from xrlcore.sim.kernels import route_spectrum
from xrlcore.sim.records import Array, Fabric, Words
from xrlcore.sim.spectrum import ALL, ONE, ZERO, leading_zeros, span, trailing_zeros

VALUE_BITS = 12  # after the binary point


class Watch(NamedTuple):
    """The routes that future requests will want, and what a placement on each is worth."""

    fabric: Fabric
    routes: NDArray[np.int32]  # by pair
    crossing: Words  # by grid: the set of pairs whose route crosses it
    widths: NDArray[np.int64]  # (band, lane), ascending
    shifts: NDArray[np.int64]  # (band, step, lane): from `doubling_shifts`
    weight: NDArray[np.int64]  # (pair, band, lane)
    value: NDArray[np.int64]  # by their number: what placements are worth at a weight of 1


class Survey(NamedTuple):
    """Scratch: what is known about the pairs as the spectrum stands."""

    known: Words  # the set of pairs counted so far
    members: NDArray[np.int32]  # the pairs that share a grid with the route in hand
    starts: NDArray[np.int64]  # (pair, band, word, lane): their placements, as bits
    left: NDArray[np.int64]  # (pair, band, lane): how many there are
    value: NDArray[np.int64]  # (pair, band, lane): what they are worth
    spoilt: NDArray[np.int64]  # (word, lane): the starts that a new lightpath would overlap
    words: Words

    @classmethod
    def of(cls, watch: Watch) -> Survey:
        pairs, bands, words = len(watch.routes), len(watch.widths), (watch.fabric.slots + 63) // 64
        return cls(
            np.zeros(watch.crossing.shape[1], dtype=np.uint64),
            np.empty(pairs, dtype=np.int32),
            np.empty((pairs, bands, words, LANES), dtype=np.int64),
            np.empty((pairs, bands, LANES), dtype=np.int64),
            np.empty((pairs, bands, LANES), dtype=np.int64),
            np.empty((words, LANES), dtype=np.int64),
            np.empty(words, dtype=np.uint64),
        )


def doubling_shifts(widths: Array) -> NDArray[np.int64]:
    """The shifts by which `word &= word >> shift` leaves the starts of runs of each width."""
    within_a_word = np.minimum(widths, 65)[:, None]
    covered = 1 << np.arange(int(within_a_word.max(initial=1) - 1).bit_length())[:, None]
    return np.asarray(np.clip(within_a_word - covered, 0, covered))


@inline
def forget(survey: Survey) -> None:
    for index in range(len(survey.known)):
        survey.known[index] = ZERO


@inline
def _count(watch: Watch, survey: Survey, free: Words, pair: int) -> None:
    words, bands, steps = len(survey.words), len(watch.widths), watch.shifts.shape[1]
    route_spectrum(watch.fabric, free, watch.routes[np.uint32(pair)], survey.words)
    for band in range(bands):
        row, widths, left = pair * bands + band, load(watch.widths, band), fill(0)
        above = 0  # free slots that begin the words after this one
        for index in range(words - 1, -1, -1):
            word = survey.words[np.uint32(index)]
            starts = fill(word)
            for step in range(band * steps, (band + 1) * steps):
                starts = both(starts, shift_down(starts, load(watch.shifts, step)))
            top_run = bits_from(fill(64 - leading_zeros(~word)))
            too_high = bits_from(subtract(fill(65 + above), widths))
            starts = either(starts, without(top_run, too_high))
            store(survey.starts, row * words + index, starts)
            left = add(left, count_bits(starts))
            above = above + 64 if word == ALL else trailing_zeros(~word)
        store(survey.left, row, left)
        store(survey.value, row, look_up(watch.value, left))


@inline
def survey_route(watch: Watch, survey: Survey, free: Words, grids: Array) -> int:
    """List and count the pairs that share one of these grids. Returns how many there are."""
    found = 0
    for index in range(len(survey.known)):
        touched = ZERO
        for hop in range(len(grids)):
            touched |= watch.crossing[np.uint32(grids[hop]), index]
        new = touched & ~survey.known[index]
        survey.known[index] |= touched
        while touched:
            survey.members[np.uint32(found)] = 64 * index + trailing_zeros(touched)
            touched &= touched - ONE
            found += 1
        while new:
            _count(watch, survey, free, 64 * index + trailing_zeros(new))
            new &= new - ONE
    return found


@inline
def loss(watch: Watch, survey: Survey, members: Array, slot: int, width: int, cap: int) -> int:
    """What a new lightpath would take from these surveyed pairs, or any sum from `cap` up."""
    words, bands, cost = len(survey.words), len(watch.widths), fill(0)
    for band in range(bands):
        first = subtract(fill(slot + 1), load(watch.widths, band))
        begin = max(slot + 1 - watch.widths[band, LANES - 1], 0) >> 6
        end = ((slot + width - 1) >> 6) + 1
        for index in range(begin, end):
            from_first = bits_from(subtract(first, fill(64 * index)))
            store(survey.spoilt, index, both(from_first, fill(span(index, 0, slot + width))))
        for member in range(len(members)):
            row = members[member] * bands + band
            left = load(survey.left, row)
            for index in range(begin, end):
                lost = both(load(survey.starts, row * words + index), load(survey.spoilt, index))
                left = subtract(left, count_bits(lost))
            drop = subtract(load(survey.value, row), look_up(watch.value, left))
            cost = add(cost, shift_down(multiply(drop, load(watch.weight, row)), fill(VALUE_BITS)))
            # The first pairs have the shortest routes and lose most, so they often settle it.
            if member & 3 == 3 and total(cost) >= cap:
                return cap
    return int(total(cost))
