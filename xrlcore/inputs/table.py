"""A table: the rows under a header that names the columns that we look for."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import reduce
from itertools import islice
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from pydantic import BaseModel, ValidationError

from xrlcore.errors import InputError, from_validation, quote
from xrlcore.inputs.columns import THZ, Column, Match, is_total
from xrlcore.inputs.notes import note_skipped
from xrlcore.inputs.numbers import BadCell, matches, parse_numbers, refuse
from xrlcore.inputs.sheets import Sheet
from xrlcore.text import clean_name, unescape_cell

T = TypeVar("T")
U = TypeVar("U")
M = TypeVar("M", bound=BaseModel)


def _are_sums(row: list[str]) -> bool:
    words = [cell for cell in row if re.search(r"[^\W\d]", cell)]
    return len(words) == 1 and is_total(words[0])


@dataclass(frozen=True)
class Table:
    sheet: Sheet
    headers: Sequence[str]
    header: int  # their row, from 0
    start: int  # the first row of data
    found: Mapping[Column, Match]
    notes_skipped: bool = True

    def __contains__(self, column: Column) -> bool:
        return column in self.found

    def error(self, cause: str) -> InputError:
        return self.sheet.error(self.header, cause)

    def factor(self, column: Column) -> float:
        """From the unit in the column's header to ours."""
        try:
            return self.found[column].factor(column)
        except InputError as error:
            raise self.error(str(error)) from None

    @property
    def skipped(self) -> list[str]:
        """The headers of the columns that nothing reads."""
        used = {match.at for match in self.found.values()}
        return [header for at, header in enumerate(self.headers) if header and at not in used]

    @property
    def is_empty(self) -> bool:
        return not any("".join(row).strip() for row in islice(self.sheet.rows(), self.start, None))

    def batches(self) -> Iterator[Rows]:
        """The rows that are not empty, in bounded memory. There is at least one."""
        start, seen, width = self.start, False, len(self.headers)
        sheet = f", sheet {self.sheet.title!r}" if self.sheet.title else ""
        if self.notes_skipped:
            note_skipped(self.sheet.where + sheet, "column", self.skipped)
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
            raise self.error("there are no rows under this header")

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

    def cell(self, column: Column, index: int) -> str:
        return str(self.cells[column][index].as_py())

    def error(self, index: int | Sequence[int], cause: str) -> InputError:
        first, *others = np.atleast_1d(self.numbering[np.array(index)]).tolist()
        return self.table.sheet.error(first, cause.rstrip("."), *others)

    def emptied(self, column: Column, pattern: str) -> Rows:
        """These rows, without the cells that only spell out that they hold nothing."""
        if column not in self.cells:
            return self
        cells = pc.if_else(
            matches(self.cells[column], f"(?i)^({pattern})$"), "", self.cells[column]
        )
        return replace(self, cells={**self.cells, column: cells})

    def each(self, convert: Callable[[T], U], values: Iterable[T]) -> list[U]:
        """Convert one value a row. An `InputError` gets the row's place."""
        converted = []
        for at, value in enumerate(values):
            try:
                converted.append(convert(value))
            except InputError as error:
                raise self.error(at, str(error)) from None
        return converted

    def build(self, model: type[M], **fields: Iterable[Any]) -> tuple[M, ...]:
        """A model for each row, from the values of each field. NaN stands for a missing one."""

        def built(values: tuple[Any, ...]) -> M:
            plain = (value.item() if isinstance(value, np.generic) else value for value in values)
            given = [None if value != value else value for value in plain]
            try:
                return model(**dict(zip(fields, given, strict=True)))
            except ValidationError as error:
                raise from_validation(error, ()) from None

        return tuple(self.each(built, zip(*fields.values(), strict=True)))

    @contextmanager
    def checking(self, column: Column) -> Iterator[pa.Array]:
        """Yield a column's cells, and locate any `BadCell` among them."""
        try:
            yield self.cells[column]
        except BadCell as bad:
            value, header = self.cell(column, bad.index), self.table.found[column].header
            cause = f"{quote(value)} under {quote(header)} {bad}"
            raise self.error(bad.index, cause if value else f"{quote(header)} is empty") from None

    def require(self, column: Column, holds: NDArray[np.bool_], cause: str) -> None:
        with self.checking(column):
            refuse(~holds, cause)

    def texts(self, column: Column) -> list[str]:
        """The cells as they are written. None may be empty."""
        self.require(column, np.asarray(pc.not_equal(self.cells[column], "")), "is empty")
        return [unescape_cell(cell) for cell in self.cells[column].to_pylist()]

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
        nearby = [cell for row in sheet.head[self.table.start :] for cell in row]
        with self.checking(column) as cells:
            if column.units is THZ and factor == 1:  # 193,100 THz has no thousands
                cells, nearby = pc.replace_substring(cells, ",", "."), ["0.5"]
            values = parse_numbers(cells, sheet.delimiter, nearby, ["/?".join(u) for u in units])
            if not optional:
                refuse(np.isnan(values), "is empty")
        return np.asarray(self.table.found[column].convert(values, column))

    def looked_up(self, column: Column, find: Callable[[str], int]) -> NDArray[np.int64]:
        """What `find` gives for each cell. It is asked once about each different one."""
        coded = pc.dictionary_encode(self.cells[column])
        codes, found = np.asarray(coded.indices), []
        for code, cell in enumerate(coded.dictionary.to_pylist()):
            try:
                found.append(find(cell))
            except InputError as error:
                self.require(column, (codes != code) | bool(cell), "is empty")
                raise self.error(int((codes == code).argmax()), str(error)) from None
        return np.array(found)[codes]
