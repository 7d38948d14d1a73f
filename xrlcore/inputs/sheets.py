"""Rows of text, from a delimited file or a workbook."""

from __future__ import annotations

import csv
import re
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property, partial
from itertools import chain, islice
from pathlib import Path

import pyarrow as pa
from pyarrow import csv as arrow_csv

from xrlcore.errors import InputError
from xrlcore.inputs.sources import encoding_of, first_bytes, parsing
from xrlcore.inputs.workbooks import Values, is_workbook, read_workbook
from xrlcore.limits import MAX_TABLE_ROWS

HEAD_ROWS = 60  # the header lies within these
_DELIMITERS = "\t;,| "
WEAK_DELIMITERS = ("|", " ")  # routes contain bars, and names contain spaces
_END = "\uffff"  # not a character, so no text has it
_SAMPLE_BYTES = 2**20
_BLOCK_ROWS = 2**13
_MOST_CELLS = 20_000_000  # in a sheet of a workbook, the gaps between them included


class Sheet(ABC):
    title = ""
    delimiter = ""

    def __init__(self, where: str, most_rows: int) -> None:
        self.where = where
        self.most_rows = most_rows  # it has no more than these

    @abstractmethod
    def rows(self) -> Iterator[list[str]]:
        """Every row from the first, empty ones too, so that they can be numbered."""

    @cached_property
    def head(self) -> list[list[str]]:
        return [[cell.strip() for cell in row] for row in islice(self._first_rows(), HEAD_ROWS)]

    def _first_rows(self) -> Iterator[list[str]]:
        return self.rows()

    def check_head(self) -> None:
        """`head` overlooks a quote that is left open, since the delimiter may be the wrong one."""
        list(islice(self.rows(), HEAD_ROWS))

    def place(self, row: int) -> str:
        sheet = f"sheet {self.title!r}, " if self.title else ""
        return f"{sheet}row {row + 1}"

    def error(self, row: int, cause: str, *more_rows: int) -> InputError:
        others = "".join(f" and {self.place(other).rpartition(', ')[2]}" for other in more_rows)
        return InputError(f"{self.where}, {self.place(row)}{others}: {cause}.")

    def blocks(self, start: int, width: int, wanted: Sequence[int]) -> Iterator[list[pa.Array]]:
        """The wanted columns of the rows from `start` on, some rows at a time."""
        rows = enumerate(islice(self.rows(), start, None), start)
        while True:
            block = []
            for number, row in islice(rows, _BLOCK_ROWS):
                if len(row) != width:
                    if is_comment(row[0] if row else "") and len(row) > width:
                        row = []
                    if any(cell.strip() for cell in row[width:]) and self.delimiter:
                        raise self.error(
                            number,
                            f"it has {len(row)} cells, and the header {width}. Put a value "
                            f"that contains {self.delimiter!r} in quotes",
                        )
                    row = row + [""] * (width - len(row))
                block.append([row[at] for at in wanted])
            if not block:
                return
            yield [pa.array(column, pa.string()) for column in zip(*block, strict=True)]


def is_comment(cell: str) -> bool:
    return cell.startswith("# ")


