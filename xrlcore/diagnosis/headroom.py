"""What each node pair can still be sold."""

from __future__ import annotations

from itertools import permutations
from typing import Any, NamedTuple

import numpy as np

from xrlcore.diagnosis.demands import sold_rates, spectrum_at, without_load_search
from xrlcore.limits import MAX_BIT_RATE
from xrlcore.pipeline.runs import Run
from xrlcore.progress import Progress, silent
from xrlcore.sim.network import Network
from xrlcore.sim.records import Array
from xrlcore.sim.spectrum import Spectrum


class Headroom(NamedTuple):
    """Each figure holds for its pair alone: pairs share links, so they do not add up."""

    network: Network
    rates: Array  # (src, dst): the highest whole Gb/s that fits, or 0
    sold: list[float]  # the rates on offer, rising

    @property
    def routed(self) -> Array:
        """(src, dst): whether the pair has a candidate route."""
        return self.network.table.size > 0

    def pairs(self) -> list[tuple[int, int]]:
        """Those with a route, the tightest first. With a shared spectrum, each comes once."""
        listed = self.routed
        sources, targets = np.nonzero(np.triu(listed) if self.network.directions == 1 else listed)
        order = np.argsort(self.rates[sources, targets], kind="stable")
        return list(zip(sources[order].tolist(), targets[order].tolist(), strict=True))

    def tightest_nodes(self, most: int) -> list[int]:
        """The ends of the tightest pairs, in the topology's order."""
        ends = dict.fromkeys(node for pair in self.pairs() for node in pair)
        return sorted(list(ends)[:most])

    def highest_sold(self, src: int, dst: int) -> float:
        return max((rate for rate in self.sold if rate <= self.rates[src, dst]), default=0)


def headroom(run: Run, request: int | None = None, progress: Progress = silent) -> Headroom:
    """Over the policy's candidate routes: at time 0, or just before `request` is decided."""
    if request is None:
        run = without_load_search(run)
    spectrum = spectrum_at(run, request, progress)
    return Headroom(spectrum.network, highest_rates(spectrum), sold_rates(run))


def highest_rates(spectrum: Spectrum) -> Array:
    """(src, dst): the highest whole Gb/s that fits on a candidate route in one piece, or 0."""
    nodes = len(spectrum.network.topology.nodes)
    sources, targets = np.divmod(np.arange(nodes * nodes), nodes)
    every_rate = np.arange(1.0, MAX_BIT_RATE + 1)  # so the number that fit is the highest
    return spectrum.count_fitting(sources, targets, every_rate).reshape(nodes, nodes)


def headroom_json(found: Headroom) -> dict[str, Any]:
    """Every pair, in both directions."""
    ids = found.network.topology.ids
    pairs = [
        {
            "src": ids[src],
            "dst": ids[dst],
            "max_bit_rate": int(found.rates[src, dst]),
            "max_sold_bit_rate": found.highest_sold(src, dst),
        }
        for src, dst in permutations(range(len(ids)), 2)
    ]
    return {"pairs": pairs}
