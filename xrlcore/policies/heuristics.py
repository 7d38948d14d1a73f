"""The first-fit heuristics. Each takes the fitting route that its rule scores lowest."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from xrlcore.errors import unknown
from xrlcore.jit import inline
from xrlcore.policies.registry import FEWEST_HOPS
from xrlcore.sim.kernels import Decide, try_route
from xrlcore.sim.network import Network
from xrlcore.sim.policy import Policy
from xrlcore.sim.records import DST, FIRST_FIT, INIT_INDEX, REQ_SLOTS, SRC, Array, Fabric, Offer
from xrlcore.sim.scenario import Scenario


class _Rule(NamedTuple):
    """A route's score is `by_slot` x first slot + `by_spectrum` x slots x hops."""

    routes: int = 2**31  # how many candidates it looks at
    by_slot: int = 0
    by_spectrum: int = 0
    at_random: bool = False


_RULES = {
    "sp-ff": _Rule(routes=1),
    "ksp-ff": _Rule(),
    "ff-ksp": _Rule(by_slot=1),
    "least-spectrum": _Rule(by_spectrum=1),
    "random": _Rule(at_random=True),
    FEWEST_HOPS: _Rule(),
}


@inline
def _score(rule: _Rule, slot: Any, width: Any, hops: Any) -> Any:
    return rule.by_slot * slot + rule.by_spectrum * width * hops


@inline
def _decide(rule: _Rule, fabric: Fabric, offer: Offer) -> tuple[int, int]:
    best, lowest, fitting, draw = fabric.k, 2**62, 0, np.float64(offer.draw)
    for x in range(min(fabric.size[offer.src, offer.dst], rule.routes)):
        route = fabric.first[offer.src, offer.dst] + x
        slot, width = try_route(fabric, offer, route)
        if slot < 0:
            continue
        if rule.at_random:
            # Reservoir sampling; the draw is stretched back to [0, 1) after each use.
            fitting += 1
            if draw * fitting < 1:
                best, draw = x, draw * fitting
            else:
                draw = (draw * fitting - 1) / (fitting - 1)
            continue
        score = _score(rule, slot, width, fabric.hops[route])
        if score < lowest:
            best, lowest = x, score
        if lowest == 0:
            break
    return best, FIRST_FIT


def hop_table(network: Network) -> NDArray[np.int16]:
    """(source, destination, candidate): the route's hops, or 0 where there is none."""
    fabric, x = network.fabric, np.arange(network.k)
    exists = x < fabric.size[..., None]
    return (fabric.hops[(fabric.first[..., None] + x) * exists] * exists).astype(np.int16)


class Heuristic(Policy):
    observes = False

    def __init__(self, name: str, scenario: Scenario) -> None:
        if name not in _RULES:
            raise unknown("first-fit heuristic", name, _RULES)
        super().__init__(name, scenario)
        self._rule = _RULES[name]
        if name == FEWEST_HOPS:
            self.network = self.observed = scenario.network(scenario.k, "hops")

    def compiled(self) -> tuple[Decide, Any]:
        return _decide, self._rule

    def probabilities(self, features: Array, masks: Array) -> NDArray[np.float64]:
        k, rule = self.network.k, self._rule
        fits = masks[:, :k] & (np.arange(k) < rule.routes)
        chosen = fits
        if not rule.at_random:
            hops = hop_table(self.network)[
                features[:, SRC].astype(int), features[:, DST].astype(int)
            ]
            slot = self.columns.of_routes(features, INIT_INDEX)
            width = self.columns.of_routes(features, REQ_SLOTS)
            best = np.where(fits, _score(rule, slot, width, hops), np.inf).argmin(axis=1)
            chosen = fits & (np.arange(k) == best[:, None])
        weights = np.column_stack([chosen, ~fits.any(axis=1)])
        return np.asarray(weights / weights.sum(axis=1, keepdims=True))
