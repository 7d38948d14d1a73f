"""Where rejections concentrate: on the map, and as bars."""

from __future__ import annotations

from collections.abc import Mapping

import altair as alt
import numpy as np
import pandas as pd
from markupsafe import Markup

from xrlcore.network.topology import Topology
from xrlcore.plots.network_map import DrawnRoute, network_map
from xrlcore.plots.theme import REJECT
from xrlcore.text import percent

_BADGES = 5
_PAIRS_DRAWN, _BARS = 5, 10


def link_map(topology: Topology, sizes: Mapping[int, float], badges: Mapping[int, str]) -> Markup:
    """Links drawn by a size. The first few of `badges` are shown; all are tooltips."""
    values = np.zeros(len(topology.links))
    values[list(sizes)] = np.maximum(list(sizes.values()), 0)
    return network_map(
        topology,
        np.sqrt(values / (values.max() or 1)).tolist(),  # the map squares them
        [badges.get(link, "") for link in range(len(values))],
        marked=dict(list(badges.items())[:_BADGES]),
        colour=REJECT,
    )


def pair_map(topology: Topology, pairs: pd.DataFrame) -> Markup:
    """A straight line between the ends of the pairs with the most rejections."""
    worst = pairs[pairs["rejected"] > 0].head(_PAIRS_DRAWN)
    lines = [
        DrawnRoute(
            (row.a, row.b),
            REJECT,
            f"{name}: {row.rejected:,} rejected, {percent(row.blocking)} of its requests",
            chosen=rank == 0,
        )
        for rank, (row, name) in enumerate(
            zip(worst.itertuples(), _pairs(topology, worst), strict=True)
        )
    ]
    return network_map(topology, routes=lines, ends=[*worst["a"], *worst["b"]])


def pair_chart(topology: Topology, pairs: pd.DataFrame) -> alt.LayerChart:
    worst = pairs[pairs["rejected"] > 0].head(_BARS)
    notes = [f"{percent(share)} of its requests" for share in worst["blocking"]]
    return _counts(_pairs(topology, worst), worst["rejected"], notes)


def link_chart(topology: Topology, links: pd.DataFrame) -> alt.LayerChart:
    worst = links.head(_BARS)
    labels = [topology.link_label(link) for link in worst["link"]]
    return _counts(labels, worst["rejected"], [f"{count:,}" for count in worst["rejected"]])


def bit_rate_chart(bands: pd.DataFrame) -> alt.LayerChart:
    labels = [
        f"{low:,.6g} Gb/s" if low == high else f"{low:,.6g}–{high:,.6g} Gb/s"
        for low, high in zip(bands["low"], bands["high"], strict=True)
    ]
    notes = [f"{percent(share)} of such requests" for share in bands["blocking"]]
    return _counts(labels, bands["rejected"], notes)


def _pairs(topology: Topology, pairs: pd.DataFrame) -> list[str]:
    labels = topology.labels
    return [f"{labels[a]} ↔ {labels[b]}" for a, b in zip(pairs["a"], pairs["b"], strict=True)]


def _counts(labels: list[str], rejected: pd.Series, notes: list[str]) -> alt.LayerChart:
    rows = pd.DataFrame({"label": labels, "rejected": rejected.to_numpy(), "note": notes})
    room = 1.1 + 0.025 * max(map(len, notes))
    chart = alt.Chart(rows).encode(
        alt.Y(
            "label:N", sort=labels, title=None, axis=alt.Axis(labelLimit=220, labelOverlap=False)
        ),
        alt.X(
            "rejected:Q",
            title="Rejected requests",
            scale=alt.Scale(domain=[0, room * int(rejected.max())], nice=False),
            axis=alt.Axis(tickMinStep=1),
        ),
    )
    return alt.layer(
        chart.mark_bar(color=REJECT, size=16),
        chart.mark_text(color="currentColor", align="left", dx=5).encode(text="note:N"),
    ).properties(height=24 * len(rows) + 60)
