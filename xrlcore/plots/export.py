"""Charts as SVG and PNG, and tables as CSV, all without a browser or a network."""

from __future__ import annotations

import threading
from typing import TYPE_CHECKING, Any

import pandas as pd

from xrlcore.text import escape_cell

if TYPE_CHECKING:
    import altair as alt

_WIDTH = 640  # for a chart that fills its container on a page

serializing = threading.Lock()
"""Hold it to turn a chart into JSON. That switches Altair's data transformer for all threads."""


def chart_data(chart: Any) -> pd.DataFrame:
    """The chart's table, or that of the first of its parts that has one."""
    if isinstance(chart.data, pd.DataFrame):
        return chart.data
    parts = (part for kind in ("layer", "hconcat", "vconcat") for part in getattr(chart, kind, ()))
    return next((rows for rows in map(chart_data, parts) if not rows.empty), pd.DataFrame())


def to_csv(rows: pd.DataFrame) -> bytes:
    """With a byte-order mark, which spreadsheets need for accents. No cell becomes a formula."""

    def safe(cell: object) -> object:
        return escape_cell(cell) if isinstance(cell, str) else cell

    text = rows.select_dtypes(exclude=["number", "bool"]).astype(object).map(safe)
    safe_rows = rows.copy()
    safe_rows[text.columns] = text
    return str(safe_rows.rename(columns=safe).to_csv(index=False)).encode("utf-8-sig")


def to_svg(chart: alt.TopLevelMixin | dict[str, Any]) -> str:
    from vl_convert import vegalite_to_svg

    return vegalite_to_svg(_specification(chart), allowed_base_urls=[])


def to_png(chart: alt.TopLevelMixin | dict[str, Any]) -> bytes:
    from vl_convert import vegalite_to_png

    return vegalite_to_png(_specification(chart), scale=2, allowed_base_urls=[])


def _specification(chart: alt.TopLevelMixin | dict[str, Any]) -> dict[str, Any]:
    import altair as alt

    if not isinstance(chart, dict):
        with serializing, alt.data_transformers.enable("default", max_rows=None):
            chart = chart.to_dict()
    is_single = "mark" in chart or "layer" in chart
    unsized = is_single and chart.get("width", "container") == "container"
    return {**chart, "width": _WIDTH} if unsized else chart
