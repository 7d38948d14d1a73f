"""A route with room, among all the loop-free routes of the network."""

from __future__ import annotations

import math
from collections.abc import Iterator

import numpy as np

from xrlcore.network.modes import noise
from xrlcore.network.routes import Path
from xrlcore.sim.network import Network
from xrlcore.sim.records import Array
from xrlcore.sim.replay import Moment
from xrlcore.sim.route import Route

_ARCS = 2**18  # in one graph of layers
_HOP_KM = 1e-9  # makes a link of 0 km an edge, and breaks ties towards fewer hops


def shortest_with_room(moment: Moment) -> Route | None:
    """The shortest route found that fits now, whether a candidate or not.

    The links that are free on one run of slots form a layer. A route that fits lies in some
    layer of its mode's width. That layer's shortest path is no longer, and its quietest no
    noisier, so one of them fits too, unless the mode limits both: see `is_exhaustive`.
    """
    network, spectrum = moment.network, moment.before.spectrum()
    modes, links = network.transmission.modes, network.topology.links
    measures = [[link.km + _HOP_KM for link in links]]
    if any(mode.gsnr_db is not None for mode in modes):
        measures.append([noise(link.gsnr_db) for link in links])
    routes: list[Route] = []
    for width in sorted({network.width_in(mode, moment.bit_rate) for mode in modes}):
        open_grids = spectrum.starts_by_grid(range(network.grid_count), width)
        for lengths in measures:
            routes += map(network.along, _shortest_paths(moment, open_grids, lengths))
    fitting = (route for route in routes if spectrum.fits(route, moment.bit_rate))
    return min(fitting, key=lambda route: (route.km, route.hops), default=None)


def is_exhaustive(network: Network) -> bool:
    """Finding no route proves that there is none."""
    transmission = network.transmission
    return all(
        mode.gsnr_db is None or transmission.reach_km(mode) == math.inf
        for mode in transmission.modes
    )


def _shortest_paths(moment: Moment, open_grids: Array, by_link: list[float]) -> Iterator[Path]:
    """The shortest path of each batch of layers. `open_grids` is (grid, first slot)."""
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import dijkstra

    network = moment.network
    links, nodes = network.topology.links, len(network.topology.nodes)
    # Arc 2i runs along link i and arc 2i + 1 against it, as the grids of two directions do.
    tails = np.array([(link.a, link.b) for link in links]).ravel()
    heads = tails.reshape(-1, 2)[:, ::-1].ravel()
    by_arc = np.repeat(by_link, 2)
    layers = open_grids.repeat(2 // network.directions, axis=0).T
    useful = layers[:, tails == moment.src].any(axis=1) & layers[:, heads == moment.dst].any(axis=1)
    layers, step = layers[useful], max(_ARCS // len(by_arc), 1)
    for at in range(0, len(layers), step):
        batch = layers[at : at + step]
        layer, arc = np.nonzero(batch)
        ends = (layer * nodes + tails[arc], layer * nodes + heads[arc])
        graph = csr_array((by_arc[arc], ends), shape=(len(batch) * nodes,) * 2)
        offsets = np.arange(len(batch)) * nodes
        lengths, before, _ = dijkstra(
            graph, indices=offsets + moment.src, min_only=True, return_predecessors=True
        )
        path = [offsets[lengths[offsets + moment.dst].argmin()] + moment.dst]
        while before[path[-1]] >= 0:
            path.append(before[path[-1]])
        if len(path) > 1:
            yield tuple(int(node % nodes) for node in reversed(path))
