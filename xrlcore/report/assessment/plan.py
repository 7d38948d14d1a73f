"""A plan: what to buy, where it lies, and what each fibre brings."""

from __future__ import annotations

from functools import partial

from xrlcore.assessment.upgrades.plan import Plan
from xrlcore.assessment.upgrades.text import cost_text, plan_method, plan_sentence
from xrlcore.plots.pictures.network_map import network_map
from xrlcore.report.parts import Drawing, Part, Section, Table
from xrlcore.text import bounds, percent

_TITLE = "What to buy"


def plan_section(plan: Plan) -> Section:
    if not plan.upgrades:
        return Section(_TITLE, plan_sentence(plan))
    topology = plan.runner.scenario.topology
    total = 0.0
    rows, badges = [], dict[int, str]()
    for order, (link, cost, tally) in enumerate(plan.upgrades, 1):
        total += cost
        badges[link] = f"{badges[link]}, {order}" if link in badges else str(order)
        rows.append(
            {
                "Order": str(order),
                "Link": topology.link_label(link),
                "Cost": cost_text(plan.costs, cost),
                "In all": cost_text(plan.costs, total),
                "Rejected": percent(tally.blocking),
                "95% interval": bounds(tally.interval()),
            }
        )
    widths = [1.0 if link in badges else 0.2 for link in range(len(topology.links))]
    draw = partial(network_map, topology, widths, marked=badges)
    parts: list[Part] = [
        Drawing("upgrade-map", draw, "The links to upgrade, numbered in order."),
        Table("upgrades", rows, plan_method(plan)),
    ]
    return Section(_TITLE, plan_sentence(plan), parts)
