"""Was the policy to blame? Each sentence states a fact, and none calls a choice a mistake."""

from __future__ import annotations

from collections.abc import Sequence

from xrlcore.diagnosis.blame import Placement, lost_by_decision
from xrlcore.diagnosis.findings import Findings
from xrlcore.diagnosis.long_run import LongRun, PairBlocking
from xrlcore.sim.features import route_label
from xrlcore.text import percent


def blame_sentence(findings: Findings) -> str:
    """From as many of the three facts as are there."""
    if findings.diagnosis.moment.accepted:
        return "There is nothing to blame it for: the request was carried."
    sentences = _this_request(findings)
    if found := findings.long_run:
        sentences.append(_in_the_long_run(findings, found))
    return " ".join(sentences)


def _this_request(findings: Findings) -> list[str]:
    diagnosis = findings.diagnosis
    if lost_by_decision(diagnosis.moment):
        free = next(x for x, check in enumerate(diagnosis.checks) if check.fits)
        return [f"Yes, for this request: it could have carried it on {route_label(free)}."]
    if not diagnosis.nearest:
        return ["No: whatever it had done before, no route could have carried this request."]
    sentences = ["Not for this decision: no route had room."]
    # The route in focus is usually also the one with the fewest lightpaths in the way.
    for miss in dict.fromkeys([diagnosis.misses[diagnosis.focus.route], diagnosis.nearest]):
        if miss and (placements := findings.placements(miss)):
            sentences.append(_earlier_choices(placements, route_label(miss.choice)))
    return sentences


def _earlier_choices(placements: Sequence[Placement | None], route: str) -> str:
    count, own = len(placements), list(filter(None, placements))

    def some(number: int) -> str:
        every = "the lightpath" if count == 1 else f"the {count} lightpaths"
        which = every if number == count else f"{number} of {every}"
        return f"{which} in the way on {route}"

    if not own:
        return f"It did not place {some(count)}."
    if avoidable := sum(bool(placement.clear) for placement in own):
        return (
            f"When it placed {some(avoidable)}, it had another route with room that avoided "
            "those links, but could not know of this request."
        )
    if any(placement.had_choice for placement in own):
        return f"When it placed {some(len(own))}, every route with room used one of those links."
    return f"When it placed {some(len(own))}, no other route had room."


def _in_the_long_run(findings: Findings, found: LongRun) -> str:
    run, (own, rival) = findings.diagnosis.run, found
    if own is None:
        return "This node pair has too few requests to tell how it fares in the long run."
    span = "Over this trace" if run.trace else "In the long run"
    if run.interventions:
        span += ", unchanged,"
    sentence = f"{span} it rejects {_rate(own)} of this pair's requests"
    if rival is None:
        return f"{sentence}."
    routes = "" if rival.routes == own.routes else f" ({rival.routes} routes a pair)"
    sentence += f"; the best other policy, {rival.policy}{routes}, rejects {_rate(rival)}"
    if own.blocking.low > rival.blocking.high or rival.blocking.low > own.blocking.high:
        return f"{sentence}."
    return f"{sentence}, which is not clearly different."


def _rate(pair: PairBlocking) -> str:
    mean, low, high = map(percent, pair.blocking)
    return f"{mean} ({low} to {high})"
