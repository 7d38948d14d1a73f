"""The lightpaths that were in the way."""

from __future__ import annotations

import math

from xrlcore.diagnosis.conduct.blame import Placement
from xrlcore.diagnosis.diagnosis import Diagnosis
from xrlcore.diagnosis.obstacles.blockers import Miss
from xrlcore.diagnosis.text.labels import place_label
from xrlcore.sim.features import route_label
from xrlcore.sim.lightpaths import Lightpath
from xrlcore.text import plural


def blockers_sentence(diagnosis: Diagnosis, miss: Miss | None) -> str:
    """For one route's nearest miss, or for the nearest of all."""
    nearest = diagnosis.nearest
    if nearest is None:
        return "No lightpath is to blame: no route would fit even with nothing lit."
    if miss is None:
        return "No lightpath is to blame: this route would not fit even with nothing lit."
    route, count = route_label(miss.choice), len(miss.blockers)
    if not count:
        return f"Nothing is in the way on {route}."
    sentence = f"Removing {plural(count, 'lightpath')} would open {route} at "
    sentence += place_label(diagnosis.moment.policy.scenario, miss.slot, miss.width)
    if count == len(nearest.blockers):
        sentence += "; no route needs fewer" if count > 1 else ""
    elif nearest.blockers:
        sentence += f"; {route_label(nearest.choice)} needs only {len(nearest.blockers)}"
    return f"{sentence}."


def blocker_text(diagnosis: Diagnosis, lightpath: Lightpath, placement: Placement | None) -> str:
    """Where it lies, when it ends, and what else the policy could have done with it."""
    left = lightpath.end - diagnosis.moment.arrival
    ends = "never ends"
    if left < math.inf:
        ends = f"ends in {diagnosis.replay.traffic.time_text(left)}"
    place = place_label(diagnosis.moment.policy.scenario, lightpath.slot, lightpath.width)
    text = f"Holds {place}, and {ends}."
    if placement is None:
        return text
    if placement.clear:
        return f"{text} Its {route_label(placement.clear[0])} had room too, off these links."
    if placement.had_choice:
        return f"{text} Its other routes with room also use these links."
    return f"{text} It had no other route with room."
