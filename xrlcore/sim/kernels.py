"""The simulator's rules: what a route needs, what a policy sees, and what a decision does."""

import math
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from xrlcore.jit import inline, kernel
from xrlcore.sim.departures import make_room, remove_first
from xrlcore.sim.records import (
    ACCEPTED,
    AVG_BLOCK,
    BIT_RATE,
    DECLINED,
    DST,
    FREE_BLOCK,
    FREE_PATH,
    INIT_INDEX,
    NO_ROOM,
    REQ_SLOTS,
    REQUEST_FEATURES,
    ROUTE_FEATURES,
    SRC,
    WRONG_ROUTE,
    Array,
    Fabric,
    Offer,
    State,
    Words,
)
from xrlcore.sim.spectrum import ALL, first_fit, free_totals, next_used, span

Decide = Callable[[Any, Fabric, Offer], tuple[int, int]]
"""An `@inline` function from (parameters, fabric, offer) to (action, first slot or FIRST_FIT)."""


@inline
def slots_needed(bit_rate: float, slot_gbps: float, guard: int) -> int:
    """Adjacent slots that a request needs, or 0 where no modulation reaches."""
    return math.ceil(bit_rate / slot_gbps) + guard if slot_gbps > 0 else 0


@inline
def route_spectrum(fabric: Fabric, free: Words, route: int, words: Words) -> None:
    """Fill `words` with the slots that are free on every link of the route."""
    begin, end = fabric.start[route], fabric.start[route + 1]
    for index in range(len(words)):
        word = ALL
        for hop in range(begin, end):
            word &= free[np.uint32(fabric.grids[np.uint32(hop)]), index]
        words[index] = word
    # Only a route whose links were all relaxed has no grid to clear the bits past the last slot.
    words[len(words) - 1] &= ALL >> np.uint64(-fabric.slots & 63)


@inline
def try_route(fabric: Fabric, offer: Offer, route: int) -> tuple[int, int]:
    """The first fit (or -1) and the slots needed. Leaves the route's spectrum in `offer.words`."""
    width = slots_needed(offer.bit_rate, fabric.slot_gbps[route], fabric.guard)
    route_spectrum(fabric, offer.free, route, offer.words)
    return first_fit(offer.words, width) if width else -1, width


@inline
def toggle(fabric: Fabric, free: Words, route: int, slot: int, width: int) -> None:
    """Take a lightpath's slots if they are free, or give them back if it holds them."""
    for index in range(slot >> 6, ((slot + width - 1) >> 6) + 1):
        bits = span(index, slot, width)
        for hop in range(fabric.start[route], fabric.start[route + 1]):
            free[np.uint32(fabric.grids[np.uint32(hop)]), index] ^= bits


@inline
def _arrive(fabric: Fabric, state: State, stream: int, request: Any, features: Array) -> Offer:
    free, heap = state.free[stream], state.lightpaths[stream]
    while state.active[stream] and heap[0]["end"] <= request["arrival"]:
        toggle(fabric, free, heap[0]["route"], heap[0]["slot"], heap[0]["width"])
        remove_first(heap, state.active[stream])
        state.active[stream] -= 1
    return _offer(state, stream, request, features)


@inline
def _offer(state: State, stream: int, request: Any, features: Array) -> Offer:
    src, dst, bit_rate, draw = request["src"], request["dst"], request["bit_rate"], request["draw"]
    return Offer(src, dst, bit_rate, draw, state.free[stream], features, state.words)


@inline
def _observe(fabric: Fabric, offer: Offer) -> None:
    features = offer.features
    features[BIT_RATE], features[SRC], features[DST] = offer.bit_rate, offer.src, offer.dst
    for x in range(fabric.k):
        slot, width, block, total, blocks = -1, 0, 0, 0, 0
        if x < fabric.size[offer.src, offer.dst]:
            slot, width = try_route(fabric, offer, fabric.first[offer.src, offer.dst] + x)
            total, blocks = free_totals(offer.words)
            if slot >= 0:
                block = next_used(offer.words, slot) - slot
        column = REQUEST_FEATURES + ROUTE_FEATURES * x
        features[column + INIT_INDEX] = slot
        features[column + REQ_SLOTS] = width
        features[column + FREE_BLOCK] = block
        features[column + FREE_PATH] = total
        features[column + AVG_BLOCK] = total / max(blocks, 1)


