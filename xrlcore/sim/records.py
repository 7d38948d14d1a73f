"""The records and arrays that Python and the kernels share."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Words = NDArray[np.uint64]
"""A spectrum, 64 slots to a word, lowest slot in the lowest bit. A set bit is a free slot."""

VERDICTS = ("accepted", "no_room", "wrong_route", "declined")
ACCEPTED, NO_ROOM, WRONG_ROUTE, DECLINED = range(4)

# Columns of an observation: the request's, then each route's in turn.
BIT_RATE, SRC, DST = range(3)
REQUEST_FEATURES = 3
INIT_INDEX, REQ_SLOTS, FREE_BLOCK, FREE_PATH, AVG_BLOCK = range(5)
ROUTE_FEATURES = 5

FIRST_FIT = -1
"""In place of a slot: take the lowest one that fits."""

REQUEST = np.dtype(
    [
        ("arrival", "f8"),
        ("holding", "f8"),
        ("bit_rate", "f8"),
        ("src", "i2"),
        ("dst", "i2"),
        ("draw", "f4"),  # uniform in [0, 1) and fixed by (seed, request), for random policies
    ]
)
DECISION = np.dtype(
    [
        ("route", "i4"),  # position in the route table; -1, like `slot`, when rejected
        ("slot", "i2"),
        ("width", "i2"),
        ("action", "i2"),
        ("verdict", "i2"),
    ]
)
LIGHTPATH = np.dtype(
    [
        ("end", "f8"),
        ("request", "i8"),  # its identity: the request that placed it, or -1 - its inventory row
        ("bit_rate", "f8"),
        ("route", "i4"),  # position in the network's table of paths
        ("slot", "i2"),
        ("width", "i2"),
        ("fibres", "i8"),  # hop by hop from the lowest bit, in as few bits as each link needs
    ]
)
FIBRE_BITS = 63


class Fabric(NamedTuple):
    """A network and its candidate routes, as kernels see them.

    A grid is a link, or one direction of it if each has its own spectrum. It has `fibres` fibres.
    Candidate x from s to d is route r = `first[s, d] + x`, for x below `size[s, d]`, and crosses
    `grids[start[r]:start[r + 1]]`.
    """

    slots: int
    guard: int
    k: int
    first: NDArray[np.int32]
    size: NDArray[np.int32]
    start: NDArray[np.int32]
    grids: NDArray[np.int32]
    hops: NDArray[np.int32]
    mode_set: NDArray[np.int32]  # by route: the row of `modes` that serves it
    modes: NDArray[np.float64]  # (set, mode, 2): a carrier's Gb/s and slots, padded with zeros
    fibres: NDArray[np.int32]  # by grid


class State(NamedTuple):
    """Everything that changes, for several independent streams."""

    free: Words  # (stream, fibre, grid, word)
    lightpaths: Array  # (stream, place): a heap of LIGHTPATH by end time
    active: NDArray[np.int64]  # (stream,): size of the heap
    words: Words  # scratch for one route's spectrum


class Offer(NamedTuple):
    """All that a policy may see. It holds no holding time and no future request."""

    src: int
    dst: int
    bit_rate: float
    draw: float
    free: Words  # (fibre, grid, word)
    features: NDArray[np.float32]  # filled only for a policy that observes
    words: Words  # scratch


Decide = Callable[[Any, Fabric, Offer], tuple[int, int]]
"""An `@inline` function from (parameters, fabric, offer) to (action, first slot or FIRST_FIT)."""
