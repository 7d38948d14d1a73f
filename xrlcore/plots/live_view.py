"""One step of a run at a glance: the map, the spectrum, the routes and the recent requests."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from markupsafe import Markup

from xrlcore.diagnosis.causes import CAUSES, RouteCheck
from xrlcore.diagnosis.costs import costs_of, link_prices
from xrlcore.diagnosis.text.labels import pair_label, path_label
from xrlcore.plots.network_map import DrawnRoute, network_map
from xrlcore.plots.picture import draw
from xrlcore.plots.spectrum import MOST_LINKS, free_strip, link_use, spectrum_heatmap
from xrlcore.plots.theme import route_colour
from xrlcore.policies.cost.policy import CostPolicy
from xrlcore.sim.features import route_label
from xrlcore.sim.records import FREE_BLOCK, INIT_INDEX, REQUEST_FEATURES, ROUTE_FEATURES, VERDICTS
from xrlcore.sim.replay import Moment, Replay
from xrlcore.sim.spectrum import free_blocks

HISTORY = 100
_MOST_ROUTES = 10  # of the scenario's own; a policy's longer list is cut to five


def _route_rows(moment: Moment) -> int:
    """The same for every request of a run, so that nothing jumps."""
    return min(moment.network.k, _MOST_ROUTES if moment.policy.uses_features else 5)


def shown_routes(moment: Moment) -> list[int]:
    """The first candidates, with the chosen one always among them."""
    most = _route_rows(moment)
    shown = list(range(min(len(moment.routes), most)))
    if most <= moment.action < len(moment.routes):
        shown[-1] = moment.action
    return shown


def moment_map(moment: Moment, checks: Sequence[RouteCheck]) -> Markup:
    """Link use, or link prices if the policy has them; the candidate routes; the chosen one."""
    network, use = moment.network, link_use(moment)
    routes = [
        DrawnRoute(
            checks[x].route.nodes,
            route_colour(x),
            f"{route_label(x)}: {path_label(network, checks[x].route)}",
            chosen=x == moment.action and moment.accepted,
            fits=checks[x].fits,
        )
        for x in shown_routes(moment)
    ]
    notes, widths, texts = [f"{share:.0%} used" for share in use], use, None
    if (prices := link_prices(moment)) is not None:
        # Each link shows its dearer direction, as a multiple of the cheapest link's price.
        prices = np.nan_to_num(prices).reshape(len(use), -1).max(axis=1)
        if prices.any():
            widths = np.sqrt(prices / prices.max())
            texts = [f"×{ratio:.1f}" for ratio in prices / prices[prices > 0].min()]
            notes = [f"{note}, price {text}" for note, text in zip(notes, texts, strict=True)]
    return network_map(
        network.topology,
        widths.tolist(),
        notes,
        routes=routes,
        texts=texts,
        down=moment.before.down,
        ends=(moment.src, moment.dst),
    )


def route_table(moment: Moment, checks: Sequence[RouteCheck], compact: bool = False) -> Markup:
    """Each route's free spectrum and features, and what the policy made of it."""
    features = moment.route_features[REQUEST_FEATURES:].reshape(-1, ROUTE_FEATURES).tolist()
    policy, rows = moment.policy, []
    costs = costs_of(moment).by_action() if isinstance(policy, CostPolicy) else {}
    for x in shown_routes(moment):
        check, chosen = checks[x], x == moment.action
        taken = moment.slot if chosen else -1
        if taken >= 0:  # a policy that picks slots need not take the first fit
            blocks = free_blocks(np.logical_and.reduce(check.free))
            features[x][INIT_INDEX] = taken
            features[x][FREE_BLOCK] = [size for start, size in blocks if start <= taken][-1]
        rows.append(
            {
                "x": x,
                "path": path_label(moment.network, check.route),
                "check": check,
                "reason": CAUSES[check.cause],
                "strip": free_strip(
                    np.logical_and.reduce(check.free), check.needed, route_colour(x), taken
                ),
                "features": features[x],
                "probability": moment.probabilities[x],
                "cost": costs.get(x),
                "chosen": chosen,
            }
        )
    return draw(
        "routes.html",
        rows=rows,
        blank=_route_rows(moment) - len(rows),
        hidden=len(moment.routes) - len(rows),
        reject={
            "probability": moment.probabilities[-1],
            "cost": costs.get(moment.network.k),
            "chosen": moment.action == moment.network.k,
        },
        masks=moment.policy.uses_mask,
        unit=policy.unit if isinstance(policy, CostPolicy) else None,
        compact=compact,
    )


def history_strip(replay: Replay, number: int) -> Markup:
    """The latest requests, oldest first. Rejections stand taller."""
    first = max(number + 1 - HISTORY, 0)
    log, network = replay.log(first, number + 1), replay.policy.network
    columns: list[Any] = [log.requests[name].tolist() for name in ("src", "dst", "bit_rate")]
    cells = [
        (first + at, pair_label(network, src, dst), bit_rate, VERDICTS[verdict])
        for at, (src, dst, bit_rate, verdict) in enumerate(
            zip(*columns, log.decisions["verdict"].tolist(), strict=True)
        )
    ]
    return draw("history.html", cells=cells, size=HISTORY, rejected=int(np.sum(log.rejected)))


def live_view(
    replay: Replay, moment: Moment, checks: Sequence[RouteCheck], compact: bool = False
) -> Markup:
    """`compact` leaves out the map and the features, for two boards side by side."""
    links = len(moment.network.topology.links)
    return draw(
        "live_view.html",
        map=None if compact else moment_map(moment, checks),
        spectrum=spectrum_heatmap(moment),
        routes=route_table(moment, checks, compact),
        history=history_strip(replay, moment.number),
        priced=not compact and link_prices(moment) is not None,
        moment=moment,
        route_rows=_route_rows(moment),
        warm_up=replay.warm_up,
        left_out=max(links - MOST_LINKS, 0),
    )
