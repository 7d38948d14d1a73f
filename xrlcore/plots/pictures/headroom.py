"""Each pair's headroom as a heatmap."""

from __future__ import annotations

import numpy as np
from markupsafe import Markup

from xrlcore.diagnosis.headroom import Headroom
from xrlcore.plots.pictures.picture import draw

MOST_NODES = 26  # more columns than this cannot be read


def headroom_map(found: Headroom) -> Markup:
    """A cell's `data-request` is its pair, as src x the number of nodes + dst."""
    highest = found.sold[-1]
    spare = np.log(np.maximum(found.rates / highest, 1))
    return draw(
        "headroom.html",
        nodes=found.tightest_nodes(MOST_NODES),
        labels=found.network.topology.labels,
        routed=found.routed.tolist(),
        rates=found.rates.tolist(),
        depth=(spare / (spare.max() or 1)).tolist(),
        lowest=found.sold[0],
        highest=highest,
    )
