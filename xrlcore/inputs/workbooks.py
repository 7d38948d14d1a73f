"""The visible sheets of xlsx and xls workbooks, as rows of values."""

from __future__ import annotations

import io
import warnings
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from xrlcore.inputs.sources import check_items, is_zip, open_zip, parsing, read_bytes, unpack

Values = Callable[[], Iterable[Sequence[object]]]


def is_workbook(data: bytes) -> bool:
    return is_zip(data) or data.startswith(b"\xd0\xcf\x11\xe0")


def read_workbook(path: Path) -> dict[str, Values]:
    """By title, a function that goes through each sheet's rows."""
    data = read_bytes(path)
    return _xlsx(data, path.name) if is_zip(data) else _xls(data, path.name)


def _xlsx(data: bytes, name: str) -> dict[str, Values]:
    from openpyxl import load_workbook

    archive, unpacked = open_zip(data, name), io.BytesIO()
    with parsing(name, "an xlsx workbook"), warnings.catch_warnings(action="ignore"):
        with zipfile.ZipFile(unpacked, "w") as copy:  # openpyxl would inflate without bound
            for member in archive.namelist():
                content = unpack(archive, member)
                check_items(content, b"<", name)
                copy.writestr(member, content)
        book = load_workbook(unpacked, read_only=True, data_only=True, keep_links=False)
        visible = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
        for sheet in visible:
            sheet.reset_dimensions()  # those that the file states may be wrong
        return {sheet.title: partial(sheet.iter_rows, values_only=True) for sheet in visible}


def _xls(data: bytes, name: str) -> dict[str, Values]:
    import xlrd

    def value(cell: Any) -> object:
        if cell.ctype == xlrd.XL_CELL_ERROR:
            return xlrd.error_text_from_code[cell.value]
        if cell.ctype == xlrd.XL_CELL_BOOLEAN:
            return bool(cell.value)
        if cell.ctype == xlrd.XL_CELL_DATE:
            moment = xlrd.xldate_as_datetime(cell.value, book.datemode)
            # This soon after the calendar's start, it is a time of day or a duration.
            start = xlrd.xldate_as_datetime(0, book.datemode)
            return moment - start if cell.value < 60 else moment
        return cell.value

    def rows(sheet: Any) -> Iterator[list[object]]:
        return ([value(cell) for cell in row] for row in sheet.get_rows())

    with parsing(name, "an xls workbook (an encrypted one must be saved without its password)"):
        book = xlrd.open_workbook(file_contents=data, logfile=io.StringIO(), ragged_rows=True)
    return {sheet.name: partial(rows, sheet) for sheet in book.sheets() if not sheet.visibility}
