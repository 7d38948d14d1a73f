"""The k best loop-free routes to one node, in exactly the model's order.

As in Yen's algorithm with Lawler's partition, each accepted route splits the remaining ones by
where they first leave it. One shortest-path tree towards the destination bounds every such part,
and nearly always completes it too. Only where the tree would lead back into the route is there a
search, and only as far as it can still matter. So ties cost nothing, even on a grid.
"""

from __future__ import annotations

from collections.abc import Iterator
from heapq import heappop, heappush
from typing import Literal

from xrlcore.network.topology import Topology

RouteOrder = Literal["km", "hops"]
Path = tuple[int, ...]
_Entry = tuple[int, Path, int, set[int] | None]
"""A route's beginning: its detour so far, its nodes, how many of those its whole part shares,
and the nodes that the part's search has closed."""
_SOLVED = -1  # among the closed nodes, once a part has yielded its best route


def all_routes(topology: Topology, k: int, order: RouteOrder) -> Iterator[list[Path]]:
    """The routes of each pair in turn, from its earlier node."""
    import networkx as nx

    # One whole number sorts by both keys, and equal lengths are equal however they are summed.
    millimetres = [round(link.km * 1e6) for link in topology.links]
    nodes, total = len(topology.nodes), sum(millimetres) + 1
    weights: list[dict[int, int]] = [{} for _ in range(nodes)]
    for link, mm in zip(topology.links, millimetres, strict=True):
        weight = mm * nodes + 1 if order == "km" else total + mm
        weights[link.a][link.b] = weights[link.b][link.a] = weight
    blocks = list(nx.biconnected_components(topology.graph()))
    for dst in range(nodes):
        search = _RoutesTo(dst, weights, blocks)
        for src in range(dst):
            yield search.best(src, k)


class _RoutesTo:
    def __init__(self, dst: int, weights: list[dict[int, int]], blocks: list[set[int]]) -> None:
        self._distance: dict[int, int] = {}
        self._onward: dict[int, Path] = {}  # the best route from a node, without that node
        heap = [(0, dst, -1)]
        while heap:
            distance, node, following = heappop(heap)
            if node not in self._distance:
                self._distance[node] = distance
                self._onward[node] = (following, *self._onward[following]) if distance else ()
                for neighbour, weight in weights[node].items():
                    if neighbour not in self._distance:
                        heappush(heap, (distance + weight, neighbour, node))
        # What a step adds to a route, over the best one from where it starts.
        self._detours = {
            node: {to: w + self._distance[to] - distance for to, w in weights[node].items()}
            for node, distance in self._distance.items()
        }
        # A block is left through its node nearest the destination. Entering by it is a dead end.
        for block in blocks:
            if block <= self._distance.keys():
                steps = self._detours[min(block, key=self._distance.__getitem__)]
                for node in block.intersection(steps):
                    del steps[node]

    def best(self, src: int, k: int) -> list[Path]:
        """Up to k routes from `src`, best first; ties go to the smaller sequence of nodes."""
        if src not in self._distance:
            return []
        found: list[Path] = []
        heap: list[_Entry] = [(0, (src,), 1, None)]
        while heap:
            detour, path, shared, closed = heappop(heap)
            node = path[-1]
            if closed and (node in closed or _SOLVED in closed):
                continue
            onward = self._onward[node]
            if set(path).isdisjoint(onward):
                found.append(path + onward)
                if len(found) == k:
                    break
                if closed:
                    closed.add(_SOLVED)
                self._split(heap, found[-1], shared)
                continue
            closed = closed or set(path)
            closed.add(node)
            for to, extra in self._detours[node].items():
                if to not in closed:
                    heappush(heap, (detour + extra, (*path, to), shared, closed))
        return found

    def _split(self, heap: list[_Entry], route: Path, shared: int) -> None:
        """Add a part for each way to leave the route after its first `shared` nodes."""
        detour, passed = 0, set()
        for length, following in enumerate(route[1:], start=1):
            steps = self._detours[route[length - 1]]
            passed.add(route[length - 1])
            if length >= shared:
                for to, extra in steps.items():
                    if to != following and to not in passed:
                        heappush(heap, (detour + extra, (*route[:length], to), length + 1, None))
            detour += steps[following]
