"""Each candidate route: what it needs, and why it does or does not fit."""

from __future__ import annotations

from collections import Counter

from xrlcore.diagnosis.causes import CAUSES
from xrlcore.diagnosis.diagnosis import Diagnosis
from xrlcore.diagnosis.text.labels import (
    Row,
    via_label,
    words,
)
from xrlcore.diagnosis.text.verdict import cause_text
from xrlcore.sim.features import route_label
from xrlcore.text import plural


def routes_sentence(diagnosis: Diagnosis) -> str:
    causes = Counter(check.cause for check in diagnosis.checks)
    counts = [f"on {count}, {CAUSES[cause]}" for cause, count in causes.most_common()]
    sentence = f"Of {plural(causes.total(), 'route')}: {'; '.join(counts)}."
    if unlisted := causes.total() - len(diagnosis.listed):
        sentence += f" The table leaves out {unlisted}."
    return sentence


def route_rows(diagnosis: Diagnosis) -> list[Row]:
    network, listed = diagnosis.network, diagnosis.listed
    return [
        {
            "Route": route_label(x) + (" (picked)" if x == diagnosis.moment.action else ""),
            "Cause": words(check.cause),
            "Slots needed": check.needed or "–",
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
    cause = cause_text(diagnosis.network, check, diagnosis.focus.link)
    if check.route.modulation is None:
        return f"{route_label(x)} cannot be used: {cause}."
    return (
        f"{route_label(x)} ({check.route.km:,.0f} km, {check.route.modulation.name}) needs "
        f"{plural(check.needed, 'adjacent slot')}, and {'fits' if check.fits else 'does not fit'}: "
        f"{cause}."
    )
