"""One path through a network, and what a request needs on it."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from xrlcore.network.modes import Mode, Shortfall, Transmission
from xrlcore.sim.compiled.fit import narrowest_mode


@dataclass(frozen=True)
class Route:
    """A path from source to destination. `grids` holds the spectrum that it uses on each link."""

    nodes: tuple[int, ...]
    links: tuple[int, ...]
    grids: tuple[int, ...]
    km: float
    gsnr_db: float | None  # None unless every link has one
    transmission: Transmission = field(compare=False, repr=False)

    @property
    def ends(self) -> tuple[int, int]:
        return self.nodes[0], self.nodes[-1]

    @property
    def hops(self) -> int:
        return len(self.links)

    @cached_property
    def grid_array(self) -> NDArray[np.int32]:
        """`grids`, for a kernel."""
        return np.array(self.grids, dtype=np.int32)

    @cached_property
    def modes(self) -> tuple[Mode, ...]:
        """The modes that serve it, or its one modulation format. None at all when out of reach."""
        return self.transmission.serving(self.km, self.gsnr_db)

    @property
    def shortfall(self) -> Shortfall | None:
        """When it is out of reach: how far it is from the mode that comes nearest."""
        if self.modes:
            return None
        transmission = self.transmission
        misses = (transmission.shortfall(m, self.km, self.gsnr_db) for m in transmission.modes)
        return min(misses, key=lambda miss: (miss.km > 0 and miss.db > 0, miss.db, miss.km))

    def mode(self, bit_rate: float) -> Mode | None:
        """The mode or format that a request takes here."""
        best, _ = narrowest_mode(self._carriers, bit_rate, self.transmission.guard_slots)
        return self.modes[best] if best >= 0 else None

    def slots_needed(self, bit_rate: float) -> int:
        """Guard slots included; 0 when out of reach."""
        return narrowest_mode(self._carriers, bit_rate, self.transmission.guard_slots)[1]

    def highest_rate(self, slots: int) -> int:
        """The highest whole Gb/s that needs at most this many slots, or 0."""
        usable = slots - self.transmission.guard_slots
        most = max((usable // width * gbps for gbps, width in self._carriers), default=0)
        # The product may round either way, so the width itself picks among its neighbours.
        rates = range(math.floor(most) + 1, max(math.floor(most) - 2, 0), -1)
        return next((rate for rate in rates if 0 < self.slots_needed(rate) <= slots), 0)

    @cached_property
    def _carriers(self) -> list[tuple[float, int]]:
        return self.transmission.carriers(self.modes)
