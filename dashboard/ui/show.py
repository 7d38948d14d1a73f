"""Pictures, charts and tables, each with a line on how to read it and its data to download."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import streamlit as st
from markupsafe import Markup

from ui import fields, state
from xrlcore.errors import unknown
from xrlcore.report.parts import Drawing, Item, Part, Section, Table
from xrlcore.text import escape_markdown

if TYPE_CHECKING:
    import altair as alt
    import pandas as pd

# Streamlit's theme would push the label of a chart's first row off its bar.
_READABLE: dict[str, Any] = {
    "axis": {"labelFontSize": 12},
    "axisBand": {"labelFlush": False},
    "legend": {"labelFontSize": 12},
}
_SCRIPT = Path(__file__).with_name("picture.js").read_text(encoding="utf-8")


def picture(html: Markup, key: str) -> int | None:
    """Show `xrlcore.plots` markup. Returns the request that was just clicked in it, if any."""
    clicked = moving_picture(html, key, 0, lambda: None)
    return clicked[0] if clicked else None


def moving_picture(
    html: Markup, key: str, tick: float, on_tick: Callable[[], None]
) -> tuple[int, int] | None:
    """Calls `on_tick` and reruns every `tick` seconds. Returns a click's request and side."""
    component = st.components.v2.component("picture", html="<div></div>", js=_SCRIPT)
    result = component(
        key=key,
        data={"html": str(html), "tick": 1000 * tick},
        on_clicked_change=lambda: None,
        on_tick_change=on_tick,
    )
    clicked = result.get("clicked")
    return (int(clicked[0]), int(clicked[1])) if clicked else None


def chart(
    figure: alt.TopLevelMixin,
    caption: str,
    name: str,
    data: pd.DataFrame | None = None,
    **options: Any,
) -> Any:
    """`caption` is Markdown. `name` is unique on the page, and names the downloads.

    `data` defaults to the chart's own. `options` go to `st.altair_chart`, whose result this is.
    """
    from xrlcore.plots import export

    with export.serializing:  # another viewer may be downloading a chart or a report
        readable = figure.configure(**_READABLE)
        event = st.altair_chart(readable, **{"key": f"chart_{name}", "width": "stretch", **options})
    rows = export.chart_data(figure) if data is None else data
    makers: dict[str, Callable[[], bytes]] = {
        "csv": lambda: export.to_csv(rows),
        "svg": lambda: export.to_svg(figure).encode(),
        "png": lambda: export.to_png(figure),
    }
    with st.container(horizontal=True, wrap=False):
        st.caption(caption, width="stretch")
        with st.popover("Save", icon=":material/download:", type="tertiary"):
            for suffix, make in makers.items():
                _download(suffix.upper(), f"{name}.{suffix}", make)
    return event


def table(rows: pd.DataFrame, caption: str, name: str, **options: Any) -> Any:
    """`options` go to `st.dataframe`, whose result this is. `data` may be the rows styled."""
    event = st.dataframe(**{"data": rows, "key": f"table_{name}", "hide_index": True, **options})
    table_caption(rows, caption, name)
    return event


def text_table(rows: pd.DataFrame, caption: str, name: str) -> None:
    """A table that is read rather than sorted: it never scrolls, and its cells wrap."""
    st.table(rows.map(escape_markdown), border="horizontal", hide_index=True)
    table_caption(rows, caption, name)


def table_caption(rows: pd.DataFrame, caption: str, name: str) -> None:
    from xrlcore.plots import export

    with st.container(horizontal=True, wrap=False):
        st.caption(caption, width="stretch")
        _download("CSV", f"{name}.csv", lambda: export.to_csv(rows))


def part(found: Part) -> int | None:
    """A part of a section. Returns the request that was just clicked in it, if any."""
    if isinstance(found, str):
        st.markdown(escape_markdown(found))
    elif isinstance(found, Item):
        st.markdown(item_text(found))
    elif isinstance(found, Table):
        import pandas as pd

        text_table(pd.DataFrame(list(found.rows)), escape_markdown(found.caption), found.name)
    else:
        figure = found.draw() if isinstance(found, Drawing) else found.figure
        if isinstance(figure, Markup):
            clicked = picture(figure, found.name)
            st.caption(escape_markdown(found.caption))
            return clicked
        chart(figure, escape_markdown(found.caption), found.name)
    return None


def item_text(item: Item) -> str:
    icon = {True: ":green[:material/check:] ", False: ":gray[:material/close:] ", None: ""}
    return f"{icon[item.works]}**{escape_markdown(item.title)}.** {escape_markdown(item.text)}"


def section(found: Section) -> None:
    """All but its title."""
    st.markdown(escape_markdown(found.answer))
    for each in found.parts:
        part(each)


def views(names: Sequence[str]) -> str:
    """A page's views, of which only the chosen one runs. The URL holds it in lower case."""
    slugs = {name.lower().replace(" ", "-"): name for name in names}
    for asked in state.chosen("view"):
        if asked not in slugs:
            raise unknown("view", asked, slugs)
    slug = fields.select(
        "View",
        "view",
        slugs,
        widget=st.segmented_control,
        format_func=slugs.__getitem__,
        required=True,
        label_visibility="collapsed",
    )
    return slugs[slug]


def page_download(label: str, page: str | Callable[[], str], name: str, about: str = "") -> None:
    """A button for an offline page. A function writes it only when it is asked for."""
    icon = ":material/download:"
    st.download_button(label, page, name, "text/html", help=about, on_click="ignore", icon=icon)


def _download(label: str, file_name: str, make: Callable[[], bytes]) -> None:
    st.download_button(
        label,
        make,
        file_name,
        key=f"download_{file_name}",
        on_click="ignore",
        type="tertiary",
        icon=":material/download:",
    )
