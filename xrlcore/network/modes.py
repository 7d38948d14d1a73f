"""Transceiver modes, and which of them serve a route."""

from __future__ import annotations

from typing import Self

from pydantic import Field, model_validator

from xrlcore.limits import MAX_BIT_RATE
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
