"""The answer's charts. Each imports Altair when it is drawn, which a terminal never does."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from xrlcore.diagnosis.costs import Costs, Option
from xrlcore.diagnosis.forks import Fork
from xrlcore.diagnosis.obstacles import Obstacles
from xrlcore.diagnosis.text.reasons import Reasons
from xrlcore.sim.records import Array
from xrlcore.sim.replay import Moment

if TYPE_CHECKING:
    import altair as alt


def link_forces(obstacles: Obstacles) -> alt.LayerChart:
    from xrlcore.plots.charts.attribution import force_plot, pushes

    shares, label = obstacles.shares.by_link, obstacles.network.topology.link_label
    links = sorted(shares, key=lambda link: link != obstacles.focus.link)
    rows = pushes(list(map(label, links)), np.array([shares[link] for link in links]))
    return force_plot(0, rows, "Share of the rejection", start="empty network")


def feature_forces(moment: Moment, base: float, values: Array, axis: str) -> alt.LayerChart:
    from xrlcore.plots.charts.attribution import feature_pushes, force_plot

    return force_plot(base, feature_pushes(moment, values), axis)


def feature_waterfall(moment: Moment, base: float, values: Array, axis: str) -> alt.LayerChart:
    from xrlcore.plots.charts.attribution import feature_pushes, waterfall

    return waterfall(base, feature_pushes(moment, values), axis)


def route_pushes(reasons: Reasons) -> alt.LayerChart:
    from xrlcore.plots.charts.effects import reasons_chart

    return reasons_chart(reasons)


def fork(found: Fork, k: int) -> alt.LayerChart:
    from xrlcore.plots.charts.effects import fork_chart

    return fork_chart(found, k)


def option_costs(costs: Costs) -> alt.LayerChart:
    from xrlcore.plots.charts.cost_charts import options_chart

    return options_chart(costs)


def cost_differences(costs: Costs, other: Option) -> alt.Chart:
    from xrlcore.plots.charts.cost_charts import parts_chart

    return parts_chart(costs, other)
