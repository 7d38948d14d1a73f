"""Pictures that change on every step are plain SVG and HTML.

A browser paints them in milliseconds, where a Vega chart takes a tenth of a second each. They
take the page's text colour, and need no script. An element with `data-request` stands for that
request: the dashboard opens it on a click.
"""

from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from xrlcore.plots import theme
from xrlcore.text import percent, plural


class Picture(Markup):
    """Markup that a notebook shows as a picture."""

    def _repr_html_(self) -> str:
        return f'<div class="tex2jax_ignore mathjax_ignore" style="max-width: 48rem">{self}</div>'


def draw(template: str, **values: Any) -> Markup:
    """Fill a file of `templates/`. Every value that is not `Markup` is escaped."""
    return Picture(templates("xrlcore.plots.pictures").get_template(template).render(**values))


@cache
def templates(package: str) -> Environment:
    """A package's Jinja templates. They escape every value."""
    environment = Environment(
        loader=PackageLoader(package),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters.update(percent=percent, plural=plural)
    environment.globals.update(theme=theme)
    return environment
