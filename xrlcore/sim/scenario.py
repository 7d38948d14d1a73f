"""A scenario: the network, its spectrum and its traffic, as one self-contained value."""

from __future__ import annotations

import hashlib
import math
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import TYPE_CHECKING, Annotated, Any, Literal, NamedTuple, Self

from pydantic import Field, ValidationError, field_validator, model_validator

from xrlcore import limits
from xrlcore.errors import from_validation
from xrlcore.network.inventory import LitLightpath, Reserved, assign_fibres
from xrlcore.network.modes import Mode, Transmission, as_mode
from xrlcore.network.modulation import DEFAULT_MODULATIONS, Modulation
from xrlcore.network.routes import Path, RouteOrder, check_route_count, find_routes, listed_routes
from xrlcore.network.topology import Decibels, Demand, Frozen, Topology

if TYPE_CHECKING:
    from xrlcore.sim.network import Network

EPISODE_REQUESTS = 1000
TRUNCATE_AT = 2.0
"""Truncated holding times stay below this many means."""

BitRate = Annotated[float, Field(gt=0, le=limits.MAX_BIT_RATE)]
Weight = Annotated[float, Field(gt=0, le=1e100)]


class Scenario(Frozen):
    """Holds the data, not the names of files. `load_scenario` builds one from names and files."""

    name: str = "custom"
    topology: Topology
    slots: int = Field(default=320, ge=1, le=limits.MAX_SLOTS)
    spectrum: Literal["shared", "per-direction"] = "shared"
    traffic: tuple[Demand, ...] | None = None  # None: uniform over the connected pairs
    load: float = Field(default=0.0, ge=0, le=limits.MAX_LOAD)  # 0: no random traffic
    surge: tuple[str, ...] = Field((), max_length=10)  # nodes whose traffic doubles, beyond `load`
    mean_holding: float = Field(default=25.0, ge=1e-6, le=1e9)
    truncate_holding: bool = False
    bit_rates: tuple[tuple[BitRate, Weight], ...] = Field(
        default=tuple((float(rate), 1.0) for rate in range(25, 101)),
        min_length=1,
        max_length=limits.MAX_BIT_RATES,
    )
    k: int = Field(default=5, ge=1, le=limits.MAX_K)
    route_order: RouteOrder = "km"
    routes: tuple[Path, ...] | None = Field(default=None, min_length=1)  # instead of the k best
    modulations: tuple[Modulation, ...] = Field(DEFAULT_MODULATIONS, min_length=1, max_length=100)
    max_km: float | None = Field(default=None, gt=0)
    guard_slots: int = Field(default=1, ge=0, le=limits.MAX_SLOTS)  # 0 with transceivers
    slot_ghz: float = 12.5
    start_thz: float = Field(default=191.325, ge=100, le=400)  # the lower edge of slot 0
    transceivers: tuple[Mode, ...] | None = Field(None, min_length=1, max_length=limits.MAX_MODES)
    add_drop_gsnr_db: Decibels | None = None
    margin_db: float = Field(default=0.0, ge=0, le=100)
    reserved: tuple[Reserved, ...] = Field(default=(), max_length=limits.MAX_LIGHTPATHS)
    lightpaths: tuple[LitLightpath, ...] = Field(default=(), max_length=limits.MAX_LIGHTPATHS)
    notes: tuple[tuple[str, str], ...] = ()  # a key, and what was skipped or assumed in its file

    @model_validator(mode="before")
    @classmethod
    def _no_guard_with_modes(cls, values: Any) -> Any:
        # A mode's channel spacing already holds its guard band.
        if isinstance(values, dict) and values.get("transceivers"):
            return {"guard_slots": 0} | values
        return values

    @field_validator("surge", mode="before")
    @classmethod
    def _as_names(cls, value: Any) -> Any:
        return tuple(map(str, value if isinstance(value, list | tuple) else [value]))

    @field_validator("slot_ghz")
    @classmethod
    def _is_a_standard_grid(cls, value: float) -> float:
        if value not in (12.5, 6.25):
            raise ValueError("it should be 12.5 or 6.25")
        return value

    @field_validator("load")
    @classmethod
    def _is_not_vanishing(cls, value: float) -> float:
        if 0 < value < 1e-6:
            raise ValueError("it should be at least 0.000001")
        return value

    @field_validator(
        "slots",
        "load",
        "mean_holding",
        "k",
        "max_km",
        "guard_slots",
        "add_drop_gsnr_db",
        "margin_db",
        mode="before",
    )
    @classmethod
    def _not_a_flag(cls, value: Any) -> Any:
        if isinstance(value, bool):
            raise ValueError("it should be a number")
        return value

    @model_validator(mode="after")
    def _fits_topology(self) -> Self:
        nodes, hops = range(len(self.topology.nodes)), self.topology.link_between
        check_route_count(len(nodes), self.k)
        for src, dst, weight in self.traffic or ():
            if src not in nodes or dst not in nodes or not 0 <= weight <= 1e100:
                raise ValueError(f"'traffic' has the impossible demand {(src, dst, weight)}")
        for name in self.surge:
            self.topology.position(name)
        for path in self.routes or ():
            if not 2 <= len(set(path)) == len(path) or not all(h in hops for h in pairwise(path)):
                names = [self.topology.nodes[node].id if node in nodes else node for node in path]
                raise ValueError(f"'routes' lists {names}, which is not a loop-free path")
        if self.reserved or self.lightpaths:
            shared = self.spectrum == "shared"
            assign_fibres(self.topology, self.lightpaths, self.reserved, self.slots, shared)
        return self

    @model_validator(mode="after")
    def _has_the_gsnr_that_modes_need(self) -> Self:
        needing = [mode.name for mode in self.transceivers or () if mode.gsnr_db is not None]
        lacking = [at for at, link in enumerate(self.topology.links) if link.gsnr_db is None]
        if needing and lacking:
            raise ValueError(
                f"The mode {needing[0]!r} requires a GSNR, but the link "
                f"{self.topology.link_label(lacking[0])} has none. Give the topology a 'gsnr_db' "
                "column, or the modes only a 'reach_km'"
            )
        return self

    @classmethod
    def build(cls, **values: Any) -> Self:
        """Like the constructor, but a bad value raises `InputError`."""
        try:
            return cls(**values)
        except ValidationError as error:
            raise from_validation(error, cls.model_fields) from None

    def settings(self) -> dict[str, Any]:
        """The values that build this scenario. A guard left at its default follows the modes."""
        values = {key: getattr(self, key) for key in type(self).model_fields}
        if self.guard_slots == (0 if self.transceivers else 1):
            del values["guard_slots"]
        return values

    def replace(self, **changes: Any) -> Self:
        return self.build(**self.settings() | changes)

    @property
    def directions(self) -> int:
        """How many spectra a fibre has: 1 if both directions share it, else 2."""
        return 1 if self.spectrum == "shared" else 2

    @property
    def has_frequencies(self) -> bool:
        """It describes a real band, so its readers think in THz as well as in slots."""
        on_usual_grid = (self.start_thz, self.slot_ghz) == (191.325, 12.5)
        return bool(self.transceivers or self.lightpaths or self.reserved) or not on_usual_grid

    def thz(self, slot: float) -> float:
        """The frequency of a slot's lower edge."""
        return round(self.start_thz + slot * self.slot_ghz / 1000, 9)

    @cached_property
    def fingerprint(self) -> str:
        """Equal for scenarios that simulate alike, whatever they are called."""
        names: Any = {"name": True, "notes": True, "topology": {"name", "notes"}}
        content = self.model_dump_json(exclude=names, exclude_defaults=True)
        return hashlib.sha256(content.encode()).hexdigest()[:16]

    @property
    def real_load(self) -> float:
        """The Erlangs really offered: truncation shortens the mean holding time."""
        tail = math.exp(-TRUNCATE_AT) if self.truncate_holding else 0.0
        return self.load * (1 - TRUNCATE_AT * tail / (1 - tail))

    @property
    def warm_up(self) -> int:
        """Requests left out of every figure. They span over five mean holding times."""
        return 100 * math.ceil((6 * self.load * 2 ** len(self.surge) + 200) / 100)

    def network(self, k: int | None = None, order: RouteOrder | None = None) -> Network:
        """The network with the scenario's candidate routes, or with a policy's own list."""
        listed = self.routes if k is None and order is None else None
        return _network(self._layer, listed, order or self.route_order, k or self.k)

    @cached_property
    def _layer(self) -> OpticalLayer:
        transmission = Transmission(
            modes=self.transceivers or tuple(as_mode(m, self.slot_ghz) for m in self.modulations),
            are_formats=not self.transceivers,
            slot_ghz=self.slot_ghz,
            guard_slots=self.guard_slots,
            max_km=self.max_km,
            margin_db=self.margin_db,
            add_drop_gsnr_db=self.add_drop_gsnr_db,
        )
        return OpticalLayer(
            self.topology, self.slots, self.directions, transmission, self.reserved, self.lightpaths
        )


class OpticalLayer(NamedTuple):
    """The part of a scenario that a `Network` is built from, besides its routes."""

    topology: Topology
    slots: int
    directions: int
    transmission: Transmission
    reserved: tuple[Reserved, ...]
    lightpaths: tuple[LitLightpath, ...]


@lru_cache(maxsize=8)
def _network(
    layer: OpticalLayer, routes: tuple[Path, ...] | None, order: RouteOrder, k: int
) -> Network:
    from xrlcore.sim.network import Network  # imports Numba, which reading a scenario need not

    topology = layer.topology
    table = listed_routes(topology, routes, k) if routes else find_routes(topology, k, order)
    return Network(layer, table, k)
