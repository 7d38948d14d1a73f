"""The lightpaths that were in the way."""

from __future__ import annotations

import math

from xrlcore.diagnosis.blockers import Lightpath, Miss
from xrlcore.diagnosis.diagnosis import Diagnosis
from xrlcore.diagnosis.text.labels import (
    Row,
    lightpath_label,
    slots_label,
)
from xrlcore.sim.features import route_label
from xrlcore.text import plural


def blockers_sentence(diagnosis: Diagnosis, miss: Miss | None) -> str:
    """For one route's nearest miss, or for the nearest of all."""
    nearest = diagnosis.nearest
    if nearest is None:
        return "No lightpath is to blame: no route would fit even in an empty network."
    if miss is None:
        return "No lightpath is to blame: this route would not fit even in an empty network."
    route, count = route_label(miss.choice), len(miss.blockers)
    if not count:
        return f"Nothing is in the way on {route}."
    sentence = f"Removing {plural(count, 'lightpath')} would open {route} at "
    sentence += slots_label(miss.slot, miss.width)
    if count == len(nearest.blockers):
        sentence += "; no route needs fewer" if count > 1 else ""
    elif nearest.blockers:
        sentence += f"; {route_label(nearest.choice)} needs only {len(nearest.blockers)}"
    if not (detours := sum(lightpath.detour for lightpath in miss.blockers)):
        return f"{sentence}."
    which = "it" if count == 1 else f"{detours} of them"
    return f"{sentence}. The policy had sent {which} on a detour."


def blocker_rows(diagnosis: Diagnosis, miss: Miss | None) -> list[Row]:
    if miss is None:
        return []
    network, now = diagnosis.network, diagnosis.moment.arrival
    return [
        {
            "Request": lightpath.request,
            "Lightpath": lightpath_label(network, lightpath),
            "Holds": slots_label(lightpath.slot, lightpath.width),
            "Ends": f"in {diagnosis.replay.traffic.time_text(lightpath.end - now)}"
            if lightpath.end < math.inf
            else "never",
            "Detour": _detour(diagnosis, miss, lightpath),
        }
        for lightpath in miss.blockers
    ]


def _detour(diagnosis: Diagnosis, miss: Miss, lightpath: Lightpath) -> str:
    if not lightpath.detour:
        return ""
    avoidable = lightpath.avoidable(diagnosis.network, diagnosis.checks[miss.choice].route)
    first = "would have stayed clear" if avoidable else "also crosses this route"
    return f"sent on its {route_label(lightpath.choice)}; its {route_label(0)} {first}"
