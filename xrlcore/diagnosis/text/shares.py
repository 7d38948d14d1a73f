"""Each link's share of a rejection."""

from __future__ import annotations

from xrlcore.diagnosis.obstacles import Obstacles
from xrlcore.diagnosis.obstacles.shares import ORDERS
from xrlcore.diagnosis.text.labels import Row
from xrlcore.text import plural

_MOST_ROWS = 12


def shares_sentence(obstacles: Obstacles) -> str:
    by_link, label = obstacles.shares.by_link, obstacles.network.topology.link_label
    if (link := obstacles.focus.link) is None:
        return "No link has a share: the request would not fit even in an empty network."
    if len(by_link) == 1:
        return f"{label(link)} alone keeps the request out."
    return (
        f"{plural(len(by_link), 'link')} together keep the request out. The largest share is "
        f"{by_link[link]:.0%}, that of {label(link)}."
    )


def shares_method(obstacles: Obstacles) -> str:
    error = obstacles.shares.error
    method = f"From {ORDERS:,} orders, to within {error:.1%}." if error else "Exact."
    return (
        "Give the links of an empty network their real spectrum, one by one in random order. A "
        f"link's share is how often it is the one that closes the last route. {method}"
    )


def share_rows(obstacles: Obstacles) -> list[Row]:
    """Largest first; and of those that tie, the one that the verdict names."""
    label, focus = obstacles.network.topology.link_label, obstacles.focus.link
    shares = sorted(obstacles.shares.by_link.items(), key=lambda item: item[0] != focus)
    named = [(label(link), share) for link, share in shares[:_MOST_ROWS]]
    if rest := shares[_MOST_ROWS:]:
        named.append((plural(len(rest), "other link"), sum(share for _, share in rest)))
    return [{"Link": name, "Share": f"{share:.1%}"} for name, share in named]
