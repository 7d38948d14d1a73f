"""Charts as SVG, PNG and PDF, and tables as CSV and LaTeX, with no browser or network."""

from __future__ import annotations

import re
import threading
from typing import TYPE_CHECKING, Any

import pandas as pd

from xrlcore.text import escape_cell

if TYPE_CHECKING:
    import altair as alt

_WIDTH = 640  # for a chart that fills its container on a page
_COLUMN_POINTS, _COLUMN_PIXELS = 252, 440  # 3.5 inches, at which 12 px of text become 7 pt
_LATEX_SIGNS = {
    **{"✓": r"$\surd$", "✗": r"$\times$", "×": r"$\times$", "≈": r"$\approx$", "≤": r"$\le$"},
    **{"−": "$-$", "<": "$<$", ">": "$>$", "|": "$|$", "[": "{[}", "*": "{*}"},
    **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"},
    **{sign: f"\\{sign}" for sign in "&%$#_{}"},
}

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


def to_png(chart: alt.TopLevelMixin) -> bytes:
    from vl_convert import vegalite_to_png

    return vegalite_to_png(_specification(chart), scale=2, allowed_base_urls=[])


def to_column_svg(chart: alt.TopLevelMixin) -> str:
    """As wide as a column of a two-column paper."""
    fitted = {"width": _COLUMN_PIXELS, "autosize": {"type": "fit-x", "contains": "padding"}}
    specification = _specification(chart)
    if "mark" in specification or "layer" in specification:
        specification |= fitted
    narrow = {"legend": {"columns": 4}, "axisX": {"labelSeparation": 4, "labelOverlap": "greedy"}}
    specification["config"] = narrow | specification.get("config", {})

    def in_points(size: re.Match[str]) -> str:
        height = _COLUMN_POINTS * float(size[2]) / float(size[1])
        return f'width="{_COLUMN_POINTS}pt" height="{height:.1f}pt"'

    return re.sub(r'width="([\d.]+)" height="([\d.]+)"', in_points, to_svg(specification), count=1)


def to_pdf(svg: str) -> bytes:
    from vl_convert import svg_to_pdf

    # The converter reads 1 pt as 4/3 of a pixel, and then writes a pixel as 1 pt.
    return svg_to_pdf(re.sub(r'(?<=\d)pt"', '"', svg, count=2))


def to_latex(rows: pd.DataFrame, caption: str) -> str:
    """A `table` for the booktabs package. Columns of sentences wrap. No cell becomes a command."""

    def safe(text: object) -> str:
        return str(text).translate(str.maketrans(_LATEX_SIGNS))

    wraps = [rows[column].astype(str).str.len().max() > 30 for column in rows]
    width = 0.7 / max(sum(wraps), 1)
    layout = "".join(rf"p{{{width:.2f}\linewidth}}" if wrap else "l" for wrap in wraps)
    table = rows.map(safe).rename(columns=safe).style.hide()
    kind = "table*" if any(wraps) or len(wraps) > 4 else "table"
    return str(
        table.to_latex(
            column_format=layout, hrules=True, caption=safe(caption) or " ", environment=kind
        )
    )


def _specification(chart: alt.TopLevelMixin | dict[str, Any]) -> dict[str, Any]:
    import altair as alt

    if not isinstance(chart, dict):
        with serializing, alt.data_transformers.enable("default", max_rows=None):
            chart = chart.to_dict()
    is_single = "mark" in chart or "layer" in chart
    unsized = is_single and chart.get("width", "container") == "container"
    return {**chart, "width": _WIDTH} if unsized else chart
