"""Policies whose decision is its own explanation: they take the placement that costs least."""

import numpy as np

from xrlcore.policies.costing import EVERY_SLOT, NEVER, UNIT, Parameters, Tariff, cheapest
from xrlcore.policies.outlook import Outlook, own_network
from xrlcore.policies.placements import Survey
from xrlcore.sim.kernels import Decide
from xrlcore.sim.policy import Policy
from xrlcore.sim.scenario import Scenario

MSCL_ROUTES = 20


class CostedPolicy(Policy):
    uses_features = False
    observes = False
    unit: str
    """What a cost is counted in."""
    unit_note: str

    def __init__(self, name: str, scenario: Scenario, outlook: Outlook, tariff: Tariff) -> None:
        super().__init__(name, scenario)
        self.network, self.outlook, self.tariff = outlook.network, outlook, tariff

    def compiled(self) -> tuple[Decide, Parameters]:
        prices = np.empty(self.network.grid_count)
        return cheapest, (self.tariff, Survey.of(self.tariff.watch), prices)


class Mscl(CostedPolicy):
    """Minimum slot-continuity capacity loss (Almeida et al., 2013).

    It takes the route and slot that remove the fewest ways to place a future request on each
    pair's best route, averaged over the bit rates.
    """

    unit = "placements"
    unit_note = "A placement is one way to fit a future request on a node pair's best route."

    def __init__(self, scenario: Scenario, outlook: Outlook | None = None) -> None:
        outlook = outlook or Outlook.of(scenario, own_network(scenario, MSCL_ROUTES))
        by_slots = np.zeros(scenario.slots + 1)
        tariff = Tariff(
            slot_choice=EVERY_SLOT,
            worth=NEVER,
            price=by_slots,
            grid_weight=np.zeros(outlook.network.grid_count),
            gap=np.zeros(0),
            pull=by_slots,
            watch=outlook.watch(outlook.mix * UNIT, by_slots + 1),
        )
        super().__init__("mscl", scenario, outlook, tariff)
