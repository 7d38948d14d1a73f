"""The figures of docs/priced.md: how general the priced agent is, and where its gain comes from.

Run `python -m benchmarks.priced_study --out DIR`. Agents that are not shipped are trained into
DIR, once. All policies of a row meet the same requests, which no training has seen.
"""

from __future__ import annotations

import time
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import numpy as np
import typer

from benchmarks.measure import heading, row
from xrlcore.intervals import Interval, mean_interval
from xrlcore.locations import shipped
from xrlcore.pipeline.execution.run_study import run_study
from xrlcore.pipeline.settings import StudySettings
from xrlcore.pipeline.study import Study
from xrlcore.pipeline.subjects import make_policy
from xrlcore.policies.cost.cheapest import EVERY_SLOT, FIRST_SLOT
from xrlcore.policies.cost.expected_traffic import ExpectedTraffic
from xrlcore.policies.cost.policy import Mscl
from xrlcore.policies.cost.priced import ROUTES, Priced
from xrlcore.sim.evaluate import evaluate
from xrlcore.sim.policy import Policy
from xrlcore.sim.presets import load_scenario
from xrlcore.sim.scenario import Scenario

SEED = 2027
HEADLINE_REQUESTS = 2_000_000


class Case(NamedTuple):
    scenario: str
    overrides: dict[str, Any]
    requests: int  # behind each figure
    search_requests: int | None = None  # None: the shipped agent


GERMANY = {"slots": 100, "spectrum": "per-direction", "traffic": "uniform", "load": 660}
CASES = (
    Case("deeprmsa", {}, 1_000_000),
    Case("deeprmsa-cost239", {}, 1_000_000, 40_000_000),
    Case("operator", {}, 300_000),
    Case("germany50", GERMANY, 100_000, 6_000_000),
)


def trained_agent(case: Case, studies: Path, out: Path) -> Priced:
    if case.search_requests is None:
        study = Study(studies / case.scenario)
    else:
        settings = StudySettings(variants=("priced",), search_requests=case.search_requests)
        scenario = load_scenario(case.scenario, **case.overrides)
        study = run_study(scenario, out / case.scenario, settings, steps=["train"])
    agent = study.policy("priced")
    assert isinstance(agent, Priced)
    return agent


def first_fit(scenario: Scenario) -> Policy:
    """KSP-FF on the priced agent's routes."""
    return make_policy("ksp-ff", scenario.replace(k=ROUTES, route_order="hops"))


def ablations(agent: Priced) -> Iterator[tuple[str, Policy]]:
    """The agent with parts taken away, and not retrained, among the heuristics."""
    scenario, parameters, expected = agent.scenario, agent.parameters, agent.expected
    five = ExpectedTraffic.of(scenario, scenario.network())
    links_only = Priced("", scenario, parameters, expected)
    no_pairs = expected.pair_tables(np.zeros_like(agent.pair_weight), agent.scarcity_curve)
    links_only.tables = links_only.tables._replace(pairs=no_pairs)
    yield "ksp-ff, 5 routes by km", make_policy("ksp-ff", scenario)
    yield "priced, 5 routes by km, first fit", Priced("", scenario, parameters, five, FIRST_SLOT)
    yield "priced, 5 routes by km", Priced("", scenario, parameters, five)
    yield "mscl, 5 routes by km", Mscl(scenario, five)
    yield f"ksp-ff, {ROUTES} routes", first_fit(scenario)
    yield (
        f"priced, {ROUTES} routes, first fit",
        Priced("", scenario, parameters, expected, FIRST_SLOT),
    )
    yield "priced, no pair term", links_only
    yield "mscl", Mscl(scenario)
    yield f"mscl, {ROUTES} routes", Mscl(scenario, expected)
    yield "priced, untrained", Priced("", scenario, None, expected)
    yield "priced, every slot tried", Priced("", scenario, parameters, expected, EVERY_SLOT)
    yield "priced", agent


def spread(interval: Interval) -> str:
    return f"{interval.mean:.3%} ({interval.low:.3%} to {interval.high:.3%})"


def main(
    out: Annotated[Path, typer.Option(help="Where agents that are not shipped are trained.")],
    studies: Annotated[Path | None, typer.Option(help="In place of the shipped studies.")] = None,
    share: Annotated[float, typer.Option(min=0.001, help="Of the usual requests.")] = 1.0,
) -> None:
    agents = [trained_agent(case, studies or shipped("artifacts"), out) for case in CASES]

    heading(
        "Ablations", ["Policy on deeprmsa", "Blocking (95%)", "Declined", "Requests a CPU second"]
    )
    for label, policy in ablations(agents[0]):
        evaluate(policy, 1)  # compiles
        started = time.process_time()
        result = evaluate(policy, round(share * HEADLINE_REQUESTS), SEED)
        speed = result.simulated / (time.process_time() - started)
        declined = result.summary()["verdicts"]["declined"]
        row(label, spread(result.interval), f"{declined:.3%}", f"{speed:,.0f}")

    heading(
        "Other networks and loads",
        ["Scenario", "Erlang", "ksp-ff", "mscl", "priced", "mscl less priced (95%)"],
    )
    for case, agent in zip(CASES, agents, strict=True):
        # The first table has the first agent at its own load.
        for factor in (0.8, 1.2) if case is CASES[0] else (0.8, 1, 1.2):
            scenario = agent.scenario.replace(load=factor * agent.scenario.load)
            priced = Priced("", scenario, agent.parameters)
            policies = first_fit(scenario), Mscl(scenario, priced.expected), priced
            results = [evaluate(policy, round(share * case.requests), SEED) for policy in policies]
            gain = mean_interval(results[1].stream_blocking - results[2].stream_blocking)
            rates = (f"{result.blocking:.3%}" for result in results)
            row(case.scenario, f"{scenario.load:,.0f}", *rates, spread(gain))


if __name__ == "__main__":
    typer.run(main)
