"""What would have let the request in. Each remedy is tried before it is put into words."""

from __future__ import annotations

from typing import NamedTuple

from xrlcore.diagnosis import what_if
from xrlcore.diagnosis.diagnosis import Diagnosis
from xrlcore.diagnosis.remedies.elsewhere import is_exhaustive
from xrlcore.diagnosis.remedies.rearrange import MOST_MOVES, MOST_TRIES, Move
from xrlcore.diagnosis.text.labels import (
    lightpath_name,
    mode_label,
    pair_label,
    path_label,
    place_label,
    reach_label,
)
from xrlcore.sim.features import route_label
from xrlcore.sim.interventions import Intervention
from xrlcore.text import plural


class Advice(NamedTuple):
    title: str
    text: str
    works: bool = False  # with it, the request is carried
    what_if: Intervention | None = None


def advice(diagnosis: Diagnosis) -> list[Advice]:
    """For a request that was rejected."""
    if not diagnosis.remedies.needed:
        return [_take_the_room(diagnosis)]
    remedies = [_lower, _wait, _other_route, _move]
    if diagnosis.moment.policy.scenario.transceivers:
        remedies.insert(1, _other_mode)
    return [remedy(diagnosis) for remedy in remedies]


def _tried(diagnosis: Diagnosis, title: str, text: str, remedy: Intervention) -> Advice:
    verdict, action = diagnosis.remedies.tried(remedy)
    if verdict == "declined":
        text += " But the policy would still decline it."
    elif verdict == "wrong_route":
        text += f" But the policy would still pick {route_label(action)}, which has no room."
    return Advice(title, text, verdict == "accepted", remedy)


def _take_the_room(diagnosis: Diagnosis) -> Advice:
    x = diagnosis.with_room[0]
    remedy = what_if.placed(diagnosis.moment, diagnosis.checks[x].route)
    text = "It fits as it is, if the policy is overruled."
    return _tried(diagnosis, f"Take {route_label(x)}", text, remedy)


def _lower(diagnosis: Diagnosis) -> Advice:
    title, moment = "Lower the bit rate", diagnosis.moment
    if (lower := diagnosis.lower_rate) is None:
        return Advice(title, "No lower rate that is sold here fits on any route.")
    text = f"{lower.bit_rate:,.10g} Gb/s fits now, on {route_label(lower.choice)}"
    if moment.policy.scenario.transceivers:
        text += f", as {mode_label(moment.routes[lower.choice], lower.bit_rate)}"
    remedy = what_if.changed(moment, moment.src, moment.dst, lower.bit_rate)
    return _tried(diagnosis, title, f"{text}.", remedy)


def _other_mode(diagnosis: Diagnosis) -> Advice:
    title, moment = "Use another mode", diagnosis.moment
    if (other := diagnosis.remedies.other_mode) is None:
        return Advice(title, "None fits, even in separate gaps or with no margin.")
    scenario = moment.policy.scenario
    places = " and ".join(place_label(scenario, slot, other.width) for slot in other.slots)
    carriers = f"{other.mode.name} fits"
    if len(other.slots) > 1:
        carriers = f"{plural(len(other.slots), 'separate carrier')} of {other.mode.name} fit"
    text = f"{carriers} on {route_label(other.choice)}, at {places}."
    if other.margin_db < scenario.margin_db:
        text += f" That leaves only {other.margin_db:.2g} of the {scenario.margin_db:g} dB margin."
    remedy = what_if.placed(moment, moment.routes[other.choice], other.mode)
    return _tried(diagnosis, title, text, remedy)


def _wait(diagnosis: Diagnosis) -> Advice:
    if (later := diagnosis.remedies.later) is None:
        return Advice("Wait", "No departure can ever make it fit.")
    remedy = what_if.waited(diagnosis.moment, later.wait)
    time = diagnosis.replay.traffic.time_text(remedy.time)
    text = f"In hindsight, departures open {route_label(later.choice)} in {time}."
    return _tried(diagnosis, "Wait", text, remedy)


def _other_route(diagnosis: Diagnosis) -> Advice:
    title, moment, network = "Take another route", diagnosis.moment, diagnosis.network
    if (other := diagnosis.remedies.elsewhere) is None:
        proven = "No route in the whole network has room."
        return Advice(title, proven if is_exhaustive(network) else "None with room was found.")
    place = place_label(moment.policy.scenario, other.slot, other.width)
    text = (
        f"{path_label(network, other.route)} ({reach_label(other.route, moment.bit_rate)}) is no "
        f"candidate, but has room at {place}."
    )
    return _tried(diagnosis, title, text, what_if.placed(moment, other.route))


def _move(diagnosis: Diagnosis) -> Advice:
    title, (found, complete) = "Move lightpaths", diagnosis.remedies.moves
    if found is None:
        bound = "" if complete else f", in {MOST_TRIES:,} tries"
        return Advice(title, f"No way was found by moving up to {MOST_MOVES} in the way{bound}.")
    steps = " ".join(_step(diagnosis, move) for move in found.moves)
    text = f"{steps} Then {route_label(found.choice)} has room."
    return _tried(diagnosis, title, text, what_if.moved(diagnosis.moment, found.moves))


def _step(diagnosis: Diagnosis, move: Move) -> str:
    network, lightpath = diagnosis.network, move.lightpath
    place = place_label(diagnosis.moment.policy.scenario, move.slot, move.width)
    who = f"{lightpath_name(lightpath)} ({pair_label(network, *lightpath.ends)})"
    if move.retunes:
        return f"Retune {who} to {place}."
    return f"Reroute {who} over {path_label(network, move.route)}, at {place}."
