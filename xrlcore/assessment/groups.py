"""The ways to break blocking down: by node pair, by bit rate and, on a trace, by time."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod

import numpy as np

from xrlcore.sim.records import Array

HOUR = 3600.0
_BANDS = 8
_PERIODS = 24  # of a trace that cannot be cut into hours
_HOURS = (2, 10_000)  # the shortest and the longest trace that can


class Grouping(ABC):
    size: int
    follows_time = False

    @abstractmethod
    def keys(self, requests: Array) -> Array:
        """Each request's group, from 0 to `size - 1`."""


class Pairs(Grouping):
    """Both directions count together."""

    def __init__(self, nodes: int) -> None:
        self.ends = np.transpose(np.triu_indices(nodes, 1))
        self.size = len(self.ends)
        self._key = np.zeros((nodes, nodes), dtype=np.int64)
        self._key[self.ends[:, 0], self.ends[:, 1]] = np.arange(self.size)
        self._key += self._key.T

    def keys(self, requests: Array) -> Array:
        return np.asarray(self._key[requests["src"], requests["dst"]])


class BitRates(Grouping):
    """Each rate on its own if there are few, and otherwise bands of neighbouring ones."""

    def __init__(self, rates: Array) -> None:
        distinct = np.unique(rates)
        self.size = min(len(distinct), _BANDS)
        self.bands = np.array([band[[0, -1]] for band in np.array_split(distinct, self.size)])
        """Each one's lowest and highest rate."""

    def keys(self, requests: Array) -> Array:
        return np.asarray(np.searchsorted(self.bands[:, 1], requests["bit_rate"]))


class Periods(Grouping):
    """Hours from a trace's first request if its times are seconds, or else equal parts of it."""

    follows_time = True

    def __init__(self, arrivals: Array, in_seconds: bool) -> None:
        self.start, span = float(arrivals[0]), float(arrivals[-1] - arrivals[0])
        self.in_seconds = in_seconds
        self.are_hours = in_seconds and _HOURS[0] <= span / HOUR <= _HOURS[1]
        self.length = HOUR if self.are_hours else span / _PERIODS or 1.0
        self.size = math.floor(span / HOUR) + 1 if self.are_hours else _PERIODS

    def keys(self, requests: Array) -> Array:
        keys = ((requests["arrival"] - self.start) // self.length).astype(np.int64)
        return np.asarray(np.minimum(keys, self.size - 1))
