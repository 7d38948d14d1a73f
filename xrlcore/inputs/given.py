"""A table that is given as a file, or inline in TOML, after `--set` or in Python."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from xrlcore.errors import InputError, bad_value, unknown
from xrlcore.inputs.columns import Column, find_column
from xrlcore.inputs.sheets import Sheet, cell_text, open_sheets


class _Inline(Sheet):
    def __init__(self, key: str, header: list[str], rows: list[list[str]]) -> None:
        super().__init__(f"In {key!r}", len(rows) + 1)
        self._rows = [header, *rows]

    def rows(self) -> Iterator[list[str]]:
        return iter(self._rows)

    def place(self, row: int) -> str:
        return f"row {max(row, 1)}"  # the user wrote no header


def given_sheets(
    key: str, value: Any, in_order: Sequence[Column], others: Sequence[Column], most_rows: int
) -> Sequence[Sheet]:
    """From a path, a DataFrame, or rows. A row is a mapping, or a list of the `in_order` cells."""
    if isinstance(value, Path):
        return open_sheets(value, most_rows)
    if hasattr(value, "to_dict") and hasattr(value, "columns"):
        value = value.astype(object).where(value.notna(), None).to_dict("records")
    names = [column.name for column in in_order]
    if not isinstance(value, list | tuple) or not all(_is_row(row, len(names)) for row in value):
        raise bad_value(key, value, f"a file, or a list of rows such as [{', '.join(names)}]")
    if len(value) > most_rows:
        raise InputError(f"{key!r} has more than {most_rows:,} rows, the limit.")

    columns = (*in_order, *others)
    records = [
        row if isinstance(row, Mapping) else dict(zip(names, row, strict=False)) for row in value
    ]
    keys = list(dict.fromkeys(name for record in records for name in record)) or names
    for name in keys:
        if not any(find_column([str(name)], column) for column in columns):
            raise unknown(f"key of {key!r}", name, [column.name for column in columns])
    cells = [[_text(record.get(name)) for name in keys] for record in records]
    return [_Inline(key, [str(name) for name in keys], cells)]


def _is_row(row: Any, most_cells: int) -> bool:
    return isinstance(row, Mapping) or (isinstance(row, list | tuple) and len(row) <= most_cells)


def _text(value: Any) -> str:
    if isinstance(value, list | tuple):
        return json.dumps([cell_text(item) for item in value], ensure_ascii=False)
    return cell_text(value).encode(errors="replace").decode()
