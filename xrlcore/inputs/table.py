"""A table: the rows under a header that names the columns that we look for."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import reduce

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from xrlcore.errors import InputError, quote
from xrlcore.inputs.columns import Column, Match, find_column, is_total
from xrlcore.inputs.numbers import BadCell, parse_numbers, refuse
from xrlcore.inputs.sheets import WEAK_DELIMITERS, Sheet
from xrlcore.network.topology import Topology
from xrlcore.text import clean_name, unescape_cell


def node_position(topology: Topology, cell: str) -> int:
    """The node that a cell names, by id or label."""
    try:
        return topology.position(unescape_cell(cell))
    except InputError:
        return topology.position(clean_name(unescape_cell(cell)))


def _are_sums(row: list[str]) -> bool:
    words = [cell for cell in row if re.search(r"[^\W\d]", cell)]
    return len(words) == 1 and is_total(words[0])


@dataclass(frozen=True)
class Table:
    sheet: Sheet
    header: int  # its row, from 0
    found: Mapping[Column, Match]

    def __contains__(self, column: Column) -> bool:
        return column in self.found

    def factor(self, column: Column) -> float:
        """From the unit in the column's header to ours."""
        try:
            return self.found[column].factor(column)
        except InputError as error:
            raise self.sheet.error(self.header, str(error)) from None

    def batches(self) -> Iterator[Rows]:
        """The rows that are not empty, in bounded memory. There is at least one."""
        start, seen = self.header + 1, False
        width = len(self.sheet.head[self.header])
        for block in self.sheet.blocks(start, width, [match.at for match in self.found.values()]):
            cells = [pc.utf8_trim_whitespace(column) for column in block]
            filled = [np.asarray(pc.binary_length(column)) > 0 for column in cells]
            kept = reduce(np.logical_or, filled)
            if not all(column.all() for column in filled):
                remarks = (np.asarray(pc.starts_with(column, "# ")) for column in cells)
                kept = kept & ~reduce(np.logical_or, remarks)
                cells = [column.filter(kept) for column in cells]
            numbering = start + np.flatnonzero(kept)
            if len(numbering) and _are_sums([column[-1].as_py() for column in cells]):
                cells, numbering = [column[:-1] for column in cells], numbering[:-1]
            if len(numbering):
                seen = True
                yield Rows(self, dict(zip(self.found, cells, strict=True)), numbering)
            start += len(kept)
        if not seen:
            raise self.sheet.error(self.header, "there are no rows under this header")

    def read(self) -> Rows:
        batches = list(self.batches())
        cells = {c: pa.concat_arrays([rows.cells[c] for rows in batches]) for c in self.found}
        return Rows(self, cells, np.concatenate([rows.numbering for rows in batches]))


