"""Policies whose decision is its own explanation: they take the placement that costs least."""

import numpy as np

from xrlcore.policies.cost.cheapest import EVERY_SLOT, NEVER, UNIT, CostTables, Parameters, cheapest
from xrlcore.policies.cost.expected_traffic import ExpectedTraffic, own_network
from xrlcore.policies.cost.placements import Survey
from xrlcore.sim.kernels import Decide
from xrlcore.sim.policy import Policy
from xrlcore.sim.scenario import Scenario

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

    def compiled(self) -> tuple[Decide, Parameters]:
        prices = np.empty(self.network.grid_count)
        return cheapest, (self.tables, Survey.of(self.tables.watch), prices)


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
            slot_choice=EVERY_SLOT,
            worth=NEVER,
            price=by_slots,
            grid_weight=np.zeros(expected.network.grid_count),
            gap=np.zeros(0),
            pull=by_slots,
            watch=expected.watch(expected.mix * UNIT, by_slots + 1),
        )
        super().__init__("mscl", scenario, expected, tables)

    @classmethod
    def named(cls, name: str, scenario: Scenario) -> "Mscl":
        """The registry builds every policy from its name and a scenario."""
        return cls(scenario)
