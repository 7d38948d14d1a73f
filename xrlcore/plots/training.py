"""Learning curves as they grow, one line for each agent."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import altair as alt
import pandas as pd

from xrlcore.plots.theme import policy_colours


def training_chart(points: Sequence[Mapping[str, Any]]) -> alt.Chart:
    rows = pd.DataFrame(points)[["variant", "seed", "step", "blocking"]]
    variants = list(rows["variant"].unique())
    colours = alt.Scale(domain=variants, range=policy_colours(variants))
    return (
        alt.Chart(rows, height=320)
        .mark_line(point=len(rows) <= 3 * len(variants))
        .encode(
            alt.X("step:Q", title="Requests seen in training").axis(format="~s", tickCount=6),
            alt.Y("blocking:Q", title="Blocking").axis(format="~%", tickCount=5),
            alt.Color("variant:N", scale=colours, title=None).legend(orient="top"),
            detail="seed:N",
            tooltip=["variant", "seed", "step", alt.Tooltip("blocking:Q", format=".2%")],
        )
    )
