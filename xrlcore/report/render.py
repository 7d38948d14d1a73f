"""Filling the templates. Every value is escaped, except the figures that we draw."""

from __future__ import annotations

from importlib.metadata import version
from typing import Any

from markupsafe import Markup

from xrlcore.plots.export import to_svg
from xrlcore.plots.pictures.picture import templates
from xrlcore.report.parts import Chart, Drawing, Item, Table


def _figure(part: Chart | Drawing) -> Markup:
    figure = part.draw() if isinstance(part, Drawing) else part.figure
    return figure if isinstance(figure, Markup) else Markup(to_svg(figure))


def render(template: str, **values: Any) -> str:
    """A page from `templates/`. Templates extend `base.html`."""
    environment = templates("xrlcore.report")
    environment.filters["figure"] = _figure
    environment.tests["a_table"] = lambda part: isinstance(part, Table)
    environment.tests["an_item"] = lambda part: isinstance(part, Item)
    return environment.get_template(template).render(version=version("xrlcore"), **values)
