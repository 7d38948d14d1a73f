"""Each candidate route: what it needs, and why it does or does not fit."""

from __future__ import annotations

from collections import Counter

from xrlcore.diagnosis.diagnosis import Diagnosis
from xrlcore.diagnosis.text.labels import (
    Row,
    via_label,
    words,
)
from xrlcore.diagnosis.text.verdict import cause_text
from xrlcore.sim.features import route_label
from xrlcore.text import plural

_LISTED = 10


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
