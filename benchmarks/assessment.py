"""Assessments and plans: their times, and how close a plan comes to the cheapest there is."""

from itertools import product

import numpy as np

from benchmarks.measure import heading, row, run_python, seconds
from xrlcore import Heuristic, Run, evaluate, plan
from xrlcore.network.topology import Link, Node, Topology
from xrlcore.sim.scenario import Scenario

COMMANDS = (
    "assess operator --policy masked",  # kept in the study
    "plan operator --policy masked --target 0.1%",
    "assess germany50 --policy ff-ksp",
    "plan germany50 --policy ff-ksp --target 0.1%",
)
_ENDS = (0, 1), (1, 2), (2, 3), (3, 4), (4, 0), (0, 2)
_NETWORKS, _TARGET = 20, 0.03


def main() -> None:
    heading("Assessment", ["Command", "Time", "Peak MB"])
    for command in COMMANDS:
        finished = run_python("-m", "xrlcore", *command.split())
        row(f"`xrl {command}`", seconds(finished.seconds), f"{finished.megabytes:.0f}")
    against_exhaustive_search()


def against_exhaustive_search() -> None:
    heading("Plans on small networks", ["Networks", "Reached", "Cheapest", "Mean excess", "Worst"])
    results = [_compared(_small_network(seed)) for seed in range(_NETWORKS)]
    reached, excess = map(np.array, zip(*results, strict=True))
    counts = _NETWORKS, reached.sum(), (excess <= 0).sum()
    row(*map(str, counts), f"{excess.mean():.1%}", f"{excess.max():.1%}")


def _small_network(seed: int) -> Scenario:
    rng = np.random.default_rng(seed)
    topology = Topology(
        name="small",
        nodes=tuple(Node(id=str(at), label=str(at)) for at in range(5)),
        links=tuple(Link(a=a, b=b, km=int(rng.integers(50, 400))) for a, b in _ENDS),
    )
    return Scenario.build(topology=topology, slots=30, k=2, load=rng.uniform(22, 36))


def _compared(scenario: Scenario) -> tuple[bool, float]:
    """Whether the plan reaches the target, and its cost over that of the cheapest set that does."""
    found = plan(Run(scenario, "ksp-ff"), _TARGET)
    cost, km = found.costs.of(found.condition.upgrades), [one.km for one in scenario.topology.links]
    for extra in sorted(product(range(4), repeat=len(km)), key=lambda extra: np.dot(extra, km)):
        least = float(np.dot(extra, km))
        topology = scenario.topology.with_fibres({at: 1 + more for at, more in enumerate(extra)})
        policy = Heuristic("ksp-ff", scenario.replace(topology=topology))
        if least >= cost:
            break
        is_close = evaluate(policy, 20_000, 9).blocking < 1.3 * _TARGET
        if is_close and evaluate(policy, 1_000_000, 9).blocking <= _TARGET:
            return found.reached, cost / least - 1
    return found.reached, 0.0
