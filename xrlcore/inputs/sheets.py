"""Rows of text, from a delimited file or a workbook."""

from __future__ import annotations

import csv
import io
import re
import warnings
import zipfile
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property, partial
from itertools import islice
from pathlib import Path
from typing import Any

import pyarrow as pa
from pyarrow import csv as arrow_csv

from xrlcore.errors import InputError
from xrlcore.inputs.sources import (
    check_items,
    encoding_of,
    first_bytes,
    is_zip,
    open_zip,
    parsing,
    read_bytes,
    unpack,
)
from xrlcore.limits import MAX_TABLE_ROWS

HEAD_ROWS = 60  # the header lies within these
_DELIMITERS = "\t;,| "
WEAK_DELIMITERS = ("|", " ")  # routes contain bars, and names contain spaces
_SAMPLE_BYTES = 2**20
_BLOCK_CELLS = 2**18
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
        return [[cell.strip() for cell in row] for row in islice(self.rows(), HEAD_ROWS)]

    def place(self, row: int) -> str:
        return f"{f'sheet {self.title!r}, ' if self.title else ''}row {row + 1}"

    def error(self, row: int, cause: str) -> InputError:
        return InputError(f"{self.where}, {self.place(row)}: {cause}.")

    def blocks(self, start: int, width: int, wanted: Sequence[int]) -> Iterator[list[pa.Array]]:
        """The wanted columns of the rows from `start` on, some rows at a time."""
        rows = enumerate(islice(self.rows(), start, None), start)
        while True:
            block = []
            for number, row in islice(rows, _BLOCK_CELLS // 8):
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
    def __init__(self, path: Path, encoding: str, delimiter: str, most_rows: int) -> None:
        super().__init__(path.name, most_rows)
        self._path, self._encoding, self.delimiter = path, encoding, delimiter

    def rows(self) -> Iterator[list[str]]:
        with (
            parsing(self.where, "a table"),
            self._path.open(encoding=self._encoding, newline="") as file,
        ):
            lines = iter(partial(file.readline, _SAMPLE_BYTES), "")
            yield from csv.reader(lines, delimiter=self.delimiter, skipinitialspace=True)

    def blocks(self, start: int, width: int, wanted: Sequence[int]) -> Iterator[list[pa.Array]]:
        """Arrow reads a large file ten times faster, for as long as its rows are regular."""
        one_line_each = not any("\n" in cell for row in self.head[:start] for cell in row)
        if self._path.stat().st_size > _SAMPLE_BYTES and one_line_each and self.delimiter != " ":
            with suppress(pa.ArrowInvalid, UnicodeError):
                for batch in self._arrow(start, width, wanted):
                    yield batch.columns
                    start += batch.num_rows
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
    def __init__(self, name: str, sheet: Any) -> None:
        super().__init__(name, 2**20)
        self.title, self._sheet = sheet.title, sheet
        sheet.reset_dimensions()  # those that the file states may be wrong

    def rows(self) -> Iterator[list[str]]:
        cells = 0
        with parsing(self.where, "a worksheet"):
            for number, row in enumerate(self._sheet.iter_rows(values_only=True)):
                cells += len(row)
                if cells > _MOST_CELLS or number >= self.most_rows:
                    raise self.error(number, "the sheet is too large. Save it as CSV")
                yield [_cell_text(value) for value in row]


def _cell_text(value: object) -> str:
    if isinstance(value, float):  # a fourth decimal keeps 1.125 from looking like a thousand
        return re.sub(r"(\.\d{3})$", r"\g<1>0", str(value).removesuffix(".0"))
    return "" if value is None else str(value)


def open_sheets(path: Path, most_rows: int = MAX_TABLE_ROWS) -> Sequence[Sheet]:
    """A workbook's visible sheets; or a text file under each delimiter, likeliest first."""
    sample = first_bytes(path, _SAMPLE_BYTES)
    if is_zip(sample):
        return _worksheets(path)
    if sample.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError(f"{path.name}: it is an old or encrypted workbook. Save it as xlsx.")
    if len(sample) == _SAMPLE_BYTES:
        sample = sample.rstrip(bytes(range(128, 256)))  # the sample may end inside a character
    encoding, lines = encoding_of(sample, path.name), _count_lines(path, most_rows)
    sheets = [_Delimited(path, encoding, delimiter, lines) for delimiter in _DELIMITERS]
    try:
        sheets[-1].regularity()
    except InputError:  # only between spaces does a lone quote inside a name open a cell
        sheets.pop()
    return sorted(
        sheets, key=lambda s: -s.regularity() / (2 if s.delimiter in WEAK_DELIMITERS else 1)
    )


def _count_lines(path: Path, most: int) -> int:
    feeds = returns = 0
    with path.open("rb") as file:
        while chunk := file.read(_SAMPLE_BYTES):
            feeds += chunk.count(b"\n")
            returns += chunk.count(b"\r") if b"\r" in chunk else 0
            if max(feeds, returns) > most + HEAD_ROWS:
                raise InputError(f"{path.name}: it has more than {most:,} rows, the limit.")
    return feeds + returns + 1


def _worksheets(path: Path) -> list[Sheet]:
    from openpyxl import load_workbook

    archive, unpacked = open_zip(read_bytes(path), path.name), io.BytesIO()
    with parsing(path.name, "an xlsx workbook"), warnings.catch_warnings(action="ignore"):
        with zipfile.ZipFile(unpacked, "w") as copy:  # openpyxl would inflate without bound
            for member in archive.namelist():
                content = unpack(archive, member)
                check_items(content, b"<", path.name)
                copy.writestr(member, content)
        book = load_workbook(unpacked, read_only=True, data_only=True, keep_links=False)
        visible = (sheet for sheet in book.worksheets if sheet.sheet_state == "visible")
        return [_Worksheet(path.name, sheet) for sheet in visible]
