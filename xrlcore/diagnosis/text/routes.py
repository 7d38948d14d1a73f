"""Each candidate route: what it needs, and why it does or does not fit."""

from __future__ import annotations

from collections import Counter

from xrlcore.diagnosis.diagnosis import Diagnosis
from xrlcore.diagnosis.obstacles.causes import CAUSES
from xrlcore.diagnosis.text.labels import Row, reach_label, via_label, words
from xrlcore.diagnosis.text.verdict import cause_text
from xrlcore.sim.features import route_label
from xrlcore.sim.replay import Moment
from xrlcore.text import plural


def routes_sentence(diagnosis: Diagnosis) -> str:
    causes = Counter(check.cause for check in diagnosis.checks)
    counts = [
        f"on {plural(count, 'route')}, {CAUSES[cause]}" for cause, count in causes.most_common()
    ]
    sentence = f"{'; '.join(counts).capitalize()}."
    if unlisted := causes.total() - len(diagnosis.listed):
        sentence += f" The table leaves out {unlisted}."
    return sentence


def route_rows(diagnosis: Diagnosis) -> list[Row]:
    network, moment = diagnosis.network, diagnosis.moment
    reach = "Length and mode" if moment.policy.scenario.transceivers else "Length and format"
    rows: list[Row] = []
    for x in diagnosis.listed:
        check = diagnosis.checks[x]
        rows.append(
            {
                "Route": route_label(x) + (" (picked)" if x == moment.action else ""),
                "Cause": words(check.cause),
                "Slots needed": check.needed or "–",
                "Largest gap": check.largest_block,
                "Bottleneck links": ", ".join(map(network.grid_label, check.bottleneck_grids)),
                "Via": via_label(network, check.route),
                reach: reach_label(check.route, moment.bit_rate),
            }
        )
    return rows


def route_sentence(diagnosis: Diagnosis, x: int) -> str:
    check = diagnosis.checks[x]
    route = f"{route_label(x)} ({reach_label(check.route, diagnosis.moment.bit_rate)})"
    cause = cause_text(diagnosis.network, check, diagnosis.focus.link)
    if not check.needed:
        return f"{route} cannot be used: {cause}."
    fits = ", and fits" if check.fits else ""
    return f"{route} needs {plural(check.needed, 'adjacent slot')}{fits}: {cause}."


def by_hand_sentence(moment: Moment) -> str:
    route = moment.placed[0].route
    if route in moment.routes:
        return f"This is the policy's {route_label(moment.routes.index(route))}."
    return "This route is not among the policy's candidates."
