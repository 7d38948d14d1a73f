"""One step of a run at a glance, or of two runs side by side.

The verdict, the map, the spectrum, the routes and the recent requests are one picture, so that
they always show the same request.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from markupsafe import Markup

from xrlcore.diagnosis.congestion import Congestion, no_room_share
from xrlcore.diagnosis.text.labels import pair_label, path_label
from xrlcore.diagnosis.text.verdict import verdict
from xrlcore.plots.pictures.network_map import DrawnRoute, network_map
from xrlcore.plots.pictures.picture import draw
from xrlcore.plots.pictures.route_table import ShownRoute, Side, route_table, shown_routes
from xrlcore.plots.pictures.spectrum import link_use, shown_links, spectrum_heatmap
from xrlcore.plots.theme import NEUTRAL
from xrlcore.sim.records import VERDICTS
from xrlcore.sim.traffic import PoissonTraffic

HISTORY = 100


def live_view(sides: Sequence[Side]) -> Markup:
    """One or two policies on the same request. An element's `data-side` says whose it is."""
    moments, routes = [side.moment for side in sides], shown_routes(sides)
    links = shown_links(moments)
    colours = [_chosen_colour(side, routes) for side in sides]
    return draw(
        "live_view.html",
        sides=sides,
        verdicts=[verdict(side) for side in sides],
        map=route_map(sides),
        spectrum=spectrum_heatmap(moments, links, colours),
        left_out=len(moments[0].network.topology.links) - len(links),
        routes=route_table(sides, routes),
        congestions=[_congestion(side) for side in sides],
        histories=[_history_strip(side) for side in sides],
    )


def route_map(sides: Sequence[Side]) -> Markup:
    """The candidate routes, over the links' use if there is one policy."""
    moment = sides[0].moment
    routes = []
    for shown in shown_routes(sides):
        takers = [side.moment.policy.name for side in sides if side.took(shown.route)]
        checks = [side.check_of(shown.route) for side in sides]
        title = path_label(moment.network, shown.route)
        routes.append(
            DrawnRoute(
                shown.route.nodes,
                shown.colour,
                f"{title}, taken by {' and '.join(takers)}" if takers else title,
                chosen=bool(takers),
                fits=any(check.fits for check in checks if check),
            )
        )
    for side in sides:
        if (taken := side.moment.route) and not side.check_of(taken):
            routes.append(DrawnRoute(taken.nodes, NEUTRAL, "Placed by hand", chosen=True))
    use = link_use(moment.after).tolist() if len(sides) == 1 else None
    return network_map(
        moment.network.topology,
        use,
        use and [f"{share:.0%} used" for share in use],
        routes=routes,
        down=moment.before.down,
        ends=(moment.src, moment.dst),
    )


def _chosen_colour(side: Side, routes: Sequence[ShownRoute]) -> str:
    return next((shown.colour for shown in routes if side.took(shown.route)), NEUTRAL)


def _congestion(side: Side) -> Congestion | None:
    """None for a trace, whose requests do not follow the scenario's mix."""
    if not isinstance(side.replay.traffic, PoissonTraffic):
        return None
    return no_room_share(side.moment.policy.scenario, side.moment.after.spectrum())


def _history_strip(side: Side) -> Markup:
    """The latest requests, oldest first. Rejections stand taller."""
    number = side.moment.number
    first = max(number + 1 - HISTORY, 0)
    log, network = side.replay.log(first, number + 1), side.moment.network
    columns: list[Any] = [log.requests[name].tolist() for name in ("src", "dst", "bit_rate")]
    cells = [
        (first + at, pair_label(network, src, dst), bit_rate, VERDICTS[code])
        for at, (src, dst, bit_rate, code) in enumerate(
            zip(*columns, log.decisions["verdict"].tolist(), strict=True)
        )
    ]
    rejected = int(np.sum(log.rejected))
    return draw(
        "history.html", cells=cells, size=HISTORY, rejected=rejected, injected=side.injected
    )
