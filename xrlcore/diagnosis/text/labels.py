"""Short names for requests, routes, slots and times."""

from __future__ import annotations

from xrlcore.diagnosis.blockers import Lightpath
from xrlcore.sim.network import Network
from xrlcore.sim.replay import Moment
from xrlcore.sim.route import Route

Row = dict[str, object]


def words(code: str) -> str:
    """A verdict or a cause, as people write it."""
    return code.replace("_", " ")


def lightpath_label(network: Network, lightpath: Lightpath) -> str:
    return f"{pair_label(network, *lightpath.ends)}, {lightpath.bit_rate:,.10g} Gb/s"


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
