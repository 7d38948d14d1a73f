"""A network to pan, zoom and drag, as one offline page; and the tables that go with it."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from xrlcore.network.positions import Points, node_positions
from xrlcore.network.topology import Topology
from xrlcore.plots.theme import NEUTRAL, route_colour
from xrlcore.sim.features import route_label
from xrlcore.sim.scenario import Scenario
from xrlcore.text import plural, some, span

if TYPE_CHECKING:
    from xrlcore.sim.route import Route

GSNR_COLUMN = "GSNR (dB)"
_FEW_NODES = 30  # beyond this, lengths appear only in tooltips


def explorer(topology: Topology, routes: Mapping[int, Route] | None = None) -> str:
    """HTML that loads nothing. `routes`, by their place among a pair's candidates, are coloured."""
    from jinja2 import ChoiceLoader, PackageLoader
    from pyvis.network import Network

    routes, labels = routes or {}, topology.labels
    few = len(labels) <= _FEW_NODES
    ends = {route.nodes[end] for route in routes.values() for end in (0, -1)}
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
    # pyvis's own page loads Bootstrap from the internet, and turns some titles into HTML.
    graph.templateEnv.loader = ChoiceLoader(
        [PackageLoader("xrlcore.plots"), PackageLoader("pyvis")]
    )
    graph.path = "explorer.html"
    return str(graph.generate_html())


def _is_under_a_name(spot: Points, points: Points, labels: Sequence[str]) -> bool:
    """A name is written about 24 units below its node. Half a length would read as another one."""
    across, down = np.abs(spot - points - [0, 24]).T
    return bool(((across < [3.6 * len(label) + 14 for label in labels]) & (down < 13)).any())


def describe(topology: Topology) -> str:
    return (
        f"{plural(len(topology.nodes), 'node')}, {plural(len(topology.links), 'link')} and "
        f"{topology.total_km:,.0f} km of fibre"
    )


def scenario_facts(scenario: Scenario, with_traffic: bool = True) -> list[str]:
    """Plain text, which may hold users' names."""
    sharing = "in each direction" if scenario.spectrum != "shared" else "for both directions"
    formats = [
        f"{m.name} to {m.reach_km:,.0f} km" if m.reach_km else f"{m.name} at any length"
        for m in sorted(scenario.modulations, key=lambda m: -m.bits)
    ]
    limit = f" No route may exceed {scenario.max_km:,.0f} km." if scenario.max_km else ""
    mix = span((rate for rate, _ in scenario.bit_rates), "g")
    real = f" ({scenario.real_load:,.0f} real)" if scenario.truncate_holding else ""
    slots = f"{plural(scenario.slots, 'slot')} of {scenario.slot_ghz:g} GHz a fibre, {sharing}."
    if scenario.guard_slots:
        slots += f" A lightpath adds {plural(scenario.guard_slots, 'guard slot')}."
    modes = some(formats, 8)
    if scenario.transceivers:
        modes = plural(len(scenario.transceivers), "transceiver mode")
    facts = [slots, f"{modes}.{limit}"]
    if scenario.lightpaths:
        facts.append(f"{plural(len(scenario.lightpaths), 'lightpath')} lit at the start.")
    if with_traffic and scenario.load:
        facts.append(
            f"{scenario.load:,g} Erlang{real} in requests of {mix} Gb/s, spread "
            f"{'by a traffic matrix' if scenario.traffic else 'evenly over all pairs'}."
        )
    return facts


def route_table(scenario: Scenario, routes: Sequence[Route], bit_rate: float) -> pd.DataFrame:
    def row(x: int, route: Route) -> dict[str, object]:
        mode = route.mode(bit_rate)
        name = mode.name if mode else "out of reach"
        if mode and scenario.transceivers and bit_rate > mode.gbps:
            name = f"{math.ceil(bit_rate / mode.gbps)} × {name}"
        gsnr = {} if route.gsnr_db is None else {GSNR_COLUMN: round(route.gsnr_db, 2)}
        return {
            "Route": route_label(x),
            "Length (km)": round(route.km, 1),
            "Hops": route.hops,
            **gsnr,
            "Mode" if scenario.transceivers else "Modulation": name,
            "Slots needed": route.slots_needed(bit_rate) or None,
            "Through": " → ".join(scenario.topology.labels[node] for node in route.nodes),
        }

    return pd.DataFrame(row(x, route) for x, route in enumerate(routes))


def link_table(topology: Topology) -> pd.DataFrame:
    """An edge list, which `read_topology` reads back."""
    labels, links = topology.labels, topology.links
    table = pd.DataFrame(
        {"Source": labels[link.a], "Target": labels[link.b], "Length (km)": link.km}
        for link in links
    )
    if any(link.fibres > 1 for link in links):
        table["Fibres"] = [link.fibres for link in links]
    if any(link.gsnr_db is not None for link in links):
        table[GSNR_COLUMN] = [link.gsnr_db for link in links]
    return table
