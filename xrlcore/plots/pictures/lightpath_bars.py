"""Lightpaths as SVG bars, in a picture with a row for each link and a unit for each slot."""

from __future__ import annotations

import html
from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np
from markupsafe import Markup

from xrlcore.sim.compiled.bitsets import free_blocks
from xrlcore.sim.network import Network
from xrlcore.sim.records import Array
from xrlcore.sim.scenario import Scenario
from xrlcore.sim.simulator import Simulator

_MOST_BARS = 6_000  # beyond this, bars are thinner than a pixel: draw used blocks instead


class Lanes:
    """Where each fibre and direction is drawn. A link's row is 10 units high, and they share it."""

    def __init__(self, network: Network, links: Sequence[int]) -> None:
        self.links = links
        self.by_fibre_and_grid: dict[tuple[int, int], tuple[float, float]] = {}  # top, height
        for row, link in enumerate(links):
            fibres = range(network.topology.links[link].fibres)
            lanes = list(product(fibres, network.grids_of(link)))
            pitch = 9 / len(lanes)
            for at, lane in enumerate(lanes):
                top = 10 * row + 0.7 + at * pitch
                self.by_fibre_and_grid[lane] = round(top, 2), round(pitch - 0.4, 2)

    def blocks(self, marked: Array) -> str:
        """A path that covers the marked slots of (fibre, grid, slot)."""
        lanes = self.by_fibre_and_grid.items()
        return "".join(
            bars(free_blocks(marked[lane]), *place) for lane, place in lanes if marked[lane].any()
        )


def lightpath_bars(
    scenario: Scenario, simulator: Simulator, lanes: Lanes, new: int | None = None
) -> dict[str, Markup]:
    """The paths of the `inventory`, of `old` simulated lightpaths, and of request `new`'s."""
    network, records = simulator.network, simulator.lightpaths()
    owner, grids = network.crossings(records["route"])
    visible = np.isin(grids // network.directions, lanes.links)
    groups: dict[str, list[str]] = {"inventory": [], "old": [], "new": []}
    if visible.sum() > _MOST_BARS:
        lit = ~simulator.spectrum().free & ~network.reserved
        lit[:, [grid for link in simulator.down for grid in network.grids_of(link)]] = False
        groups["old"].append(f'<path d="{lanes.blocks(lit)}"/>')
        visible &= records["request"][owner] == new

    # Written out here, since a template takes several times as long for a thousand bars.
    slots, widths = records["slot"].tolist(), records["width"].tolist()
    hops = (array[visible].tolist() for array in (owner, network.fibres_taken(records), grids))
    shapes: dict[int, str] = {}
    for at, fibre, grid in zip(*hops, strict=True):
        top, height = lanes.by_fibre_and_grid[fibre, grid]
        bar = f"M{slots[at]} {top}h{widths[at]}v{height}h-{widths[at]}z"
        shapes[at] = shapes.get(at, "") + bar

    shown = records[list(shapes)]
    titles = lightpath_titles(scenario, network, shown)
    numbers = shown["request"].tolist()
    for shape, title, number in zip(shapes.values(), titles, numbers, strict=True):
        if number < 0:
            groups["inventory"].append(f'<path d="{shape}"><title>{title}</title></path>')
        else:
            path = f'<path d="{shape}" data-request="{number}"><title>{title}</title></path>'
            groups["new" if number == new else "old"].append(path)
    return {name: Markup("".join(paths)) for name, paths in groups.items()}


def lightpath_titles(scenario: Scenario, network: Network, records: Array) -> Iterator[str]:
    """Each lightpath's tooltip, escaped."""
    labels = [html.escape(label) for label in network.topology.labels]
    sources, targets = (nodes.tolist() for nodes in network.table.ends(records["route"]))
    columns = (records[name].tolist() for name in ("request", "bit_rate", "slot", "width"))
    has_frequencies = scenario.has_frequencies
    for src, dst, number, rate, slot, width in zip(sources, targets, *columns, strict=True):
        name = html.escape(network.lightpath_name(number)) if number < 0 else f"Request {number:,}"
        speed = f", {rate:g} Gb/s" if rate else ""
        title = f"{name}: {labels[src]} to {labels[dst]}{speed}, {width} slots from {slot}"
        if has_frequencies:
            title += f", centred on {scenario.thz(slot + width / 2):.10g} THz"
        yield title


def bars(blocks: Sequence[tuple[int, int]], top: float, height: float) -> str:
    return "".join(f"M{start} {top}h{size}v{height}h-{size}z" for start, size in blocks)
