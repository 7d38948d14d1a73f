"""What a user's reward or feature function is shown."""

from __future__ import annotations

from functools import cached_property

import numpy as np

from xrlcore.sim.compiled.bitsets import unpack
from xrlcore.sim.features import FeatureTable
from xrlcore.sim.records import ACCEPTED, VERDICTS, Array
from xrlcore.sim.simulator import Simulator


def _read_only(array: Array) -> Array:
    array.flags.writeable = False
    return array


class Batch:
    """The pending request of each of several streams, and the spectrum that it meets.

    Every array is a read-only copy with a row for each stream. None tells a holding time. A link
    is one of the topology's, in its order; or one direction of it, if each has its own spectrum.
    """

    def __init__(self, simulator: Simulator, requests: Array, features: Array) -> None:
        self._network, self._words = simulator.network, simulator.state.free.copy()
        self.k, self.slots = self._network.k, self._network.slots
        self.src = _read_only(requests["src"].astype(np.int64))
        self.dst = _read_only(requests["dst"].astype(np.int64))
        self.bit_rate = _read_only(requests["bit_rate"].copy())
        self.features = _read_only(features.copy())  # the paper's 3 + 5k

    def __len__(self) -> int:
        return len(self.src)

    @cached_property
    def masks(self) -> Array:
        """(stream, action): the routes that fit, and reject."""
        return _read_only(FeatureTable(self.k).masks(self.features))

    @cached_property
    def free(self) -> Array:
        """(stream, link, slot): True where the slot is free on some fibre."""
        return _read_only(unpack(self._free_words, self.slots))

    @cached_property
    def use(self) -> Array:
        """(stream, link): the share of the link's slots, on all its fibres, that is not free."""
        free = np.bitwise_count(self._words).sum(axis=(1, 3))
        return _read_only(1 - free / (self._network.fibres * self.slots))

    @cached_property
    def crosses(self) -> Array:
        """(stream, route, link): whether the route crosses it. A missing route crosses none."""
        crosses = np.zeros((len(self), self.k, self._network.grid_count), dtype=bool)
        crosses[self._hops] = True
        return _read_only(crosses)

    @cached_property
    def route_free(self) -> Array:
        """(stream, route, slot): True where the slot is free on every link of the route."""
        streams, routes, links = self._hops
        words = np.zeros((len(self), self.k, self._words.shape[-1]), dtype=np.uint64)
        firsts = np.flatnonzero(np.diff(streams * self.k + routes, prepend=-1))
        common = np.bitwise_and.reduceat(self._free_words[streams, links], firsts)
        words[streams[firsts], routes[firsts]] = common
        return _read_only(unpack(words, self.slots))

    @cached_property
    def hops(self) -> Array:
        """(stream, route)."""
        return _read_only(self.crosses.sum(axis=2))

    @cached_property
    def km(self) -> Array:
        """(stream, route)."""
        lengths = [link.km for link in self._network.topology.links]
        return _read_only((self.crosses * np.repeat(lengths, self._network.directions)).sum(axis=2))

    @cached_property
    def _free_words(self) -> Array:
        return np.asarray(np.bitwise_or.reduce(self._words, axis=1))

    @cached_property
    def _hops(self) -> tuple[Array, Array, Array]:
        """The stream, the route and the link of every hop of every candidate."""
        fabric = self._network.fabric
        streams, routes = np.nonzero(np.arange(self.k) < fabric.size[self.src, self.dst][:, None])
        owner, links = self._network.crossings(fabric.first[self.src, self.dst][streams] + routes)
        return streams[owner], routes[owner], links

    def decide(self, decisions: Array) -> None:
        """Add what was decided, for a reward. The spectrum stays as the agent met it."""
        self.action = _read_only(decisions["action"].astype(np.int64))
        self.verdict = _read_only(np.array(VERDICTS)[decisions["verdict"]])
        self.accepted = _read_only(decisions["verdict"] == ACCEPTED)
        self.slot = _read_only(decisions["slot"].astype(np.int64))  # -1 if rejected
        self.width = _read_only(decisions["width"].astype(np.int64))  # 0 if rejected
