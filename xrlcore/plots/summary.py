"""Many decisions' SHAP values: summary (beeswarm) plots by feature and by link, and dependence.

A click selects `decision`, whose fields `seed` and `request` name the point's decision.
"""

from __future__ import annotations

import json
from typing import TYPE_CHECKING

import altair as alt
import numpy as np
import pandas as pd

from xrlcore.attribution.explanations import Explanations
from xrlcore.attribution.imitation import SurrogateExplanations
from xrlcore.plots.notebook import Chart
from xrlcore.plots.theme import AWAY, NEUTRAL, NO_BLOCK, TOWARDS, VERDICT_COLOURS, VERDICT_LABELS
from xrlcore.sim.features import action_labels
from xrlcore.sim.records import DST, FREE_PATH, SRC, VERDICTS, Array

if TYPE_CHECKING:
    from xrlcore.diagnosis.link_summary import LinkSummary

SWARM_ROWS = 500  # more dots than this add ink and delay, but no information
_DEPENDENCE_ROWS = 2_000
_SHADES = {
    "low": AWAY,
    "middle": "#9a6cc0",
    "high": TOWARDS,
    "no block": NO_BLOCK,
    "a city": NEUTRAL,
}


def _decisions(found: Explanations, among: Array, most: int) -> tuple[Array, pd.DataFrame]:
    """An even sample of some explained rows, and what a tooltip says of each."""
    rows = among[np.unique(np.linspace(0, len(among) - 1, most).astype(int))]
    shown = found.rows[rows]
    verdicts = np.array([VERDICT_LABELS[verdict] for verdict in VERDICTS])
    decisions = pd.DataFrame(
        {
            "seed": shown.seed.astype(np.int32),
            "request": shown.request.astype(np.int32),
            "verdict": pd.Categorical(verdicts[shown.verdict]),
        }
    )
    if isinstance(found, SurrogateExplanations):
        decisions["surrogate"] = pd.Categorical(np.where(found.agrees[rows], "agrees", "disagrees"))
    return rows, decisions


def _tooltip(dots: pd.DataFrame, *more: str | alt.Tooltip) -> list[str | alt.Tooltip]:
    surrogate = ["surrogate:N"] if "surrogate" in dots else []
    push = alt.Tooltip("shap:Q", format="+.3f", title="push")
    return ["request:Q", "verdict:N", *more, push, *surrogate]


def _shades(values: Array, blocked: Array) -> Array:
    """Thirds by rank. "No block" is its own shade, never a low value."""
    rank = pd.Series(np.where(blocked, np.nan, values)).rank(pct=True).to_numpy()
    return np.select([blocked, rank < 1 / 3, rank > 2 / 3], ["no block", "low", "high"], "middle")


