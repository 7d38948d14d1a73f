"""Dates with times, in whichever way a file writes them."""

from __future__ import annotations

import re
import warnings
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from xrlcore.errors import InputError
from xrlcore.inputs.columns import Column
from xrlcore.inputs.numbers import matches, refuse
from xrlcore.inputs.table import Rows

_DATE = re.compile(r"\d+[-/.]\d+[-/.]\d+(\D|$)(?<![.,])|[A-Za-z]{3}.*\d{4}")
_COMPACT = re.compile(  # 20250314095959, 20250314T0959 and the like
    r"(?:19|20)\d\d(?:0[1-9]|1[0-2])[0-3]\d"
    r"(?:(?P<joint>[T _-]?)[0-2]\d[0-5]\d(?P<seconds>[0-5]\d(?P<part>\d{3}|\.\d+)?)?(?P<z>Z?))?"
)
_ISO = "ISO 8601"
_MISSING = np.iinfo(np.int64).min  # NaT


def is_date(cell: str) -> bool:
    if _COMPACT.fullmatch(cell):
        return True
    return bool(_DATE.search(cell[:60])) and not re.fullmatch(r"\d{1,3}(\.\d{3})+", cell)


class Calendar:
    """Turns the timestamps of one file into seconds since its first.

    01/02/2024 has two readings, and a later row may rule one out. So this keeps every reading
    that has fitted so far; `formats` shrinks, and the caller reads the file again if the first
    was dropped.
    """

    def __init__(self, first: str) -> None:
        self._first = first
        self.formats = [_ISO] if re.match(r"\d{4}-\d\d-\d\d", first) else _guess_formats(first)
        self._zoned = bool(re.search(r":\d\d[.,\d]*\s*(Z|UTC|[-+]\d\d(:?\d\d)?)$", first))
        self._doubt: InputError | None = None

    def seconds(self, rows: Rows, column: Column) -> NDArray[np.float64]:
        with rows.checking(column) as cells:
            readings = {form: self._nanoseconds(cells, form) for form in self.formats}
            unread = [times == _MISSING for times in readings.values()]
            self.formats = [f for f, bad in zip(readings, unread, strict=True) if not bad.any()]
            if not self.formats:
                bad = max(unread, key=np.argmax, default=np.ones(1, dtype=bool))
                refuse(bad, "is not a date and time, written like the first of the file")
        first = pa.array([self._first])
        best, *others = (readings[f] - self._nanoseconds(first, f)[0] for f in self.formats)
        if others and self._doubt is None and (best != others[0]).any():
            at = int((best != others[0]).argmax())
            self._doubt = rows.error(
                at,
                f"{cells[at].as_py()!r} could be day first or month first. "
                "Write dates as 2024-02-01",
            )
        return np.asarray(best / 1e9)

    def check_certain(self) -> None:
        """After the last row: refuse a file whose two readings give different times."""
        if self._doubt and len(self.formats) > 1:
            raise self._doubt

    def _nanoseconds(self, cells: pa.Array, form: str) -> NDArray[np.int64]:
        if form == _ISO:
            with suppress(pa.ArrowInvalid):
                stamps = pc.cast(cells, pa.timestamp("ns", "UTC" if self._zoned else None))
                return np.asarray(stamps.cast(pa.int64()))
        import pandas as pd

        texts = pc.replace_substring_regex(cells, r"(:\d\d),(\d)", r"\1.\2")
        texts = pc.replace_substring_regex(texts, " ?UTC$", "Z") if form == _ISO else texts
        series = texts.to_pandas()
        times = pd.to_datetime(
            series, format=form.replace(_ISO, "ISO8601"), errors="coerce", utc=True
        )
        in_range = times.dt.year.between(1700, 2200)
        if form.startswith("%Y%m%d") and "." not in form:  # pandas would make do with fewer digits
            in_range &= np.asarray(pc.utf8_length(texts)) == len(self._first)
        if form == _ISO:  # a time without a zone cannot be compared with one that has it
            in_range &= matches(texts, r":\d\d[.\d]*\s*(Z|[-+]\d\d(:?\d\d)?)$") == self._zoned
        times = times.where(in_range).dt.tz_localize(None)
        return np.asarray(times.to_numpy("datetime64[ns]").view(np.int64))


def _compact_format(compact: re.Match[str]) -> str:
    form = "%Y%m%d"
    if compact["joint"] is not None:
        form += compact["joint"] + "%H%M"
    if compact["seconds"]:
        form += "%S"
    if compact["part"]:
        form += ".%f" if "." in compact["part"] else "%f"
    return form + (compact["z"] or "")


def _guess_formats(cell: str) -> list[str]:
    from pandas.tseries.api import guess_datetime_format

    if compact := _COMPACT.fullmatch(cell):
        return [_compact_format(compact)]
    cell = re.sub(r"(:\d\d),(\d)", r"\1.\2", cell[:60])
    if re.match(r"\d{4}", cell):
        orders = [False]
    elif re.match(r"\d+\.\d+\.", cell):  # nobody writes the month first with dots
        orders = [True]
    else:
        orders = [True, False]
    with warnings.catch_warnings(action="ignore"):
        guesses = (guess_datetime_format(cell, dayfirst=order) for order in orders)
        return list(dict.fromkeys(filter(None, guesses)))
