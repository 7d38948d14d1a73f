"""What the simulator asks of a policy."""

from abc import ABC
from typing import Any

import numpy as np
from numpy.typing import NDArray

from xrlcore.errors import InputError
from xrlcore.sim.kernels import Decide
from xrlcore.sim.records import Array
from xrlcore.sim.scenario import Scenario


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

    def __init__(self, name: str, scenario: Scenario) -> None:
        self.name = name
        self.scenario = scenario
        self.network = scenario.network()  # a policy with its own routes replaces this

    def compiled(self) -> tuple[Decide, Any] | None:
        """A function for the simulator's loop, and its parameters with scratch of their own.

        Without one, the simulator calls `actions` for every request.
        """
        return None

    def probabilities(self, features: Array, masks: Array) -> NDArray[np.float64]:
        """Each action's probability, for each row of raw features."""
        raise InputError(f"{self.name!r} decides from the spectrum, not from the observation.")

    def actions(self, features: Array, masks: Array) -> NDArray[np.int64]:
        """The likeliest action of each row; the lowest on a tie."""
        return np.asarray(self.probabilities(features, masks).argmax(axis=1))
