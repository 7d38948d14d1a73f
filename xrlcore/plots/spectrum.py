"""The spectrum of every link, drawn as lightpaths, and the free spectrum of one route."""

from __future__ import annotations

import html
import math
from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any

import numpy as np
from markupsafe import Markup

from xrlcore.diagnosis.costs import link_prices
from xrlcore.plots.picture import draw
from xrlcore.sim.network import Network
from xrlcore.sim.records import Array
from xrlcore.sim.replay import Moment
from xrlcore.sim.scenario import Scenario
from xrlcore.sim.spectrum import free_blocks

_MOST_LINKS = 26  # more rows than this cannot be read on a projector
_MOST_BARS = 6_000  # beyond this, bars are thinner than a pixel: draw used blocks instead


def shown_links(moments: Sequence[Moment]) -> list[int]:
    """Every link if they fit; else those of the chosen routes, of the others, and the fullest."""
    first = moments[0]
    chosen = [moment.route for moment in moments if moment.route]
    wanted = [link for route in (*chosen, *first.routes) for link in route.links]
    ranked = dict.fromkeys([*wanted, *np.argsort(-link_use(first)).tolist()])
    return sorted(list(ranked)[: _MOST_LINKS + 1 - len(moments)])  # two verdicts take a row more


def link_use(moment: Moment) -> Array:
    """The share of each link's slots that is lit or reserved after the decision; 0 if it is cut."""
    use = moment.after.spectrum().use.reshape(len(moment.network.topology.links), -1).mean(axis=1)
    use[list(moment.after.down)] = 0
    return np.asarray(use)


def spectrum_heatmap(
    moments: Sequence[Moment], links: Sequence[int], colours: Sequence[str]
) -> Markup:
    """Links by slots, just after each decision. Hovering a lightpath shows it on all its links.

    `colours` are those of the new lightpaths.
    """
    network, scenario = moments[0].network, moments[0].policy.scenario
    lanes = _Lanes(network, links)
    taken = {link for moment in moments for link in _links_taken(moment)}
    return draw(
        "spectrum.html",
        labels=[(_link_label(network, link), link in taken) for link in links],
        panels=[
            _panel(moment, links, lanes) | {"colour": colour}
            for moment, colour in zip(moments, colours, strict=True)
        ],
        slots=network.slots,
        reserved=lanes.blocks(
            np.broadcast_to(network.reserved, moments[0].after.spectrum().free.shape)
        ),
        ticks=axis_ticks(scenario, 5 if len(moments) == 1 else 3),
        axis="slot · THz" if scenario.has_frequencies else "slot",
    )


class _Lanes:
    """Where each fibre and direction is drawn. A link's row is 10 units high, and they share it."""

    def __init__(self, network: Network, links: Sequence[int]) -> None:
        self.by_fibre_and_grid: dict[tuple[int, int], tuple[float, float]] = {}  # top, height
        for row, link in enumerate(links):
            lanes = list(
                product(range(network.topology.links[link].fibres), network.grids_of(link))
            )
            pitch = 9 / len(lanes)
            for at, lane in enumerate(lanes):
                top = 10 * row + 0.7 + at * pitch
                self.by_fibre_and_grid[lane] = round(top, 2), round(pitch - 0.4, 2)

    def blocks(self, marked: Array) -> str:
        """A path that covers the marked slots of (fibre, grid, slot)."""
        lanes = self.by_fibre_and_grid.items()
        return "".join(
            _bars(free_blocks(marked[lane]), *place) for lane, place in lanes if marked[lane].any()
        )


def _link_label(network: Network, link: int) -> str:
    label, fibres = network.topology.link_label(link), network.topology.links[link].fibres
    return f"{label} ({fibres} fibres)" if fibres > 1 else label


def _links_taken(moment: Moment) -> Sequence[int]:
    return moment.route.links if moment.route else ()


def _panel(moment: Moment, links: Sequence[int], lanes: _Lanes) -> dict[str, Any]:
    use, down = link_use(moment), moment.after.down
    taken, prices = _links_taken(moment), _prices(moment)
    return {
        "uses": [
            ("cut" if link in down else f"{use[link]:.0%}", prices.get(link, ""), link in taken)
            for link in links
        ],
        "priced": bool(prices),
        "placed": (moment.slot, moment.width) if moment.accepted else None,
        **_lightpaths(moment, links, lanes),
    }