@dataclass(frozen=True)
class Rows:
    """Some rows of a table. Every error names the file, the row and the cell."""

    table: Table
    cells: Mapping[Column, pa.Array]
    numbering: NDArray[np.int64]  # each one's row in the sheet, from 0

    def __len__(self) -> int:
        return len(self.numbering)

    def error(self, index: int, cause: str) -> InputError:
        return self.table.sheet.error(int(self.numbering[index]), cause.rstrip("."))

    @contextmanager
    def checking(self, column: Column) -> Iterator[pa.Array]:
        """Yield a column's cells, and locate any `BadCell` among them."""
        try:
            yield self.cells[column]
        except BadCell as bad:
            value, header = self.cells[column][bad.index].as_py(), self.table.found[column].header
            cause = f"{quote(value)} under {quote(header)} {bad}"
            raise self.error(bad.index, cause if value else f"{quote(header)} is empty") from None

    def require(self, column: Column, holds: NDArray[np.bool_], cause: str) -> None:
        with self.checking(column):
            refuse(~holds, cause)

    def names(self, column: Column, optional: bool = False) -> list[str]:
        if optional and column not in self.cells:
            return [""] * len(self)
        names = [clean_name(unescape_cell(cell)) for cell in self.cells[column].to_pylist()]
        self.require(column, np.array([optional or bool(name) for name in names]), "is empty")
        return names

    def numbers(self, column: Column, optional: bool = False) -> NDArray[np.float64]:
        """In our own units. In an optional column, what is missing is NaN."""
        if optional and column not in self.cells:
            return np.full(len(self), np.nan)
        sheet, factor = self.table.sheet, self.table.factor(column)
        units = [unit for unit, same in column.units.items() if same == factor]
        nearby = [cell for row in sheet.head[self.table.header + 1 :] for cell in row]
        with self.checking(column) as cells:
            values = parse_numbers(cells, sheet.delimiter, nearby, ["/?".join(u) for u in units])
            if not optional:
                refuse(np.isnan(values), "is empty")
        return np.asarray(self.table.found[column].convert(values, column))

    def nodes(self, column: Column, topology: Topology) -> NDArray[np.int64]:
        """Positions, from ids or labels."""
        coded = pc.dictionary_encode(self.cells[column])
        codes, positions = np.asarray(coded.indices), []
        for code, cell in enumerate(coded.dictionary.to_pylist()):
            try:
                positions.append(node_position(topology, cell))
            except InputError as error:
                self.require(column, (codes != code) | bool(cell), "is empty")
                raise self.error(int((codes == code).argmax()), str(error)) from None
        return np.array(positions)[codes]


def find_table(
    sheets: Sequence[Sheet],
    required: Sequence[Column],
    optional: Sequence[Column] = (),
    titles: str = "",
) -> Table | None:
    """The table whose header has the required columns, whatever stands above it.

    Among a workbook's sheets, one whose title matches the pattern `titles` comes first, and then
    the one with the most columns.
    """
    tables = [table for sheet in sheets if (table := _table_in(sheet, required, optional))]

    def merit(table: Table) -> tuple[bool, int, bool]:
        titled = bool(re.search(titles, table.sheet.title, re.IGNORECASE))
        return titled, len(table.found), table.sheet.delimiter not in WEAK_DELIMITERS

    best = max(tables, key=merit, default=None)
    for other in tables:
        if best and other is not best and other.sheet.title and merit(other) == merit(best):
            raise InputError(
                f"{best.sheet.where}: the sheets {best.sheet.title!r} and {other.sheet.title!r} "
                "both hold such a table. Keep one of them, or hide the other."
            )
    return best


def require_table(
    sheets: Sequence[Sheet],
    required: Sequence[Column],
    optional: Sequence[Column] = (),
    titles: str = "",
) -> Table:
    """Like `find_table`, with an error that says which column is missing."""
    if table := find_table(sheets, required, optional, titles):
        return table
    rows = [(sheet, at, row) for sheet in sheets for at, row in enumerate(sheet.head) if any(row)]
    if not rows:
        raise InputError(f"{sheets[0].where if sheets else 'The workbook'}: it is empty.")

    def missing(row: list[str]) -> list[Column]:
        return [column for column in required if not find_column(row, column)]

    sheet, at, row = min(rows, key=lambda entry: len(missing(entry[2])))
    names = missing(row)[0].names.split()
    raise sheet.error(
        at,
        f"the header needs a column {names[0]!r} (or {', '.join(names[1:4])}), "
        f"but it reads {quote(', '.join(row), 100)}",
    )


def _table_in(sheet: Sheet, required: Sequence[Column], optional: Sequence[Column]) -> Table | None:
    for at, row in enumerate(sheet.head):
        if all(find_column(row, column) for column in required):
            found = {c: matches for c in (*required, *optional) if (matches := find_column(row, c))}
            for first, *others in found.values():
                if others:
                    both = f"{quote(first.header)} and {quote(others[0].header)}"
                    raise sheet.error(at, f"the columns {both} say the same thing. Keep one")
            return Table(sheet, at, {column: matches[0] for column, matches in found.items()})
    return None
