"""Policies whose decision is its own explanation: they take the placement that costs least."""

from functools import lru_cache
from threading import get_ident
from typing import Any, Self

import numpy as np

from xrlcore.policies.cost.cheapest import (
    LINK_TERMS,
    NEAR_EDGES,
    NEVER,
    UNIT,
    Costing,
    CostTables,
    cheapest,
    cheapest_on_route,
    itemise,
    price_grids,
)
from xrlcore.policies.cost.expected_traffic import ExpectedTraffic, own_network
from xrlcore.policies.cost.sweep import Sweep, SweepTables, fewest_lost
from xrlcore.sim.policy import Policy
from xrlcore.sim.records import Array, Decide, Offer
from xrlcore.sim.route import Route
from xrlcore.sim.scenario import Scenario
from xrlcore.sim.spectrum import Spectrum

MSCL_ROUTES = 20


class CostPolicy(Policy):
    uses_features = False
    observes = False
    unit: str
    """What a cost is counted in."""
    unit_note: str

    def __init__(
        self, name: str, scenario: Scenario, expected: ExpectedTraffic, tables: CostTables
    ) -> None:
        super().__init__(name, scenario)
        self.network, self.expected, self.tables = expected.network, expected, tables

    def compiled(self) -> tuple[Decide, Any]:
        return cheapest, _costing(self, get_ident())

    def cheapest_on(
        self, spectrum: Spectrum, src: int, dst: int, bit_rate: float, choice: int, skip: int = -1
    ) -> tuple[int, int]:
        """The cost and slot of a candidate's cheapest placement but `skip`. Slot -1 if none."""
        fabric, free = self.network.fabric, spectrum.words
        offer = Offer(src, dst, bit_rate, 0.0, free, np.empty(0, np.float32), free[0, 0].copy())
        route = int(fabric.first[src, dst]) + choice
        return cheapest_on_route(_costing(self, get_ident()), fabric, offer, route, skip)

    def itemise(
        self, spectrum: Spectrum, route: Route, slot: int, width: int
    ) -> dict[tuple[str, int], int]:
        """A placement's cost by (term, grid or pair), without the parts that are 0."""
        links = np.zeros((route.hops, len(LINK_TERMS)), dtype=np.int64)
        pairs = np.zeros(len(self.expected.routes), dtype=np.int64)
        itemise(
            _costing(self, get_ident()), spectrum.words, route.grid_array, slot, width, links, pairs
        )
        by_link = {
            (LINK_TERMS[term], route.grids[hop]): int(links[hop, term])
            for hop, term in np.argwhere(links)
        }
        return by_link | {("pairs", int(pair)): int(pairs[pair]) for pair in np.flatnonzero(pairs)}

    def slot_prices(self, spectrum: Spectrum) -> Array:
        """What one slot costs on each grid, in `unit`."""
        costing = _costing(self, get_ident())
        price_grids(costing, spectrum.words)
        return costing.prices / UNIT


class Mscl(CostPolicy):
    """Minimum slot-continuity capacity loss (Almeida et al., 2013).

    It takes the route and slot that remove the fewest ways to place a future request on each
    pair's best route, averaged over the bit rates.
    """

    unit = "placements"
    unit_note = "A placement is one way to fit a future request on a node pair's best route."

    def __init__(self, scenario: Scenario, expected: ExpectedTraffic | None = None) -> None:
        expected = expected or ExpectedTraffic.of(scenario, own_network(scenario, MSCL_ROUTES))
        by_slots = np.zeros(scenario.slots + 1)
        tables = CostTables(
            slot_choice=NEAR_EDGES,
            rejection_cost=NEVER,
            price=by_slots,
            grid_weight=np.zeros(expected.network.grid_count),
            gap=np.zeros(0),
            position=by_slots,
            pairs=expected.pair_tables(expected.mix * UNIT, by_slots + 1),
        )
        super().__init__("mscl", scenario, expected, tables)
        weight = (expected.mix * UNIT).astype(np.int64)
        self.sweep_tables = SweepTables.of(expected.crosses, expected.widths, weight)

    def compiled(self) -> tuple[Decide, Any]:
        if self.network.fibres.max() > 1:  # what a pair loses then depends on the fibres taken
            return super().compiled()
        return fewest_lost, _sweep(self, get_ident())

    def rebuilt(self, scenario: Scenario) -> Self:
        return type(self)(scenario)

    @classmethod
    def named(cls, name: str, scenario: Scenario) -> "Mscl":
        """The registry builds every policy from its name and a scenario."""
        return cls(scenario)


# Scratch is kept for each thread, since it follows the spectrum and is slow to fill from nothing.
@lru_cache(maxsize=4)
def _costing(policy: CostPolicy, thread: int) -> Costing:
    return Costing.of(policy.tables)


@lru_cache(maxsize=4)
def _sweep(policy: Mscl, thread: int) -> Sweep:
    return Sweep.of(policy.sweep_tables, policy.network.slots)
