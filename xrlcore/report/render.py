"""Filling the templates. Every value is escaped, except the charts that `svg` draws."""

from __future__ import annotations

from functools import cache
from importlib.metadata import version
from typing import TYPE_CHECKING, Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from xrlcore.plots.export import to_svg
from xrlcore.text import percent, plural

if TYPE_CHECKING:
    import altair as alt


def svg(chart: alt.TopLevelMixin | dict[str, Any]) -> Markup:
    """An Altair chart, or its Vega-Lite specification, as inline SVG."""
    return Markup(to_svg(chart))


def render(template: str, **values: Any) -> str:
    """A page from `templates/`. Templates extend `base.html`."""
    return _environment().get_template(template).render(version=version("xrlcore"), **values)


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("xrlcore.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(percent=percent, plural=plural, svg=svg)
    return environment
