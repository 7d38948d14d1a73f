"""Request streams.

Every random number is a hash of (purpose, seed, stream, request, which draw). So a stream does
not depend on its neighbours, on how it is cut into chunks, or on a library's generator.
"""

from __future__ import annotations

import copy
import hashlib
import math
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Literal, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from xrlcore.errors import InputError, check_type, whole_number
from xrlcore.jit import inline, kernel
from xrlcore.limits import MAX_BIT_RATE, MAX_SEED
from xrlcore.sim.records import REQUEST, Array
from xrlcore.sim.scenario import TRUNCATE_AT, Scenario
from xrlcore.text import duration

Purpose = Literal["run", "train", "collect", "fork"]
"""Streams of different purposes never coincide, whatever their seeds."""

NO_LOAD = "Random traffic needs a 'load' above 0: give it in Erlang, or as a blocking such as 1%."

_GAP, _HOLDING, _PAIR, _BIT_RATE, _POLICY, _DRAWS = range(6)


class _Choice(NamedTuple):
    """Weighted choice by inversion. `guide` starts the search next to its answer."""

    cumulative: NDArray[np.float64]
    guide: NDArray[np.int64]


class _Process(NamedTuple):
    mean_gap: float
    mean_holding: float
    kept: float  # the part of the holding time's distribution that truncation leaves
    pair: _Choice
    ends: NDArray[np.int64]
    rate: _Choice
    bit_rates: NDArray[np.float64]


@inline
def _uniform(key: np.uint64, request: int, draw: int) -> float:
    # SplitMix64 (Steele, Lea and Flood, 2014) at a chosen position.
    z = key + np.uint64(request * _DRAWS + draw) * np.uint64(0x9E3779B97F4A7C15)
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return float(np.int64((z ^ (z >> np.uint64(31))) >> np.uint64(11))) * 2.0**-53


@inline
def _policy_draw(key: np.uint64, request: int) -> float:
    # 24 bits, so that it stays below 1 as a float32.
    return math.floor(_uniform(key, request, _POLICY) * 2.0**24) * 2.0**-24


@inline
def _choose(choice: _Choice, uniform: float) -> int:
    index = choice.guide[int(uniform * len(choice.guide))]
    while choice.cumulative[index] <= uniform:
        index += 1
    return int(index)


@kernel
def _generate(process: _Process, keys: Array, clock: Array, first: int, requests: Array) -> None:
    for stream in range(len(keys)):
        key, now = keys[stream], clock[stream]
        for at in range(requests.shape[1]):
            request, number = requests[stream, at], first + at
            now -= process.mean_gap * math.log(1 - _uniform(key, number, _GAP))
            quantile = process.kept * _uniform(key, number, _HOLDING)
            pair = _choose(process.pair, _uniform(key, number, _PAIR))
            rate = _choose(process.rate, _uniform(key, number, _BIT_RATE))
            request["arrival"] = now
            request["holding"] = -process.mean_holding * math.log(1 - quantile)
            request["src"], request["dst"] = process.ends[pair, 0], process.ends[pair, 1]
            request["bit_rate"] = process.bit_rates[rate]
            request["draw"] = _policy_draw(key, number)
        clock[stream] = now


@kernel
def _add_draws(key: np.uint64, first: int, requests: Array) -> None:
    for at in range(len(requests)):
        requests[at]["draw"] = _policy_draw(key, first + at)


def pair_weights(scenario: Scenario) -> NDArray[np.float64]:
    """The probability of each (source, destination) before any surge. 0 if it has no route."""
    routed = scenario.network().table.size > 0
    weights = np.full(routed.shape, float(scenario.traffic is None))
    for src, dst, weight in scenario.traffic or ():
        weights[src, dst] += weight
    weights *= routed
    if not weights.any():
        raise InputError("'traffic' has no demand between two connected nodes.")
    return np.asarray(weights / weights.sum())


def offered_traffic(scenario: Scenario) -> tuple[NDArray[np.float64], float]:
    """The pairs' relative weights and the load, once the `surge` nodes' traffic is doubled."""
    weights, load = pair_weights(scenario), scenario.load
    for node in map(scenario.topology.position, scenario.surge):
        load *= 1 + (weights[node].sum() + weights[:, node].sum()) / weights.sum()
        weights[node] *= 2
        weights[:, node] *= 2
    return weights, load


def _choice(weights: Array) -> _Choice:
    cumulative = np.cumsum(weights)
    cumulative /= cumulative[-1]
    cells = 1 << (8 * len(weights)).bit_length()  # a power of two keeps the cell edges exact
    return _Choice(cumulative, np.searchsorted(cumulative, np.arange(cells) / cells, "right"))


@lru_cache(maxsize=16)
def _process(scenario: Scenario) -> _Process:
    if not scenario.load:
        raise InputError(NO_LOAD)
    weights, load = offered_traffic(scenario)
    bit_rates, rate_weights = np.array(scenario.bit_rates).T.copy()
    return _Process(
        mean_gap=scenario.mean_holding / load,
        mean_holding=scenario.mean_holding,
        kept=1 - math.exp(-TRUNCATE_AT) if scenario.truncate_holding else 1.0,
        pair=_choice(weights[weights > 0]),
        ends=np.ascontiguousarray(np.argwhere(weights > 0)),
        rate=_choice(rate_weights),
        bit_rates=bit_rates,
    )


def _keys(purpose: Purpose, seed: int, streams: Iterable[int]) -> NDArray[np.uint64]:
    seed = whole_number("seed", seed, 0, MAX_SEED)
    digests = (hashlib.sha256(f"{purpose} {seed} {stream}".encode()).digest() for stream in streams)
    return np.array([int.from_bytes(digest[:8]) for digest in digests], dtype=np.uint64)


