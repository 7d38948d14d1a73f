"""`xrlcore.assess` and `xrlcore.plan`: each in one call."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from xrlcore.assessment.assessment import Assessment, assess_whole
from xrlcore.assessment.findings import DEFAULT_TARGET, parse_target
from xrlcore.assessment.stored import runner_of
from xrlcore.assessment.upgrades.costs import read_costs
from xrlcore.assessment.upgrades.plan import Plan, plan_upgrades
from xrlcore.errors import A_RUN, check_type
from xrlcore.pipeline.runs import Run
from xrlcore.progress import Progress, silent
from xrlcore.sim.policy import Policy


def assess(
    run: Run,
    against: str | Policy | None = None,
    requests: int | None = None,
    progress: Progress = silent,
) -> Assessment:
    """Every stage, for the run's policy, network and traffic. Interventions are left out."""
    check_type("run", run, Run, A_RUN)
    check_type("against", against, str | Policy | None, "a policy's name, or a Policy")
    if isinstance(against, Policy):
        run, against = replace(run, objects=(*run.objects, against)), against.name
    return assess_whole(runner_of(run, against), run.policy, against, requests, progress)


def plan(
    run: Run, target: float | str = DEFAULT_TARGET, costs: Any = None, progress: Progress = silent
) -> Plan:
    """`costs` is a file or rows of source, target and cost. By default a fibre costs its km."""
    check_type("run", run, Run, A_RUN)
    rate = parse_target(target) if isinstance(target, str) else target
    runner = runner_of(run)
    prices = read_costs(costs, runner.scenario.topology)
    return plan_upgrades(runner, run.policy, rate, prices, progress)
