"""A request's candidate routes, and what one or two policies made of each."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np
from markupsafe import Markup

from xrlcore.diagnosis.causes import CAUSES, RouteCheck, check_routes
from xrlcore.diagnosis.costs import costs_of
from xrlcore.diagnosis.text.labels import pair_label, path_label
from xrlcore.plots.picture import draw
from xrlcore.plots.spectrum import free_strip
from xrlcore.plots.theme import route_colour
from xrlcore.policies.cost.policy import CostPolicy
from xrlcore.sim.network import Route
from xrlcore.sim.records import FREE_BLOCK, INIT_INDEX, REQUEST_FEATURES, ROUTE_FEATURES
from xrlcore.sim.replay import Moment, Replay
from xrlcore.sim.spectrum import free_blocks

_ROWS = 5  # more do not fit a projector, and have no colour of their own
_VIA_CHARACTERS = 66  # as many as fit the column at 1280 pixels


class Side:
    """One policy's decision, as a picture needs it."""

    def __init__(self, replay: Replay, moment: Moment) -> None:
        self.replay, self.moment, self.checks = replay, moment, check_routes(moment)
        self.injected = {event.at for event in replay.interventions if event.kind == "inject"}
        self.index_of = {route.nodes: x for x, route in enumerate(moment.routes)}
        self.picked = moment.routes[moment.action : moment.action + 1]  # empty for a rejection

    def check_of(self, route: Route) -> RouteCheck | None:
        """None if the route is not among this policy's candidates."""
        x = self.index_of.get(route.nodes)
        return None if x is None else self.checks[x]

    def took(self, route: Route) -> bool:
        return self.moment.accepted and self.picked[0].nodes == route.nodes


class ShownRoute(NamedTuple):
    route: Route
    colour: str


def shown_routes(sides: Sequence[Side]) -> list[ShownRoute]:
    """The first policy's first candidates. A later one that was picked takes the last free row."""
    routes = sides[0].moment.routes[:_ROWS]
    picked = {route.nodes: route for side in sides for route in side.picked}
    for nodes, route in picked.items():
        if any(nodes == shown.nodes for shown in routes):
            continue
        if len(routes) == _ROWS:
            del routes[max(at for at, shown in enumerate(routes) if shown.nodes not in picked)]
        routes.append(route)
    # Two policies may number a route differently, so its colour then goes by its row.
    numbers = list(range(len(routes)))
    if len(sides) == 1:
        numbers = [sides[0].index_of[route.nodes] for route in routes]
    return [ShownRoute(route, route_colour(x)) for route, x in zip(routes, numbers, strict=True)]


def route_table(sides: Sequence[Side], routes: Sequence[ShownRoute]) -> Markup:
    """A row for each route, with a group of columns for each policy."""
    moment = sides[0].moment
    network = moment.network
    vias = _vias(
        [[network.topology.labels[n] for n in shown.route.nodes[1:-1]] for shown in routes]
    )
    # The same for every request of a run, so that nothing jumps.
    height = min(network.k, _ROWS) if len(sides) == 1 else _ROWS
    return draw(
        "routes.html",
        pair=pair_label(network, moment.src, moment.dst),
        rows=[
            {"route": route, "colour": colour, "via": via, "path": path_label(network, route)}
            for (route, colour), via in zip(routes, vias, strict=True)
        ],
        blank=height - len(routes),
        sides=[_columns(side, routes) for side in sides],
    )


def _vias(paths: Sequence[Sequence[str]]) -> list[str]:
    """Each path's nodes. One that is too long leaves out those that most of the others share."""
    shared = Counter(name for path in paths for name in path)
    texts = []
    for path in paths:
        names = list(path)
        text = ", ".join(names) or "direct link"
        for at in sorted(range(len(path)), key=lambda at: -shared[path[at]])[:-1]:
            if len(text) <= _VIA_CHARACTERS:
                break
            names[at] = "…"
            text = ", ".join(name for name, _ in groupby(names))
        texts.append(text)
    return texts


def _columns(side: Side, routes: Sequence[ShownRoute]) -> dict[str, Any]:
    moment, policy = side.moment, side.moment.policy
    costs = costs_of(moment).by_action() if isinstance(policy, CostPolicy) else {}

    def choice(action: int) -> dict[str, Any]:
        probability, chosen = moment.probabilities[action], action == moment.action
        return {"probability": probability, "cost": costs.get(action), "chosen": chosen}

    listed = [side.index_of.get(shown.route.nodes) for shown in routes]
    hidden = [check for x, check in enumerate(side.checks) if x not in listed]
    return {
        "name": policy.name,
        "unit": policy.unit if isinstance(policy, CostPolicy) else None,
        "masks": policy.uses_mask,
        "cells": [
            None if x is None else choice(x) | _spectrum(moment, x, side.checks[x], shown.colour)
            for x, shown in zip(listed, routes, strict=True)
        ],
        "reject": choice(moment.network.k),
        "hidden": len(hidden),
        "hidden_fitting": sum(check.fits for check in hidden),
    }


def _spectrum(moment: Moment, x: int, check: RouteCheck, colour: str) -> dict[str, Any]:
    features = moment.route_features[REQUEST_FEATURES:].reshape(-1, ROUTE_FEATURES)[x].tolist()
    free = np.logical_and.reduce(check.free)
    taken = moment.slot if x == moment.action else -1
    if taken >= 0:  # a policy that picks slots need not take the first fit
        features[INIT_INDEX] = taken
        features[FREE_BLOCK] = [size for start, size in free_blocks(free) if start <= taken][-1]
    return {
        "number": x + 1,
        "check": check,
        "reason": CAUSES[check.cause],
        "strip": free_strip(free, check.needed, colour, taken),
        "features": features,
    }
