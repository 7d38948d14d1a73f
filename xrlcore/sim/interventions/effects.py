"""What each intervention does to a network and its next request."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from xrlcore.errors import InputError, quote, unknown
from xrlcore.limits import MAX_BIT_RATE
from xrlcore.network.modes import Mode
from xrlcore.sim.interventions import Intervention, by_hand
from xrlcore.sim.network import Network
from xrlcore.sim.policy import Policy
from xrlcore.sim.records import ACCEPTED, LIGHTPATH, Array
from xrlcore.sim.route import Route
from xrlcore.sim.simulator import Log, Simulator


def check(event: Intervention, network: Network) -> None:
    """Refuse what no state of this network could make right."""
    topology, problem = network.topology, ""
    if event.kind in ("cut", "repair"):
        topology.link(*event.nodes)
    elif event.kind == "release":
        event.released(network)
    elif event.kind in ("inject", "change"):
        src, dst = map(topology.position, event.nodes)
        if src == dst or not 0 < event.bit_rate <= MAX_BIT_RATE:
            problem = (
                "a request needs two different nodes, "
                f"and a bit rate above 0 and at most {MAX_BIT_RATE:,.0f} Gb/s"
            )
    elif event.kind == "move":
        moves = _moves(event, network)
        if len({identity for identity, _, _ in moves}) < len(moves):
            problem = "it moves a lightpath twice"
        if any(slot >= network.slots for _, _, slot in moves):
            problem = f"the slots are 0 to {network.slots - 1}"
    elif event.is_placement:
        route, mode = route_through(network, event.nodes), _mode(event, network)
        if mode and by_hand.margin_left(route, mode) is None:
            problem = "that mode does not reach so far, even with no margin"
    if problem:
        raise InputError(f"Bad intervention {quote(str(event))}: {problem}.")


def apply(event: Intervention, simulator: Simulator, request: Array) -> Array:
    """Change the network or the request, which has just arrived. Returns the lightpaths dropped."""
    network, topology = simulator.network, simulator.network.topology
    if event.kind == "cut":
        return simulator.cut(topology.link(*event.nodes))
    if event.kind == "release":
        return simulator.release([event.released(network)])
    if event.kind == "repair":
        simulator.repair(topology.link(*event.nodes))
    elif event.kind == "move":
        by_hand.move(simulator, _moves(event, network))
    elif event.kind == "wait":
        # Ending every lightpath that much sooner is the same as delaying every request.
        simulator.state.lightpaths["end"][0, : simulator.state.active[0]] -= event.time
        simulator.arrive(request)
    elif event.kind in ("inject", "change"):
        request["src"], request["dst"] = map(topology.position, event.nodes)
        request["bit_rate"] = event.bit_rate
    return np.empty(0, dtype=LIGHTPATH)


def decide(
    events: Sequence[Intervention],
    simulator: Simulator,
    policy: Policy,
    requests: Array,
    features: bool = False,
) -> Log:
    """The policy decides; unless one of `events` places the one request by hand, and it fits.

    The log then keeps the policy's action, and has an acceptance with no route of the policy's.
    """
    for event in reversed(events):
        if not event.is_placement:
            continue
        network, untouched = simulator.network, simulator.copy()
        route, mode = route_through(network, event.nodes), _mode(event, network)
        if placed := by_hand.place(simulator, requests[0, 0], route, mode):
            simulator.number += 1
            log = untouched.run(policy, requests, features)
            outcome = -1, placed[0].slot, placed[0].width, ACCEPTED
            log.decisions[["route", "slot", "width", "verdict"]] = outcome
            return log
    return simulator.run(policy, requests, features)


def route_through(network: Network, names: Sequence[str]) -> Route:
    topology = network.topology
    for hop in pairwise(names):
        topology.link(*hop)
    nodes = list(map(topology.position, names))
    if len(set(nodes)) < len(nodes):
        raise InputError(f"The path {quote('|'.join(names))} passes a node twice.")
    return network.along(nodes)


def _mode(event: Intervention, network: Network) -> Mode | None:
    if event.kind != "mode":
        return None
    transmission = network.transmission
    if transmission.are_formats:
        raise InputError(
            f"Bad intervention {quote(str(event))}: this scenario has no transceivers."
        )
    modes = {mode.name: mode for mode in transmission.modes}
    if event.name not in modes:
        raise unknown("mode", event.name, modes)
    return modes[event.name]


def _moves(event: Intervention, network: Network) -> list[tuple[int, Route, int]]:
    return [
        (release.released(network), route_through(network, nodes), slot)
        for release, slot, nodes in event.moves
    ]