def _lightpaths(moment: Moment, links: Sequence[int], lanes: _Lanes) -> dict[str, Markup]:
    """The SVG paths of the `inventory`, of the `old` simulated lightpaths, and of the `new` one."""
    # A what-if may have just added a path to the network.
    network, records = moment.after.network, moment.after.lightpaths()
    owner, grids = network.crossings(records["route"])
    visible = np.isin(grids // network.directions, links)
    groups: dict[str, list[str]] = {"inventory": [], "old": [], "new": []}
    if visible.sum() > _MOST_BARS:
        lit = ~moment.after.spectrum().free & ~network.reserved
        lit[:, [grid for link in moment.after.down for grid in network.grids_of(link)]] = False
        groups["old"].append(f'<path d="{lanes.blocks(lit)}"/>')
        visible &= records["request"][owner] == moment.number

    # Written out here, since a template takes several times as long for a thousand bars.
    slots, widths = records["slot"].tolist(), records["width"].tolist()
    hops = (array[visible].tolist() for array in (owner, network.fibres_taken(records), grids))
    shapes: dict[int, str] = {}
    for at, fibre, grid in zip(*hops, strict=True):
        top, height = lanes.by_fibre_and_grid[fibre, grid]
        bar = f"M{slots[at]} {top}h{widths[at]}v{height}h-{widths[at]}z"
        shapes[at] = shapes.get(at, "") + bar

    shown = records[list(shapes)]
    titles = lightpath_titles(moment, shown)
    for shape, title, number in zip(
        shapes.values(), titles, shown["request"].tolist(), strict=True
    ):
        if number < 0:
            groups["inventory"].append(f'<path d="{shape}"><title>{title}</title></path>')
        else:
            path = f'<path d="{shape}" data-request="{number}"><title>{title}</title></path>'
            groups["new" if number == moment.number else "old"].append(path)
    return {name: Markup("".join(paths)) for name, paths in groups.items()}


def lightpath_titles(moment: Moment, records: Array) -> Iterator[str]:
    """Each lightpath's tooltip, escaped."""
    network, scenario = moment.after.network, moment.policy.scenario
    table = network.table
    labels = [html.escape(label) for label in network.topology.labels]
    sources = table.nodes[table.start[records["route"]]].tolist()
    targets = table.nodes[table.start[records["route"] + 1] - 1].tolist()
    columns = (records[name].tolist() for name in ("request", "bit_rate", "slot", "width"))
    has_frequencies = scenario.has_frequencies
    for src, dst, number, rate, slot, width in zip(sources, targets, *columns, strict=True):
        name = html.escape(network.lightpath_name(number)) if number < 0 else f"Request {number:,}"
        speed = f", {rate:g} Gb/s" if rate else ""
        title = f"{name}: {labels[src]} to {labels[dst]}{speed}, {width} slots from {slot}"
        if has_frequencies:
            title += f", centred on {scenario.thz(slot + width / 2):.10g} THz"
        yield title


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


def axis_ticks(scenario: Scenario, most: int = 5) -> list[tuple[int, str]]:
    """Slots and their labels. With frequencies these are long, so there are at `most` so many."""
    slots = slot_ticks(scenario.slots)
    if not scenario.has_frequencies:
        return [(slot, str(slot)) for slot in slots]
    spaced = slots[:: math.ceil(len(slots) / most)]
    room = scenario.slots * (1 - 0.75 / most)  # a label further right would leave the picture
    return [(slot, f"{slot} · {scenario.thz(slot):.10g}") for slot in spaced if slot <= room]


def free_strip(free: Array, usable: Array, colour: str, taken: tuple[int, int] | None) -> Markup:
    """A route's free slots, the `usable` ones coloured. `taken` is a first slot and a width."""
    return draw(
        "strip.svg",
        slots=len(free),
        small=_bars(free_blocks(free & ~usable), 0, 10),
        large=_bars(free_blocks(usable), 0, 10),
        taken=_bars([taken], 0, 10) if taken else "",
        colour=colour,
    )


def _bars(blocks: Sequence[tuple[int, int]], top: float, height: float) -> str:
    return "".join(f"M{start} {top}h{size}v{height}h-{size}z" for start, size in blocks)
