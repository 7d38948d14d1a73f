"""The explanation of `priced` and `mscl`: their own costs, with no surrogate in between."""

from __future__ import annotations

import pandas as pd
import streamlit as st

from ui import fields, show
from xrlcore.diagnosis.costs import costs_of
from xrlcore.diagnosis.text.costs import (
    amount,
    cost_rows,
    option_label,
)
from xrlcore.plots.cost_charts import options_chart, parts_chart, shown_options
from xrlcore.plots.curves import curve_charts, summary
from xrlcore.policies.cost.priced import Priced
from xrlcore.sim.policy import Policy
from xrlcore.sim.replay import Moment
from xrlcore.text import escape_markdown, plural


def show_costs(moment: Moment) -> None:
    """What each option cost, and the choice against another one."""
    costs = costs_of(moment)
    answer = st.empty()
    other = costs.runner_up
    if costs.chosen:
        left, right = st.columns(2, gap="large")
        with left:
            st.markdown("**What each option cost**")
            hidden = len(costs.options) - len(shown_options(costs))
            caption = "Each route at its cheapest slot, and the best route at its second cheapest."
            if hidden:
                caption += f" Not drawn: {plural(hidden, 'dearer option')}."
            show.chart(options_chart(costs), f"{caption} {costs.policy.unit_note}", "option_costs")
        if other:
            with right:
                names = [f"{option_label(o)} ({amount(costs.cost(o))})" for o in costs.options]
                label, others = "**Compare the choice with**", range(1, len(names))
                at = fields.select(label, "option", others, format_func=names.__getitem__)
                other = costs.options[at]
                if any(part.saving for part in costs.parts(other)):
                    caption = "The bars add up to the difference in cost. Hover for the details."
                    show.chart(parts_chart(costs, other), caption, "cost_differences")
                else:
                    st.caption("The two cost the same on every link and for every pair.")
        with st.expander("Every part of the cost"):
            show.table(
                pd.DataFrame(cost_rows(costs, other, most=None)),
                f"In {costs.policy.unit}. These are the very numbers that decided.",
                "cost_parts",
            )
    answer.markdown(escape_markdown(costs.sentence(other)))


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
