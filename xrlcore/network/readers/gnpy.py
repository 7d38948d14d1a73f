"""GNPy's network JSON. A link runs from ROADM to ROADM, and is as long as its fibre spans."""

from __future__ import annotations

import re
from collections import defaultdict
from typing import Any

from xrlcore.errors import quote, unknown
from xrlcore.network.readers.draft import Draft
from xrlcore.text import some

_TYPES = ("Transceiver", "Roadm", "Fiber", "RamanFiber", "Edfa", "Multiband_amplifier", "Fused")
_KM_PER_UNIT = {"km": 1.0, "m": 1e-3}


def unwrapped(content: dict[str, Any]) -> Any:
    """GNPy's newer files follow its YANG models, which put everything under one prefixed key."""
    return next((value for key, value in content.items() if key.startswith("gnpy-")), content)


def other_kind(content: dict[str, Any]) -> str:
    """What a GNPy file holds, if not a network."""
    if "path-request" in content:
        return "GNPy's service requests"
    return "a GNPy equipment library" if {"Edfa", "Transceiver"} & set(content) else ""


def read(content: dict[str, Any], draft: Draft) -> None:
    elements = {
        element["uid"]: {**element, "type": str(element["type"]).rpartition(":")[2]}
        for element in content["elements"]
    }
    if len(elements) < len(content["elements"]):
        raise draft.error("two elements have the same uid")
    for uid, element in elements.items():
        if element["type"] not in _TYPES:  # a misspelt fibre would otherwise have no length
            cause = str(unknown("type", element["type"], _TYPES)).rstrip(".")
            raise draft.error(cause, f"element {quote(uid)}")
    following = defaultdict(list)
    for connection in content["connections"]:
        ends = connection["from_node"], connection["to_node"]
        for uid in ends:
            if uid not in elements:
                raise draft.error(f"a connection names {quote(uid)}, which is not an element")
        following[ends[0]].append(ends[1])

    # A point-to-point line has no ROADM; its transceivers are its ends.
    kind = "Roadm" if any(e["type"] == "Roadm" for e in elements.values()) else "Transceiver"
    nodes = {uid: element for uid, element in elements.items() if element["type"] == kind}
    for uid, element in nodes.items():
        place = (element.get("metadata") or {}).get("location") or {}
        label = place.get("city") or re.sub(r"(?i)^(roadm|trx)[ _]", "", uid)
        draft.add_node(uid, label, (place.get("longitude"), place.get("latitude")))

    walked, dead_ends = set(), []
    for start in nodes:
        for first in dict.fromkeys(following[start]):
            uid, km = first, 0.0
            while uid not in nodes and elements[uid]["type"] != "Transceiver" and following[uid]:
                if uid in walked or len(set(following[uid])) > 1:
                    raise draft.error(f"the line forks, joins or loops at {quote(uid)}")
                walked.add(uid)
                km += _span_km(elements[uid], draft)
                uid = following[uid][0]
            if uid in nodes:
                draft.add_edge(start, uid, round(km, 9))
            elif km or elements[uid]["type"] != "Transceiver":
                dead_ends.append(uid)
    if dead_ends:
        draft.notes.append(f"Dropped lines that reach no ROADM, ending at {some(dead_ends)}.")


def _span_km(element: dict[str, Any], draft: Draft) -> float:
    if not element["type"].endswith("Fiber"):
        return 0.0
    place, params = f"fibre {quote(element['uid'])}", element.get("params") or {}
    length = draft.number(params.get("length"), "length", place)
    unit = params.get("length_units", "km")
    if length is None or length < 0:
        raise draft.error("it needs a length of 0 or more", place)
    if unit not in _KM_PER_UNIT:
        raise draft.error(f"length_units is {quote(unit)}, not 'km' or 'm'", place)
    return length * _KM_PER_UNIT[unit]
