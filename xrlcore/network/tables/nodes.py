"""Cells that name nodes, or paths through them."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from xrlcore.errors import InputError, quote
from xrlcore.inputs.columns import SOURCE, TARGET, Column
from xrlcore.inputs.table import Rows
from xrlcore.network.topology import Topology
from xrlcore.text import clean_name, unescape_cell

# The first that a cell contains separates its nodes, so names may contain the later ones.
_SEPARATORS = ("|", "→", "->", ">", ";", ",", " - ", "–", "-", " ")


def node_position(topology: Topology, cell: str) -> int:
    """The node that a cell names, by id or label."""
    try:
        return topology.position(unescape_cell(cell))
    except InputError:
        return topology.position(clean_name(unescape_cell(cell)))


def node_positions(topology: Topology, rows: Rows, column: Column) -> NDArray[np.int64]:
    return rows.looked_up(column, partial(node_position, topology))


def node_path(topology: Topology, route: str | Sequence[Any]) -> tuple[int, ...]:
    """A loop-free path, from a list of ids or labels, or from text such as "A|C|B"."""
    names = _split(route) if isinstance(route, str) else route
    path = tuple(node_position(topology, str(name).strip()) for name in names)
    if not 2 <= len(set(path)) == len(path):
        raise InputError(f"The route {quote(route)} needs two nodes or more, and none twice.")
    for a, b in pairwise(path):
        _check_link(topology, a, b)
    return path


def path_text(topology: Topology, path: Sequence[int]) -> str:
    """The cell that `node_path` reads as this path."""
    names = [topology.labels[node] for node in path]
    if names[0].startswith(("[", "#")) or any("|" in name for name in names):
        return json.dumps(names, ensure_ascii=False)
    return "|".join(names)


def linked_nodes(topology: Topology, source: str, target: str) -> tuple[int, int]:
    """The positions of a link's two nodes."""
    if not (source and target):
        raise InputError(f"{quote(source or target)} is only one end of a link.")
    a, b = node_position(topology, source), node_position(topology, target)
    _check_link(topology, a, b)
    return a, b


def row_of_each_link(
    rows: Rows, topology: Topology, values: NDArray[np.float64], what: str
) -> dict[int, int]:
    """The first row that names each link. Two that give it different `values` are refused."""
    pairs = zip(rows.names(SOURCE), rows.names(TARGET), strict=True)
    first_row: dict[int, int] = {}
    for at, ends in enumerate(rows.each(lambda pair: linked_nodes(topology, *pair), pairs)):
        link = topology.link_between[ends]
        earlier = first_row.setdefault(link, at)
        if values[earlier] != values[at]:
            raise rows.error(
                (earlier, at), f"they give {topology.link_label(link)} different {what}"
            )
    return first_row


def _check_link(topology: Topology, a: int, b: int) -> None:
    if (a, b) not in topology.link_between:
        raise InputError(f"No link joins {topology.labels[a]!r} and {topology.labels[b]!r}.")


def _split(route: str) -> list[Any]:
    if re.fullmatch(r"\[.*\]", route):
        with suppress(ValueError, RecursionError):
            return list(json.loads(route))
        route = re.sub("['\"]", "", route[1:-1])  # as Python prints a list
    return route.split(next((mark for mark in _SEPARATORS if mark in route), "|"))
