"""Where to draw the nodes."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from xrlcore.network.topology import Topology

Points = NDArray[np.float64]


@lru_cache(maxsize=16)
def node_positions(topology: Topology, width: float, height: float) -> Points:
    """(node, 2) within `width` by `height`, y downwards. Nodes keep clear of each other."""
    points = np.array([(node.x, node.y) for node in topology.nodes], dtype=float)
    known = np.isfinite(points).all(axis=1)
    if known.sum() < 2 or not np.ptp(points[known], axis=0).any():
        points, stretch = _from_links(topology), np.inf
    else:
        points, stretch = _among_neighbours(topology, points, known), 1.4
        if topology.geographic:
            points[:, 0] *= np.cos(np.radians(points[:, 1].mean()))
        points[:, 1] *= -1
    box = np.array([width, height])
    points = _fit(points, box, stretch)
    gap = min(0.62 * np.sqrt(width * height / len(points)), height / 4.5)
    ends = np.array([(link.a, link.b) for link in topology.links])
    for _ in range(60 if len(points) <= 200 else 10):
        points = _spread(points, gap)
        if len(points) <= 60:
            points = _off_links(points, ends, gap / 3)
        points = _fit(points, box, 1.0)
    return points


def _from_links(topology: Topology) -> Points:
    import networkx as nx

    graph = topology.graph()
    small = len(graph) <= 150 and nx.is_connected(graph)
    places = nx.kamada_kawai_layout(graph) if small else nx.spring_layout(graph, seed=0)
    return np.array([places[node] for node in graph], dtype=float)


def _among_neighbours(topology: Topology, points: Points, known: NDArray[np.bool_]) -> Points:
    """Put each node that has no coordinates at the centre of its neighbours."""
    points[~known] = points[known].mean(axis=0)
    ends = np.array(list(topology.link_between))
    degree = np.bincount(ends[:, 0], minlength=len(points))
    loose = ~known & (degree > 0)
    for _ in range(20):
        sums = np.zeros_like(points)
        np.add.at(sums, ends[:, 0], points[ends[:, 1]])
        points[loose] = sums[loose] / degree[loose, None]
    return points


def _fit(points: Points, box: Points, stretch: float) -> Points:
    """Centre in the box, and fill it as far as distorting by `stretch` allows."""
    low, size = points.min(axis=0), np.ptp(points, axis=0)
    scale = box / np.maximum(size, 1e-9)
    scale = np.minimum(scale, scale.min() * stretch)
    return np.asarray((points - low) * scale + (box - size * scale) / 2)


def _spread(points: Points, gap: float) -> Points:
    turn = 2.4 * np.arange(len(points))  # the golden angle parts nodes that share a place
    nudged = points + 1e-3 * np.column_stack([np.cos(turn), np.sin(turn)])
    apart = nudged[:, None] - nudged[None]
    distance = np.maximum(np.linalg.norm(apart, axis=2, keepdims=True), 1e-9)
    return np.asarray(points + 0.2 * (apart / distance * np.maximum(gap - distance, 0)).sum(axis=1))


def _off_links(points: Points, ends: NDArray[np.int_], gap: float) -> Points:
    """Move nodes away from links that pass close by, and would seem to end there."""
    start, span = points[ends[:, 0]], points[ends[:, 1]] - points[ends[:, 0]]
    length = np.maximum(np.linalg.norm(span, axis=1), 1e-9)
    normal = span[:, ::-1] * [-1, 1] / length[:, None]
    offset = points[:, None] - start
    along, aside = (offset * span).sum(axis=2) / length**2, (offset * normal).sum(axis=2)
    is_beside = (along > 0.01) & (along < 0.99)
    push = np.where(is_beside, np.copysign(np.maximum(gap - np.abs(aside), 0), aside), 0)
    return np.asarray(points + 0.2 * push @ normal)
