"""Lightpaths, as Python code meets them."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from xrlcore.network.inventory import LitLightpath
from xrlcore.sim.network import Network
from xrlcore.sim.records import Array
from xrlcore.sim.route import Route


@dataclass(frozen=True)
class Lightpath:
    """One LIGHTPATH record, spelt out."""

    request: int  # its identity: the request that placed it, or -1 - row for the inventory's
    name: str  # the inventory's, or "request 123"
    route: Route
    choice: int | None  # the route's position among the candidates of its pair, if it is one
    slot: int
    width: int
    fibres: tuple[int, ...]  # by hop
    bit_rate: float  # 0 if the inventory does not say
    end: float  # infinite for one that stays

    @classmethod
    def of(cls, network: Network, record: Array) -> Lightpath:
        request, index = int(record["request"]), int(record["route"])
        route = network.route(index)
        return cls(
            request=request,
            name=network.lightpath_name(request),
            route=route,
            choice=network.choice(index),
            slot=int(record["slot"]),
            width=int(record["width"]),
            fibres=tuple(network.fibres_taken(np.atleast_1d(record)).tolist()),
            bit_rate=float(record["bit_rate"]),
            end=float(record["end"]),
        )

    @property
    def ends(self) -> tuple[int, int]:
        return self.route.ends

    @property
    def in_inventory(self) -> bool:
        return self.request < 0

    def width_on(self, route: Route) -> int:
        """The slots that it would need if moved there; 0 if out of reach or of unknown rate."""
        if route == self.route:
            return self.width
        return route.slots_needed(self.bit_rate) if self.bit_rate else 0

    def as_row(self, now: float) -> LitLightpath:
        """As a row of an inventory whose time 0 is `now`."""
        return LitLightpath(
            name=self.name,
            nodes=self.route.nodes,
            first_slot=self.slot,
            slots=self.width,
            bit_rate=self.bit_rate or None,
            ends=max(self.end - now, 0) if math.isfinite(self.end) else None,
            fibres=self.fibres,
        )
