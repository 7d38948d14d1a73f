"""A request's candidate routes, and what one or two policies made of each."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np
from markupsafe import Markup

from xrlcore.diagnosis.costs import costs_of
from xrlcore.diagnosis.obstacles import Obstacles
from xrlcore.diagnosis.obstacles.causes import CAUSES, RouteCheck
from xrlcore.diagnosis.text.labels import mode_label, pair_label, path_label
from xrlcore.plots.pictures.picture import draw
from xrlcore.plots.pictures.spectrum import free_strip
from xrlcore.plots.theme import route_colour
from xrlcore.policies.cost.policy import CostPolicy
from xrlcore.sim.compiled.bitsets import free_blocks
from xrlcore.sim.network import Route
from xrlcore.sim.records import FREE_BLOCK, INIT_INDEX, REQUEST_FEATURES, ROUTE_FEATURES
from xrlcore.sim.replay import Moment, Replay
from xrlcore.sim.scenario import Scenario

_ROWS = 5  # more do not fit a projector, and have no colour of their own
_TEXT_PIXELS = 530  # for a route's nodes and its signal together, in a page of 1280
_CHARACTER_PIXELS = 6.2


class Side(Obstacles):
    """One policy's decision, as a picture needs it."""

    def __init__(self, replay: Replay, moment: Moment) -> None:
        super().__init__(moment)
        self.replay = replay
        self.injected = {event.at for event in replay.interventions if event.kind == "inject"}
        self.index_of = {route.nodes: x for x, route in enumerate(moment.routes)}
        self.picked = moment.routes[moment.action : moment.action + 1]  # none if it declined
        if moment.route in moment.routes:  # a what-if may have placed it on another route
            self.picked = [route for route in moment.routes if route == moment.route]

    def check_of(self, route: Route) -> RouteCheck | None:
        """None if the route is not among this policy's candidates."""
        x = self.index_of.get(route.nodes)
        return None if x is None else self.checks[x]

    def took(self, route: Route) -> bool:
        return self.moment.route == route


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
    is_alone, labels = len(sides) == 1, network.topology.labels
    signal_pixels = _signal_pixels(moment.policy.scenario)
    via_pixels = _TEXT_PIXELS - signal_pixels if is_alone else 390
    paths = [[labels[node] for node in shown.route.nodes[1:-1]] for shown in routes]
    vias = _vias(paths, (via_pixels - 22) / _CHARACTER_PIXELS)
    # The same for every request of a run, so that nothing jumps.
    height = min(network.k, _ROWS) if is_alone else _ROWS
    return draw(
        "routes.html",
        pair=pair_label(network, moment.src, moment.dst),
        rows=[
            {
                "colour": colour,
                "via": via,
                "path": path_label(network, route),
                "signal": _signal(route, moment),
            }
            for (route, colour), via in zip(routes, vias, strict=True)
        ],
        via_pixels=via_pixels,
        signal_pixels=signal_pixels,
        signal_title=_signal_title(moment.policy.scenario),
        blank=height - len(routes),
        sides=[_columns(side, routes) for side in sides],
    )


def _signal(route: Route, moment: Moment) -> str:
    """The route's length and GSNR, and the mode or format that this request takes on it."""
    parts = [f"{route.km:,.0f} km"]
    if route.gsnr_db is not None:
        parts.append(f"{route.gsnr_db:.1f} dB")
    return ", ".join([*parts, mode_label(route, moment.bit_rate) or "none"])


def _signal_title(scenario: Scenario) -> str:
    gsnr = "GSNR, " if _has_gsnr(scenario) else ""
    return f"Length, {gsnr}{'mode' if scenario.transceivers else 'format'}"


def _signal_pixels(scenario: Scenario) -> int:
    """Enough for any of the scenario's routes, so that the columns stay where they are."""
    longest = max(len(mode.name) for mode in scenario.transceivers or scenario.modulations)
    return 76 + (60 if _has_gsnr(scenario) else 0) + 8 * min(longest, 22)


def _has_gsnr(scenario: Scenario) -> bool:
    return any(link.gsnr_db is not None for link in scenario.topology.links)


def _vias(paths: Sequence[Sequence[str]], characters: float) -> list[str]:
    """Each path's nodes. One that is too long leaves out those that most of the others share."""
    shared = Counter(name for path in paths for name in path)
    texts = []
    for path in paths:
        names = list(path)
        text = ", ".join(names) or "direct link"
        for at in sorted(range(len(path)), key=lambda at: -shared[path[at]])[:-1]:
            if len(text) <= characters:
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
    spectrum, route = check.spectrum, check.route
    free = np.logical_and.reduce(check.free)
    # With several fibres a wide gap may still not do, so what is usable follows from the starts.
    usable = np.zeros_like(free)
    for start, count in free_blocks(spectrum.starts(route, check.needed)):
        usable[start : start + count + check.needed - 1] = True
    taken = (moment.slot, moment.width) if check.route == moment.route else None
    if taken:  # a policy that picks slots need not take the first fit
        usable[moment.slot : moment.slot + moment.width] = True  # by hand, it may be narrower
        features[INIT_INDEX] = moment.slot
        features[FREE_BLOCK] = [size for at, size in free_blocks(usable) if at <= moment.slot][-1]
    return {
        "number": x + 1,
        "check": check,
        "reason": CAUSES[check.cause],
        "strip": free_strip(free, usable, colour, taken),
        "features": features,
    }
