"""A diagnosis in pictures: one route on the map, and the spectra of its links.

`x` is a candidate's position, or None for the route on which the request was placed by hand.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection
from typing import Any

import numpy as np
from markupsafe import Markup

from xrlcore.diagnosis.obstacles import Obstacles
from xrlcore.diagnosis.obstacles.causes import RouteCheck, check_route
from xrlcore.diagnosis.text.labels import path_label, place_label
from xrlcore.plots.pictures.lightpath_bars import lightpath_titles
from xrlcore.plots.pictures.network_map import DrawnRoute, network_map
from xrlcore.plots.pictures.picture import draw
from xrlcore.plots.pictures.spectrum import axis_ticks, link_use
from xrlcore.plots.theme import VERDICT_COLOURS, route_colour
from xrlcore.sim.compiled.bitsets import free_blocks
from xrlcore.sim.lightpaths import Lightpath

_AROUND = 8  # slots on each side of the place, in the close-up


def route_map(obstacles: Obstacles, x: int | None) -> Markup:
    """One route over each link's share of the rejection; without shares, over the links' use."""
    moment, network, (check, colour) = obstacles.moment, obstacles.network, _route(obstacles, x)
    shares, use = obstacles.shares.by_link, link_use(moment.after)
    notes = [f"{used:.0%} used" for used in use]
    for link, share in shares.items():
        notes[link] += f", {share:.1%} of the rejection"
    marked = dict.fromkeys(() if moment.by_hand else check.bottleneck_links, "!")
    if (leader := obstacles.focus.link) is not None:
        marked = {leader: f"{shares[leader]:.0%}"}
    return network_map(
        network.topology,
        None if shares else use.tolist(),
        notes,
        routes=[DrawnRoute(check.route.nodes, colour, path_label(network, check.route), True)],
        marked=marked,
        heat={link: share / max(shares.values()) for link, share in shares.items()},
        down=moment.before.down,
        ends=(moment.src, moment.dst),
    )


def stacked_spectra(obstacles: Obstacles, x: int | None) -> Markup:
    """A row for each fibre of a route, over the slots free on every link; whole and in close-up.

    The frame is where the request went, or else its nearest miss.
    """
    moment, network, (check, colour) = obstacles.moment, obstacles.network, _route(obstacles, x)
    miss = None if x is None else obstacles.misses[x]
    frames, frame = [], "First fit" if check.fits else "Nearest miss"
    if check.route == moment.route:
        frames, frame = [(each.slot, each.width) for each in moment.placed], "Placed"
    elif miss:
        frames = [(miss.slot, miss.width)]

    close_up = None
    if len(frames) == 1 and network.slots > 2 * (frames[0][1] + 2 * _AROUND):
        slot, width = frames[0]
        close_up = max(slot - _AROUND, 0), min(slot + width + _AROUND, network.slots)
    starts = check.spectrum.starts(check.route, check.needed)
    gaps = free_blocks(np.asarray(check.free.all(axis=0)))
    scenario = moment.policy.scenario
    return draw(
        "stack.html",
        rows=_rows(obstacles, check),
        lightpaths=_lightpaths(obstacles, check, miss.blockers if miss else ()),
        gaps=[(first, size, starts[first : first + size].any()) for first, size in gaps],
        slots=network.slots,
        ticks=axis_ticks(scenario, 3),
        axis="slot · THz" if scenario.has_frequencies else "slot",
        frames=frames,
        frame=frame,
        place=" and ".join(place_label(scenario, *each) for each in frames),
        close_up=close_up,
        colour=colour,
    )


def _route(obstacles: Obstacles, x: int | None) -> tuple[RouteCheck, str]:
    if x is not None:
        return obstacles.checks[x], route_colour(x)
    moment = obstacles.moment
    check = check_route(moment.before, moment.placed[0].route, moment.bit_rate)
    return check, VERDICT_COLOURS["accepted"]


def _rows(obstacles: Obstacles, check: RouteCheck) -> list[dict[str, Any]]:
    network, leader = obstacles.network, obstacles.focus.link
    bottlenecks = () if obstacles.moment.by_hand else check.bottleneck_links
    pointed_at = bottlenecks if leader is None else (leader,)
    return [
        {
            "label": f"its fibre {fibre + 1}" if fibre else network.grid_label(grid),
            "free": int(check.spectrum.free[fibre, grid].sum()),
            "tight": link in pointed_at,
            "down": link in obstacles.moment.before.down,
            "reserved": free_blocks(network.reserved[grid]),
        }
        for link, grid in zip(check.route.links, check.route.grids, strict=True)
        for fibre in range(network.fibres[grid])
    ]


def _lightpaths(
    obstacles: Obstacles, check: RouteCheck, blockers: Collection[Lightpath]
) -> list[dict[str, Any]]:
    occupancy, in_the_way = obstacles.occupancy, {(each.request, each.slot) for each in blockers}
    rows_of = defaultdict(list)
    fibres = (holders for grid in check.route.grids for holders in occupancy.holders(grid))
    for row, holders in enumerate(fibres):
        for owner in np.unique(holders[holders >= 0]).tolist():
            rows_of[owner].append(row)
    records = occupancy.records[list(rows_of)]
    moment = obstacles.moment
    titles = lightpath_titles(moment.policy.scenario, moment.after.network, records)
    places = records[["request", "slot", "width"]].tolist()
    return [
        {
            "request": request if request >= 0 else None,
            "first": slot,
            "width": width,
            "rows": rows,
            "blocks": (request, slot) in in_the_way,
            "title": Markup(title),
        }
        for (request, slot, width), rows, title in zip(
            places, rows_of.values(), titles, strict=True
        )
    ]
