"""Ranges of spectrum, which a table may give in slots, in THz, or in both."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from xrlcore.inputs.columns import SLOTS, Column
from xrlcore.inputs.headers import find_table, require_table
from xrlcore.inputs.sheets import Sheet
from xrlcore.inputs.table import Rows, Table

FIRST_SLOT = Column("first_slot start_slot from_slot lowest_slot")
IN_SLOTS = (FIRST_SLOT, SLOTS)

Edges = NDArray[np.float64]
"""(row, 2): the lower and upper edge of each range in slots. NaN where a row gives none."""


class Grid(NamedTuple):
    slots: int
    slot_ghz: float
    start_thz: float

    def position(self, thz: NDArray[np.float64]) -> NDArray[np.float64]:
        """In slots from the lower edge of slot 0."""
        return ((thz.clip(-1e9, 1e9) - self.start_thz) * 1000 / self.slot_ghz).round(6)

    def thz(self, position: float) -> str:
        return f"{self.start_thz + position * self.slot_ghz / 1000:.10g}"

    @property
    def band(self) -> str:
        """For messages."""
        return (
            f"slots 0 to {self.slots - 1}, which span {self.thz(0)} to {self.thz(self.slots)} THz"
        )


def range_table(
    sheets: Sequence[Sheet],
    required: Sequence[Column],
    in_thz: tuple[Column, Column],
    optional: Sequence[Column],
    titles: str,
) -> Table:
    """The table with the columns `IN_SLOTS`, the columns `in_thz`, or all four."""
    for pair in ((*IN_SLOTS, *in_thz), IN_SLOTS, in_thz):
        if table := find_table(sheets, (*required, *pair), optional, titles):
            return table
    for pair in (IN_SLOTS, in_thz):  # name the half of a pair that is missing
        if any(find_table(sheets, (column,), titles=titles) for column in pair):
            return require_table(sheets, (*required, *pair))
    names = " and ".join(repr(column.name) for column in in_thz)
    table = require_table(sheets, required) if required else None
    cause = f"it needs the columns 'first_slot' and 'slots', or {names}"
    raise table.error(cause) if table else sheets[0].error(0, cause)


def both_or_neither(rows: Rows, pair: tuple[Column, Column]) -> Edges:
    """The numbers of two columns that only make sense together."""
    numbers = np.column_stack([rows.numbers(column, optional=True) for column in pair])
    given = ~np.isnan(numbers)
    for at, column in enumerate(pair):
        if column in rows.table:
            rows.require(column, given[:, at] | ~given[:, 1 - at], "is empty")
    return numbers


def settled_ranges(rows: Rows, from_thz: Edges, grid: Grid) -> tuple[list[int], list[int]]:
    """Each row's first slot and width: as it states them, or else from its frequencies."""
    first, width = both_or_neither(rows, IN_SLOTS).T
    if FIRST_SLOT in rows.table:
        within = (first % 1 == 0) & (first >= 0) & (first < grid.slots)
        rows.require(FIRST_SLOT, np.isnan(first) | within, f"is not one of {grid.band}")
        whole = (width % 1 == 0) & (width >= 1)
        rows.require(SLOTS, np.isnan(width) | whole, "should be a whole number of 1 or more")
    stated = np.column_stack([first, first + width])
    edges = np.where(np.isnan(stated), from_thz, stated)
    if np.isnan(edges).any():
        raise rows.error(int(np.isnan(edges[:, 0]).argmax()), "it gives neither slots nor THz")
    differing = (abs(stated - from_thz) > 0).any(axis=1)
    if differing.any():
        at = int(differing.argmax())
        low, high = from_thz[at]
        raise rows.error(
            at,
            f"its frequencies are slots {low:g} to {high - 1:g}, not those that it states. Slot 0 "
            f"starts at {grid.thz(0)} THz ('start_thz'), and a slot is {grid.slot_ghz:g} GHz wide",
        )
    return [int(low) for low in edges[:, 0]], [int(high - low) for low, high in edges]
