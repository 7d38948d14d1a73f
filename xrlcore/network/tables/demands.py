"""Traffic weights: from a matrix, a list of demands, or an SNDlib file."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Any

import numpy as np

from xrlcore.errors import InputError, bad_value
from xrlcore.inputs.columns import SOURCE, TARGET, Column
from xrlcore.inputs.headers import find_table, require_table
from xrlcore.inputs.sheets import open_sheets
from xrlcore.inputs.table import Table
from xrlcore.limits import MAX_WEIGHT
from xrlcore.network.readers import read_structured
from xrlcore.network.readers.assemble import demand_weights
from xrlcore.network.tables.matrix import WEIGHT_RANGE, Matrix, Weights
from xrlcore.network.tables.nodes import node_positions
from xrlcore.network.topology import Demand, Topology

_WEIGHT = Column(
    "weight demand demand_value traffic volume value erlang load share probability count "
    "gbps bit_rate bandwidth"
)
_TITLES = "traffic|demand|matri"
_ACCEPTED = (
    "Traffic is a matrix of weights, a table with the columns source, target and weight, or an "
    "SNDlib or Net2Plan file with demands"
)


def read_traffic(path: Path, topology: Topology) -> tuple[Demand, ...]:
    """Relative weights of (source, destination). A node's traffic to itself is left out."""
    path = Path(path)
    weights = np.zeros((len(topology.nodes),) * 2)
    if draft := read_structured(path, _ACCEPTED):
        if not draft.demands:
            raise draft.error(f"it holds a network, and no demands. {_ACCEPTED}")
        try:
            for (a, b), weight in demand_weights(draft)[0].items():
                weights[topology.position(a), topology.position(b)] += weight
        except InputError as error:
            raise InputError(f"{path.name}: {error}") from None
        return _demands(weights, path.name)
    sheets = open_sheets(path)
    sheets = [sheet for sheet in sheets if re.search(_TITLES, sheet.title, re.I)] or sheets
    if table := find_table(sheets, (SOURCE, TARGET), (_WEIGHT,)):
        _add_list(table, topology, weights)
    else:
        filled = [sheet for sheet in sheets if any(map(any, sheet.head))]
        if not filled or (len(filled) > 1 and filled[0].title):
            raise InputError(f"{path.name}: it needs one sheet with a matrix, named 'Traffic'.")
        Matrix(filled[0], topology).add_to(weights)
    return _demands(weights, path.name)


def inline_traffic(rows: Any, topology: Topology) -> tuple[Demand, ...]:
    """From a square matrix in node order, or from `[source, destination, weight]` by name."""
    nodes = len(topology.nodes)
    weights: Weights
    try:
        if all(isinstance(row[0], str) for row in rows):
            weights = np.zeros((nodes, nodes))
            for src, dst, weight in rows:
                pair = topology.position(src), topology.position(str(dst))
                weights[pair] += weight if weight >= 0 else np.nan
        else:
            weights = np.array(rows, dtype=float)
    except InputError as error:
        raise InputError(f"In 'traffic': {error}") from None
    except (TypeError, ValueError, LookupError, OverflowError):
        weights = np.empty(0)
    if weights.shape != (nodes, nodes) or not ((weights >= 0) & (weights <= MAX_WEIGHT)).all():
        matrix = f"{nodes} rows of {nodes} weights of 0 or more"
        raise bad_value("traffic", rows, f'{matrix}, or rows of ["source", "destination", weight]')
    return _demands(weights, "'traffic'")


def _demands(weights: Weights, where: str) -> tuple[Demand, ...]:
    np.fill_diagonal(weights, 0)
    if not weights.any():
        raise InputError(f"{where}: there is no demand between two different nodes.")
    src, dst = np.nonzero(weights)
    return tuple(zip(src.tolist(), dst.tolist(), weights[src, dst].tolist(), strict=True))


def _add_list(table: Table, topology: Topology, weights: Weights) -> None:
    if _WEIGHT not in table and table.skipped:
        require_table([table.sheet], (SOURCE, TARGET, _WEIGHT))  # one of the others may be it
    for rows in table.batches():
        values = rows.numbers(_WEIGHT) if _WEIGHT in table else np.ones(len(rows))
        if _WEIGHT in table:
            rows.require(_WEIGHT, (values >= 0) & (values <= MAX_WEIGHT), WEIGHT_RANGE)
        src, dst = (node_positions(topology, rows, end) for end in (SOURCE, TARGET))
        np.add.at(weights, (src, dst), values)
