"""`xrlcore.assess` and `xrlcore.plan`: each in one call."""

from __future__ import annotations

from typing import Any

from xrlcore.assessment.assessment import Assessment, assess_whole
from xrlcore.assessment.findings import DEFAULT_TARGET
from xrlcore.assessment.stored import runner_of
from xrlcore.assessment.upgrades.costs import read_costs
from xrlcore.assessment.upgrades.plan import Plan, plan_upgrades
from xrlcore.pipeline.runs import Run
from xrlcore.progress import Progress, silent


def assess(
    run: Run, against: str | None = None, requests: int | None = None, progress: Progress = silent
) -> Assessment:
    """Every stage, for the run's policy, network and traffic. Interventions are left out."""
    return assess_whole(runner_of(run, against), run.policy, against, requests, progress)


def plan(
    run: Run, target: float = DEFAULT_TARGET, costs: Any = None, progress: Progress = silent
) -> Plan:
    """`costs` is a file or rows of source, target and cost. By default a fibre costs its km."""
    runner = runner_of(run)
    prices = read_costs(costs, runner.scenario.topology)
    return plan_upgrades(runner, run.policy, target, prices, progress)
