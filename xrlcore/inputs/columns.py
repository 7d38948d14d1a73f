"""What columns and attributes are called, and the units that their names may carry."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, NamedTuple

from xrlcore.errors import InputError, quote


def _units(factors: Mapping[str, float]) -> dict[str, float]:
    return {unit: factor for units, factor in factors.items() for unit in units.split()}


KM = _units(
    {
        "km kms kilometres kilometers": 1,
        "m metres meters": 1e-3,
        "mi mile miles": 1.609344,
    }
)
GBPS = _units({"g gbps gbs gbits": 1, "mbps mbs mbits": 1e-3, "tbps tbs tbits": 1e3})
DECIBELS = _units({"db db01nm dbin01nm 01nm": 1})
GHZ = _units({"ghz": 1, "thz": 1e3})
THZ = _units({"thz": 1, "ghz": 1e-3, "hz": 1e-12})
SECONDS = _units(
    {
        "s sec secs seconds utc timeunits": 1,
        "ms milliseconds": 1e-3,
        "us μs microseconds": 1e-6,
        "ns nanoseconds": 1e-9,
        "min mins minutes": 60,
        "h hr hrs hours": 3600,
        "d days": 86400,
    }
)


@dataclass(frozen=True, eq=False)
class Column:
    names: str  # separated by spaces, in order of preference
    units: Mapping[str, float] = field(default_factory=dict)  # each one's factor to our own

    @property
    def name(self) -> str:
        return self.names.split()[0]


SOURCE = Column(
    "source src from origin source_node src_node from_node source_id node_a node_1 a_end site_a"
)
TARGET = Column(
    "target destination dst to dest target_node destination_node dst_node to_node target_id "
    "destination_id node_b node_z node_2 z_end b_end site_b site_z"
)
LENGTH = Column(
    "km length distance dist computed_length link_length fibre_length fiber_length len", KM
)
FIBRES = Column("fibres fibers fibre_pairs fiber_pairs fibre_count fiber_count")
GSNR = Column("gsnr_db gsnr", DECIBELS)
# A bare "width" could be in either unit, so it names neither column.
SLOTS = Column("slots width_slots slot_count num_slots number_of_slots")
WIDTH = Column(
    "ghz width_ghz spacing channel_spacing min_spacing channel_width_ghz slot_width_ghz "
    "bandwidth_ghz spectrum_ghz",
    GHZ,
)
NODE_ID = Column("id node_id node")
LABEL = Column("label name location_name node_name city location site")
LONGITUDE = Column("longitude lon long lng")
LATITUDE = Column("latitude lat")
BIT_RATE = Column("bit_rate rate gbps bandwidth", GBPS)


class Match(NamedTuple):
    at: int
    header: str
    unit: str  # empty if the header states none

    def factor(self, column: Column) -> float:
        """What to multiply the column's numbers by."""
        if self.unit and column.units and self.unit not in column.units:
            shortest = {factor: unit for unit, factor in [*column.units.items()][::-1]}
            known = ", ".join(shortest.values())
            raise InputError(f"the unit of {quote(self.header)} is not one of {known}")
        return column.units.get(self.unit, 1.0)

    def convert(self, values: Any, column: Column) -> Any:
        """Into our own unit. Dividing keeps 1,100 m at exactly 1.1 km."""
        factor = self.factor(column)
        return values * factor if factor >= 1 else values / round(1 / factor)


def is_total(cell: str) -> bool:
    """The heading of a row or column of sums, which is not data."""
    return squeeze(cell[:20]) in ("total", "totals", "grandtotal", "sum")


def squeeze(text: str) -> str:
    """Lower-case letters and digits alone, without accents."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKD", text).casefold())


@lru_cache(maxsize=32)
def _spellings(column: Column) -> dict[str, tuple[int, str]]:
    """Each name, alone and run together with a unit: its rank, and that unit."""
    spellings = {}
    for rank, name in enumerate(column.names.split()):
        suffix = name.partition("_")[2].rpartition("_")[2]
        spellings[squeeze(name)] = rank, suffix if suffix in column.units else ""
        for unit in column.units:
            spellings[squeeze(name) + unit] = spellings[f"{squeeze(name)}in{unit}"] = rank, unit
    return spellings


@lru_cache(maxsize=4096)
def _split(header: str) -> tuple[str, str]:
    name, _, unit = header[:100].replace("[", "(").partition("(")
    return squeeze(name), squeeze(unit.strip().removeprefix("in "))


def find_column(headers: Sequence[str], column: Column) -> list[Match]:
    """The headers that name this column best. More than one is for the caller to refuse."""
    ranked: dict[int, list[Match]] = {}
    spellings = _spellings(column)
    for at, header in enumerate(headers):
        name, bracketed = _split(header)
        if bracketed in THZ and not column.units:
            continue  # "From (THz)" is not a node
        if name not in spellings and name + bracketed in spellings:  # "Width (GHz)" is width_ghz
            name += bracketed
        if name in spellings:
            rank, unit = spellings[name]
            ranked.setdefault(rank, []).append(Match(at, header, bracketed or unit))
    return ranked[min(ranked)] if ranked else []
