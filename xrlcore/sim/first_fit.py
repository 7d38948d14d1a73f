"""First-fit rules. Each takes the fitting route that it scores lowest."""

from typing import Any, NamedTuple

import numpy as np

from xrlcore.errors import unknown
from xrlcore.jit import inline
from xrlcore.sim.compiled.kernels import try_route
from xrlcore.sim.policy import Policy
from xrlcore.sim.records import FIRST_FIT, Decide, Fabric, Offer
from xrlcore.sim.scenario import Scenario


class Rule(NamedTuple):
    """A route's score is `by_slot` x first slot + `by_spectrum` x slots x hops."""

    routes: int = 2**31  # how many candidates it looks at
    by_slot: int = 0
    by_spectrum: int = 0
    at_random: bool = False


_RULES = {
    "sp-ff": Rule(routes=1),
    "ksp-ff": Rule(),
    "ff-ksp": Rule(by_slot=1),
    "least-spectrum": Rule(by_spectrum=1),
    "random": Rule(at_random=True),
    "ksp-ff-hops": Rule(),
}


@inline
def score(rule: Rule, slot: Any, width: Any, hops: Any) -> Any:
    return rule.by_slot * slot + rule.by_spectrum * width * hops


@inline
def _decide(rule: Rule, fabric: Fabric, offer: Offer) -> tuple[int, int]:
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
        own = score(rule, slot, width, fabric.hops[route])
        if own < lowest:
            best, lowest = x, own
        if lowest == 0:
            break
    return best, FIRST_FIT


class FirstFit(Policy):
    """A rule in the simulator's loop. `Heuristic` adds what it takes to explain one."""

    observes = False

    def __init__(self, name: str, scenario: Scenario) -> None:
        if name not in _RULES:
            raise unknown("first-fit heuristic", name, _RULES)
        super().__init__(name, scenario)
        self.rule = _RULES[name]
        if name == "ksp-ff-hops":
            self.network = self.observed = scenario.network(scenario.k, "hops")

    def compiled(self) -> tuple[Decide, Any]:
        return _decide, self.rule
