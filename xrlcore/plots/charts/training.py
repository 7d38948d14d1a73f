"""Learning curves as they grow, one line for each agent."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import altair as alt
import pandas as pd

from xrlcore.plots.charts.compare import Measure, blocked, lines


def training_chart(points: Sequence[Mapping[str, Any]]) -> alt.LayerChart:
    rows = pd.DataFrame(points, columns=["variant", "seed", "step", "blocking"])
    rows = rows.rename(columns={"variant": "policy"})
    seen = Measure("step", "Requests seen in training", "~s")
    rates = blocked(rows["blocking"].min(), rows["blocking"].max())
    return lines(rows, seen, rates, points=len(rows) < 10).properties(height=320)
