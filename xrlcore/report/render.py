"""Filling the templates. Every value is escaped, except the charts that `svg` draws."""

from __future__ import annotations

from importlib.metadata import version
from typing import TYPE_CHECKING, Any

from markupsafe import Markup

from xrlcore.plots.export import to_svg
from xrlcore.plots.picture import templates

if TYPE_CHECKING:
    import altair as alt


def svg(chart: alt.TopLevelMixin | dict[str, Any]) -> Markup:
    """An Altair chart, or its Vega-Lite specification, as inline SVG."""
    return Markup(to_svg(chart))


def render(template: str, **values: Any) -> str:
    """A page from `templates/`. Templates extend `base.html`."""
    environment = templates("xrlcore.report")
    environment.filters["svg"] = svg
    return environment.get_template(template).render(version=version("xrlcore"), **values)
