"""Signed effects with their intervals: a policy's reasons, and a fork."""

from __future__ import annotations

import altair as alt
import pandas as pd

from xrlcore.diagnosis.forks import Fork
from xrlcore.diagnosis.text.reasons import Reasons
from xrlcore.plots.theme import AWAY, INK, NEUTRAL, TOWARDS, action_colours
from xrlcore.sim.features import action_labels

MOST_BARS = 8


def reasons_chart(reasons: Reasons) -> alt.LayerChart:
    """The largest pushes in percentage points, and the rest as one bar."""
    shown, rest = reasons.visible[:MOST_BARS], reasons.visible[MOST_BARS:]
    rows = [
        (label, 100 * value, 100 * error, _colour(value, error)) for label, value, error in shown
    ]
    if rest:
        rows.append((f"{len(rest)} more, together", 100 * sum(p.value for p in rest), 0, NEUTRAL))
    return _effects(rows, f"{reasons.quantity}: change in points", "+.1f")


def _colour(value: float, error: float) -> str:
    return NEUTRAL if abs(value) <= error else TOWARDS if value > 0 else AWAY


def fork_chart(fork: Fork, k: int) -> alt.LayerChart:
    labels, colours = action_labels(k), action_colours(k)
    rows = [
        (labels[action], extra.mean, extra.high - extra.mean, colours[action])
        for action, _, extra in sorted(fork.others, key=lambda branch: branch.extra.mean)
    ]
    taken = "rejecting" if fork.taken == k else labels[fork.taken]
    return _effects(rows, f"More requests lost than after {taken}", "+.2f")


def _effects(rows: list[tuple[str, float, float, str]], axis: str, digits: str) -> alt.LayerChart:
    """From (label, effect, half the interval, colour): a bar, whiskers and a number for each."""
    table = pd.DataFrame(rows, columns=["label", "effect", "error", "colour"]).fillna(0)
    table["effect"] = table["effect"].round(6) + 0.0  # so that no label reads −0.0
    table["low"], table["high"] = table["effect"] - table["error"], table["effect"] + table["error"]
    table["right"] = table["high"].clip(lower=0)
    low, high = min(table["low"].min(), 0), table["right"].max()
    scale = alt.Scale(domain=[low, high + (0.18 * (high - low) or 1)], nice=False)
    names = alt.Axis(labelLimit=300, labelOverlap=False)
    chart = alt.Chart(table).encode(
        alt.Y("label:N", sort=list(table["label"]), title=None, axis=names),
        tooltip=[
            "label:N",
            *(alt.Tooltip(f"{n}:Q", format=digits) for n in ("effect", "low", "high")),
        ],
    )
    return alt.layer(
        chart.mark_bar(size=16).encode(
            alt.X("effect:Q", scale=scale, title=axis).axis(tickCount=6, labelFlush=True),
            color=alt.Color("colour:N", scale=None),
        ),
        chart.mark_rule(color=INK, strokeWidth=1.5).encode(x="low:Q", x2="high:Q"),
        chart.mark_text(color=INK, align="left", dx=5, fontSize=12).encode(
            x="right:Q", text=alt.Text("effect:Q", format=digits)
        ),
    ).properties(height=26 * len(rows) + 75)
