"""What would have let the request in."""

from __future__ import annotations

from typing import NamedTuple

from xrlcore.diagnosis.diagnosis import Diagnosis
from xrlcore.diagnosis.rearrange import MOST_MOVES, MOST_TRIES, Move
from xrlcore.diagnosis.text.labels import (
    pair_label,
    path_label,
    slots_label,
)
from xrlcore.sim.features import route_label
from xrlcore.sim.network import Network


class Advice(NamedTuple):
    title: str
    text: str
    works: bool  # and was verified on a copy of the network


def advice(diagnosis: Diagnosis) -> list[Advice]:
    return [*instant_advice(diagnosis), *searched_advice(diagnosis)]


def instant_advice(diagnosis: Diagnosis) -> list[Advice]:
    """The remedies that need no search."""
    lower, later = diagnosis.remedies.lower, diagnosis.remedies.later
    fits_now = lower and f"Up to {lower.bit_rate:,} Gb/s fits now, on {route_label(lower.choice)}."
    if later and not diagnosis.remedies.needed:
        if diagnosis.moment.accepted:
            return [Advice("None needed", fits_now or "It was carried.", works=True)]
        text = f"It fits as it is: the policy lost it, not the network. {fits_now or ''}"
        return [Advice(f"Take {route_label(later.choice)}", text.strip(), works=True)]
    time_text = diagnosis.replay.traffic.time_text
    opens = later and f"Departures open {route_label(later.choice)} in {time_text(later.wait)}."
    return [
        Advice("Lower the bit rate", fits_now or "No bit rate fits on any route now.", bool(lower)),
        Advice("Wait", opens or "No departure can ever make it fit.", bool(later)),
    ]


def searched_advice(diagnosis: Diagnosis) -> list[Advice]:
    """Another route, and moving lightpaths. Neither is sought when a candidate has room."""
    remedies, network = diagnosis.remedies, diagnosis.network
    if not remedies.needed:
        return []
    detour = "No route in the whole network has room."
    if other := remedies.elsewhere:
        detour = (
            f"{path_label(network, other.route)} ({other.route.km:,.0f} km) is not a candidate, "
            f"but has room at {slots_label(other.slot, other.width)}."
        )
    found, complete = remedies.moves
    bound = "" if complete else f", in {MOST_TRIES:,} tries"
    moving = (
        f"None found{bound}. The search moves at most {MOST_MOVES} lightpaths, "
        "and only those directly in the way."
    )
    if found:
        steps = " ".join(_move(network, move) for move in found.moves)
        place = slots_label(found.slot, diagnosis.checks[found.choice].needed)
        moving = f"{steps} Then {route_label(found.choice)} fits at {place}."
    return [
        Advice("Take another route", detour, bool(other)),
        Advice("Move lightpaths", moving, bool(found)),
    ]


def _move(network: Network, move: Move) -> str:
    lightpath, slots = move.lightpath, slots_label(move.slot, move.width)
    who = f"request {lightpath.request:,} ({pair_label(network, *lightpath.ends)})"
    if move.retunes:
        return f"Retune {who} to {slots}."
    return f"Reroute {who} over {path_label(network, move.route)}, at {slots}."
