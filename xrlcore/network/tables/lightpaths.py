"""Inventories of lit lightpaths: reading a planner's table, and writing one."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any

import numpy as np

from xrlcore.errors import InputError, quote
from xrlcore.files import FileKind
from xrlcore.inputs.columns import GBPS, SECONDS, THZ, WIDTH, Column
from xrlcore.inputs.given import given_sheets
from xrlcore.inputs.notes import note
from xrlcore.inputs.table import Rows
from xrlcore.limits import MAX_LIGHTPATHS
from xrlcore.network.inventory import InventoryError, LitLightpath, Reserved, assign_fibres
from xrlcore.network.tables.grid import (
    IN_SLOTS,
    Edges,
    Grid,
    both_or_neither,
    range_table,
    settled_ranges,
)
from xrlcore.network.tables.nodes import node_path, path_text
from xrlcore.network.topology import Topology
from xrlcore.text import escape_cell

_NAME = Column("name lightpath service circuit lightpath_id service_id circuit_id id")
_NODES = Column("nodes path route node_list")
_CENTRE = Column(
    "centre_thz centre center centre_frequency center_frequency central_frequency frequency", THZ
)
_RATE = Column("bit_rate rate gbps line_rate capacity", GBPS)
_ENDS = Column("ends", SECONDS)
_FIBRES = Column("fibres fibers")

_ROUNDING_GHZ = 0.501  # a centre that is written with three decimals is off by this much
_HEADER = "name,nodes,first_slot,slots,bit_rate,ends,fibres\n"
_ENCODING = "utf-8-sig"  # the mark makes Excel show accents

INVENTORY = FileKind("a table of lightpaths", (".csv",), _HEADER.encode(_ENCODING))


def read_lightpaths(
    value: Any, topology: Topology, grid: Grid, reserved: Sequence[Reserved], shared: bool
) -> tuple[LitLightpath, ...]:
    """From a file or inline rows. They must all be able to be lit at once."""
    required, in_thz, optional = (_NAME, _NODES), (_CENTRE, WIDTH), (_RATE, _ENDS, _FIBRES)
    in_order = (*required, *IN_SLOTS, *optional)
    sheets = given_sheets("lightpaths", value, in_order, in_thz, MAX_LIGHTPATHS)
    table = range_table(sheets, required, in_thz, optional, "lightpath|inventory|service|circuit")
    if table.is_empty:
        return ()
    if _ENDS in table and table.factor(_ENDS) != 1:
        note(
            f"{table.sheet.where}: its ends were turned into seconds. The traffic's times, such as "
            "'mean_holding', must be in seconds too."
        )
    rows = table.read().emptied(_ENDS, "never|none|inf|-").emptied(_RATE, "-")
    firsts, widths = settled_ranges(rows, _edges(rows, grid), grid)
    lightpaths = rows.build(
        LitLightpath,
        name=rows.names(_NAME),
        nodes=rows.each(partial(node_path, topology), rows.texts(_NODES)),
        first_slot=firsts,
        slots=widths,
        bit_rate=rows.numbers(_RATE, optional=True),
        ends=rows.numbers(_ENDS, optional=True),
        fibres=rows.each(_fibres, rows.names(_FIBRES, optional=True)),
    )
    try:
        assign_fibres(topology, lightpaths, reserved, grid.slots, shared)
    except InventoryError as error:
        raise rows.error(error.rows, str(error)) from None
    return lightpaths


def lightpaths_csv(topology: Topology, lightpaths: Iterable[LitLightpath]) -> bytes:
    """A table that `read_lightpaths` reads back exactly."""
    text = io.StringIO(_HEADER)
    text.seek(0, io.SEEK_END)
    csv.writer(text, lineterminator="\n").writerows(
        (
            escape_cell(lightpath.name),
            escape_cell(path_text(topology, lightpath.nodes)),
            lightpath.first_slot,
            lightpath.slots,
            _number(lightpath.bit_rate),
            _number(lightpath.ends),
            "|".join(map(str, lightpath.fibres or ())),
        )
        for lightpath in lightpaths
    )
    return text.getvalue().encode(_ENCODING)


def _number(value: float | None) -> str:
    return "" if value is None else repr(value).removesuffix(".0")


def _edges(rows: Rows, grid: Grid) -> Edges:
    centre, ghz = both_or_neither(rows, (_CENTRE, WIDTH)).T
    exact = grid.position(np.column_stack([centre - ghz / 2000, centre + ghz / 2000]))
    edges = exact.round()
    if _CENTRE not in rows.table:
        return edges
    absent = np.isnan(centre)
    rows.require(WIDTH, absent | (ghz >= 1), "should be a width in GHz")
    inside = (edges[:, 0] >= 0) & (edges[:, 1] <= grid.slots)
    rows.require(_CENTRE, absent | inside, f"puts the lightpath outside {grid.band}")
    off_grid = (abs(exact - edges) * grid.slot_ghz > _ROUNDING_GHZ).any(axis=1)
    if off_grid.any():
        at = int(off_grid.argmax())
        raise rows.error(
            at,
            f"its edges, {grid.thz(exact[at, 0])} and {grid.thz(exact[at, 1])} THz, are off the "
            f"grid of {grid.slot_ghz:g} GHz slots ('slot_ghz') from {grid.thz(0)} THz "
            "('start_thz')",
        )
    return edges


def _fibres(cell: str) -> tuple[int, ...] | None:
    numbers = re.findall(r'[^\s|;,>→"\[\]]+', re.sub(r"(?<=\d)-", "|", cell))
    if not all(re.fullmatch("[0-9]{1,3}", number) for number in numbers):
        raise InputError(f"{quote(cell)} should be a fibre for each hop, from 0, such as 0|1|0")
    return tuple(map(int, numbers)) or None
