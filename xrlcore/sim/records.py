"""The records and arrays that Python and the kernels share."""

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
        ("request", "i8"),
        ("bit_rate", "f8"),
        ("route", "i4"),
        ("slot", "i2"),
        ("width", "i2"),
    ]
)


class Fabric(NamedTuple):
    """A network and its candidate routes, as kernels see them.

    A grid is one spectrum: a link's, or one direction's. Candidate x from s to d is route
    `first[s, d] + x`, for x below `size[s, d]`, and crosses `grids[start[r]:start[r + 1]]`.
    """

    slots: int
    guard: int
    k: int
    first: NDArray[np.int32]
    size: NDArray[np.int32]
    start: NDArray[np.int32]
    grids: NDArray[np.int32]
    hops: NDArray[np.int32]
    slot_gbps: NDArray[np.float64]  # 0 for a route that is out of reach


class State(NamedTuple):
    """Everything that changes, for several independent streams."""

    free: Words  # (stream, grid, word)
    lightpaths: Array  # (stream, place): a heap of LIGHTPATH by end time
    active: NDArray[np.int64]  # (stream,): size of the heap
    words: Words  # scratch for one route's spectrum


class Offer(NamedTuple):
    """All that a policy may see. It holds no holding time and no future request."""

    src: int
    dst: int
    bit_rate: float
    draw: float
    free: Words  # (grid, word)
    features: NDArray[np.float32]  # filled only for a policy that observes
    words: Words  # scratch
