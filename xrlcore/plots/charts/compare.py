"""Charts that set policies side by side. Each takes a tidy table, which is also its download."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

import altair as alt
import pandas as pd

from xrlcore.plots.theme import INK, NEUTRAL, policy_colours

_ROW = 28
_AXES = 85


class Measure(NamedTuple):
    """A column of the table, and how its axis reads."""

    column: str
    title: str
    form: str = "~%"
    scale: str = "linear"


def blocked(lowest: float, highest: float) -> Measure:
    """An axis for `blocking`: logarithmic if the rates lie far apart, and none is 0."""
    if 0 < 8 * lowest < highest:
        return Measure("blocking", "Requests blocked (log scale)", scale="log")
    return Measure("blocking", "Requests blocked")


def _log_ticks(low: float, high: float) -> list[float]:
    """Round values, fewer to a decade the more decades there are."""
    is_narrow, is_wide = high < 20 * low, high > 5_000 * low
    steps = [1, 1.5, 2, 3, 4, 5, 7] if is_narrow else [1] if is_wide else [1, 2, 5]
    ticks = (step * 10.0**power for power in range(-8, 12) for step in steps)
    return [tick for tick in ticks if low / 10 < tick < high * 10]


def _encoding(kind: Any, measure: Measure, rows: pd.DataFrame, zero: bool = True) -> Any:
    axis: dict[str, Any] = {"format": measure.form, "tickCount": 7}
    scale: dict[str, Any] = {"type": measure.scale, "zero": zero}
    if measure.scale == "log":
        values = rows[measure.column]
        axis = {"format": measure.form, "values": _log_ticks(values.min(), values.max())}
        scale = {"type": "log", "nice": False, "padding": 14}
    return kind(f"{measure.column}:Q", title=measure.title, axis=axis, scale=scale)


def _rows_axis(rows: pd.DataFrame, grid: bool = False) -> alt.Y:
    order = list(dict.fromkeys(rows["label"]))
    names = alt.Axis(labelLimit=320, labelOverlap=False, labelFontSize=13, grid=grid)
    return alt.Y("label:N", sort=order, title=None, axis=names)


def _colour(column: str, colours: Mapping[str, str], legend: bool = True) -> alt.Color:
    scale = alt.Scale(domain=list(colours), range=list(colours.values()))
    key = alt.Legend(orient="top", title=None, labelLimit=260, symbolOpacity=1) if legend else None
    return alt.Color(f"{column}:N", scale=scale, legend=key)


def _policies(rows: pd.DataFrame) -> dict[str, str]:
    names = list(dict.fromkeys(rows["policy"]))
    return dict(zip(names, policy_colours(names), strict=True))


def _tooltip(rows: pd.DataFrame, *measures: Measure) -> list[alt.Tooltip]:
    def precise(form: str) -> str:
        return ".3~%" if "%" in form else ",.3~f"

    forms = {measure.column: precise(measure.form) for measure in measures}
    forms |= dict.fromkeys(("low", "high"), precise(measures[-1].form))
    return [
        alt.Tooltip(f"{name}:Q", format=forms[name]) if name in forms else alt.Tooltip(f"{name}:N")
        for name in rows.columns
        if name != "text"
    ]


def _height(rows: pd.DataFrame, extra: int = 0) -> int:
    return int(_ROW * rows["label"].nunique() + _AXES + extra)


def dots(rows: pd.DataFrame, value: Measure) -> alt.LayerChart:
    """A row for each `label`: its `policy`'s dot, whiskers from `low` to `high`, and a `text`."""
    chart = alt.Chart(rows).encode(_rows_axis(rows, grid=True), tooltip=_tooltip(rows, value))
    x = _encoding(alt.X, value, rows, zero=False).scale(
        type=value.scale, zero=False, padding=70, nice=False
    )
    return alt.layer(
        chart.mark_circle(size=130, opacity=1).encode(x, _colour("policy", _policies(rows), False)),
        chart.mark_rule(color=INK, strokeWidth=1.5).encode(x="low:Q", x2="high:Q"),
        chart.mark_text(color=INK, align="left", dx=10, fontSize=13).encode(
            x="high:Q", text="text:N"
        ),
    ).properties(height=_height(rows))


def stacked(rows: pd.DataFrame, value: Measure, colours: Mapping[str, str]) -> alt.Chart:
    """A bar for each `label`, made of each `part` that occurs, in the order of `colours`."""
    rows = rows[rows[value.column] > 0] if rows[value.column].any() else rows
    present = {part: colour for part, colour in colours.items() if (rows["part"] == part).any()}
    return (
        alt.Chart(rows)
        .transform_calculate(order=f"indexof({list(present)}, datum.part)")
        .mark_bar(size=18)
        .encode(
            _encoding(alt.X, value, rows),
            _rows_axis(rows),
            _colour("part", present),
            order="order:Q",
            tooltip=_tooltip(rows, value),
        )
        .properties(height=_height(rows, 55))
    )


