"""The present state's findings as sentences and table rows, for the command, page and report.

All of it is plain text that holds users' node labels: escape it for display.
"""

from __future__ import annotations

import math
from collections import Counter
from typing import NamedTuple

from xrlcore.diagnosis.blockers import Lightpath, Miss
from xrlcore.diagnosis.diagnosis import Diagnosis, early_step
from xrlcore.diagnosis.rearrange import MOST_MOVES, MOST_TRIES, Move
from xrlcore.diagnosis.verdict import cause_text, pair_label, path_label, slots_label, via_label
from xrlcore.pipeline.runs import Run
from xrlcore.sim.features import route_label
from xrlcore.sim.network import Network
from xrlcore.text import plural

Row = dict[str, object]

_LISTED = 10


class Advice(NamedTuple):
    title: str
    text: str
    works: bool  # and was verified on a copy of the network
    hindsight: bool = False


def words(code: str) -> str:
    """A verdict or a cause, as people write it."""
    return code.replace("_", " ")


def time_label(time: float) -> str:
    return f"{time:,.0f} time units" if time >= 1000 else f"{time:.3g} time units"


def early_note(run: Run) -> str | None:
    if (step := early_step(run)) is None:
        return None
    if step == 0:
        return "This is the earliest checkpoint, before any training: its choices are arbitrary."
    return (
        f"This is an early checkpoint, after {step:,} training steps. "
        "It makes mistakes that the final agent may not."
    )


def routes_shown(diagnosis: Diagnosis) -> list[int]:
    """Of a long list of candidates: the first few, the one picked, and the nearest miss."""
    nearest = [diagnosis.nearest.choice] if diagnosis.nearest else []
    wanted = {*range(_LISTED), diagnosis.focus, *nearest}
    return [x for x in range(len(diagnosis.checks)) if x in wanted]


def unlisted_note(diagnosis: Diagnosis) -> str | None:
    listed = routes_shown(diagnosis)
    causes = Counter(check.cause for x, check in enumerate(diagnosis.checks) if x not in listed)
    counts = ", ".join(f"{count} {words(cause)}" for cause, count in causes.most_common())
    return f"And {plural(causes.total(), 'more route')}: {counts}." if causes else None


def route_rows(diagnosis: Diagnosis) -> list[Row]:
    network, listed = diagnosis.network, routes_shown(diagnosis)
    return [
        {
            "Route": route_label(x) + (" (picked)" if x == diagnosis.moment.action else ""),
            "Cause": words(check.cause),
            "Slots needed": check.needed or None,
            "Largest gap": check.largest_block,
            "Bottleneck links": ", ".join(map(network.grid_label, check.bottleneck_grids)),
            "Via": via_label(network, check.route),
            "km": round(check.route.km),
        }
        for x, check in enumerate(diagnosis.checks)
        if x in listed
    ]


def route_sentence(diagnosis: Diagnosis, x: int) -> str:
    check = diagnosis.checks[x]
    cause = cause_text(diagnosis.network, check)
    if check.route.modulation is None:
        return f"{route_label(x)} cannot be used: {cause}."
    return (
        f"{route_label(x)} ({check.route.km:,.0f} km, {check.route.modulation.name}) needs "
        f"{plural(check.needed, 'adjacent slot')}, and {'fits' if check.fits else 'does not fit'}: "
        f"{cause}."
    )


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
            "Ends": f"in {time_label(lightpath.end - now)}"
            if lightpath.end < math.inf
            else "never",
            "Detour": _detour(diagnosis, miss, lightpath),
        }
        for lightpath in miss.blockers
    ]


def lightpath_label(network: Network, lightpath: Lightpath) -> str:
    return f"{pair_label(network, *lightpath.ends)}, {lightpath.bit_rate:,.10g} Gb/s"


def _detour(diagnosis: Diagnosis, miss: Miss, lightpath: Lightpath) -> str:
    if not lightpath.detour:
        return ""
    avoidable = lightpath.avoidable(diagnosis.network, diagnosis.checks[miss.choice].route)
    first = "would have stayed clear" if avoidable else "also crosses this route"
    return f"sent on its {route_label(lightpath.choice)}; its {route_label(0)} {first}"


def instant_advice(diagnosis: Diagnosis) -> list[Advice]:
    """The remedies that need no search."""
    lower, later = diagnosis.remedies.lower, diagnosis.remedies.later
    fits_now = lower and f"Up to {lower.bit_rate:,} Gb/s fits now, on {route_label(lower.choice)}."
    if later and not diagnosis.remedies.needed:
        if diagnosis.moment.accepted:
            return [Advice("None needed", fits_now or "It was carried.", works=True)]
        text = f"It fits as it is: the policy lost it, not the network. {fits_now or ''}"
        return [Advice(f"Take {route_label(later.choice)}", text.strip(), works=True)]
    opens = later and f"Departures open {route_label(later.choice)} in {time_label(later.wait)}."
    return [
        Advice("Lower the bit rate", fits_now or "No bit rate fits on any route now.", bool(lower)),
        Advice("Wait", opens or "No departure can ever make it fit.", bool(later), bool(later)),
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
