"""Finding a table by its header, in whichever sheet and row that stands."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

from xrlcore.errors import InputError, quote
from xrlcore.inputs.columns import GBPS, Column, find_column, squeeze
from xrlcore.inputs.sheets import WEAK_DELIMITERS, Sheet
from xrlcore.inputs.table import Table

# What a row of units may hold for a column that we do not convert, and for one that has no unit.
_OTHER_UNITS = {*GBPS} - {"g"} | {"erlang", "erlangs", "deg", "degrees", "bits", "slots", "hhmmss"}
_NO_UNIT = {"", "unit", "units", "text", "name", "id", "node", "bitsymbol", "bitssymbol"}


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
    sheet.check_head()
    names = missing(row)[0].names.split()
    raise sheet.error(
        at,
        f"the header needs a column {names[0]!r} (or {', '.join(names[1:4])}), "
        f"but it reads {quote(', '.join(row), 100)}",
    )


def _table_in(sheet: Sheet, required: Sequence[Column], optional: Sequence[Column]) -> Table | None:
    for at, row in enumerate(sheet.head):
        if all(find_column(row, column) for column in required):
            found = {c: named for c in (*required, *optional) if (named := find_column(row, c))}
            for first, *others in found.values():
                if others:
                    both = f"{quote(first.header)} and {quote(others[0].header)}"
                    raise sheet.error(at, f"the columns {both} say the same thing. Keep one")
            columns = {column: named[0] for column, named in found.items()}
            return _past_units(Table(sheet, row, at, at + 1, columns))
    return None


def _past_units(table: Table) -> Table:
    """If a row of units stands under the header, the table that takes its units from there."""
    below = ((at, row) for at, row in enumerate(table.sheet.head) if at >= table.start and any(row))
    at, row = next(below, (0, []))
    found, has_unit = dict(table.found), False
    for column, match in table.found.items():
        cell = row[match.at] if match.at < len(row) else ""
        unit = squeeze(cell.strip("([ ").removeprefix("in "))
        if unit in column.units:
            if match.unit and table.factor(column) != column.units[unit]:
                raise table.sheet.error(at, f"{quote(cell)} contradicts {quote(match.header)}")
            found[column], has_unit = match._replace(unit=unit), True
        elif unit in _OTHER_UNITS or cell == "-":
            has_unit = True
        elif unit not in _NO_UNIT:
            return table
    return replace(table, start=at + 1, found=found) if has_unit else table
