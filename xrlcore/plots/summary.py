"""Many decisions' SHAP values: summary (beeswarm) and dependence plots.

A click selects `decision`, whose fields `seed` and `request` name the point's decision.
"""

from __future__ import annotations

import altair as alt
import numpy as np
import pandas as pd

from xrlcore.attribution.imitation import SurrogateExplanations
from xrlcore.plots.theme import AWAY, NEUTRAL, NO_BLOCK, TOWARDS, VERDICT_COLOURS, VERDICT_LABELS
from xrlcore.sim.features import action_labels
from xrlcore.sim.records import DST, FREE_PATH, SRC, VERDICTS, Array

SWARM_ROWS = 500  # more dots than this add ink and delay, but no information
_DEPENDENCE_ROWS = 2_000
_SHADES = {
    "low": AWAY,
    "middle": "#9a6cc0",
    "high": TOWARDS,
    "no block": NO_BLOCK,
    "a city": NEUTRAL,
}


def _decisions(found: SurrogateExplanations, most: int) -> tuple[Array, pd.DataFrame]:
    """An even sample of the explained rows, and what a tooltip says of each."""
    rows = np.unique(np.linspace(0, len(found.rows) - 1, most).astype(int))
    shown = found.rows[rows]
    verdicts = np.array([VERDICT_LABELS[verdict] for verdict in VERDICTS])
    return rows, pd.DataFrame(
        {
            "seed": shown.seed.astype(np.int32),
            "request": shown.request.astype(np.int32),
            "verdict": pd.Categorical(verdicts[shown.verdict]),
            "surrogate": pd.Categorical(np.where(found.agrees[rows], "agrees", "disagrees")),
        }
    )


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


def _axis(found: SurrogateExplanations, action: int) -> str:
    return f"Push towards “{action_labels(found.k)[action]}” ({found.unit})"


def beeswarm(
    found: SurrogateExplanations,
    action: int,
    node_labels: tuple[str, ...],
    top: int = 8,
    by_route: bool = False,
) -> alt.Chart:
    """The features that matter most for one action, or the routes with their features summed."""
    rows, decisions = _decisions(found, SWARM_ROWS)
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
    ranked = np.argsort(-found.mean_size(values))[:top].tolist()
    span = float(np.ptp(values[rows][:, ranked])) or 1.0
    parts = []
    for line, column in enumerate(ranked):
        feature = int(colour_by[column])
        levels, which = np.unique(features[rows, feature], return_inverse=True)
        said = np.array([columns.describe(feature, level, node_labels) for level in levels])[which]
        shade = _shades(features[rows, feature], blocked[rows, column])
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
    lines = alt.Axis(
        values=list(range(len(ranked))),
        labelExpr=f"{[labels[column] for column in ranked]}[datum.value]",
        labelLimit=200,
        labelOverlap=False,
        title=None,
    )
    points = (
        alt.Chart(dots)
        .mark_circle(size=22, opacity=0.75, cursor="pointer", aria=False)
        .encode(
            alt.X(
                "shap:Q",
                title=_axis(found, action),
                axis=alt.Axis(tickCount=4, labelOverlap=False),
                scale=alt.Scale(padding=6),
            ),
            alt.Y(
                "line:Q", axis=lines, scale=alt.Scale(domain=[len(ranked) - 0.5, -0.5], nice=False)
            ),
            _colour(dots["shade"], "Value"),
            tooltip=[
                *("request:Q", "verdict:N", "feature:N", "value:N", "surrogate:N"),
                alt.Tooltip("shap:Q", format="+.3f", title="push"),
            ],
        )
        .properties(height=40 * len(ranked) + 110)
    )
    return _clickable(points)


def dependence(
    found: SurrogateExplanations, action: int, feature: int, node_labels: tuple[str, ...]
) -> alt.Chart:
    """One feature's value against its push."""
    rows, dots = _decisions(found, _DEPENDENCE_ROWS)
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
    colours = {
        kind: c
        for kind, c in (colours | {"No block": NO_BLOCK}).items()
        if (dots["kind"] == kind).any()
    }
    scale = alt.Scale(domain=list(colours), range=list(colours.values()))
    points = (
        alt.Chart(dots)
        .mark_circle(size=30, opacity=0.65, cursor="pointer", aria=False)
        .encode(
            x,
            alt.Y("shap:Q", title=_axis(found, action)),
            alt.Color("kind:N", scale=scale, legend=alt.Legend(orient="bottom", title=None)),
            tooltip=[
                *("request:Q", "verdict:N", "surrogate:N"),
                alt.Tooltip("said:N", title=row.name),
                alt.Tooltip("shap:Q", format="+.3f", title="push"),
            ],
        )
        .properties(height=480)
    )
    return _clickable(points)
