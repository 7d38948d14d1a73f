"""One decision's Shapley values: force and waterfall plots."""

from __future__ import annotations

from collections.abc import Sequence

import altair as alt
import numpy as np
import pandas as pd

from xrlcore.plots.notebook import LayerChart
from xrlcore.plots.theme import AWAY, INK, NEUTRAL, TOWARDS
from xrlcore.sim.records import Array
from xrlcore.sim.replay import Moment

_NAMED = 6  # pushes that a force plot labels, half on each side if there are two
_WATERFALL_ROWS = 10
_PUSH = alt.Color(
    "direction:N", scale=alt.Scale(domain=["towards", "away"], range=[TOWARDS, AWAY]), legend=None
)
_TOOLTIP = ["label:N", "feature:N", alt.Tooltip("push:Q", format="+.3f")]


def feature_pushes(moment: Moment, values: Array) -> pd.DataFrame:
    """The table that both plots take: `label`, the paper's name as `feature`, and `push`."""
    columns, nodes = moment.policy.columns, moment.network.topology.labels
    labels = [
        f"{label} = {columns.describe(index, moment.features[index], nodes)}"
        for index, label in enumerate(columns.labels)
    ]
    return pushes(labels, values, columns.names)


def pushes(
    labels: Sequence[str], values: Array, names: Sequence[str] | None = None
) -> pd.DataFrame:
    rows = pd.DataFrame({"label": labels, "feature": names or labels, "push": values.astype(float)})
    return rows.assign(direction=np.where(rows["push"] >= 0, "towards", "away"))


def force_plot(
    base: float, rows: pd.DataFrame, axis: str, start: str = "average"
) -> alt.LayerChart:
    """Pushes from both sides, meeting at the output. The largest lie next to it."""
    output = base + rows["push"].sum()
    rows = rows.sort_values("push", key=abs, ascending=False, ignore_index=True, kind="stable")
    side = rows.groupby("direction")["push"]
    rows["start"] = output - side.cumsum()
    rows["end"] = rows["start"] + rows["push"]
    rows["middle"] = (rows["start"] + rows["end"]) / 2
    low, high = min(rows["start"].min(), base, output), max(rows["start"].max(), base, output)
    margin = 0.03 * (high - low) or 0.5

    # Labels for pushes towards go above the bar, a line each, and those away below it. They
    # run towards the centre, so the one nearest to it takes the first line and none is crossed.
    below = _NAMED // 2 if (rows["push"] < 0).any() else 0
    above = _NAMED - below
    named = rows[(side.cumcount() < above) & (rows["push"].abs() > margin / 10)].copy()
    inward = (named["middle"] - (low + high) / 2).abs().groupby(named["direction"]).rank("first")
    sign = np.where(named["direction"] == "towards", 1, -1)
    named["line"], named["edge"] = sign * (0.4 + inward), sign * 0.6
    named["text"] = [f"{row.label} ({row.push:+.2f})" for row in named.itertuples()]
    named["on_left"] = named["middle"] < (low + high) / 2

    scale = alt.Scale(domain=[low - margin, high + margin], nice=False, zero=False)
    lines = alt.Scale(domain=[-below - 1, above + 2], nice=False)

    def x(field: str) -> alt.X:
        return alt.X(f"{field}:Q", scale=scale, title=axis, axis=alt.Axis(grid=False, tickCount=8))

    def y(field: str) -> alt.Y:
        return alt.Y(f"{field}:Q", scale=lines, axis=None)

    bars = (
        alt.Chart(rows.assign(top=0.6, bottom=-0.6))
        .mark_rect(stroke="#ffffffb0", strokeWidth=0.8)
        .encode(x("start"), y("top"), x2="end:Q", y2="bottom:Q", color=_PUSH, tooltip=_TOOLTIP)
    )
    labels = alt.Chart(named).encode(x("middle"), y("line"), color=_PUSH)
    text = labels.mark_text(
        align=alt.expr("datum.on_left ? 'left' : 'right'"),
        dx=alt.expr("datum.on_left ? 4 : -4"),
        fontSize=13,
    )
    marks = pd.DataFrame(
        {
            "at": [base, output],
            "text": [f"▼ {start} {base:.2f}", f"▼ this request {output:.2f}"],
            "line": above + 1.5,
            "top": [0.6, 0.9],
            "bottom": [-0.6, -0.9],
        }
    )
    if abs(output - base) < 0.25 * (high - low + margin):  # too close for two labels
        marks["text"] = ["", f"{marks['text'][1]} ({start} {base:.2f})"]
    marks["on_left"] = marks["at"] < low + 0.75 * (high - low)
    marks["text"] = marks["text"].where(
        marks["on_left"], marks["text"].str.replace(r"▼ (.*)", r"\1 ▼", regex=True)
    )
    points = alt.Chart(marks).encode(x("at"))
    layers = [
        bars,
        labels.mark_rule(opacity=0.6).encode(y2="edge:Q"),
        text.encode(text="text:N"),
        points.mark_rule(color=INK, strokeWidth=2).encode(y("top"), y2="bottom:Q"),
        points.mark_text(
            color=INK,
            fontSize=13,
            align=alt.expr("datum.on_left ? 'left' : 'right'"),
            dx=alt.expr("datum.on_left ? -5 : 5"),
        ).encode(y("line"), text="text:N"),
    ]
    return LayerChart(layer=layers, height=250)


def waterfall(base: float, rows: pd.DataFrame, axis: str) -> alt.LayerChart:
    """The pushes one at a time, from the average at the bottom to the output at the top."""
    rows = rows.sort_values("push", key=abs, ascending=False, ignore_index=True)
    visible = int((rows["push"].abs() >= 0.005).sum())  # no row for a push of 0.00
    most = min(_WATERFALL_ROWS, visible + 1)
    if len(rows) > most:
        rest = rows.iloc[most - 1 :]
        others = pushes([f"{len(rest)} other features"], np.array([rest["push"].sum()]))
        rows = pd.concat([rows.iloc[: most - 1], others], ignore_index=True)
    rows["end"] = base + rows["push"][::-1].cumsum()
    rows["start"] = rows["end"] - rows["push"]
    rows["right"] = rows[["start", "end"]].max(axis=1)
    low, high = rows[["start", "end"]].to_numpy().min(), rows["right"].max()
    room = 0.12 * (high - low) or 0.5
    scale = alt.Scale(domain=[low - room / 4, high + room], nice=False, zero=False)
    label = alt.Y(
        "label:N",
        sort=list(rows["label"]),
        title=None,
        axis=alt.Axis(labelLimit=330, labelOverlap=False),
    )
    chart = alt.Chart(rows).encode(label, color=_PUSH, tooltip=_TOOLTIP)
    average = alt.Chart(pd.DataFrame({"at": [base]})).mark_rule(color=NEUTRAL, strokeDash=[4, 3])
    layers = [
        chart.mark_bar().encode(alt.X("start:Q", scale=scale, title=axis), x2="end:Q"),
        chart.mark_text(align="left", dx=4, fontSize=12).encode(
            x="right:Q", text=alt.Text("push:Q", format="+.2f")
        ),
        average.encode(x="at:Q"),
    ]
    return LayerChart(layer=layers, height=26 * len(rows) + 60)