def _swarm(values: Array, span: float) -> Array:
    """Offsets within a row of the plot, which widen where dots are dense."""
    bins = np.floor(60 * values / span).astype(int)
    order = np.random.default_rng(0).permutation(len(values))
    place = pd.Series(bins[order]).groupby(bins[order]).cumcount().to_numpy()[np.argsort(order)]
    reach = np.sqrt((place + 1) // 2)
    return np.asarray(np.where(place % 2, 1, -1) * 0.4 * reach / max(reach.max(), 3))


def _clickable(points: alt.Chart) -> alt.Chart:
    decision = alt.selection_point(name="decision", fields=["seed", "request"], toggle=False)
    # Thousands of dots paint several times faster on a canvas.
    return points.add_params(decision).properties(usermeta={"embedOptions": {"renderer": "canvas"}})


def _colour(shades: pd.Series, title: str | None) -> alt.Color:
    present = [shade for shade in _SHADES if (shades == shade).any()]
    scale = alt.Scale(domain=present, range=[_SHADES[shade] for shade in present])
    legend = alt.Legend(orient="top", title=title, titleOrient="left", columns=3, offset=4)
    return alt.Color("shade:N", scale=scale, legend=legend)


def _axis(found: Explanations, action: int) -> str:
    return f"Push towards “{action_labels(found.k)[action]}” ({found.unit})"


def beeswarm(
    found: Explanations,
    action: int,
    node_labels: tuple[str, ...],
    top: int = 8,
    by_route: bool = False,
    with_room: bool = False,
) -> alt.Chart:
    """The features that matter most for one action, or the routes with their features summed.

    `with_room` keeps only the rejections that had room.
    """
    among = found.among(with_room)
    rows, decisions = _decisions(found, among, SWARM_ROWS)
    values, features = found.values(action, by_route), found.rows.features
    columns = found.columns
    if by_route:
        labels = names = columns.group_labels
        # A route is coloured by its free slots, and any other group by its first feature.
        colour_by = np.unique(columns.groups, return_index=True)[1]
        blocked = columns.lacks_block(features)[:, colour_by]
        colour_by[1 : found.k + 1] += FREE_PATH
    else:
        labels, names = columns.labels, columns.names
        colour_by, blocked = np.arange(len(columns)), columns.lacks_block(features)
    ranked = np.argsort(-found.mean_size(values, among))[:top].tolist()
    span = float(np.ptp(values[rows][:, ranked])) or 1.0
    parts = []
    for line, column in enumerate(ranked):
        feature = int(colour_by[column])
        levels, which = np.unique(features[rows, feature], return_inverse=True)
        said = np.array([columns.describe(feature, level, node_labels) for level in levels])[which]
        shade = _shades(features[:, feature], blocked[:, column])[rows]
        parts.append(
            decisions.assign(
                feature=names[column],
                value=said,
                shade="a city" if feature in (SRC, DST) else shade,
                shap=values[rows, column].astype(np.float32),
                line=(line + _swarm(values[rows, column], span)).astype(np.float32),
            )
        )
    dots = pd.concat(parts, ignore_index=True)
    dots = dots.astype(dict.fromkeys(["feature", "value", "shade"], "category"))
    x = alt.X("shap:Q", title=_axis(found, action)).axis(tickCount=4)
    return _swarms(dots, [labels[column] for column in ranked], x).encode(
        _colour(dots["shade"], "Value"), tooltip=_tooltip(dots, "feature:N", "value:N")
    )


def link_swarm(found: LinkSummary, top: int = 8) -> alt.Chart:
    """The links with the largest mean share, with a dot for each rejection in every row."""
    table, means = found.table, found.mean_shares
    ranked = [link for link in np.argsort(-means, kind="stable")[:top].tolist() if means[link]]
    span = float(table.shares.max())
    dots = pd.concat(
        pd.DataFrame(
            {
                "seed": found.seed,
                "request": table.requests,
                "link": found.links[link],
                "share": table.shares[:, link].astype(np.float32),
                "use": table.use[:, link].astype(np.float32),
                "line": (line + _swarm(table.shares[:, link], span)).astype(np.float32),
            }
        )
        for line, link in enumerate(ranked)
    )
    dots = dots.astype({"link": "category"}).reset_index(drop=True)
    x = alt.X("share:Q", title="Share of the rejection").axis(format=".0%", tickCount=4)
    # The ends of the scale leave out a few extremes, which would wash out all other colours.
    ends = np.quantile(dots["use"], [0.05, 0.95]).round(2).tolist()
    colour = (
        alt.Color("use:Q", title="Slots in use")
        .scale(domain=ends, range=[AWAY, TOWARDS], interpolate="rgb", clamp=True)
        .legend(orient="top", titleOrient="left", format=".0%", gradientLength=110, offset=4)
    )
    percents = (alt.Tooltip(f"{field}:Q", format=".0%") for field in ("share", "use"))
    labels = [found.links[link] for link in ranked]
    return _swarms(dots, labels, x).encode(colour, tooltip=["request:Q", "link:N", *percents])


def _swarms(dots: pd.DataFrame, labels: list[str], x: alt.X) -> alt.Chart:
    """A labelled row of dots around each whole number of `line`."""
    lines = alt.Axis(
        values=list(range(len(labels))),
        labelExpr=f"{json.dumps(labels)}[datum.value]",
        labelLimit=220,
        labelOverlap=False,
        title=None,
    )
    scale = alt.Scale(domain=[len(labels) - 0.5, -0.5], nice=False)
    points = (
        Chart(dots)
        .mark_circle(size=22, opacity=0.75, cursor="pointer", aria=False)
        .encode(x.scale(padding=10, nice=False), alt.Y("line:Q", axis=lines, scale=scale))
        .properties(height=34 * len(labels) + 100)
    )
    return _clickable(points)


def dependence(
    found: Explanations, action: int, feature: int, node_labels: tuple[str, ...]
) -> alt.Chart:
    """One feature's value against its push."""
    rows, dots = _decisions(found, np.arange(len(found.rows)), _DEPENDENCE_ROWS)
    columns, features = found.columns, found.rows.features[rows]
    values, blocked = features[:, feature], columns.lacks_block(features)[:, feature]
    row = columns.rows[feature]
    dots["said"] = [columns.describe(feature, value, node_labels) for value in values]
    dots["shap"] = found.values(action)[rows, feature]
    dots["kind"] = np.where(blocked, "No block", dots["verdict"])
    if feature in (SRC, DST):
        x = alt.X("said:N", title=row.label, sort=list(node_labels))
    else:
        # "No block" stands apart, to the left of every real value.
        dots["value"] = np.where(blocked, -0.06 * max(values.max(), 1), values)
        axis = alt.Axis(labelExpr="datum.value < 0 ? '' : datum.label") if row.unit else alt.Axis()
        x = alt.X(
            "value:Q",
            title=f"{row.label} ({row.unit})" if row.unit else row.label,
            axis=axis,
            scale=alt.Scale(nice=False, padding=12),
        )
    colours = {VERDICT_LABELS[name]: colour for name, colour in VERDICT_COLOURS.items()}
    colours["No block"] = NO_BLOCK
    colours = {kind: colour for kind, colour in colours.items() if (dots["kind"] == kind).any()}
    scale = alt.Scale(domain=list(colours), range=list(colours.values()))
    points = (
        Chart(dots)
        .mark_circle(size=30, opacity=0.65, cursor="pointer", aria=False)
        .encode(
            x,
            alt.Y("shap:Q", title=_axis(found, action)),
            alt.Color("kind:N", scale=scale, legend=alt.Legend(orient="bottom", title=None)),
            tooltip=_tooltip(dots, alt.Tooltip("said:N", title=row.name)),
        )
        .properties(height=400)
    )
    return _clickable(points)
