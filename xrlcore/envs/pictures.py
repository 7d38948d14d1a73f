"""What `RmsaEnv.render` shows: each link's slots, then those free on each whole candidate route."""

import numpy as np
from numpy.typing import NDArray

from xrlcore.sim.batch import Batch
from xrlcore.sim.features import route_label
from xrlcore.sim.network import Network

_FREE, _USED, _FITS, _FULL = (245, 245, 245), (110, 118, 129), (0, 158, 115), (213, 94, 0)
_ROW_PIXELS, _WIDTH_PIXELS = 8, 640


def as_text(batch: Batch, network: Network) -> str:
    """A line a link or route, with '#' for a slot in use."""
    nodes, fits = network.topology.labels, batch.masks[0]
    names = [network.grid_label(grid) for grid in range(network.grid_count)]
    names += [f"{route_label(x)} ({'fits' if fits[x] else 'full'})" for x in range(batch.k)]
    width = max(map(len, names))
    lines = [f"{nodes[batch.src[0]]} → {nodes[batch.dst[0]]}, {batch.bit_rate[0]:g} Gb/s"]
    for name, free in zip(names, [*batch.free[0], *batch.route_free[0]], strict=True):
        lines.append(f"{name:<{width}} {''.join(np.where(free, '.', '#'))}")
    return "\n".join(lines)


def as_pixels(batch: Batch) -> NDArray[np.uint8]:
    """Used slots are grey on links; on routes, green if the request fits and otherwise red."""
    links = np.where(batch.free[0, ..., None], _FREE, _USED)
    colours = np.where(batch.masks[0, :-1, None, None], _FITS, _FULL)
    routes = np.where(batch.route_free[0, ..., None], _FREE, colours)
    rows = np.concatenate([links, np.full_like(links[:1], 255), routes]).astype(np.uint8)
    pixels = rows.repeat(_ROW_PIXELS, axis=0).repeat(max(_WIDTH_PIXELS // batch.slots, 1), axis=1)
    pixels[::_ROW_PIXELS] = 255
    return pixels
