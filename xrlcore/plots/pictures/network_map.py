"""The topology by geography, with values on its links and routes over it."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from markupsafe import Markup

from xrlcore.network.positions import Points, node_positions
from xrlcore.network.topology import Topology
from xrlcore.plots.pictures.picture import draw

WIDTH, HEIGHT = 600, 340
_MARGIN = np.array([48.0, 28.0])
_CROWDED = 26  # nodes; beyond this, only those that matter now are named
_LABEL_CHARACTERS = 18
_PIXEL = WIDTH / 420  # in the map's units, at the smallest width that a page gives it


class DrawnRoute(NamedTuple):
    nodes: Sequence[int]
    colour: str
    title: str = ""
    chosen: bool = False  # drawn thick
    fits: bool = True  # dashed if not


def network_map(
    topology: Topology,
    values: Sequence[float] | None = None,
    notes: Sequence[str] | None = None,
    *,
    routes: Sequence[DrawnRoute] = (),
    marked: Mapping[int, str] | None = None,
    heat: Mapping[int, float] | None = None,
    down: Collection[int] = (),
    ends: Sequence[int] = (),
) -> Markup:
    """An SVG map, as wide as its container.

    `values`, from 0 to 1, set each link's width and darkness, and `notes` end their tooltips.
    `marked` links carry a badge, `down` links are crossed out, and the `ends` of a request are
    filled. `heat`, from 0 to 1, lays red under a link.
    """
    points, label_places, spots = _geometry(topology)
    crowded = len(points) > _CROWDED
    scale = 0.55 if crowded else 1.0
    links = []
    for index, link in enumerate(topology.links):
        value = 0.3 if values is None else min(max(float(values[index]), 0), 1)
        note = "cut" if index in down else notes[index] if notes else ""
        links.append(
            {
                "path": _path(points[[link.a, link.b]]),
                "spot": spots[index],
                "width": round(scale * (2 + 11 * value**2), 1),
                "opacity": round(0.2 + 0.3 * value**2, 2),
                "title": f"{topology.link_label(index)}, {link.km:,.0f} km{note and ': '}{note}",
                "down": index in down,
                "heat": (heat or {}).get(index, 0),
                "badge": (marked or {}).get(index),
            }
        )
    named = list(range(len(points)))
    if crowded:
        named = [*ends, *(end for at in marked or () for end in _ends(topology, at))]
        named += [node for route in routes if route.chosen for node in route.nodes]
        named = _legible(named, topology.labels, label_places)
    offsets = ((label_places - points) / _PIXEL).round(1).tolist()
    nodes = [
        {
            "at": points[index].tolist(),
            "title": label,
            "label": _short(label) if index in named else "",
            "offset": offsets[index],
            "is_end": index in ends,
        }
        for index, label in enumerate(topology.labels)
    ]
    drawn = list(zip(routes, _lanes(points, routes, 3.4 * scale), strict=True))
    return draw(
        "network_map.svg",
        size=(WIDTH, HEIGHT),
        name=topology.name,
        links=links,
        nodes=nodes,
        routes=sorted(drawn, key=lambda pair: pair[0].chosen),
        scale=scale,
    )


def _short(label: str) -> str:
    return label if len(label) <= _LABEL_CHARACTERS else label[: _LABEL_CHARACTERS - 1] + "…"


def _half_size(label: str) -> Points:
    return _PIXEL * np.array([2.8 * len(_short(label)), 6.0])


def _ends(topology: Topology, link: int) -> tuple[int, int]:
    return topology.links[link].a, topology.links[link].b


def _legible(nodes: Sequence[int], labels: Sequence[str], places: Points) -> list[int]:
    """The nodes whose labels cover no earlier one's."""
    kept: list[int] = []
    for node in nodes:
        reach = [_half_size(labels[node]) + _half_size(labels[other]) for other in kept]
        if not kept or (np.abs(places[kept] - places[node]) > reach).any(axis=1).all():
            kept.append(node)
    return kept


def _path(points: Points) -> str:
    return "M" + "L".join(f"{x:.1f} {y:.1f}" for x, y in points.tolist())


def _lanes(points: Points, routes: Sequence[DrawnRoute], spacing: float) -> list[str]:
    """Each route's path. Those that share a link run side by side."""
    sharing: dict[tuple[int, ...], list[int]] = {}
    for index, route in enumerate(routes):
        for hop in pairwise(route.nodes):
            sharing.setdefault(tuple(sorted(hop)), []).append(index)
    paths = [""] * len(routes)
    for link, users in sharing.items():
        segment = points[list(link)]
        dx, dy = segment[1] - segment[0]
        normal = np.array([-dy, dx]) / max(float(np.hypot(dx, dy)), 1e-9)
        widths = np.array([2.0 if routes[user].chosen else 1.0 for user in users]) * spacing
        for user, offset in zip(users, widths.cumsum() - (widths + widths.sum()) / 2, strict=True):
            paths[user] += _path(segment + offset * normal)
    return paths


@lru_cache(maxsize=16)
def _geometry(topology: Topology) -> tuple[Points, Points, list[list[float]]]:
    """The places of the nodes, their labels, and the links' badges. Each covers the least."""
    box = np.array([WIDTH, HEIGHT])
    points = node_positions(topology, *(box - 2 * _MARGIN)) + _MARGIN
    ends = np.array([(link.a, link.b) for link in topology.links])
    along = np.linspace(0, 1, 40 if len(ends) < 200 else 2)[:, None, None]
    ink = (points[ends[:, 0]] * along + points[ends[:, 1]] * (1 - along)).reshape(-1, 2)
    sides = np.array([(0, -1), (0, 1), (1, 0), (-1, 0), (0.8, -1), (-0.8, -1), (0.8, 1), (-0.8, 1)])
    places = np.empty_like(points)
    is_small = len(points) < 200
    node = np.array([9.0, 9.0])
    written = np.concatenate([_dots(point, node) for point in points]) if is_small else points
    for index, label in enumerate(topology.labels):
        half = _half_size(label)
        options = np.clip(points[index] + sides * (half + 13), 1.15 * half, box - 1.15 * half)
        places[index] = _clearest(options, half, np.concatenate([ink, written]))
        if is_small:
            written = np.concatenate([written, _dots(places[index], half)])
    spots, half = points[ends].mean(axis=1), _half_size("badge")
    if len(points) <= _CROWDED:
        steps = np.array([0.5, 0.4, 0.6, 0.3, 0.7, 0.2, 0.8])[:, None]
        # The shortest links have the least choice, so they go first.
        for link in np.argsort(np.hypot(*(points[ends[:, 0]] - points[ends[:, 1]]).T)):
            a, b = points[ends[link]]
            spots[link] = _clearest(a + steps * (b - a), half, written)
            written = np.concatenate([written, _dots(spots[link], half)])
    return points, places, spots.tolist()


def _clearest(options: Points, half: Points, ink: Points) -> Points:
    """The first of the centres at which a text of this half size covers the least ink."""
    covered = (np.abs(ink - options[:, None]) < half + 2).all(axis=2).sum(axis=1)
    return np.asarray(options[covered.argmin()])


def _dots(centre: Points, half: Points) -> Points:
    """A text or a node as ink."""
    grid = np.meshgrid(np.linspace(-1, 1, 30), np.linspace(-1, 1, 4))
    return np.asarray(centre + half * np.reshape(grid, (2, -1)).T)
