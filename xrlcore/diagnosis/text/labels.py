"""Short names for requests, routes, lightpaths and slots."""

from __future__ import annotations

import math

from xrlcore.sim.lightpaths import Lightpath
from xrlcore.sim.network import Network
from xrlcore.sim.replay import Moment
from xrlcore.sim.route import Route
from xrlcore.sim.scenario import Scenario

Row = dict[str, object]


def words(code: str) -> str:
    """A verdict or a cause, as people write it."""
    return code.replace("_", " ")


def lightpath_label(network: Network, lightpath: Lightpath) -> str:
    label = pair_label(network, *lightpath.ends)
    if lightpath.bit_rate:
        label += f", {lightpath.bit_rate:,.10g} Gb/s"
    return f"{lightpath.name} ({label})" if lightpath.in_inventory else label


def lightpath_name(lightpath: Lightpath) -> str:
    return lightpath.name if lightpath.in_inventory else f"request {lightpath.request:,}"


def pair_label(network: Network, src: int, dst: int) -> str:
    return f"{network.topology.labels[src]} to {network.topology.labels[dst]}"


def request_label(moment: Moment) -> str:
    return f"{pair_label(moment.network, moment.src, moment.dst)} at {moment.bit_rate:,.10g} Gb/s"


def path_label(network: Network, route: Route) -> str:
    return " → ".join(network.topology.labels[node] for node in route.nodes)


def via_label(network: Network, route: Route) -> str:
    """The path without its ends, for places where they are known."""
    return ", ".join(network.topology.labels[node] for node in route.nodes[1:-1]) or "direct link"


def slots_label(slot: int, width: int) -> str:
    return f"slot {slot}" if width == 1 else f"slots {slot}–{slot + width - 1}"


def place_label(scenario: Scenario, slot: int, width: int) -> str:
    """The slots, with their centre frequency if the scenario speaks in THz."""
    if not scenario.has_frequencies:
        return slots_label(slot, width)
    return f"{slots_label(slot, width)} ({scenario.thz(slot + width / 2):.10g} THz)"


def reach_label(route: Route, bit_rate: float) -> str:
    """Its length, its GSNR if that is known, and the mode or format that they allow."""
    facts = [f"{route.km:,.0f} km"]
    if route.gsnr_db is not None:
        facts.append(f"GSNR {route.gsnr_db:.1f} dB")
    return ", ".join(filter(None, [*facts, mode_label(route, bit_rate)]))


def mode_label(route: Route, bit_rate: float) -> str:
    """Empty when out of reach."""
    if (mode := route.mode(bit_rate)) is None:
        return ""
    carriers = 1 if route.transmission.are_formats else math.ceil(bit_rate / mode.gbps)
    return f"{carriers} × {mode.name}" if carriers > 1 else mode.name
