"""The simulator's rules: what a route needs, what a policy sees, and what a decision does."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from xrlcore.jit import inline, kernel
from xrlcore.sim.compiled.bitsets import free_totals, leading_zeros, short_loop, span
from xrlcore.sim.compiled.departures import make_room, remove_first
from xrlcore.sim.compiled.fit import (
    find_room,
    free_on_any_fibre,
    last_start,
    lowest_fibre,
    narrowest_mode,
)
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
    Decide,
    Fabric,
    Offer,
    State,
    Words,
)


@inline
def hops_of(fabric: Fabric, route: int) -> slice:
    """Where a route lies in `fabric.grids`. A block of a kernel cannot return the array itself."""
    return slice(np.uint32(fabric.start[route]), np.uint32(fabric.start[route + 1]))


@inline
def route_width(fabric: Fabric, route: int, bit_rate: float) -> int:
    """Adjacent slots that a request needs, or 0 where it is out of reach."""
    modes = fabric.modes[np.uint32(fabric.mode_set[route])]
    return narrowest_mode(modes, bit_rate, fabric.guard)[1]


@inline
def try_route(fabric: Fabric, offer: Offer, route: int) -> tuple[int, int]:
    """The first fit (or -1) and the slots needed. Leaves the route's room in `offer.words`."""
    width, grids = route_width(fabric, route, offer.bit_rate), fabric.grids[hops_of(fabric, route)]
    lowest = find_room(offer.free, fabric.fibres, grids, fabric.slots, width, offer.words)
    return lowest if width else -1, width


@inline
def _fibre_bits(fabric: Fabric, grid: Any) -> int:
    return 64 - leading_zeros(np.uint64(fabric.fibres[grid] - 1))


@inline
def _choose_fibres(fabric: Fabric, free: Words, route: int, slot: int, width: int) -> int:
    """A new lightpath's `fibres` field."""
    fibres = shift = 0
    if len(free) > 1:
        for grid in fabric.grids[hops_of(fabric, route)]:
            fibres |= lowest_fibre(free, grid, slot, width) << shift
            shift += _fibre_bits(fabric, grid)
    return fibres


@inline
def _toggle(fabric: Fabric, free: Words, lightpath: Any) -> None:
    """Take a lightpath's slots if they are free, or give them back if it holds them."""
    slot, width = lightpath["slot"], lightpath["width"]
    grids = fabric.grids[hops_of(fabric, lightpath["route"])]
    for index in range(slot >> 6, ((slot + width - 1) >> 6) + 1):
        bits, fibres = span(index, slot, width), lightpath["fibres"]
        for hop in range(len(grids)):
            short_loop()
            grid, fibre = np.uint32(grids[hop]), 0
            if fibres:
                size = _fibre_bits(fabric, grid)
                fibre, fibres = fibres & ((1 << size) - 1), fibres >> size
            free[np.uint32(fibre), grid, np.uint32(index)] ^= bits


@inline
def _release_ended(fabric: Fabric, state: State, stream: int, now: float) -> None:
    free, heap = state.free[stream], state.lightpaths[stream]
    while state.active[stream] and heap[0]["end"] <= now:
        _toggle(fabric, free, heap[0])
        remove_first(heap, state.active[stream])
        state.active[stream] -= 1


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
            route = fabric.first[offer.src, offer.dst] + x
            slot, width = try_route(fabric, offer, route)
            if slot >= 0:
                block = last_start(offer.free, offer.words, slot, width) - slot + width
            if len(offer.free) > 1:  # otherwise the route's room is already its free slots
                free_on_any_fibre(
                    offer.free, fabric.grids[hops_of(fabric, route)], fabric.slots, offer.words
                )
            total, blocks = free_totals(offer.words)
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
        if lowest >= 0 and (slot < 0 or last_start(offer.free, offer.words, slot, width) >= slot):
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
    heap, end = state.lightpaths[stream], request["arrival"] + request["holding"]
    lightpath = heap[make_room(heap, state.active[stream], end)]
    lightpath["end"], lightpath["request"], lightpath["bit_rate"] = end, number, request["bit_rate"]
    lightpath["route"], lightpath["slot"], lightpath["width"] = route, slot, width
    lightpath["fibres"] = _choose_fibres(fabric, state.free[stream], route, slot, width)
    _toggle(fabric, state.free[stream], lightpath)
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
                _release_ended(fabric, state, stream, request["arrival"])
                offer = _offer(state, stream, request, row)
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
            _release_ended(fabric, state, stream, following["arrival"])
            _observe(fabric, _offer(state, stream, following, features[stream]))


@kernel
def arrive(fabric: Fabric, state: State, requests: Array) -> None:
    """Let each stream's time run on to the arrival of its request."""
    for stream in range(len(requests)):
        _release_ended(fabric, state, stream, requests[stream]["arrival"])


@kernel
def toggle(fabric: Fabric, free: Words, lightpaths: Array) -> None:
    """Light these LIGHTPATH records, or release them if they are lit."""
    for at in range(len(lightpaths)):
        _toggle(fabric, free, lightpaths[at])


@kernel
def observe(fabric: Fabric, state: State, requests: Array, features: Array) -> None:
    """Each stream's observation over any list of routes, with no time passing."""
    for stream in range(len(requests)):
        _observe(fabric, _offer(state, stream, requests[stream], features[stream]))
