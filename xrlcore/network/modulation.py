"""Which modulation format a route of a given length can use."""

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from xrlcore.network.topology import Frozen

SLOT_GBPS = 12.5
"""What one 12.5 GHz slot carries at one bit a symbol."""


class Modulation(Frozen):
    name: str
    bits: float = Field(ge=0.01, le=64)  # a symbol; the m of the slot formula
    reach_km: float | None = Field(default=None, gt=0)  # None: any length


DEFAULT_MODULATIONS = (
    Modulation(name="16QAM", bits=4, reach_km=625),
    Modulation(name="8QAM", bits=3, reach_km=1250),
    Modulation(name="QPSK", bits=2, reach_km=2500),
    Modulation(name="BPSK", bits=1),
)

MODULATION_TABLES = {
    "default": DEFAULT_MODULATIONS,
    # The reaches in Optical RL-Gym's examples, with which agents from there were trained.
    "optical-rl-gym": (
        Modulation(name="64QAM", bits=6, reach_km=125),
        Modulation(name="32QAM", bits=5, reach_km=250),
        Modulation(name="16QAM", bits=4, reach_km=500),
        Modulation(name="8QAM", bits=3, reach_km=1000),
        Modulation(name="QPSK", bits=2, reach_km=2000),
        Modulation(name="BPSK", bits=1),
    ),
}


def best_modulation(
    km: NDArray[np.float64], table: tuple[Modulation, ...], max_km: float | None
) -> NDArray[np.int64]:
    """For each length, the position in `table` of the densest format that reaches, or -1."""
    km = km.round(6)  # a sum of spans that equals a reach must not exceed it by rounding
    chosen = np.full(len(km), -1)
    for index, modulation in sorted(enumerate(table), key=lambda entry: entry[1].bits):
        chosen[km <= min(modulation.reach_km or np.inf, max_km or np.inf)] = index
    return chosen
