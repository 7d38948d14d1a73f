"""Decisions on small random networks, with a plain model of their spectrum."""

import random
from functools import cache
from itertools import product

import networkx as nx

from xrlcore.diagnosis.obstacles import Obstacles
from xrlcore.diagnosis.remedies import Remedies
from xrlcore.network.topology import Link, Node, Topology
from xrlcore.policies.heuristics import Heuristic
from xrlcore.sim.interventions import Intervention
from xrlcore.sim.lightpaths import Lightpath
from xrlcore.sim.replay import Replay
from xrlcore.sim.scenario import Scenario
from xrlcore.sim.traffic import PoissonTraffic

SEEDS = range(30)


@cache
def random_replay(seed):
    rng = random.Random(seed)
    graph = nx.gnm_random_graph(5, rng.randint(5, 8), seed=seed)
    links = [Link(a=a, b=b, km=rng.choice([0, 300, 400, 700, 1500])) for a, b in graph.edges]
    scenario = Scenario(
        topology=Topology(
            name="random", nodes=[Node(id=str(n), label=f"N{n}") for n in graph], links=links
        ),
        slots=rng.choice([7, 9, 12]),
        spectrum=rng.choice(["shared", "per-direction"]),
        k=rng.randint(1, 3),
        load=rng.choice([15, 40]),
        guard_slots=rng.randint(0, 1),
        max_km=rng.choice([None, None, 1400]),
        bit_rates=((25, 4), (50, 2), (100, 1), (160, 1)),
    )
    cut = Intervention("cut", 120, (str(links[0].a), str(links[0].b)))
    policy = Heuristic(rng.choice(["ksp-ff", "random", "sp-ff"]), scenario)
    return Replay(policy, PoissonTraffic(scenario, seed), [cut] if seed % 3 == 0 else [])


class Case:
    """A moment, with its spectrum rebuilt from the lightpaths as a set of (grid, slot)."""

    def __init__(self, moment):
        self.moment, self.network = moment, moment.network
        self.lightpaths = [Lightpath.of(self.network, row) for row in moment.before.lightpaths()]
        self.obstacles = Obstacles(moment)
        self.checks, self.remedies = self.obstacles.checks, Remedies(self.obstacles)

    def taken(self, without=()):
        held = (cells(p.route, p.slot, p.width) for p in self.lightpaths if p not in without)
        cut = (grid for link in self.moment.before.down for grid in self.network.grids_of(link))
        return set(product(cut, range(self.network.slots))).union(*held)

    def places(self, routes, bit_rate, taken):
        options = (
            cells(route, slot, width)
            for route in routes
            if (width := route.slots_needed(bit_rate))
            for slot in range(self.network.slots - width + 1)
        )
        return [place for place in options if not place & taken]

    def fits(self, taken, routes=None, bit_rate=None):
        routes = self.moment.routes if routes is None else routes
        return bool(self.places(routes, bit_rate or self.moment.bit_rate, taken))


def cells(route, slot, width):
    return set(product(route.grids, range(slot, slot + width)))


@cache
def all_cases():
    return [Case(random_replay(seed).moment(n)) for seed in SEEDS for n in range(112, 128)]
