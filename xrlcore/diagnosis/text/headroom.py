"""What each node pair can still be sold, in words."""

from __future__ import annotations

from xrlcore.diagnosis.headroom import Headroom
from xrlcore.diagnosis.text.labels import Row, pair_label
from xrlcore.text import plural

METHOD = (
    "The highest Gb/s that fits in one piece on a candidate route. Each figure holds for its "
    "pair alone, since pairs share links."
)


def headroom_sentence(found: Headroom, request: int | None) -> str:
    when = "At time 0" if request is None else f"Just before request {request:,}"
    pairs, lowest, highest = found.pairs(), found.sold[0], found.sold[-1]
    rates, every = [found.rates[pair] for pair in pairs], plural(len(pairs), "pair")
    short, full = (sum(rate < limit for rate in rates) for limit in (highest, lowest))
    count = f"{short:,} of {every} cannot" if short else f"all {every} can still"
    sentence = f"{when}, {count} get {highest:,.10g} Gb/s, the highest rate sold"
    if full and lowest < highest:
        sentence += f", and {full:,} not even {lowest:,.10g} Gb/s"
    tightest = pair_label(found.network, *pairs[0])
    room = f"room for {rates[0]:,} Gb/s" if rates[0] else "no room at all"
    sentence += f". The tightest is {tightest}, with {room}."
    if found.routed.sum() < found.rates.size - len(found.rates):
        sentence += " Pairs with no candidate route are left out."
    return sentence


def headroom_rows(found: Headroom, most: int | None = None) -> list[Row]:
    labels = found.network.topology.labels
    return [
        {
            "From": labels[src],
            "To": labels[dst],
            "Highest Gb/s": int(found.rates[src, dst]),
            "Highest that is sold": f"{found.highest_sold(src, dst):.10g}",
        }
        for src, dst in found.pairs()[:most]
    ]
