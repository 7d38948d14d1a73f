"""The costs that `priced` or `mscl` compared."""

from __future__ import annotations

from typing import TYPE_CHECKING

from xrlcore.diagnosis.text.labels import Row, path_label, slots_label
from xrlcore.sim.features import route_label
from xrlcore.text import plural

if TYPE_CHECKING:
    from xrlcore.diagnosis.costs import Costs, Option, Part

_MOST_ROWS = 8
TERMS = {
    "price": "Spectrum used",
    "gaps": "Gaps left",
    "position": "Place in the band",
    "pairs": "Room lost by node pairs",
    "lost": "Request lost",
}
"""Every term of a cost, and its name on a page."""


def option_label(option: Option) -> str:
    if not option.is_placement:
        return "Rejecting"
    return f"{route_label(option.action)} at {slots_label(option.slot, option.width)}"


def option_path(costs: Costs, option: Option) -> str:
    if not option.is_placement:
        return ""
    return path_label(costs.moment.network, costs.moment.routes[option.action])


def fold(parts: list[Part], most: int) -> list[Part]:
    """The first parts, then the others summed by term."""
    folded = parts[:most]
    for term in TERMS:
        rest = [part for part in parts[most:] if part.term == term]
        if len(rest) > 1:
            where = plural(len(rest), "other pair" if term == "pairs" else "other link")
            chosen, other = sum(part.chosen for part in rest), sum(part.other for part in rest)
            rest = [rest[0]._replace(where=where, chosen=chosen, other=other, note="")]
        folded += rest
    return folded


def phrase(part: Part) -> str:
    """The part as a noun phrase."""
    forms = {
        "price": "spectrum on {}",
        "gaps": "gaps left on {}",
        "position": "place in the band on {}",
        "pairs": "room for {}",
        "lost": "losing the request",
    }
    return forms[part.term].format(part.where)


def amount(cost: float) -> str:
    """A cost with enough decimals to tell it from nothing."""
    return f"{cost:,.2f}" if abs(cost) >= 0.1 or not cost else f"{cost:.2g}"


def cost_sentence(costs: Costs, other: Option | None = None) -> str:
    chosen, other, unit = costs.chosen, other or costs.runner_up, costs.policy.unit
    if not chosen:
        return "No route had room, so there were no costs to compare."
    opening = f"{option_label(chosen)} cost {amount(costs.cost(chosen))} {unit}"
    if not other:
        return f"{opening}, and was the only placement with room."
    name = option_label(other) if other.is_placement else "rejecting"
    if other.exact == chosen.exact:
        return f"{opening}, and so did {name}: a tie goes to the earlier route and lower slot."
    if other == costs.runner_up:
        name = f"the runner-up ({name})"
    extra = amount(costs.cost(other) - costs.cost(chosen))
    sentences = [f"{opening}; {name} would have cost {extra} more."]
    parts = [part for part in costs.parts(other) if part.term != "lost"]
    for lead, sign in (("The choice saved most on", 1), ("It lost most on", -1)):
        part = max(parts, key=lambda part: sign * part.saving, default=None)
        if part and sign * part.saving > 0:
            sentences.append(f"{lead} {phrase(part)} ({amount(abs(part.saving))}).")
    return " ".join(sentences)


def cost_rows(costs: Costs, other: Option | None = None) -> list[Row]:
    """The parts that differ most, the rest and the total, as text under column headings."""
    other, parts = other or costs.runner_up, costs.parts(other)
    if not costs.chosen:
        return []
    rows = [(TERMS[p.term], p.where, p.chosen, p.other) for p in fold(parts, _MOST_ROWS)]
    rows.append(("Total", "", costs.cost(costs.chosen), costs.cost(other) if other else 0))
    return [
        {"Term": term, "Where": where, option_label(costs.chosen): amount(ours)}
        | ({option_label(other): amount(theirs)} if other else {})
        for term, where, ours, theirs in rows
    ]
