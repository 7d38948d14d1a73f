"""What other policies make of the request."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from xrlcore.diagnosis.conduct.opinions import Opinion
from xrlcore.diagnosis.text.labels import Row, via_label, words
from xrlcore.sim.features import route_label
from xrlcore.sim.replay import Moment
from xrlcore.text import percent, plural


def opinion_rows(
    moment: Moment, now: Sequence[Opinion], replayed: Mapping[str, Opinion] | None = None
) -> list[Row]:
    """A policy missing from `replayed` is still running."""
    rows: list[Row] = []
    for opinion in now:
        rows.append({"Policy": opinion.policy, "In this exact state": _opinion(moment, opinion)})
        if replayed is None:
            continue
        own = replayed.get(opinion.policy)
        rows[-1]["On its own run of this traffic"] = _opinion(moment, own) if own else "…"
        if moment.counted:
            blocking = own.blocking if own else None
            rows[-1][_so_far(moment)] = "" if blocking is None else percent(blocking)
    return rows


def _opinion(moment: Moment, opinion: Opinion) -> str:
    if opinion.verdict is None:
        return f"cannot run here: {opinion.problem}"
    if opinion.route is None:
        return f"✕ rejected ({words(opinion.verdict)})"
    if opinion.route in moment.routes:
        route = route_label(moment.routes.index(opinion.route))
        return f"✓ carried on {route}, slot {opinion.slot}"
    return f"✓ carried on another route ({via_label(moment.network, opinion.route)})"


def opinions_sentence(
    moment: Moment, now: Sequence[Opinion], replayed: Mapping[str, Opinion] | None = None
) -> str:
    able = [opinion for opinion in now if opinion.verdict]
    carried = sum(opinion.carried for opinion in able)
    text = f"In this exact state, {carried or 'none'} of {len(able)} other policies would carry it"
    if moment.accepted and carried:
        same = sum(opinion.route == moment.route for opinion in able)
        text += f", {same or 'none'} of them on the same route"
    if not replayed or len(replayed) < len(now):
        return f"{text}."
    carried = sum(opinion.carried for opinion in replayed.values())
    return f"{text}. Given the same traffic from the start, {carried or 'none'} of them carried it."


def _so_far(moment: Moment) -> str:
    return f"Its blocking over {plural(moment.counted, 'request')}"