class _Delimited(Sheet):
    def __init__(self, path: Path, encoding: str, delimiter: str, lines: int) -> None:
        super().__init__(path.name, 2 * lines)  # the count is of the commoner line end
        self._lines = lines
        self._path, self._encoding, self.delimiter = path, encoding, delimiter

    def rows(self) -> Iterator[list[str]]:
        for number, (row, runs_on) in enumerate(self._records()):
            if runs_on:
                raise self.error(
                    number,
                    'a quote (") opens in it and does not close, so later rows would be lost. '
                    "Close the quote or remove it",
                )
            yield row

    def _first_rows(self) -> Iterator[list[str]]:
        return (row for row, _ in self._records())

    def _records(self) -> Iterator[tuple[list[str], bool]]:
        """Each row, and whether a quote that is left open in it has swallowed later rows."""
        with (
            parsing(self.where, "a table"),
            self._path.open(encoding=self._encoding, newline="") as file,
        ):
            # Only a quote that never closes takes in the mark after the last line.
            lines = chain(iter(partial(file.readline, _SAMPLE_BYTES), ""), [_END])
            reader = csv.reader(lines, delimiter=self.delimiter, skipinitialspace=True)
            line = 0
            try:
                for row in reader:
                    if row != [_END]:
                        yield row, reader.line_num > line + 1 and self._holds_rows(row)
                    line = reader.line_num
            except csv.Error:  # a cell is too long
                if reader.line_num <= line + 1:
                    raise
                yield [], True

    def _holds_rows(self, row: list[str]) -> bool:
        """A remark may take several lines, but they do not have the cells of rows."""
        gaps = len(row) - 1
        for cell in row:
            counts = [line.count(self.delimiter) for line in cell.splitlines()]
            if len(counts) > 1 and (max(counts[1:]) >= gaps or sum(counts[:2]) == gaps):
                return True
        return row[-1].endswith(_END)

    def blocks(self, start: int, width: int, wanted: Sequence[int]) -> Iterator[list[pa.Array]]:
        """Arrow reads a large file ten times faster, for as long as its rows are regular."""
        one_line_each = not any("\n" in cell for row in self.head[:start] for cell in row)
        if self._path.stat().st_size > _SAMPLE_BYTES and one_line_each and self.delimiter != " ":
            with suppress(pa.ArrowInvalid, UnicodeError):
                for batch in self._arrow(start, width, wanted):
                    yield batch.columns
                    start += batch.num_rows
                if start == self._lines:  # otherwise some quote spans lines: check it below
                    return
        yield from super().blocks(start, width, wanted)

    def _arrow(self, start: int, width: int, wanted: Sequence[int]) -> Iterator[pa.RecordBatch]:
        names = [str(at) for at in range(width)]
        encoding = self._encoding.removesuffix("-sig")  # Arrow skips the mark itself
        with arrow_csv.open_csv(
            self._path,
            arrow_csv.ReadOptions(
                use_threads=False, skip_rows=start, column_names=names, encoding=encoding
            ),
            arrow_csv.ParseOptions(
                delimiter=self.delimiter, newlines_in_values=True, ignore_empty_lines=False
            ),
            arrow_csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.string()),
                include_columns=[names[at] for at in wanted],
            ),
        ) as reader:
            yield from reader

    def regularity(self) -> int:
        """How many of the first rows this delimiter cuts into the same number of cells."""
        widths = Counter(len(row) for row in self.head if len(row) > 1)
        return max(widths.values(), default=0)


class _Worksheet(Sheet):
    def __init__(self, name: str, title: str, values: Values) -> None:
        super().__init__(name, 2**20)
        self.title, self._values = title, values

    def rows(self) -> Iterator[list[str]]:
        cells = 0
        with parsing(self.where, "a worksheet"):
            for number, row in enumerate(self._values()):
                cells += len(row)
                if cells > _MOST_CELLS or number >= self.most_rows:
                    raise self.error(number, "the sheet is too large. Save it as CSV")
                yield [cell_text(value) for value in row]


def cell_text(value: object) -> str:
    if isinstance(value, float):  # a fourth decimal keeps 1.125 from looking like a thousand
        return re.sub(r"(\.\d{3})$", r"\g<1>0", str(value).removesuffix(".0"))
    return "" if value is None else str(value)


def open_sheets(path: Path, most_rows: int = MAX_TABLE_ROWS) -> Sequence[Sheet]:
    """A workbook's visible sheets; or a text file under each delimiter, likeliest first."""
    sample = first_bytes(path, _SAMPLE_BYTES)
    if is_workbook(sample):
        return [_Worksheet(path.name, *sheet) for sheet in read_workbook(path).items()]
    if len(sample) == _SAMPLE_BYTES:
        sample = sample.rstrip(bytes(range(128, 256)))  # the sample may end inside a character
    encoding, lines = encoding_of(sample, path.name), _count_lines(path, most_rows)
    sheets = [_Delimited(path, encoding, delimiter, lines) for delimiter in _DELIMITERS]
    return sorted(
        sheets, key=lambda s: -s.regularity() / (2 if s.delimiter in WEAK_DELIMITERS else 1)
    )


def _count_lines(path: Path, most: int) -> int:
    feeds = returns = unfinished = 0
    with path.open("rb") as file:
        while chunk := file.read(_SAMPLE_BYTES):
            feeds += chunk.count(b"\n")
            returns += chunk.count(b"\r") if b"\r" in chunk else 0
            unfinished = 0 if chunk.endswith((b"\n", b"\r")) else 1
            if max(feeds, returns) > most + HEAD_ROWS:
                raise InputError(f"{path.name}: it has more than {most:,} rows, the limit.")
    return max(feeds, returns) + unfinished
