"""A diagnosis in pictures: one route on the map, and the spectra of its links."""

from __future__ import annotations

from collections import defaultdict

import numpy as np
from markupsafe import Markup

from xrlcore.diagnosis.diagnosis import Diagnosis
from xrlcore.diagnosis.text.labels import pair_label, path_label, slots_label
from xrlcore.plots.network_map import DrawnRoute, network_map
from xrlcore.plots.picture import draw
from xrlcore.plots.spectrum import link_use, slot_ticks
from xrlcore.plots.theme import route_colour
from xrlcore.sim.features import route_label
from xrlcore.sim.spectrum import free_blocks

_AROUND = 8  # slots on each side of the place, in the close-up


def route_map(diagnosis: Diagnosis, x: int) -> Markup:
    """One route over each link's share of the rejection; without shares, over the links' use."""
    moment, network, route = diagnosis.moment, diagnosis.network, diagnosis.checks[x].route
    shares, use = diagnosis.shares.by_link, link_use(moment)
    notes = [f"{used:.0%} used" for used in use]
    for link, share in shares.items():
        notes[link] += f", {share:.1%} of the rejection"
    marked = dict.fromkeys(diagnosis.checks[x].bottleneck_links, "!")
    if (leader := diagnosis.focus.link) is not None:
        marked = {leader: f"{shares[leader]:.0%}"}
    title = f"{route_label(x)}: {path_label(network, route)}"
    return network_map(
        network.topology,
        None if shares else use.tolist(),
        notes,
        routes=[DrawnRoute(route.nodes, route_colour(x), title, chosen=True)],
        marked=marked,
        heat={link: share / max(shares.values()) for link, share in shares.items()},
        down=moment.before.down,
        ends=(moment.src, moment.dst),
    )


def stacked_spectra(diagnosis: Diagnosis, x: int) -> Markup:
    """A route's links over the slots free on all of them, whole and in close-up.

    The frame is where the request went, or else its nearest miss.
    """
    moment, network, check = diagnosis.moment, diagnosis.network, diagnosis.checks[x]
    miss, placed = diagnosis.misses[x], moment.accepted and x == moment.action
    slot = moment.slot if placed else miss.slot if miss else None
    blockers = {lightpath.request for lightpath in miss.blockers} if miss else set()

    records = diagnosis.occupancy.on(check.route.grids)
    hop_of = {grid: hop for hop, grid in enumerate(check.route.grids)}
    hops = defaultdict(list)
    for owner, grid in np.transpose(network.crossings(records["route"])).tolist():
        if grid in hop_of:
            hops[owner].append(hop_of[grid])
    lightpaths = []
    fields = records[["request", "bit_rate", "route", "slot", "width"]].tolist()
    for at, (request, bit_rate, route, first, width) in enumerate(fields):
        path = network.table.path(route)
        lightpaths.append(
            {
                "request": request,
                "first": first,
                "width": width,
                "hops": hops[at],
                "blocks": request in blockers,
                "title": f"Request {request:,}: {pair_label(network, path[0], path[-1])}, "
                f"{bit_rate:g} Gb/s, {slots_label(first, width)}",
            }
        )

    leader = diagnosis.focus.link
    pointed_at = check.bottleneck_links if leader is None else (leader,)
    close_up = None
    if slot is not None and network.slots > 2 * (check.needed + 2 * _AROUND):
        close_up = max(slot - _AROUND, 0), min(slot + check.needed + _AROUND, network.slots)
    return draw(
        "stack.html",
        links=[
            {
                "label": network.grid_label(grid),
                "free": int(check.free[hop].sum()),
                "tight": check.route.links[hop] in pointed_at,
                "down": check.route.links[hop] in moment.before.down,
            }
            for hop, grid in enumerate(check.route.grids)
        ],
        lightpaths=lightpaths,
        gaps=free_blocks(np.asarray(check.free.all(axis=0))),
        slots=network.slots,
        ticks=slot_ticks(network.slots),
        slot=slot,
        needed=check.needed,
        frame="Placed" if placed else "First fit" if check.fits else "Nearest miss",
        place="" if slot is None else slots_label(slot, check.needed),
        close_up=close_up,
        colour=route_colour(x),
    )