def lines(
    rows: pd.DataFrame,
    x: Measure,
    y: Measure,
    *,
    colours: Mapping[str, str] | None = None,
    points: bool = True,
    across: Mapping[str, float] | None = None,
    upright: Mapping[str, float] | None = None,
) -> alt.LayerChart:
    """A line for each `policy` (or `series` of `colours`), and each `seed` if there is one.

    `low` and `high` give a band. `across` and `upright` are labelled reference lines.
    """
    colour = _colour("series", colours) if colours else _colour("policy", _policies(rows))
    chart = alt.Chart(rows).encode(_encoding(alt.X, x, rows), colour)
    height = _encoding(alt.Y, y, rows)
    line = chart.mark_line(point=points, strokeWidth=2).encode(height, tooltip=_tooltip(rows, x, y))
    layers = [line.encode(detail="seed:N") if "seed" in rows else line]
    if "low" in rows:
        layers.append(chart.mark_area(opacity=0.15).encode(y="low:Q", y2="high:Q"))
    corners: dict[str, dict[str, Any]] = {
        "y": {"x": 4, "dy": -4, "align": "left", "baseline": "bottom"},
        "x": {"y": 8, "dx": 5, "align": "left"},
    }
    for side, marks in (("y", across), ("x", upright)):
        for text, at in (marks or {}).items():
            mark = alt.Chart({"values": [{"at": at, "text": text}]}).encode(**{side: "at:Q"})
            layers.append(mark.mark_rule(color=NEUTRAL, strokeDash=[5, 4], strokeWidth=1.5))
            layers.append(
                mark.mark_text(color=INK, fontSize=12, **corners[side]).encode(text="text:N")
            )
    return alt.LayerChart(layer=layers, height=420)


def grouped_bars(rows: pd.DataFrame, value: Measure, title: str | None = None) -> alt.LayerChart:
    """Over each `label`, a bar for each `policy`, at the mean of its rows.

    Each row is a `seed`, and is drawn as a dot if there are several.
    """
    labels, policies = list(dict.fromkeys(rows["label"])), _policies(rows)
    is_crowded = len(labels) > 12
    is_slanted = sum(map(len, labels)) > 100
    names = alt.Axis(labelAngle=-55 if is_slanted else 0, labelLimit=220, labelOverlap=False)
    chart = alt.Chart(rows).encode(
        alt.X("label:N", sort=labels, title=title, axis=names),
        alt.XOffset("policy:N", sort=list(policies)),
    )
    height = _encoding(alt.Y, value, rows)
    bars = chart.transform_aggregate(
        [{"op": "mean", "field": value.column, "as": value.column}], ["label", "policy"]
    )
    hover = _tooltip(rows[["label", "policy", value.column]], value)
    layers = [bars.mark_bar().encode(height, _colour("policy", policies), tooltip=hover)]
    if rows["seed"].nunique() > 1:
        seeds = chart.mark_circle(color=INK, size=12 if is_crowded else 30, opacity=0.7)
        layers.append(seeds.encode(height, tooltip=_tooltip(rows, value)))
    return alt.LayerChart(layer=layers, height=440 if is_slanted else 300)


def strips(rows: pd.DataFrame, value: Measure, colours: Mapping[str, str]) -> alt.LayerChart:
    """A row of dots for each `label`, coloured by `part`, with a tick at their mean."""
    chart = alt.Chart(rows).encode(_rows_axis(rows))
    return alt.layer(
        chart.mark_circle(size=90, opacity=0.75).encode(
            _encoding(alt.X, value, rows), _colour("part", colours), tooltip=_tooltip(rows, value)
        ),
        chart.mark_tick(color=INK, thickness=2, size=20).encode(x=f"mean({value.column}):Q"),
    ).properties(height=_height(rows, 55))


def grid(rows: pd.DataFrame, value: Measure, titles: tuple[str | None, str]) -> alt.LayerChart:
    """A cell for each `label` and `column`, shaded by its value and showing its `text`."""
    top = alt.Axis(orient="top", labelAngle=0, labelOverlap=True)
    chart = alt.Chart(rows).encode(
        _rows_axis(rows).title(titles[0]),
        alt.X("column:N", sort=list(dict.fromkeys(rows["column"])), title=titles[1], axis=top),
        tooltip=_tooltip(rows, value),
    )
    shade = alt.Opacity(f"{value.column}:Q", legend=None).scale(range=[0.03, 0.75], zero=True)
    return alt.layer(
        chart.mark_rect(color=policy_colours(["masked"])[0]).encode(shade),
        chart.mark_text(color=INK, fontSize=12).encode(text="text:N"),
    ).properties(height=_height(rows))
