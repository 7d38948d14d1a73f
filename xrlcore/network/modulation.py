"""Modulation formats, by how far each reaches."""

from pydantic import Field

from xrlcore.network.topology import Frozen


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
