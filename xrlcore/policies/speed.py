"""Microseconds that a policy takes for one request, on one core.

Time estimates and simulation budgets both come from here. No clock is read, so that a budget, and
the answer that it buys, is the same on every machine.
"""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from xrlcore.sim.scenario import Scenario


def network_factor(scenario: Scenario) -> float:
    """Against NSFNET with 320 slots and 5 routes. Routes lengthen with the root of the nodes."""
    hops = math.sqrt(len(scenario.topology.nodes) / 14)
    words = math.ceil(scenario.slots / 64) / 5
    fibres = 2.5 if _has_fibres(scenario) else 1
    return 0.3 + 0.7 * fibres * scenario.k / 5 * (0.5 + 0.5 * hops) * (0.3 + 0.7 * words)


def heuristic(scenario: Scenario) -> float:
    return 0.3 * network_factor(scenario)


def neural(scenario: Scenario) -> float:
    return 1.25 * network_factor(scenario)


def python(scenario: Scenario) -> float:
    return 5 * network_factor(scenario)


def priced(scenario: Scenario) -> float:
    return 2 + _slots_weighed(scenario) / (10_000 if _has_fibres(scenario) else 22_000)


def mscl(scenario: Scenario) -> float:
    return 2.5 + _slots_weighed(scenario) / (1_000 if _has_fibres(scenario) else 14_000)


def _has_fibres(scenario: Scenario) -> bool:
    return any(link.fibres > 1 for link in scenario.topology.links)


def _slots_weighed(scenario: Scenario) -> int:
    """`priced` and `mscl` weigh what every other pair of nodes would lose."""
    directions = 1 if scenario.spectrum == "shared" else 2
    return math.comb(len(scenario.topology.nodes), 2) * directions * scenario.slots
