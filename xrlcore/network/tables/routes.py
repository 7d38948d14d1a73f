"""Routes that a user lists, to use in place of the k best."""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial
from itertools import combinations
from pathlib import Path as FilePath
from typing import Any

import numpy as np

from xrlcore.errors import InputError, bad_value
from xrlcore.inputs.columns import Column
from xrlcore.inputs.headers import find_table, require_table
from xrlcore.inputs.sheets import open_sheets
from xrlcore.network.routes import Path
from xrlcore.network.tables.nodes import node_path
from xrlcore.network.topology import Demand, Topology

_NODES, _RANK = Column("nodes path node_list"), Column("route rank")
_NODES_ALONE = Column("nodes path node_list route")


def read_routes(path: FilePath, topology: Topology) -> tuple[Path, ...]:
    """A column `nodes`, best route first unless a column `route` ranks them."""
    sheets = open_sheets(FilePath(path))
    table = find_table(sheets, (_NODES, _RANK)) or require_table(sheets, (_NODES_ALONE,))
    rows = table.read()
    cells = rows.texts(_NODES if _NODES in table else _NODES_ALONE)
    paths = rows.each(partial(node_path, topology), cells)
    if _RANK in table:
        paths = [paths[at] for at in np.argsort(rows.numbers(_RANK), kind="stable")]
    return _both_ways_alike(paths, topology, table.sheet.where)


def inline_routes(routes: Iterable[Any], topology: Topology) -> tuple[Path, ...]:
    """Each route is a list of ids or labels, or text such as "1|2|4"."""
    try:
        paths = [node_path(topology, route) for route in routes]
    except InputError as error:
        raise InputError(f"In 'routes': {error}") from None
    except TypeError:
        raise bad_value("routes", routes, "a file or lists of nodes") from None
    return _both_ways_alike(paths, topology, "'routes'")


def check_coverage(
    topology: Topology, routes: Iterable[Path], traffic: Iterable[Demand] | None
) -> None:
    """Refuse a list that leaves out a pair with traffic, whose requests would vanish unseen."""
    covered = {frozenset((path[0], path[-1])) for path in routes}
    part = topology.parts
    pairs = (demand[:2] for demand in traffic) if traffic else combinations(range(len(part)), 2)
    for a, b in pairs:
        if a != b and part[a] == part[b] and frozenset((a, b)) not in covered:
            raise InputError(
                f"'routes' has no route between {topology.labels[a]!r} and "
                f"{topology.labels[b]!r}. List one for every pair that has traffic."
            )


def _both_ways_alike(paths: Iterable[Path], topology: Topology, where: str) -> tuple[Path, ...]:
    lists: dict[tuple[int, int], list[Path]] = {}
    for path in dict.fromkeys(paths):
        lists.setdefault((path[0], path[-1]), []).append(path)
    for (a, b), forward in lists.items():
        if (b, a) in lists and forward != [path[::-1] for path in lists[b, a]]:
            raise InputError(
                f"{where}: the routes from {topology.labels[a]!r} to {topology.labels[b]!r} are "
                "not those of the opposite direction reversed. List one direction only."
            )
    return tuple(path for ends in sorted(lists) for path in lists[ends])
