"""An assessment's charts. Each takes a tidy table, which is also its download."""

from __future__ import annotations

from collections.abc import Sequence

import altair as alt
import pandas as pd

from xrlcore.plots.theme import INK, NEUTRAL, REJECT, policy_colours

_WIDTH = 320  # in a file, where two stand side by side; a page stretches them
_RATES = ("blocking", "low", "high", "baseline")


def _tooltip(rows: pd.DataFrame) -> list[alt.Tooltip]:
    return [
        alt.Tooltip(f"{name}:Q", format=".3~%") if name in _RATES else alt.Tooltip(f"{name}:N")
        for name in rows
    ]


def _target_line(target: float, side: str) -> list[alt.Chart]:
    mark = alt.Chart({"values": [{"at": target, "text": "Target"}]}).encode(**{side: "at:Q"})
    corner = {"y": -7} if side == "x" else {"x": 22, "dy": -7}
    return [
        mark.mark_rule(color=REJECT, strokeDash=[5, 4], strokeWidth=1.5),
        mark.mark_text(color=REJECT, fontSize=12, **corner).encode(text="text:N"),
    ]


def _series(policy: str, baseline: str) -> alt.Color:
    scale = alt.Scale(domain=[policy, baseline], range=[*policy_colours([policy]), NEUTRAL])
    legend = alt.Legend(orient="bottom", title=None, symbolStrokeWidth=0, labelFontSize=12)
    return alt.Color("policy:N", scale=scale, legend=legend)


def against_target(
    rows: pd.DataFrame, target: float, policy: str, baseline: str | None = None
) -> alt.LayerChart:
    """For each `label`: a bar of `blocking`, whiskers from `low` to `high`, and the `baseline`.

    Without a baseline, the labels are policies.
    """
    names = alt.Axis(labelLimit=230, labelOverlap=False, labelFontSize=12)
    chart = alt.Chart(rows).encode(
        alt.Y("label:N", sort=list(rows["label"]), title=None, axis=names), tooltip=_tooltip(rows)
    )
    x = alt.X("blocking:Q", title="Requests rejected", axis=alt.Axis(format="~%", tickCount=5))
    if baseline:
        colour = _series(policy, baseline)
        own = chart.transform_calculate(policy=alt.expr.toString(policy))
        other = chart.transform_calculate(policy=alt.expr.toString(baseline))
        diamond = other.mark_point(shape="diamond", filled=True, size=110, opacity=1, stroke=INK)
        layers = [own.mark_bar(size=14).encode(x, colour), diamond.encode(colour, x="baseline:Q")]
    else:
        scale = alt.Scale(domain=list(rows["label"]), range=policy_colours(rows["label"]))
        layers = [chart.mark_bar(size=14).encode(x, alt.Color("label:N", scale=scale, legend=None))]
    whiskers = chart.mark_rule(color=INK, strokeWidth=1.5).encode(x="low:Q", x2="high:Q")
    height = 22 * len(rows) + (110 if baseline else 75)
    return alt.layer(*layers, whiskers, *_target_line(target, "x")).properties(
        width=_WIDTH, height=height
    )


def pair_matrix(rows: pd.DataFrame, nodes: Sequence[str], target: float) -> alt.LayerChart:
    """A cell for each `a` and `b` among `nodes`. Those surely over the target carry a number."""
    sides = {"labelOverlap": False, "labelLimit": 120, "labelFontSize": 12, "ticks": False}
    chart = alt.Chart(rows).encode(
        alt.X("a:N", sort=list(nodes), title=None, axis=alt.Axis(labelAngle=-45, **sides)),
        alt.Y("b:N", sort=list(nodes), title=None, axis=alt.Axis(**sides)),
        tooltip=_tooltip(rows),
    )
    top = max(rows["blocking"].max(), 5 * target)
    shade = alt.Opacity("blocking:Q", legend=None).scale(
        type="sqrt", domain=[0, top], range=[0.03, 0.85]
    )
    over = chart.transform_filter(alt.datum.low > target).transform_calculate(
        percent="format(100 * datum.blocking, datum.blocking < 0.01 ? '.1~r' : '.0f')"
    )
    return alt.layer(
        chart.mark_rect(color=REJECT, stroke=NEUTRAL, strokeWidth=0.5).encode(shade),
        over.mark_text(color=INK, fontSize=12).encode(text="percent:N"),
    ).properties(width=_WIDTH, height=19 * len(nodes) + 105)


def over_time(
    rows: pd.DataFrame, target: float, policy: str, baseline: str, unit: str
) -> alt.LayerChart:
    """A line of `blocking` over `period` for each `policy`."""
    line = alt.Chart(rows).mark_line(point=len(rows) < 100)
    line = line.encode(
        alt.X("period:Q", title=unit, axis=alt.Axis(tickMinStep=1), scale=alt.Scale(nice=False)),
        alt.Y("blocking:Q", title="Requests rejected", axis=alt.Axis(format="~%")),
        _series(policy, baseline).legend(orient="bottom", title=None, symbolType="stroke"),
        alt.StrokeDash("policy:N", sort=[policy, baseline]),  # both may be grey
        tooltip=_tooltip(rows),
    )
    return alt.layer(line, *_target_line(target, "y")).properties(width=_WIDTH, height=340)
