"""The spectrum of every link, drawn as lightpaths, and the free spectrum of one route."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from markupsafe import Markup, escape

from xrlcore.diagnosis.costs import link_prices
from xrlcore.plots.picture import draw
from xrlcore.sim.records import Array
from xrlcore.sim.replay import Moment
from xrlcore.sim.spectrum import free_blocks

_MOST_LINKS = 26  # more rows than this cannot be read on a projector
_MOST_BARS = 6_000  # beyond this, bars are thinner than a pixel: draw used blocks instead


def shown_links(moments: Sequence[Moment]) -> list[int]:
    """Every link if they fit; else those of the chosen routes, of the others, and the fullest."""
    first = moments[0]
    chosen = [route for at in moments for route in at.routes[at.action : at.action + 1]]
    wanted = [link for route in (*chosen, *first.routes) for link in route.links]
    ranked = dict.fromkeys([*wanted, *np.argsort(-link_use(first)).tolist()])
    return sorted(list(ranked)[: _MOST_LINKS + 1 - len(moments)])  # two verdicts take a row more


def link_use(moment: Moment) -> Array:
    """The share of each link's slots in use after the decision; 0 for a link that is cut."""
    network = moment.network
    use = 1 - moment.after.free_slots().reshape(len(network.topology.links), -1).mean(axis=1)
    use[list(moment.after.down)] = 0
    return np.asarray(use)


def spectrum_heatmap(
    moments: Sequence[Moment], links: Sequence[int], colours: Sequence[str]
) -> Markup:
    """Links by slots, just after each decision. Hovering a lightpath shows it on all its links.

    `colours` are those of the new lightpaths.
    """
    network = moments[0].network
    taken = {link for moment in moments for link in _links_taken(moment)}
    return draw(
        "spectrum.html",
        labels=[(network.topology.link_label(link), link in taken) for link in links],
        panels=[
            _panel(moment, links) | {"colour": colour}
            for moment, colour in zip(moments, colours, strict=True)
        ],
        slots=network.slots,
        ticks=slot_ticks(network.slots),
    )


def _links_taken(moment: Moment) -> Sequence[int]:
    return moment.routes[moment.action].links if moment.accepted else ()


def _panel(moment: Moment, links: Sequence[int]) -> dict[str, Any]:
    network, use = moment.network, link_use(moment)
    lanes = network.directions
    row_of = np.full(network.grid_count, -1)
    grids = [grid for link in links for grid in network.grids_of(link)]
    row_of[grids] = np.arange(len(grids))
    # Rows are 10 units a link, less a gap; two directions share that.
    tops = [10 * (row // lanes) + 4.5 * (row % lanes) + 0.7 for row in range(len(grids))]
    height = 8.6 if lanes == 1 else 4.1

    lightpaths = moment.after.lightpaths()
    owner, crossed = network.crossings(lightpaths["route"])
    visible = row_of[crossed] >= 0
    old = ""
    if visible.sum() > _MOST_BARS:
        used = ~moment.after.free_slots()[grids]
        blocks = (_bars(free_blocks(row), top, height) for row, top in zip(used, tops, strict=True))
        old = f'<path d="{"".join(blocks)}"/>'
        visible &= lightpaths["request"][owner] == moment.number

    slots, widths = lightpaths["slot"].tolist(), lightpaths["width"].tolist()
    shapes: dict[int, str] = {}
    for at, row in zip(owner[visible].tolist(), row_of[crossed[visible]].tolist(), strict=True):
        bar = f"M{slots[at]} {tops[row]}h{widths[at]}v{height}h-{widths[at]}z"
        shapes[at] = shapes.get(at, "") + bar

    labels = [str(escape(label)) for label in network.topology.labels]
    table, routes = network.table, lightpaths["route"]
    sources = table.nodes[table.start[routes]].tolist()
    targets = table.nodes[table.start[routes + 1] - 1].tolist()
    numbers, rates = lightpaths["request"].tolist(), lightpaths["bit_rate"].tolist()
    new = ""
    for at, shape in shapes.items():
        path = (
            f'<path d="{shape}" data-request="{numbers[at]}"><title>Request {numbers[at]:,}: '
            f"{labels[sources[at]]} to {labels[targets[at]]}, {rates[at]:g} Gb/s, "
            f"{widths[at]} slots from {slots[at]}</title></path>"
        )
        if numbers[at] == moment.number:
            new = path
        else:
            old += path

    down, taken, prices = moment.after.down, _links_taken(moment), _prices(moment)
    return {
        "uses": [
            ("cut" if link in down else f"{use[link]:.0%}", prices.get(link, ""), link in taken)
            for link in links
        ],
        "priced": bool(prices),
        "old": Markup(old),
        "new": Markup(new),
        "placed": (moment.slot, moment.width) if moment.accepted else None,
    }


def _prices(moment: Moment) -> dict[int, str]:
    """Each link's dearer direction, as a multiple of the cheapest link's price."""
    if (prices := link_prices(moment)) is None:
        return {}
    prices = np.nan_to_num(prices).reshape(len(moment.network.topology.links), -1).max(axis=1)
    cheapest = prices[prices > 0].min(initial=np.inf)
    return {link: f"×{price / cheapest:.1f}" for link, price in enumerate(prices) if price}


def slot_ticks(slots: int) -> range:
    step = next(
        step for step in (1, 2, 5, 10, 20, 40, 100, 200, 500, 1000, 2000) if slots <= 9 * step
    )
    return range(0, max(slots - step // 3, 1), step)


def free_strip(free: Array, needed: int, colour: str, taken: int = -1) -> Markup:
    """A route's free slots. Gaps of `needed` or more are coloured; `taken` is a new first slot."""
    blocks = free_blocks(free)
    return draw(
        "strip.svg",
        slots=len(free),
        small=_bars([block for block in blocks if not 0 < needed <= block[1]], 0, 10),
        large=_bars([block for block in blocks if 0 < needed <= block[1]], 0, 10),
        taken=_bars([(taken, needed)], 0, 10) if taken >= 0 else "",
        colour=colour,
    )


def _bars(blocks: Sequence[tuple[int, int]], top: float, height: float) -> str:
    return "".join(f"M{start} {top}h{size}v{height}h-{size}z" for start, size in blocks)
