"""The priced agent: a few learned curves and a weight for each link, turned into cost tables."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple, Self

import numpy as np
from safetensors.numpy import load, save

from xrlcore.errors import InputError
from xrlcore.policies.cost.cheapest import BLOCK_ENDS, NEVER, UNIT, CostTables
from xrlcore.policies.cost.expected_traffic import ExpectedTraffic, own_network
from xrlcore.policies.cost.policy import CostPolicy
from xrlcore.sim.records import Array
from xrlcore.sim.scenario import Scenario

ROUTES = 40
LIMIT = 12.0  # on the size of any parameter
Values = Mapping[str, Array]
"""The learned parameters by name. Most are logarithms, so that no cost can turn negative."""

_GAP_KNOTS = np.array([0.2, 0.4, 0.6, 1, 2, 4])  # in typical widths


class Parameter(NamedTuple):
    start: tuple[float, ...] | None  # None: a 0 for each link
    spread: float  # of the search around the best so far


# The starting values are rounded from earlier searches on `deeprmsa` and `paper`.
PARAMETERS = {
    # A slot's price: its slope in the link's use, and a surge's size and sharpness near full.
    "price": Parameter((0.8, -1.0, 2.0), 0.4),
    "price_by_load": Parameter((0.4,), 0.2),
    "price_by_link": Parameter(None, 0.15),
    "gap": Parameter((-2.2, -2.0, -2.0, -2.4, -2.8, -2.8), 0.5),
    "position": Parameter((0.12, 0.08), 0.1),  # for a typical width, and its change with width
    "pair": Parameter((-2.0,), 0.25),
    # Powers of a pair's traffic, its route's hops and its route's Gb/s a slot.
    "pair_by_route": Parameter((0.5, -0.8, -1.3), 0.35),
    "pair_by_link": Parameter(None, 0.35),
    # A power of the width, its curvature, and a share for widths that the pair never needs.
    "pair_by_width": Parameter((-1.8, -0.4, -0.9), 0.5),
    "scarcity": Parameter((-0.5, -0.45, -2.5), 0.45),  # offset, power and floor, in placements left
    # The cost of rejecting a request, over a typical one's spectrum. Saved agents use this name.
    "worth": Parameter((LIMIT,), 0.2),
}


def starting_parameters(scenario: Scenario) -> dict[str, Array]:
    """The untrained agent. It never declines a request."""
    by_link = np.zeros(len(scenario.topology.links))
    return {name: np.array(entry.start or by_link) for name, entry in PARAMETERS.items()}


class Priced(CostPolicy):
    """Takes the route and slot with the lowest cost, or declines if rejecting costs less."""

    unit = "points"
    unit_note = "One point is the price of a slot on an average link that is half full."

    def __init__(
        self,
        name: str,
        scenario: Scenario,
        parameters: Values | None = None,
        expected: ExpectedTraffic | None = None,
        slot_choice: int = BLOCK_ENDS,
    ) -> None:
        start = starting_parameters(scenario)
        self.parameters = parameters = start if parameters is None else parameters
        if any(key not in parameters or parameters[key].shape != start[key].shape for key in start):
            raise InputError(f"{name!r} is not a priced agent for this 'topology'.")
        if not all((np.abs(values) <= LIMIT).all() for values in parameters.values()):
            raise InputError(f"The agent {name!r} has parameters that cannot be used.")
        expected = expected or ExpectedTraffic.of(scenario, own_network(scenario, ROUTES))
        typical, sizes = expected.typical_width, np.arange(scenario.slots + 1)

        self.price_curve = _price_curve(parameters["price"], 1 - sizes / scenario.slots)
        """By free slots."""
        by_grid = parameters["price_by_link"].repeat(expected.network.directions)
        by_grid = by_grid + parameters["price_by_load"] * np.log(expected.relative_load)
        self.grid_weight = np.exp(np.clip(by_grid - by_grid.mean(), -4, 4))
        self.gap_curve = typical * np.exp(np.interp(sizes / typical, _GAP_KNOTS, parameters["gap"]))
        self.gap_curve[0] = 0
        self.scarcity_curve = _scarcity_curve(parameters["scarcity"], sizes / typical)
        self.pair_weight = _pair_weights(parameters, expected)
        """By (width, pair)."""
        position = parameters["position"] @ [np.ones(len(sizes)), sizes / typical - 1] * typical
        rejection = np.exp(parameters["worth"][0]) * expected.typical_spectrum * UNIT
        tables = CostTables(
            slot_choice=slot_choice,
            rejection_cost=int(rejection) if parameters["worth"][0] < LIMIT else NEVER,
            price=self.price_curve * UNIT,
            grid_weight=self.grid_weight,
            gap=self.gap_curve,
            position=position * UNIT / scenario.slots,
            pairs=expected.pair_tables(self.pair_weight * UNIT, self.scarcity_curve),
        )
        super().__init__(name, scenario, expected, tables)

    def rebuilt(self, scenario: Scenario) -> Self:
        return type(self)(self.name, scenario, self.parameters, slot_choice=self.tables.slot_choice)

    def to_bytes(self) -> bytes:
        """A safetensors file of the parameters."""
        return save(dict(self.parameters))

    @classmethod
    def from_bytes(cls, data: bytes, name: str, scenario: Scenario) -> Priced:
        return cls(name, scenario, {key: array.astype(float) for key, array in load(data).items()})


def _price_curve(parameters: Array, use: Array) -> Array:
    slope, surge, sharpness = parameters

    def curve(use: Array | float) -> Array:
        return np.asarray(
            np.exp(slope * (use - 0.5)) + np.exp(surge + np.exp(sharpness) * (use - 1))
        )

    return np.asarray(np.minimum(curve(use) / curve(0.5), 1e3))


def _scarcity_curve(parameters: Array, left: Array) -> Array:
    """The value of a pair's n-th placement: about 1 when it has three typical widths' worth."""
    offset, power, floor = np.exp(parameters)
    exponent = np.minimum(-power * np.log((left + offset) / (3 + offset)), 4)
    return np.asarray((np.exp(exponent) + floor) / (1 + floor))


def _pair_weights(parameters: Values, expected: ExpectedTraffic) -> Array:
    power, curvature, unneeded = parameters["pair_by_width"]
    width = np.log(expected.widths / expected.typical_width)[:, None]
    by_pair = parameters["pair_by_route"] @ expected.route_traits + expected.sum_along(
        parameters["pair_by_link"]
    )
    weights = np.exp(parameters["pair"] + power * width + curvature * width**2 + by_pair)
    mix = expected.mix + np.exp(unneeded) / len(expected.widths)
    # A link's slots serve more pairs in a large network, but are worth no more for that.
    return np.asarray(np.minimum(weights * mix * 10 / expected.pairs_per_grid, 64))
