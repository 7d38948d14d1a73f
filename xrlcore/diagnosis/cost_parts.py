"""The pieces of an explanation by cost, and their wording."""

from typing import NamedTuple

from xrlcore.diagnosis.verdict import slots_label
from xrlcore.sim.features import route_label
from xrlcore.text import plural

TERMS = {
    "price": "Spectrum used",
    "gaps": "Gaps left",
    "position": "Place in the band",
    "pairs": "Room lost by node pairs",
    "lost": "Request lost",
}
"""Every term of a cost, and its name on a page."""


class Option(NamedTuple):
    """A placement, or rejecting. Options sort as the policy prefers them."""

    exact: int  # the cost as the kernel compared it
    is_placement: bool  # on a tie, the policy declines
    action: int
    slot: int = -1
    width: int = 0

    @property
    def label(self) -> str:
        if not self.is_placement:
            return "Rejecting"
        return f"{route_label(self.action)} at {slots_label(self.slot, self.width)}"


class Part(NamedTuple):
    """One term on one link or pair, under the choice and under the option compared with it."""

    term: str
    where: str
    chosen: float
    other: float
    note: str

    @property
    def saving(self) -> float:
        return self.other - self.chosen


def fold(parts: list[Part], most: int) -> list[Part]:
    """The first parts, then the others summed by term."""
    folded = parts[:most]
    for term in TERMS:
        rest = [part for part in parts[most:] if part.term == term]
        if len(rest) > 1:
            where = plural(len(rest), "other pair" if term == "pairs" else "other link")
            rest = [Part(term, where, sum(p.chosen for p in rest), sum(p.other for p in rest), "")]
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
