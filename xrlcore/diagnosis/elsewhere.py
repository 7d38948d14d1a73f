"""A route with room, among all the loop-free routes of the network."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from xrlcore.diagnosis.causes import check_route, window_sums
from xrlcore.network.routes import Path
from xrlcore.sim.network import Network
from xrlcore.sim.records import Array
from xrlcore.sim.replay import Moment
from xrlcore.sim.route import Route

_ARCS = 2**18  # in one graph of layers
_HOP_KM = 1e-9  # makes a link of 0 km an edge, and breaks ties towards fewer hops


def shortest_with_room(moment: Moment) -> Route | None:
    """The shortest route that fits now, whether a candidate or not. None proves there is none.

    The links that are free on one run of slots form a layer. A route that fits lies in some
    layer of its modulation's width, and that layer's shortest path is no longer, so it fits too.
    """
    network, free = moment.network, moment.before.free_slots()
    widths = {network.width_in(mode, moment.bit_rate) for mode in network.transmission.modes}
    routes = (
        network.along(path)
        for width in sorted(widths)
        if width <= network.slots
        for path in _shortest_paths(network, window_sums(free, width) == width, moment)
    )
    fitting = (route for route in routes if check_route(moment.before, route, moment.bit_rate).fits)
    return min(fitting, key=lambda route: (route.km, route.hops), default=None)


def _shortest_paths(network: Network, open_grids: Array, moment: Moment) -> Iterator[Path]:
    """The shortest path of each batch of layers. `open_grids` is (grid, first slot)."""
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import dijkstra

    links, nodes = network.topology.links, len(network.topology.nodes)
    # Arc 2i runs along link i and arc 2i + 1 against it, as the grids of two directions do.
    tails = np.array([(link.a, link.b) for link in links]).ravel()
    heads = tails.reshape(-1, 2)[:, ::-1].ravel()
    km = np.repeat([link.km + _HOP_KM for link in links], 2)
    layers = open_grids.repeat(2 // network.directions, axis=0).T
    useful = layers[:, tails == moment.src].any(axis=1) & layers[:, heads == moment.dst].any(axis=1)
    layers, step = layers[useful], max(_ARCS // len(km), 1)
    for at in range(0, len(layers), step):
        batch = layers[at : at + step]
        layer, arc = np.nonzero(batch)
        ends = (layer * nodes + tails[arc], layer * nodes + heads[arc])
        graph = csr_array((km[arc], ends), shape=(len(batch) * nodes,) * 2)
        offsets = np.arange(len(batch)) * nodes
        lengths, before, _ = dijkstra(
            graph, indices=offsets + moment.src, min_only=True, return_predecessors=True
        )
        path = [offsets[lengths[offsets + moment.dst].argmin()] + moment.dst]
        while before[path[-1]] >= 0:
            path.append(before[path[-1]])
        if len(path) > 1:
            yield tuple(int(node % nodes) for node in reversed(path))
