"""Where rejections concentrate."""

from __future__ import annotations

import pandas as pd

from xrlcore.diagnosis.hotspots import Ranking
from xrlcore.diagnosis.text.labels import (
    Row,
)
from xrlcore.sim.network import Network
from xrlcore.text import percent, plural


def hot_spots_sentence(network: Network, pairs: pd.DataFrame, links: pd.DataFrame) -> str:
    """From `by_pair` and `by_link`."""
    total, requests = pairs["rejected"].sum(), pairs["requests"].sum()
    if not total:
        return f"None of these {plural(requests, 'request')} was rejected."
    # The pair that is furthest beyond its share, not merely the busiest.
    excess = pairs["rejected"] / total - pairs["requests"] / requests
    worst, labels = list(pairs.itertuples())[excess.argmax()], network.topology.labels
    text = (
        f"Of {plural(total, 'rejection')}, {worst.rejected / total:.0%} were between "
        f"{labels[worst.a]} and {labels[worst.b]}, a pair that makes "
        f"{percent(worst.requests / requests)} of the requests."
    )
    for link, count in links.head(1).itertuples(index=False):
        text += f" {network.topology.link_label(link)} was the bottleneck of {count / total:.0%}."
    return text


def ranking_sentence(network: Network, ranking: Ranking) -> str:
    if not ranking.blocking:
        return "No request was rejected in the simulation, so no link is a constraint."
    best = next((relief for relief in ranking.links if relief.fall.low > 0), None)
    if best is None:
        return "No single link lowers blocking by an amount that can be told from zero."
    return (
        f"With unlimited spectrum on {network.topology.link_label(best.link)}, blocking falls "
        f"from {percent(ranking.blocking)} to {percent(best.blocking)}."
    )


def ranking_method(network: Network, ranking: Ranking) -> str:
    links, ranked = len(network.topology.links), len(ranking.links)
    which = "each link" if ranked == links else f"each of {ranked} bottlenecks among {links} links"
    return (
        f"The same {ranking.requests:,} requests, with {which} in turn unlimited and no "
        "intervention. Whiskers are paired 95% intervals; a grey bar cannot be told from zero."
    )


def ranking_rows(network: Network, ranking: Ranking) -> list[Row]:
    return [
        {
            "link": network.topology.link_label(link),
            "blocking": blocking,
            "fall": fall.mean,
            "fall_low": fall.low,
            "fall_high": fall.high,
        }
        for link, blocking, fall in ranking.links
    ]
