"""A plan in words."""

from __future__ import annotations

from collections import Counter

from xrlcore.assessment.assessment import Rivals
from xrlcore.assessment.text import target_text, with_route_note
from xrlcore.assessment.upgrades.costs import FibreCosts
from xrlcore.assessment.upgrades.plan import Plan, meeting_target
from xrlcore.assessment.upgrades.search import Upgrades
from xrlcore.limits import MAX_FIBRES
from xrlcore.policies.registry import FEWEST_HOPS
from xrlcore.sim.scenario import Scenario
from xrlcore.text import bounds, percent, plural, some

_NAMED = 3  # links; the table has them all


def cost_text(costs: FibreCosts, cost: float) -> str:
    if not costs.are_km:
        return f"{cost:,.10g}"
    return f"{cost:,.0f} km" if cost >= 10 else f"{cost:.2g} km"


def so_far(costs: FibreCosts, upgrades: Upgrades, blocking: float) -> str:
    return (
        f"So far: {plural(len(upgrades), 'new fibre')}, at a cost of "
        f"{cost_text(costs, costs.of(upgrades))}, for about {percent(blocking)} blocking."
    )


def plan_sentence(plan: Plan) -> str:
    target, before = target_text(plan.target), percent(plan.before.blocking)
    if not plan.upgrades:
        if plan.reached:
            return f"Buy nothing: {plan.policy} rejects {before}, within the target of {target}."
        return f"The target of {target} cannot be reached: {_obstacle(plan)}"
    topology, upgrades = plan.runner.scenario.topology, plan.condition.upgrades
    links = [
        topology.link_label(link) + (f" ({count} fibres)" if count > 1 else "")
        for link, count in Counter(upgrade.link for upgrade in plan.upgrades).items()
    ]
    text = (
        f"Add {plural(len(upgrades), 'fibre')}, at a cost of "
        f"{cost_text(plan.costs, plan.costs.of(upgrades))}: {some(links, _NAMED)}. Blocking falls "
        f"from {before} to {percent(plan.after.blocking)} ({bounds(plan.after.interval())})"
    )
    if plan.reached:
        return f"{text}, for a target of {target}."
    return f"{text}. That misses the target of {target}, and the search found nothing better."


def _obstacle(plan: Plan) -> str:
    if plan.floor is None:
        return f"{plan.policy} rejects {percent(plan.before.blocking)}, and no upgrade helped."
    every = len(plan.costs.by_link) == len(plan.runner.scenario.topology.links)
    text = (
        f"even with {MAX_FIBRES} fibres on every link{'' if every else ' that has a cost'}, "
        f"{plan.policy} rejects {percent(plan.floor.blocking)}."
    )
    if 2 * plan.floor.mistakes > sum(plan.floor.lost):
        return f"{text} For most of those requests, one of its routes had room."
    return f"{text} Some requests may be out of reach, or wider than a fibre." if every else text


def alternatives_sentence(rivals: Rivals, target: float, scenario: Scenario) -> str:
    text = _alternatives(rivals, target)
    return with_route_note(text, scenario) if FEWEST_HOPS in text else text


def _alternatives(rivals: Rivals, target: float) -> str:
    free = [
        f"{name} ({percent(one.blocking)})" for name, one in meeting_target(rivals, target).items()
    ]
    if free:
        return f"Another policy reaches the target with no new fibre: {some(free, _NAMED)}."
    if not rivals.tallies:
        return "No other policy was tried: each would take too long on this network."
    name, best = next(iter(rivals.tallies.items()))
    return (
        "No other policy at hand is known to reach the target without new fibre. The best, "
        f"{name}, rejects {percent(best.blocking)}."
    )


def plan_method(plan: Plan) -> str:
    requests = plural(plan.trial.requests, "request")
    if plan.runner.trace:
        traffic = f"the trace's {requests}. The search met them too, so try it on another trace"
    else:
        traffic = f"{requests} that the search never met (traffic seed {plan.trial.seed})"
    return f"Each row adds one fibre pair to those above it. Blocking is on {traffic}."
