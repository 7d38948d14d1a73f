"""A network to pan, zoom and drag, as one offline page."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cache
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np
from jinja2 import ChoiceLoader, Environment, PackageLoader

from xrlcore.network.positions import Points, node_positions
from xrlcore.network.topology import Topology
from xrlcore.plots.theme import NEUTRAL, route_colour
from xrlcore.sim.features import route_label

if TYPE_CHECKING:
    from xrlcore.sim.route import Route

_FEW_NODES = 30  # beyond this, lengths appear only in tooltips


def explorer(topology: Topology, routes: Mapping[int, Route] | None = None) -> str:
    """HTML that loads nothing. `routes`, by their place among a pair's candidates, are coloured."""
    from pyvis.network import Network

    routes, labels = routes or {}, topology.labels
    few = len(labels) <= _FEW_NODES
    ends = {node for route in routes.values() for node in route.ends}
    size = max(1.0, len(labels) / 60) ** 0.5
    graph = Network(directed=True)  # an undirected one searches all its edges for each new one
    points = node_positions(topology, 700 * size, 350 * size)
    # Names are wide, so a narrow network is drawn wider than it is.
    points = points * [min(700 * size / max(np.ptp(points[:, 0]), 1), 1.8), 1]
    for at, (x, y) in enumerate(points.tolist()):
        about = f"{labels[at]} (id {topology.nodes[at].id})"
        colour, radius = (route_colour(0), 10) if at in ends else (NEUTRAL, 6 if few else 4)
        graph.add_node(at, labels[at], color=colour, size=radius, x=x, y=y, title=about)

    lanes: dict[tuple[int, ...], int] = {}
    for x, route in routes.items():
        for hop in map(tuple, map(sorted, pairwise(route.nodes))):
            lane = lanes[hop] = lanes.get(hop, -1) + 1
            side = "curvedCW" if lane % 2 else "curvedCCW"
            graph.add_edge(
                *hop,
                arrows="",
                title=f"{route_label(x)}: {route.km:,.0f} km",
                color=route_colour(x),
                width=4 if x == min(routes) else 2.5,
                smooth={"enabled": True, "type": side, "roundness": 0.1 * ((lane + 1) // 2)},
            )
    # Last, so that no route covers a length.
    for index, link in enumerate(topology.links):
        length = f"{link.km:,.0f}"
        about = f"{topology.link_label(index)}: {length} km"
        middle = points[[link.a, link.b]].mean(axis=0)
        is_written = few and not _is_under_a_name(middle, points, labels)
        graph.add_edge(link.a, link.b, arrows="", title=about, label=length if is_written else "")
    graph.templateEnv, graph.path = _templates(), "explorer.html"
    return str(graph.generate_html())


@cache
def _templates() -> Environment:
    """pyvis's own page loads Bootstrap from the internet, and turns some titles into HTML."""
    loaders = [PackageLoader("xrlcore.plots.pictures"), PackageLoader("pyvis")]
    return Environment(loader=ChoiceLoader(loaders))


def _is_under_a_name(spot: Points, points: Points, labels: Sequence[str]) -> bool:
    """A name is written about 24 units below its node. Half a length would read as another one."""
    across, down = np.abs(spot - points - [0, 24]).T
    return bool(((across < [3.6 * len(label) + 14 for label in labels]) & (down < 13)).any())
