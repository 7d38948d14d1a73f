"""Everything that the priced agent has learned, beside what it started from."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import altair as alt
import numpy as np
import pandas as pd

from xrlcore.diagnosis.text.costs import amount
from xrlcore.plots.theme import NEUTRAL, policy_colours
from xrlcore.policies.cost.cheapest import NEVER, UNIT
from xrlcore.policies.cost.priced import Priced
from xrlcore.sim.records import Array

_MOST_POINTS = 101
_MOST_BARS = 12
_HEIGHT = 280
_STAGES = ["Learned", "Before training"]


class Curve(NamedTuple):
    name: str
    title: str
    caption: str
    chart: alt.Chart | alt.LayerChart


def summary(agent: Priced) -> str:
    """The agent's rule in numbers. It holds users' labels: escape it for display."""
    dearest, cheapest = int(agent.grid_weight.argmax()), int(agent.grid_weight.argmin())
    ratio = agent.grid_weight[dearest] / agent.grid_weight[cheapest]
    rule = "It never declines a request that fits."
    if agent.tables.rejection_cost != NEVER:
        worth = agent.tables.rejection_cost / UNIT
        rule = f"It declines a request that would cost {worth:,.0f} points or more."
    return (
        f"A slot costs {amount(agent.price_curve[-1])} points on an average link that is empty, "
        f"and {amount(agent.price_curve[0])} as it fills up. At equal use, one on "
        f"{agent.network.grid_label(dearest)} costs {ratio:.1f} times one on "
        f"{agent.network.grid_label(cheapest)}. {rule}"
    )


def curve_charts(agent: Priced) -> list[Curve]:
    untrained = Priced("", agent.scenario, None, agent.expected)
    stages = dict(zip(_STAGES, (agent, untrained), strict=True))
    expected, slots = agent.expected, agent.scenario.slots
    scale = alt.Scale(domain=_STAGES, range=[*policy_colours([agent.name]), NEUTRAL])
    colour = alt.Color("Stage:N", scale=scale, title=None).legend(orient="top")

    def frame(x: Array, y: Callable[[Priced], Array], names: tuple[str, str]) -> pd.DataFrame:
        return pd.concat(
            [
                pd.DataFrame({"Stage": stage, names[0]: x, names[1]: y(priced)})
                for stage, priced in stages.items()
            ],
            ignore_index=True,
        )

    def line(x: Array, y: Callable[[Priced], Array], across: str, up: str) -> alt.Chart:
        dash = alt.StrokeDash("Stage:N", sort=_STAGES, legend=None)
        return (
            alt.Chart(frame(x, y, (across, up)), height=_HEIGHT)
            .mark_line(point=len(x) == 1)
            .encode(
                alt.X(f"{across}:Q").scale(zero=False, nice=False).axis(tickMinStep=1),
                alt.Y(f"{up}:Q"),
                colour,
                dash,
                tooltip=["Stage", across, alt.Tooltip(f"{up}:Q", format=".3g")],
            )
        )

    def ranking(
        label: Callable[[int], str],
        y: Callable[[Priced], Array],
        what: str,
        value: str,
        title: str,
        caption: str,
    ) -> Curve:
        top = np.argsort(-y(agent))[:_MOST_BARS]
        rows = frame(np.array([label(at) for at in top]), lambda p: y(p)[top], (what, value))
        base = alt.Chart(rows, height=alt.Step(22)).encode(
            alt.X(f"{value}:Q"),
            alt.Y(f"{what}:N", sort=None, title=None).axis(labelLimit=240),
            colour,
            tooltip=["Stage", what, alt.Tooltip(f"{value}:Q", format=".3g")],
        )
        bars = base.transform_filter(alt.datum.Stage == _STAGES[0]).mark_bar(size=10)
        ticks = base.transform_filter(alt.datum.Stage == _STAGES[1]).mark_tick(
            thickness=3, size=18, opacity=1
        )
        return Curve(f"{what.lower()}_weights", title, caption, alt.layer(bars, ticks))

    free = _up_to(slots, start=0)
    gaps = _up_to(min(slots, round(5 * expected.typical_width)), start=0)
    left = _up_to(min(slots, round(12 * expected.typical_width)), start=1)
    return [
        Curve(
            "slot_price",
            "The price of a slot",
            "What each slot taken costs on an average link, by how full that link is.",
            line(
                (100 - 100 * free / slots).round(1),
                lambda p: p.price_curve[free],
                "Link in use (%)",
                "Points a slot",
            ),
        ),
        Curve(
            "scarcity",
            "Scarce room is dear",
            "A placement is one way to fit a future request on a pair's best route. "
            "The fewer a pair has left, the more it costs to take one.",
            line(left, lambda p: p.scarcity_curve[left], "Placements left", "Relative cost"),
        ),
        ranking(
            agent.network.grid_label,
            lambda p: p.grid_weight,
            "Link",
            "Times the average price",
            "The dearest links",
            "The agent steers around these, if it can, even while they are empty.",
        ),
        ranking(
            expected.label,
            lambda p: p.pair_weight.sum(axis=0),
            "Pair",
            "Points a placement",
            "The pairs that it protects most",
            "What it costs to take one placement of each width from the pair's best route.",
        ),
        Curve(
            "gaps",
            "Gaps left beside a lightpath",
            "Charged on each link and side, in slots at that link's price. A snug fit is free.",
            line(gaps, lambda p: p.gap_curve[gaps], "Gap (slots)", "Charge (slots)"),
        ),
        Curve(
            "widths",
            "Which future requests count",
            "The cost of one placement lost, for an average pair, by the width of the request.",
            line(
                expected.widths,
                lambda p: p.pair_weight.sum(axis=1) / max(len(expected.routes), 1),
                "Width (slots)",
                "Points a placement",
            ),
        ),
    ]


def _up_to(last: int, start: int) -> Array:
    return np.unique(np.linspace(start, last, _MOST_POINTS).round().astype(int))
