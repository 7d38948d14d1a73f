"""Charts that a notebook shows as SVG.

Altair's own display needs the internet, refuses over 5,000 rows, and puts names into a script
without escaping them.
"""

from typing import Any

import altair as alt

from xrlcore.plots.export import to_svg


class Chart(alt.Chart):
    def _repr_mimebundle_(self, *_: Any, **__: Any) -> dict[str, str]:
        return {"image/svg+xml": to_svg(self)}


class LayerChart(alt.LayerChart):
    _repr_mimebundle_ = Chart._repr_mimebundle_
