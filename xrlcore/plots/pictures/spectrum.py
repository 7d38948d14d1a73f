"""The spectrum of every link, drawn as lightpaths, and the free spectrum of one route."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from markupsafe import Markup

from xrlcore.diagnosis.costs import link_prices
from xrlcore.plots.pictures.lightpath_bars import Lanes, bars, lightpath_bars
from xrlcore.plots.pictures.picture import draw
from xrlcore.sim.compiled.bitsets import free_blocks
from xrlcore.sim.network import Network
from xrlcore.sim.records import Array
from xrlcore.sim.replay import Moment
from xrlcore.sim.scenario import Scenario
from xrlcore.sim.simulator import Simulator

_MOST_LINKS = 26  # more rows than this cannot be read on a projector
MOST_INVENTORY_LINKS = 100


def shown_links(moments: Sequence[Moment]) -> list[int]:
    """Every link if they fit; else those of the chosen routes, of the others, and the fullest."""
    first = moments[0]
    chosen = [moment.route for moment in moments if moment.route]
    wanted = [link for route in (*chosen, *first.routes) for link in route.links]
    ranked = dict.fromkeys([*wanted, *np.argsort(-link_use(first.after)).tolist()])
    return sorted(list(ranked)[: _MOST_LINKS + 1 - len(moments)])  # two verdicts take a row more


def link_use(simulator: Simulator) -> Array:
    """The share of each link's slots that is lit or reserved; 0 for a link that is cut."""
    use = simulator.spectrum().use.reshape(len(simulator.network.topology.links), -1).mean(axis=1)
    use[list(simulator.down)] = 0
    return np.asarray(use)


def spectrum_heatmap(
    moments: Sequence[Moment], links: Sequence[int], colours: Sequence[str]
) -> Markup:
    """Links by slots, just after each decision. Hovering a lightpath shows it on all its links.

    `colours` are those of the new lightpaths.
    """
    scenario, lanes = moments[0].policy.scenario, Lanes(moments[0].network, links)
    panels = []
    for moment, colour in zip(moments, colours, strict=True):
        decision = {
            "taken": moment.route.links if moment.route else (),
            "placed": (moment.slot, moment.width) if moment.accepted else None,
            "prices": _prices(moment),
            "colour": colour,
        }
        panels.append(_panel(scenario, moment.after, lanes, moment.number) | decision)
    return _draw(scenario, lanes, panels, row_pixels=11.5)


def inventory_heatmap(scenario: Scenario) -> Markup:
    """What is lit and reserved at time 0, on every link or on the fullest of many."""
    simulator = Simulator(scenario.network())
    links = sorted(np.argsort(-link_use(simulator))[:MOST_INVENTORY_LINKS].tolist())
    lanes = Lanes(simulator.network, links)
    return _draw(scenario, lanes, [_panel(scenario, simulator, lanes)], row_pixels=17)


def _draw(
    scenario: Scenario, lanes: Lanes, panels: Sequence[dict[str, Any]], row_pixels: float
) -> Markup:
    network = scenario.network()
    every_fibre = (network.fibres.max(), *network.reserved.shape)
    return draw(
        "spectrum.html",
        labels={link: _link_label(network, link) for link in lanes.links},
        taken={link for panel in panels for link in panel["taken"]},
        panels=panels,
        row_pixels=row_pixels,
        slots=network.slots,
        reserved=lanes.blocks(np.broadcast_to(network.reserved, every_fibre)),
        ticks=axis_ticks(scenario, 5 if len(panels) == 1 else 3),
        axis="slot · THz" if scenario.has_frequencies else "slot",
    )


def _panel(
    scenario: Scenario, simulator: Simulator, lanes: Lanes, new: int | None = None
) -> dict[str, Any]:
    """A network's state, with no decision marked on it."""
    return {
        "use": link_use(simulator).tolist(),
        "down": simulator.down,
        "taken": (),
        "placed": None,
        "prices": {},
        "colour": "none",
        **lightpath_bars(scenario, simulator, lanes, new),
    }


def _link_label(network: Network, link: int) -> str:
    label, fibres = network.topology.link_label(link), network.topology.links[link].fibres
    return f"{label} ({fibres} fibres)" if fibres > 1 else label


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


def axis_ticks(scenario: Scenario, most: int) -> list[tuple[int, str]]:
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
        small=bars(free_blocks(free & ~usable), 0, 10),
        large=bars(free_blocks(usable), 0, 10),
        taken=bars([taken], 0, 10) if taken else "",
        colour=colour,
    )
