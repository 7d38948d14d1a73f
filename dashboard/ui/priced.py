"""The explanation of `priced` and `mscl`: their own costs, with no surrogate in between."""

from __future__ import annotations

import streamlit as st

from ui import fields, show
from xrlcore.diagnosis.costs import Costs, costs_of
from xrlcore.diagnosis.text.costs import amount, option_label
from xrlcore.plots.charts.curves import curve_charts, summary
from xrlcore.policies.cost.priced import Priced
from xrlcore.report.why.reasons import by_cost
from xrlcore.sim.policy import Policy
from xrlcore.sim.replay import Moment
from xrlcore.text import escape_markdown


def choose_option(costs: Costs) -> int:
    """The place among the options of the one that the choice is compared with."""
    if not costs.runner_up:
        return 1
    names = [f"{option_label(option)} ({amount(costs.cost(option))})" for option in costs.options]
    label, others = "Compare the choice with", range(1, len(names))
    return fields.select(label, "option", others, format_func=names.__getitem__, width=340)


def show_costs(moment: Moment) -> None:
    costs = costs_of(moment)
    show.section(by_cost(costs, choose_option(costs)))


def show_curves(policy: Policy) -> None:
    """What the priced agent has learned. `mscl` learns nothing, and says so."""
    if not isinstance(policy, Priced):
        st.markdown(
            "This is a fixed rule, so there is nothing learned to show. It counts the ways to "
            "place a future request on each node pair's best route, and takes the route and slot "
            "that remove the fewest."
        )
        return
    st.markdown(escape_markdown(summary(policy)))
    curves = curve_charts(policy)
    for row in zip(curves[::2], curves[1::2], strict=True):
        for column, curve in zip(st.columns(2, gap="large"), row, strict=True):
            with column:
                st.markdown(f"**{curve.title}**")
                show.chart(curve.chart, curve.caption, curve.name)
