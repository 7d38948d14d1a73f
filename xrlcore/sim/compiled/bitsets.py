"""Spectra as bitsets. Bits past the last slot are never set, so every free block ends."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic
from numpy.typing import NDArray

from xrlcore.jit import inline
from xrlcore.sim.records import Words

ZERO, ONE, ALL = np.uint64(0), np.uint64(1), np.uint64(2**64 - 1)


@intrinsic
def popcount(typing_context: Any, word: Any) -> Any:
    return types.int64(types.uint64), lambda context, builder, sig, args: builder.ctpop(args[0])


@intrinsic
def trailing_zeros(typing_context: Any, word: Any) -> Any:
    def generate(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        return builder.cttz(args[0], context.get_constant(types.boolean, False))

    return types.int64(types.uint64), generate


@intrinsic
def leading_zeros(typing_context: Any, word: Any) -> Any:
    def generate(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        return builder.ctlz(args[0], context.get_constant(types.boolean, False))

    return types.int64(types.uint64), generate


@intrinsic
def short_loop(typing_context: Any) -> Any:
    """Called in a loop of a few turns, to keep LLVM from vectorising and unrolling it.

    That would cost more to set up than it saves. The call itself compiles to nothing.
    """

    def generate(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        nothing = builder.asm(ir.FunctionType(ir.VoidType(), []), "", "", [], side_effect=True)
        nothing.attributes.add("convergent")

    return types.void(), generate


@inline
def _starts_within(word: np.uint64, width: int) -> np.uint64:
    """The bits that start `width` set bits, which must be at most 64."""
    covered = 1
    while covered < width:
        shift = min(covered, width - covered)
        word &= word >> np.uint64(shift)
        covered += shift
    return word


@inline
def first_fit(words: Words, width: int) -> int:
    """The lowest slot that starts `width` free slots, or -1."""
    carried = 0  # free slots that end the words before this one
    for index in range(len(words)):
        word = words[index]
        if carried + trailing_zeros(~word) >= width:
            return 64 * index - carried
        if width < 64:
            starts = _starts_within(word, width)
            if starts:
                return 64 * index + trailing_zeros(starts)
        carried = carried + 64 if word == ALL else leading_zeros(~word)
    return -1


@inline
def _next_set(words: Words, slot: int, flip: np.uint64) -> int:
    wanted = ALL << np.uint64(slot & 63)
    for index in range(slot >> 6, len(words)):
        word = (words[index] ^ flip) & wanted
        if word:
            return 64 * index + trailing_zeros(word)
        wanted = ALL
    return 64 * len(words)


@inline
def next_free(words: Words, slot: int) -> int:
    """The first free slot from `slot` on, or 64 x the number of words."""
    return _next_set(words, slot, ZERO)


@inline
def next_used(words: Words, slot: int) -> int:
    """The first slot from `slot` on that is not free: the end of the block that holds it."""
    return _next_set(words, slot, ALL)


@inline
def free_totals(words: Words) -> tuple[int, int]:
    """The number of free slots, and of the blocks that they form."""
    slots = blocks = 0
    carry = ZERO
    for index in range(len(words)):
        short_loop()
        word = words[index]
        slots += popcount(word)
        blocks += popcount(word & ~((word << ONE) | carry))
        carry = word >> np.uint64(63)
    return slots, blocks


@inline
def span(index: int, slot: int, width: int) -> np.uint64:
    """The bits of word `index` that the slots from `slot` on cover. They must overlap."""
    low = max(slot - 64 * index, 0)
    high = min(slot + width - 64 * index, 64)
    return (ALL >> np.uint64(64 - high + low)) << np.uint64(low)


@inline
def run_starts(words: Words, index: int, width: int) -> np.uint64:
    """The slots of word `index` that start `width` free slots. It reads no earlier word."""
    word = words[index]
    starts = _starts_within(word, width) if width <= 64 else ZERO
    if word >> np.uint64(63):  # the top block may go on in the next words
        first = 64 - leading_zeros(~word)
        last = next_used(words, 64 * index + 64) - width - 64 * index
        if last >= first:
            starts |= span(0, first, last + 1 - first)
    return starts


def pack(free: NDArray[np.bool_]) -> Words:
    """Words from booleans, along the last axis."""
    padding = [(0, 0)] * (free.ndim - 1) + [(0, -free.shape[-1] % 64)]
    return np.packbits(np.pad(free, padding), axis=-1, bitorder="little").view(np.uint64)


def unpack(words: Words, slots: int) -> NDArray[np.bool_]:
    """Booleans from words, along the last axis."""
    return np.unpackbits(words.view(np.uint8), axis=-1, count=slots, bitorder="little").view(bool)


def free_blocks(free: NDArray[np.bool_]) -> list[tuple[int, int]]:
    """The first slot and size of each run of free slots."""
    edges = np.flatnonzero(np.diff(free, prepend=False, append=False)).tolist()
    return [(start, end - start) for start, end in zip(edges[::2], edges[1::2], strict=True)]
