"""Was the policy to blame? Each sentence states a fact, and none calls a choice a mistake."""

from __future__ import annotations

from collections.abc import Sequence

from xrlcore.diagnosis.conduct.blame import Placement, lost_by_decision
from xrlcore.diagnosis.conduct.long_run import LongRun, PairBlocking
from xrlcore.diagnosis.findings import Findings
from xrlcore.sim.features import route_label
from xrlcore.text import bounds, percent


def blame_sentence(findings: Findings) -> str:
    """This decision, the policy's earlier ones, and the long run, as far as they are known yet."""
    if findings.diagnosis.moment.accepted:
        return "There is nothing to blame it for: the request was carried."
    sentences = _this_request(findings)
    if found := findings.long_run:
        sentences.append(_in_the_long_run(findings, found))
    return " ".join(sentences)


def _this_request(findings: Findings) -> list[str]:
    diagnosis = findings.diagnosis
    if lost_by_decision(diagnosis.moment):
        route = route_label(diagnosis.with_room[0])
        return [f"Yes, for this request: it could have carried it on {route}."]
    if not diagnosis.nearest:
        return [
            "No: whatever it had done before, none of its routes could have carried this request."
        ]
    sentences = ["Not for this decision: no route had room."]
    # The route in focus is usually also the one with the fewest lightpaths in the way.
    told = None
    for miss in dict.fromkeys([diagnosis.misses[diagnosis.focus.route], diagnosis.nearest]):
        if miss and (placements := findings.placements(miss)):
            fact, count = _earlier_choices(placements)
            which = _some(count, len(placements), route_label(miss.choice))
            sentences.append(f"The same goes for {which}." if fact == told else fact.format(which))
            told = fact
    return sentences


def _earlier_choices(placements: Sequence[Placement | None]) -> tuple[str, int]:
    """A sentence with a gap for the lightpaths that it is true of, and how many those are."""
    own = list(filter(None, placements))
    if not own:
        return "It did not place {}.", len(placements)
    if avoidable := sum(bool(placement.clear) for placement in own):
        fact = "it had another route with room, off those links, but could not foresee this request"
        return f"When it placed {{}}, {fact}.", avoidable
    if any(placement.had_choice for placement in own):
        return "When it placed {}, every route with room used one of those links.", len(own)
    return "When it placed {}, no other route had room.", len(own)


def _some(count: int, total: int, route: str) -> str:
    every = "the lightpath" if total == 1 else f"the {total} lightpaths"
    which = every if count == total else f"{count} of {every}"
    return f"{which} in the way on {route}"


def _in_the_long_run(findings: Findings, found: LongRun) -> str:
    run, (own, rival) = findings.diagnosis.run, found
    if own is None:
        return "This node pair has too few requests to tell how it fares in the long run."
    span = "Over this trace" if run.trace else "In the long run"
    if any(event.kind == "cut" for event in run.interventions):
        span += ", with no link cut,"
    sentence = f"{span} it rejects {_rate(own)} of this pair's requests"
    if rival is None:
        return f"{sentence}."
    routes = "" if rival.routes == own.routes else f" ({rival.routes} routes a pair)"
    sentence += f"; the best other policy, {rival.policy}{routes}, rejects {_rate(rival)}"
    if own.blocking.is_below(rival.blocking) or rival.blocking.is_below(own.blocking):
        return f"{sentence}."
    return f"{sentence}, which is not clearly different."


def _rate(pair: PairBlocking) -> str:
    return f"{percent(pair.blocking.mean)} ({bounds(pair.blocking)})"
