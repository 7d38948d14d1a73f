"""Users' tables of spectrum that nothing may use."""

from __future__ import annotations

from typing import Any

import numpy as np

from xrlcore.inputs.columns import SOURCE, TARGET, THZ, Column
from xrlcore.inputs.given import given_sheets
from xrlcore.inputs.table import Rows
from xrlcore.limits import MAX_LIGHTPATHS
from xrlcore.network.inventory import Reserved
from xrlcore.network.tables.grid import (
    IN_SLOTS,
    Edges,
    Grid,
    both_or_neither,
    range_table,
    settled_ranges,
)
from xrlcore.network.tables.nodes import linked_nodes
from xrlcore.network.topology import Topology

_FROM = Column("from_thz start_thz low_thz min_thz from_ghz f_min start_frequency", THZ)
_TO = Column("to_thz end_thz stop_thz high_thz max_thz to_ghz f_max end_frequency", THZ)


def read_reserved(value: Any, topology: Topology, grid: Grid) -> tuple[Reserved, ...]:
    """From a file or inline rows. Frequencies round outward, and a range ends with the band."""
    ends, in_thz = (SOURCE, TARGET), (_FROM, _TO)
    sheets = given_sheets("reserved", value, (*ends, *IN_SLOTS), in_thz, MAX_LIGHTPATHS)
    table = range_table(sheets, (), in_thz, ends, "reserv")
    if table.is_empty:
        return ()
    if SOURCE not in table and TARGET not in table and table.skipped:
        # One of them may name the link, and the range would then be taken from every link.
        raise table.error("it needs the columns 'source' and 'target', empty for every link")
    rows = table.read()
    pairs = list(zip(rows.names(SOURCE, True), rows.names(TARGET, True), strict=True))
    firsts, widths = settled_ranges(rows, _edges(rows, grid), grid)
    return rows.build(
        Reserved,
        between=rows.each(lambda pair: linked_nodes(topology, *pair) if any(pair) else None, pairs),
        first_slot=firsts,
        slots=[min(width, grid.slots - first) for first, width in zip(firsts, widths, strict=True)],
    )


def _edges(rows: Rows, grid: Grid) -> Edges:
    low, high = grid.position(both_or_neither(rows, (_FROM, _TO))).T
    if _FROM in rows.table:
        absent = np.isnan(low)
        rows.require(_TO, absent | (high > low), "is not above the range's start")
        rows.require(_FROM, absent | (low < grid.slots), f"lies above {grid.band}")
        rows.require(_TO, absent | (high > 0), f"lies below {grid.band}")
    return np.column_stack([np.floor(low), np.ceil(high)]).clip(0, grid.slots)
