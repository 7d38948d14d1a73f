"""Small made-up networks and agents."""

from itertools import pairwise

import numpy as np

from xrlcore.network.topology import Link, Node, Topology
from xrlcore.policies.coding import make_coding
from xrlcore.policies.neural import AgentSettings, NeuralPolicy


def topology_of(*links, labels=None):
    """From (a, b, km) triples over node positions."""
    count = max(max(a, b) for a, b, _ in links) + 1
    labels = labels or [f"Node {at}" for at in range(count)]
    return Topology(
        name="test",
        nodes=tuple(Node(id=f"n{at}", label=label) for at, label in enumerate(labels)),
        links=tuple(Link(a=a, b=b, km=km) for a, b, km in links),
    )


def random_agent(scenario, masked=True, activation="relu", seed=0, **more):
    sizes = [make_coding("scaled", scenario).inputs, 16, scenario.k + 1]
    rng = np.random.default_rng(seed)
    layers = [(rng.normal(size=shape) / 3, rng.normal(size=shape[1])) for shape in pairwise(sizes)]
    settings = AgentSettings(activation=activation, coding="scaled", masked=masked, **more)
    return NeuralPolicy("agent", scenario, layers, settings)


def erlang_b(load, servers):
    return 1.0 if not servers else 1 / (1 + servers / (load * erlang_b(load, servers - 1)))
