"""A shallow decision tree as a policy, compiled into the simulator's loop."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from xrlcore.errors import InputError
from xrlcore.jit import inline, kernel
from xrlcore.sim.policy import Policy
from xrlcore.sim.records import (
    FIRST_FIT,
    INIT_INDEX,
    REQUEST_FEATURES,
    ROUTE_FEATURES,
    Array,
    Decide,
    Fabric,
    Offer,
)
from xrlcore.sim.scenario import Scenario

Rule = Mapping[str, Any]
"""`action`, and `when`: a list of (feature, above, at most), with None for an open end."""


class _Table(NamedTuple):
    ends: NDArray[np.int64]  # where each rule's conditions stop
    features: NDArray[np.int64]
    bounds: NDArray[np.float64]  # (condition, 2)
    actions: NDArray[np.int64]


@inline
def _fits(features: Array, x: int) -> bool:
    return bool(features[REQUEST_FEATURES + ROUTE_FEATURES * x + INIT_INDEX] >= 0)


@inline
def _action(table: _Table, k: int, features: Array) -> int:
    preferred, start = 0, 0
    for rule in range(len(table.ends)):
        at, end = start, table.ends[rule]
        while (
            at < end and table.bounds[at, 0] < features[table.features[at]] <= table.bounds[at, 1]
        ):
            at += 1
        if at == end:
            preferred = table.actions[rule]
            break
        start = end
    if preferred == k or _fits(features, preferred):
        return preferred
    for x in range(k):
        if _fits(features, x):
            return x
    return k


@inline
def _decide(table: _Table, fabric: Fabric, offer: Offer) -> tuple[int, int]:
    return _action(table, fabric.k, offer.features), FIRST_FIT


@kernel
def _action_rows(table: _Table, k: int, features: Array, out: Array) -> None:
    for row in range(len(features)):
        out[row] = _action(table, k, features[row])


class RulePolicy(Policy):
    """The first rule that holds names a route, or rejects.

    When that route is full, or no rule holds, it takes the first route that fits. So no rules at
    all are KSP-FF.
    """

    def __init__(self, name: str, scenario: Scenario, rules: Sequence[Rule]) -> None:
        super().__init__(name, scenario)
        conditions = [condition for rule in rules for condition in rule["when"]]
        bounds = np.array([ends for _, *ends in conditions], dtype=float).reshape(-1, 2)
        self._table = table = _Table(
            ends=np.cumsum([len(rule["when"]) for rule in rules], dtype=np.int64),
            features=np.array([feature for feature, *_ in conditions], dtype=np.int64),
            bounds=np.where(np.isnan(bounds), [-np.inf, np.inf], bounds),
            actions=np.array([rule["action"] for rule in rules], dtype=np.int64),
        )
        known = np.isin(table.features, range(len(self.columns))).all()
        if not (known and np.isin(table.actions, range(scenario.k + 1)).all()):
            raise InputError(
                f"The rules {name!r} name a feature or a route that 'k' = {scenario.k} lacks."
            )

    def compiled(self) -> tuple[Decide, Any]:
        return _decide, self._table

    def probabilities(self, features: Array, masks: Array) -> NDArray[np.float64]:
        rows, k = self.columns.checked(features), self.scenario.k
        actions = np.empty(len(rows), dtype=np.int64)
        _action_rows(self._table, k, rows, actions)
        return np.eye(k + 1)[actions]
