"""Questions about a network's spectrum, answered by the simulator's own test of what fits."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from xrlcore.jit import kernel
from xrlcore.sim.compiled.bitsets import span, unpack
from xrlcore.sim.compiled.fit import find_room, keep_starts, lowest_fibre
from xrlcore.sim.compiled.kernels import hops_of, route_width
from xrlcore.sim.lightpaths import Lightpath
from xrlcore.sim.network import Network
from xrlcore.sim.records import Array, Fabric, Words
from xrlcore.sim.route import Route


class Spectrum:
    """What is free at one instant. It never changes: each what-if returns another.

    Get one from `Simulator.spectrum`. A route may be any path, from `Network.along`. A start is a
    first slot from which a lightpath would fit. A width of 0 is out of reach, and never fits.
    """

    def __init__(self, network: Network, words: Words) -> None:
        self.network, self.words = network, words  # (fibre, grid, word)

    @cached_property
    def free(self) -> NDArray[np.bool_]:
        """(fibre, grid, slot). Nothing is free on a fibre that a link lacks."""
        return unpack(self.words, self.network.slots)

    @cached_property
    def use(self) -> Array:
        """By grid: the share of its slots, over all fibres, that is lit, reserved or cut."""
        return np.asarray(
            1 - self.free.sum(axis=(0, 2)) / (self.network.fibres * self.network.slots)
        )

    def first_fit(self, route: Route, width: int) -> int:
        """The lowest start, or -1."""
        return self._find(route.grid_array, width)[0]

    def fits(self, route: Route, bit_rate: float) -> bool:
        return self.first_fit(route, route.slots_needed(bit_rate)) >= 0

    def starts(self, route: Route, width: int) -> NDArray[np.bool_]:
        """By slot: whether it is a start on the whole route."""
        return unpack(self._find(route.grid_array, width)[1], self.network.slots)

    def starts_by_grid(self, grids: Iterable[int], width: int) -> NDArray[np.bool_]:
        """(grid, slot): the starts on each grid alone. Those of a path are common to its grids."""
        singles = np.fromiter(grids, dtype=np.int32)[:, None]
        starts = np.zeros((len(singles), self.words.shape[-1]), dtype=np.uint64)
        for at, single in enumerate(singles):
            starts[at] = self._find(single, width)[1]
        return unpack(starts, self.network.slots)

    def widest(self, route: Route) -> int:
        """The slots of the widest lightpath that fits."""
        fabric, room = self.network.fabric, np.empty_like(self.words[0, 0])
        return _widest(self.words, fabric.fibres, route.grid_array, fabric.slots, room)

    def count_fitting(self, sources: Array, targets: Array, rates: Array) -> Array:
        """For each pair, how many of these rising rates fit on one of its candidate routes."""
        fitting, room = np.empty_like(sources), np.empty_like(self.words[0, 0])
        _count_fitting(self.network.fabric, self.words, sources, targets, rates, room, fitting)
        return fitting

    def fibres_for(self, route: Route, slot: int, width: int) -> tuple[int, ...]:
        """The fibre that a lightpath from this start would take on each hop."""
        if not (0 <= slot < self.network.slots and self.starts(route, width)[slot]):
            raise ValueError(f"{width} slots from {slot} do not fit on {route}")
        fibres = np.empty_like(route.grid_array)
        _lowest_fibres(self.words, route.grid_array, slot, width, fibres)
        return tuple(fibres.tolist())

    def taking(self, route: Route, slot: int, width: int) -> Spectrum:
        """With one more lightpath, which must fit."""
        words, fibres = self.words.copy(), np.array(self.fibres_for(route, slot, width), np.int32)
        _mark(words, route.grid_array, fibres, slot, width, False)
        return Spectrum(self.network, words)

    def without(self, lightpaths: Iterable[Lightpath]) -> Spectrum:
        """With these lightpaths released."""
        words = self.words.copy()
        for lightpath in lightpaths:
            grids, fibres = lightpath.route.grid_array, np.array(lightpath.fibres, np.int32)
            _mark(words, grids, fibres, lightpath.slot, lightpath.width, True)
        return Spectrum(self.network, words)

    def _find(self, grids: Array, width: int) -> tuple[int, Words]:
        starts, fabric = np.zeros(self.words.shape[-1], dtype=np.uint64), self.network.fabric
        if not 0 < width <= fabric.slots:
            return -1, starts
        return _starts(self.words, fabric.fibres, grids, fabric.slots, width, starts), starts


@kernel
def _starts(free: Words, fibres: Array, grids: Array, slots: int, width: int, room: Words) -> int:
    lowest = find_room(free, fibres, grids, slots, width, room)
    if len(free) == 1:
        keep_starts(room, width)
    return lowest


@kernel
def _widest(free: Words, fibres: Array, grids: Array, slots: int, room: Words) -> int:
    fitting, too_wide = 0, slots + 1
    while too_wide - fitting > 1:
        width = (fitting + too_wide) // 2
        if find_room(free, fibres, grids, slots, width, room) >= 0:
            fitting = width
        else:
            too_wide = width
    return fitting


@kernel
def _count_fitting(
    fabric: Fabric,
    free: Words,
    sources: Array,
    targets: Array,
    rates: Array,
    room: Words,
    fitting: Array,
) -> None:
    """A higher rate is never narrower, so we bisect."""
    for pair in range(len(sources)):
        first = fabric.first[sources[pair], targets[pair]]
        count = 0
        for route in range(first, first + fabric.size[sources[pair], targets[pair]]):
            grids, at_most = fabric.grids[hops_of(fabric, route)], len(rates)
            tried = at_most  # most pairs have room for every rate
            while count < at_most:
                width = route_width(fabric, route, rates[tried - 1])
                is_possible = 0 < width <= fabric.slots
                if (
                    is_possible
                    and find_room(free, fabric.fibres, grids, fabric.slots, width, room) >= 0
                ):
                    count = tried
                else:
                    at_most = tried - 1
                tried = (count + at_most + 1) // 2
        fitting[pair] = count


@kernel
def _lowest_fibres(free: Words, grids: Array, slot: int, width: int, fibres: Array) -> None:
    for hop in range(len(grids)):
        fibres[hop] = lowest_fibre(free, grids[hop], slot, width)


@kernel
def _mark(free: Words, grids: Array, fibres: Array, slot: int, width: int, is_free: bool) -> None:
    for index in range(slot >> 6, ((slot + width - 1) >> 6) + 1):
        bits = span(index, slot, width)
        for hop in range(len(grids)):
            word = free[fibres[hop], grids[hop], index]
            free[fibres[hop], grids[hop], index] = word | bits if is_free else word & ~bits
