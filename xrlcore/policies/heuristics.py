"""The first-fit heuristics, as functions of the observation."""

import numpy as np
from numpy.typing import NDArray

from xrlcore.sim.first_fit import FirstFit, score
from xrlcore.sim.network import Network
from xrlcore.sim.records import DST, INIT_INDEX, REQ_SLOTS, SRC, Array


def hop_table(network: Network) -> NDArray[np.int16]:
    """(source, destination, candidate): the route's hops, or 0 where there is none."""
    fabric, x = network.fabric, np.arange(network.k)
    exists = x < fabric.size[..., None]
    return (fabric.hops[(fabric.first[..., None] + x) * exists] * exists).astype(np.int16)


class Heuristic(FirstFit):
    def probabilities(self, features: Array, masks: Array) -> NDArray[np.float64]:
        k, rule = self.network.k, self.rule
        fits = masks[:, :k] & (np.arange(k) < rule.routes)
        chosen = fits
        if not rule.at_random:
            src, dst = features[:, SRC].astype(int), features[:, DST].astype(int)
            hops = hop_table(self.network)[src, dst]
            slot = self.columns.of_routes(features, INIT_INDEX)
            width = self.columns.of_routes(features, REQ_SLOTS)
            best = np.where(fits, score(rule, slot, width, hops), np.inf).argmin(axis=1)
            chosen = fits & (np.arange(k) == best[:, None])
        weights = np.column_stack([chosen, ~fits.any(axis=1)])
        return np.asarray(weights / weights.sum(axis=1, keepdims=True))