class Traffic(ABC):
    """A cursor over one or more request streams that advance together."""

    length: int | None = None  # None: endless
    warm_up = 0
    mean_holding: float
    in_seconds = False  # otherwise its times have no stated unit

    def __init__(self, scenario: Scenario, keys: NDArray[np.uint64], clock: float) -> None:
        self.topology = scenario.topology  # requests name its nodes by position
        self._keys = keys
        self.taken = 0
        self.clock = np.full(len(keys), clock)  # the latest arrival of each stream

    @property
    def streams(self) -> int:
        return len(self._keys)

    @abstractmethod
    def take(self, count: int) -> Array:
        """The next requests, as (stream, request) records of REQUEST."""

    def spare_draw(self, number: int) -> float:
        """The draw for a request that is put into the first stream as its request `number`."""
        request = np.zeros(1, dtype=REQUEST)
        _add_draws(self._keys[0], -1 - number, request)  # the stream's own count up from 0
        return float(request["draw"][0])

    def time_text(self, time: float) -> str:
        """A stretch of this traffic's time, with its unit."""
        if self.in_seconds:
            return f"{time:.2g} s" if time < 10 else duration(time)
        return f"{time:,.0f} time units" if time >= 1000 else f"{time:.3g} time units"

    def copy(self) -> Self:
        twin = copy.copy(self)
        twin.clock = self.clock.copy()
        return twin


class PoissonTraffic(Traffic):
    """The scenario's random traffic. Stream 0 of purpose "run" is the one that a run shows."""

    def __init__(
        self,
        scenario: Scenario,
        seed: int = 0,
        streams: int | Iterable[int] = 1,
        purpose: Purpose = "run",
        start: float = 0.0,
    ) -> None:
        if not isinstance(streams, Iterable):
            streams = range(whole_number("streams", streams, 1))
        super().__init__(scenario, _keys(purpose, seed, streams), float(start))
        self._process = _process(scenario)
        self.warm_up = scenario.warm_up
        self.mean_holding = scenario.mean_holding

    @classmethod
    def of_runs(cls, scenario: Scenario, seeds: Sequence[int]) -> PoissonTraffic:
        """A stream for each seed: the one that a run with that seed shows."""
        traffic = cls(scenario, streams=len(seeds))
        traffic._keys = np.concatenate([_keys("run", seed, [0]) for seed in seeds])
        return traffic

    def take(self, count: int) -> Array:
        requests = np.empty((self.streams, count), dtype=REQUEST)
        _generate(self._process, self._keys, self.clock, self.taken, requests)
        self.taken += count
        return requests


class NoTraffic(Traffic):
    """That of a scenario with no load. A run over it has only the requests that are injected."""

    length = 0

    def __init__(self, scenario: Scenario, seed: int = 0) -> None:
        super().__init__(scenario, _keys("run", seed, [0]), 0.0)
        self.mean_holding = scenario.mean_holding

    def take(self, count: int) -> Array:
        raise InputError(NO_LOAD)


class TraceTraffic(Traffic):
    """Recorded requests. `seed` matters only to policies that draw at random."""

    def __init__(
        self, scenario: Scenario, requests: Array, seed: int = 0, in_seconds: bool = False
    ) -> None:
        check_requests(requests, len(scenario.topology.nodes))
        if not len(requests) or np.any(np.diff(requests["arrival"]) < 0):
            raise InputError("A trace needs at least one request, and arrivals in order.")
        super().__init__(scenario, _keys("run", seed, [0]), float(requests["arrival"][0]))
        self._requests = requests
        self.length, self.in_seconds = len(requests), in_seconds
        self.mean_holding = float(requests["holding"].mean())

    def take(self, count: int) -> Array:
        requests = self._requests[self.taken : self.taken + count].copy()
        _add_draws(self._keys[0], self.taken, requests)
        self.taken += len(requests)
        if len(requests):
            self.clock[0] = requests["arrival"][-1]
        return requests[None]


def single_stream(traffic: Traffic, scenario: Scenario) -> Traffic:
    """A copy of a caller's traffic, once it is known to be one whole stream for this network."""
    check_type("traffic", traffic, Traffic, "what Run.traffic() returns")
    theirs, ours = traffic.topology, scenario.topology
    if theirs.labels != ours.labels or theirs.link_between.keys() != ours.link_between.keys():
        raise InputError(
            f"The traffic is for the network {theirs.name!r}, but the policy runs on "
            f"{ours.name!r}, whose nodes or links differ. Make both from one scenario."
        )
    if traffic.streams != 1 or traffic.taken:
        raise InputError("'traffic' should be one stream, from which no request has been taken.")
    return traffic.copy()


def check_requests(requests: Array, nodes: int) -> None:
    """Refuse requests made outside this module before they reach a kernel."""
    if requests.dtype != REQUEST:
        raise InputError("Requests must be an array of xrlcore.sim.records.REQUEST records.")
    src, dst, bit_rate = requests["src"], requests["dst"], requests["bit_rate"]
    has_ends = (np.minimum(src, dst) >= 0) & (np.maximum(src, dst) < nodes) & (src != dst)
    has_rate = (bit_rate > 0) & (bit_rate <= MAX_BIT_RATE)
    has_times = np.isfinite(requests["arrival"]) & (requests["holding"] >= 0)
    rules = {
        "two different nodes of the topology": has_ends,
        f"a bit rate above 0 and at most {MAX_BIT_RATE:,.0f} Gb/s": has_rate,
        "a finite arrival and a holding time of 0 or more": has_times,
    }
    for needs, holds in rules.items():
        if not holds.all():
            raise InputError(f"A request needs {needs}; got {requests[~holds][0]}.")
