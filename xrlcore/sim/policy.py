"""What the simulator asks of a policy."""

from __future__ import annotations

import copy
from abc import ABC
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import NDArray

from xrlcore.errors import InputError, quote
from xrlcore.sim.features import FeatureTable
from xrlcore.sim.records import Array, Decide
from xrlcore.sim.scenario import Scenario

if TYPE_CHECKING:
    from xrlcore.sim.simulator import Simulator


class Policy(ABC):  # noqa: B024 - a policy overrides `compiled`, `probabilities` or both
    """Chooses a route, and perhaps a slot, for each request of one scenario.

    Action x takes the x-th candidate of `network`, and action `network.k` rejects.
    """

    uses_features = True
    """The choice is a function of the observation, so a surrogate and SHAP can explain it."""
    uses_mask = True
    """It never picks a route that does not fit."""
    observes = True
    """Its compiled form reads `Offer.features`."""
    samples = False
    """It draws each action from its probabilities, and so may not take the likeliest."""

    def __init__(self, name: str, scenario: Scenario) -> None:
        if not isinstance(scenario, Scenario):
            raise InputError(
                f"Bad value {quote(scenario)} for 'scenario': pass what load_scenario returns."
            )
        self.name = name
        self.scenario = scenario
        self.trained_on = scenario  # that of its study, if it is run on a variation
        self.network = scenario.network()  # a policy with its own routes replaces this
        self.observed = self.network  # the routes that its features describe
        self.columns = FeatureTable(scenario.k)

    def at_load(self, load: float) -> Self:
        """The same policy under another load. No policy's tables depend on the load."""
        twin = copy.copy(self)
        twin.scenario = self.scenario.replace(load=load)
        return twin

    def on(self, scenario: Scenario) -> Self:
        """This policy for a scenario that differs from its own in load, surge and fibres only."""
        own = self.scenario
        if scenario.fingerprint == own.fingerprint:
            return self
        twin = self.at_load(scenario.load)
        if scenario.fingerprint == twin.scenario.fingerprint:
            return twin
        if scenario.topology.link_between == own.topology.link_between:
            fibres = dict(enumerate(link.fibres for link in scenario.topology.links))
            topology = own.topology.with_fibres(fibres)
            varied = twin.scenario.replace(topology=topology, surge=scenario.surge)
            if scenario.fingerprint == varied.fingerprint:
                return self.rebuilt(scenario)
        raise InputError(f"The policy {self.name!r} was made for another scenario.")

    def rebuilt(self, scenario: Scenario) -> Self:
        """With other fibres or another surge. A subclass renews what depends on the fibres."""
        twin, layer = copy.copy(self), scenario.network().layer
        twin.scenario = scenario
        twin.network = twin.observed = self.network.with_layer(layer)
        if self.observed is not self.network:
            twin.observed = self.observed.with_layer(layer)
        return twin

    def compiled(self) -> tuple[Decide, Any] | None:
        """A function for the simulator's loop, and its parameters with scratch of their own.

        Without one, the simulator calls `observation` and `choose` for every request.
        """
        return None

    def observation(self, simulator: Simulator, requests: Array, features: Array) -> Array:
        """A row of `columns` for each stream's pending request, given the paper's `features`."""
        return features.copy()

    def probabilities(self, features: Array, masks: Array) -> NDArray[np.float64]:
        """Each action's probability, for each row of raw features."""
        raise InputError(f"{self.name!r} decides from the spectrum, not from the observation.")

    def actions(self, features: Array, masks: Array) -> NDArray[np.int64]:
        """The likeliest action of each row; the lowest on a tie."""
        return np.asarray(self.probabilities(features, masks).argmax(axis=1))

    def choose(self, features: Array, masks: Array, draws: Array) -> NDArray[np.int64]:
        """What it does in each row. `draws` are uniform in [0, 1), as each request carries one."""
        if self.samples:
            return drawn_actions(self.probabilities(features, masks), draws)
        return self.actions(features, masks)


def drawn_actions(probabilities: Array, draws: Array) -> NDArray[np.int64]:
    """In each row, the first action at which the summed probability passes the draw."""
    summed = probabilities.cumsum(axis=1)
    return np.asarray((summed <= draws[:, None] * summed[:, -1:]).sum(axis=1))
