"""The k best loop-free routes of every node pair."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain, combinations, groupby, pairwise
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file, save

from xrlcore.errors import InputError
from xrlcore.files import write_atomically
from xrlcore.limits import MAX_ROUTES
from xrlcore.locations import cache_folder
from xrlcore.network.topology import Topology

RouteOrder = Literal["km", "hops"]
Path = tuple[int, ...]

# Routes examined past the k-th when it is tied. A grid of equal links has millions of ties.
_LOOK_AHEAD = 16
_CACHE_FROM = 400  # routes; smaller tables are found faster than they are read


class RouteTable(NamedTuple):
    """Route r = `first[s, d] + x` is the x-th from s to d: `nodes[start[r]:start[r+1]]`."""

    first: NDArray[np.int32]
    size: NDArray[np.int32]
    start: NDArray[np.int32]
    nodes: NDArray[np.int32]

    def path(self, route: int) -> Path:
        return tuple(self.nodes[self.start[route] : self.start[route + 1]].tolist())


class RouteFinder:
    """Yen's algorithm from SciPy, with the ties broken as the model requires."""

    def __init__(self, topology: Topology, order: RouteOrder) -> None:
        from scipy.sparse import csr_array

        self._order = order
        # Whole millimetres, so that equal lengths compare equal in whatever order they are summed.
        self._mm = {
            ends: round(topology.links[link].km * 1e6)
            for ends, link in topology.link_between.items()
        }
        mm = np.array(list(self._mm.values()), dtype=float)
        # One weight that sorts by both keys.
        weight = mm + 2.0**-10 if order == "km" else mm + mm.sum() + 1
        a, b = np.array(list(self._mm), dtype=np.int32).T
        self._graph = csr_array((weight, (a, b)), shape=(len(topology.nodes),) * 2)

    def best(self, src: int, dst: int, k: int) -> list[Path]:
        """Up to k routes from `src` to `dst`, best first."""
        if src > dst:
            return [path[::-1] for path in self.best(dst, src, k)]
        ranked = self._ranked(src, dst, k + 1)
        if len(ranked) > k and ranked[k][0] == ranked[k - 1][0]:
            ranked = self._ranked(src, dst, k + _LOOK_AHEAD)
        return [path for _, path in ranked[:k]]

    def _ranked(self, src: int, dst: int, count: int) -> list[tuple[tuple[int, int], Path]]:
        from scipy.sparse.csgraph import yen

        _, predecessors = yen(self._graph, src, dst, count, return_predecessors=True)
        ranked = []
        for before in predecessors.tolist():
            path = [dst]
            while path[-1] != src:
                path.append(before[path[-1]])
            mm = sum(self._mm[hop] for hop in pairwise(path))
            rank = (mm, len(path)) if self._order == "km" else (len(path), mm)
            ranked.append((rank, tuple(reversed(path))))
        return sorted(ranked)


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
    key = repr((nodes, topology.links, k, order, _LOOK_AHEAD)).encode()
    cached = cache_folder() / "routes" / f"{hashlib.sha256(key).hexdigest()[:24]}.safetensors"
    if cached.exists():
        return RouteTable(**load_file(cached))
    finder = RouteFinder(topology, order)
    table = _tabulate(nodes, (finder.best(a, b, k) for a, b in combinations(range(nodes), 2)))
    if len(table.start) > _CACHE_FROM:
        write_atomically(cached, save(table._asdict()))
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
