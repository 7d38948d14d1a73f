"""The k best loop-free routes of every node pair."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain, groupby
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load, save

from xrlcore import cache
from xrlcore.errors import InputError
from xrlcore.limits import MAX_ROUTES
from xrlcore.network.route_search import Path, RouteOrder, all_routes
from xrlcore.network.topology import Topology

_CACHE_FORMAT = 2
_CACHE_FROM = 400  # routes; smaller tables are found faster than they are read


class RouteTable(NamedTuple):
    """Route r = `first[s, d] + x` is the x-th from s to d: `nodes[start[r]:start[r+1]]`."""

    first: NDArray[np.int32]
    size: NDArray[np.int32]
    start: NDArray[np.int32]
    nodes: NDArray[np.int32]

    def path(self, route: int) -> Path:
        return tuple(self.nodes[self.start[route] : self.start[route + 1]].tolist())

    def ends(self, routes: NDArray[np.int32]) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
        """The sources of these routes, and their destinations."""
        return self.nodes[self.start[routes]], self.nodes[self.start[routes + 1] - 1]

    def extended(self, paths: Sequence[Path]) -> RouteTable:
        """With these paths after the last route. They are no pair's candidates."""
        if not paths:
            return self
        ends = self.start[-1] + np.cumsum([len(path) for path in paths])
        start = np.concatenate([self.start, ends], dtype=np.int32)
        return self._replace(
            start=start, nodes=np.concatenate([self.nodes, *paths], dtype=np.int32)
        )


def check_route_count(nodes: int, k: int) -> None:
    routes = nodes * (nodes - 1) // 2 * k
    if routes > MAX_ROUTES:
        raise InputError(
            f"{nodes} nodes with 'k' = {k} make {routes:,} routes; the limit is {MAX_ROUTES:,}."
        )


@lru_cache(maxsize=8)
def find_routes(topology: Topology, k: int, order: RouteOrder) -> RouteTable:
    """Every pair's routes. Large tables are kept in the cache folder."""
    nodes = len(topology.nodes)
    check_route_count(nodes, k)
    key = _CACHE_FORMAT, nodes, [(link.a, link.b, link.km) for link in topology.links], k, order
    if kept := cache.read("routes", key):
        return RouteTable(**load(kept))
    table = _tabulate(nodes, all_routes(topology, k, order))
    if len(table.start) > _CACHE_FROM:
        cache.write("routes", key, save(table._asdict()))
    return table


def listed_routes(topology: Topology, paths: Iterable[Path], k: int) -> RouteTable:
    """The table of routes that a user lists, in their order. Each serves both directions."""
    forward = dict.fromkeys(path if path[0] < path[-1] else path[::-1] for path in paths)

    def ends(path: Path) -> tuple[int, int]:
        return path[0], path[-1]

    pairs = groupby(sorted(forward, key=ends), key=ends)
    return _tabulate(len(topology.nodes), (list(group)[:k] for _, group in pairs))


def _tabulate(nodes: int, pairs: Iterable[Sequence[Path]]) -> RouteTable:
    first, size = np.zeros((2, nodes, nodes), dtype=np.int32)
    lengths = [0]

    def both_ways() -> Iterator[Path]:
        for paths in filter(None, pairs):
            for routes in (paths, [path[::-1] for path in paths]):
                ends = routes[0][0], routes[0][-1]
                first[ends], size[ends] = len(lengths) - 1, len(routes)
                lengths.extend(map(len, routes))
                yield from routes

    flat = np.fromiter(chain.from_iterable(both_ways()), dtype=np.int32)
    return RouteTable(first, size, np.cumsum(lengths, dtype=np.int32), flat)
