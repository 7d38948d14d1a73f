"""Any Python callable as a policy."""

from collections.abc import Callable
from contextlib import suppress

import numpy as np
from numpy.typing import ArrayLike, NDArray

from xrlcore.errors import InputError, quote
from xrlcore.policies.own_code import call, import_function
from xrlcore.sim.policy import Policy
from xrlcore.sim.records import Array
from xrlcore.sim.scenario import Scenario

PolicyFunction = Callable[[Array, Array], ArrayLike]
"""From (rows, features) and (rows, k + 1) masks to an action, or k + 1 probabilities, a row."""


class FunctionPolicy(Policy):
    """Replays are exact only if the function's answer depends on its arguments alone."""

    uses_mask = False

    def __init__(self, name: str, scenario: Scenario, function: PolicyFunction) -> None:
        if not callable(function):
            raise InputError(f"The policy {name!r} should be a function; it is {quote(function)}.")
        super().__init__(name, scenario)
        self.function = function

    @classmethod
    def imported(cls, name: str, scenario: Scenario) -> "FunctionPolicy":
        """The policy whose `name` is a `module:function`."""
        return cls(name, scenario, import_function(name, "policy"))

    def probabilities(self, features: Array, masks: Array) -> NDArray[np.float64]:
        returned = call(f"The policy {self.name!r}", self.function, features.copy(), masks.copy())
        rows, actions = masks.shape
        answer = np.empty(0)
        with suppress(TypeError, ValueError, OverflowError):
            answer = np.asarray(returned, dtype=float)
        if answer.shape == (rows,):
            answer = (answer[:, None] == np.arange(actions)).astype(float)
        if answer.shape == masks.shape and np.isfinite(answer).all() and (answer >= 0).all():
            totals = answer.sum(axis=1, keepdims=True)
            if totals.all():
                return np.asarray(answer / totals)
        raise InputError(
            f"The policy {self.name!r} must return, for each of its {rows} rows, an action from 0 "
            f"to {actions - 1}, or {actions} probabilities. It returned {quote(returned)}."
        )