@inline
def _rejection(fabric: Fabric, offer: Offer, action: int) -> int:
    for x in range(fabric.size[offer.src, offer.dst]):
        if try_route(fabric, offer, fabric.first[offer.src, offer.dst] + x)[0] >= 0:
            return DECLINED if action == fabric.k else WRONG_ROUTE
    return NO_ROOM


@inline
def _judge(fabric: Fabric, offer: Offer, action: int, slot: int, decision: Any) -> None:
    """Record what "place on this route at this slot, or reject" comes to."""
    decision["action"] = action
    if 0 <= action < fabric.size[offer.src, offer.dst]:
        route = fabric.first[offer.src, offer.dst] + action
        lowest, width = try_route(fabric, offer, route)
        if lowest >= 0 and (slot < 0 or next_used(offer.words, slot) >= slot + width):
            decision["route"], decision["width"], decision["verdict"] = route, width, ACCEPTED
            decision["slot"] = lowest if slot < 0 else slot
            return
    decision["route"], decision["slot"], decision["width"] = -1, -1, 0
    decision["verdict"] = _rejection(fabric, offer, action)


@inline
def _provision(
    fabric: Fabric, state: State, stream: int, request: Any, number: int, decision: Any
) -> None:
    if decision["verdict"] != ACCEPTED:
        return
    route, slot, width = decision["route"], decision["slot"], decision["width"]
    toggle(fabric, state.free[stream], route, slot, width)
    heap, end = state.lightpaths[stream], request["arrival"] + request["holding"]
    lightpath = heap[make_room(heap, state.active[stream], end)]
    lightpath["end"], lightpath["request"], lightpath["bit_rate"] = end, number, request["bit_rate"]
    lightpath["route"], lightpath["slot"], lightpath["width"] = route, slot, width
    state.active[stream] += 1


@cache
def policy_loop(decide: Decide) -> Callable[..., None]:
    """The kernel that runs whole streams with `decide` compiled into it."""

    def loop(
        parameters: Any,
        fabric: Fabric,
        observed: Fabric,
        observes: bool,
        state: State,
        number: int,
        requests: Array,
        decisions: Array,
        features: Array,
    ) -> None:
        for stream in range(len(requests)):
            for at in range(requests.shape[1]):
                request, decision = requests[stream, at], decisions[stream, at]
                # A buffer of one row is scratch: nobody asked to keep the features.
                row = features[stream, min(at, features.shape[1] - 1)]
                offer = _arrive(fabric, state, stream, request, row)
                if observes:
                    _observe(observed, offer)
                action, slot = decide(parameters, fabric, offer)
                _judge(fabric, offer, action, slot, decision)
                _provision(fabric, state, stream, request, number + at, decision)

    # Cached kernels are linked by name, so each policy's loop needs its own.
    loop.__qualname__ = f"loop.{decide.__module__}.{decide.__name__}"
    return kernel(loop)


@kernel
def step(
    fabric: Fabric,
    state: State,
    number: int,
    requests: Array,
    at: int,
    choices: Array,
    decisions: Array,
    features: Array,
) -> None:
    """Apply each stream's (action, slot) to request `at`, then observe the request after it.

    The first half is skipped when `at` is -1, and the second when `at` is the last request.
    """
    for stream in range(len(requests)):
        if at >= 0:
            request, decision = requests[stream, at], decisions[stream]
            offer = _offer(state, stream, request, features[stream])
            _judge(fabric, offer, choices[stream, 0], choices[stream, 1], decision)
            _provision(fabric, state, stream, request, number, decision)
        if at + 1 < requests.shape[1]:
            following = requests[stream, at + 1]
            _observe(fabric, _arrive(fabric, state, stream, following, features[stream]))


@kernel
def observe(fabric: Fabric, state: State, requests: Array, features: Array) -> None:
    """Each stream's observation over any list of routes, with no time passing."""
    for stream in range(len(requests)):
        _observe(fabric, _offer(state, stream, requests[stream], features[stream]))
