"""Transceiver modes, and which of them serve a route."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, model_validator

from xrlcore.limits import MAX_BIT_RATE
from xrlcore.network.modulation import Modulation
from xrlcore.network.topology import Decibels, Frozen


class Mode(Frozen):
    """One setting of a transceiver. A request takes as many such carriers as its rate needs."""

    name: str
    gbps: float = Field(ge=0.01, le=MAX_BIT_RATE)
    ghz: float = Field(gt=0, le=1e5)  # channel spacing
    reach_km: float | None = Field(default=None, gt=0)
    gsnr_db: Decibels | None = None  # required, in 0.1 nm, before the margin

    @model_validator(mode="after")
    def _has_a_limit(self) -> Self:
        if self.reach_km is None and self.gsnr_db is None:
            raise ValueError(f"the mode {self.name!r} needs 'reach_km', 'gsnr_db' or both")
        return self


class Shortfall(NamedTuple):
    """By how much a route misses a mode's limits. A limit that it meets counts 0."""

    mode: Mode
    km: float
    db: float


@dataclass(frozen=True)
class Transmission:
    """A scenario's modes, and the settings that decide which of them serve a route."""

    modes: tuple[Mode, ...]
    are_formats: bool  # they stand for modulation formats, of which a route uses only the densest
    slot_ghz: float
    guard_slots: int
    max_km: float | None
    margin_db: float
    add_drop_gsnr_db: float | None

    def carrier_slots(self, mode: Mode) -> int:
        return math.ceil(mode.ghz / self.slot_ghz)

    def carriers(self, modes: Iterable[Mode]) -> list[tuple[float, int]]:
        """The Gb/s and the slots of one carrier in each mode."""
        return [(mode.gbps, self.carrier_slots(mode)) for mode in modes]

    def gbps_a_slot(self, mode: Mode) -> float:
        return mode.gbps / self.carrier_slots(mode)

    def reach_km(self, mode: Mode) -> float:
        return min(mode.reach_km or math.inf, self.max_km or math.inf)

    def required_gsnr_db(self, mode: Mode) -> float:
        """With the margin."""
        return -math.inf if mode.gsnr_db is None else round(mode.gsnr_db + self.margin_db, 6)

    def route_gsnr_db(self, link_noise: Any) -> Any:
        """From the sum of `noise` over a route's links, or from an array of such sums."""
        add_drop = 0.0 if self.add_drop_gsnr_db is None else noise(self.add_drop_gsnr_db)
        return np.round(-10 * np.log10(link_noise + add_drop), 6)

    def shortfall(self, mode: Mode, km: float, gsnr_db: float | None) -> Shortfall:
        km = round(km, 6)  # a sum of spans that equals a reach must not exceed it by rounding
        db = 0.0 if gsnr_db is None else self.required_gsnr_db(mode) - gsnr_db
        return Shortfall(mode, max(km - self.reach_km(mode), 0.0), max(db, 0.0))

    def serving(self, km: float, gsnr_db: float | None) -> tuple[Mode, ...]:
        """The modes that a route may use, in the table's order."""
        shortfalls = (self.shortfall(mode, km, gsnr_db) for mode in self.modes)
        modes = tuple(short.mode for short in shortfalls if not short.km and not short.db)
        if self.are_formats and modes:
            return (max(reversed(modes), key=self.gbps_a_slot),)
        return modes

    def tabulate(
        self, km: NDArray[np.float64], gsnr_db: NDArray[np.float64]
    ) -> tuple[NDArray[np.int32], NDArray[np.float64]]:
        """For many routes: the set of modes that serves each, and each set's `carriers`.

        The sets are padded with zeros to one length. An unknown GSNR is NaN.
        """
        # Routes that lie between the same two reaches and the same two GSNRs are served alike.
        reaches = np.sort([self.reach_km(mode) for mode in self.modes])
        required = np.sort([self.required_gsnr_db(mode) for mode in self.modes])
        km = km.round(6)
        by_reach, by_gsnr = reaches.searchsorted(km), required.searchsorted(gsnr_db, "right")
        kind = by_reach * (len(required) + 1) + by_gsnr
        _, examples, mode_set = np.unique(kind, return_index=True, return_inverse=True)
        known = [None if math.isnan(db) else db for db in gsnr_db[examples].tolist()]
        sets = list(map(self.serving, km[examples].tolist(), known))
        table = np.zeros((len(sets), max(1, *map(len, sets)), 2))
        for at, modes in enumerate(sets):
            table[at, : len(modes)] = np.reshape(self.carriers(modes), (-1, 2))
        return mode_set.astype(np.int32), table


def noise(gsnr_db: float | None) -> float:
    """1 / GSNR in linear units, which adds up along a route. NaN if the GSNR is not known."""
    return math.nan if gsnr_db is None else 10 ** (-gsnr_db / 10)


def as_mode(modulation: Modulation, slot_ghz: float) -> Mode:
    """A modulation format as a mode whose carrier is one slot wide. It may have any reach."""
    # As floats 12.5 x 2.3 falls short of 28.75, and 115 Gb/s would take a fifth slot.
    gbps = round(slot_ghz * modulation.bits, 12)
    return Mode.model_construct(
        name=modulation.name, gbps=gbps, ghz=slot_ghz, reach_km=modulation.reach_km
    )
