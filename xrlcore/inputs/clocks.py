"""Columns of times: plain numbers, Unix times, times of day, or dates with times."""

from __future__ import annotations

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from xrlcore.errors import InputError, quote
from xrlcore.inputs.columns import Column
from xrlcore.inputs.dates import Calendar, is_date
from xrlcore.inputs.notes import note
from xrlcore.inputs.numbers import matches, refuse
from xrlcore.inputs.table import Rows, Table

Times = NDArray[np.float64]

_HMS = r"^(?:(?P<d>\d{1,5}) days?,? )?(?P<h>\d{1,6}):(?P<m>[0-5]\d):(?P<s>[0-5]\d(?:[.,]\d+)?)$"
_HOUR, _DAY = 3600, 86400
_UNIX_SECONDS = (5e8, 5e9)  # 1985 to 2128
_UNIX_FRACTIONS = {"milliseconds": 1e3, "microseconds": 1e6, "nanoseconds": 1e9}
_DOUBTFUL = {
    r"0\d{5}": "could be a number, or hours, minutes and seconds",
    r"20[2-9]\d(0[1-9]|1[0-2])[0-3]\d[0-2]\d": "could be Unix time, or a date and an hour",
    r"\d[.,]\d{1,5}E\+1\d": "has lost its last digits to a spreadsheet",
}


def durations(rows: Rows, column: Column) -> Times:
    """Numbers, or hours:minutes:seconds as seconds."""
    if ":" not in rows.cell(column, 0):
        return rows.numbers(column)
    with rows.checking(column) as cells:
        refuse(~matches(cells, _HMS), "is not hours:minutes:seconds")
        parts = pc.extract_regex(pc.replace_substring_regex(cells, r"(\d),(\d)", r"\1.\2"), _HMS)
    days, hours, minutes, seconds = (
        np.asarray(pc.cast(pc.utf8_lpad(part, 1, "0"), pa.float64())) for part in parts.flatten()
    )
    return np.asarray(((24 * days + hours) * 60 + minutes) * 60 + seconds)


class Clock:
    """How one file writes its moments. This one takes numbers as they stand."""

    dated = False  # whether its zero is arbitrary

    def __init__(self, in_seconds: bool = True) -> None:
        self.in_seconds = in_seconds

    def times(self, rows: Rows, column: Column) -> Times:
        return durations(rows, column)

    def must_reread(self) -> bool:
        """After the last row: whether a late row changed the meaning of earlier ones."""
        return False

    def check_sortable(self, times: Times, table: Table, column: Column) -> None:
        """Refuse rows that are out of order, if sorting them could be wrong."""


class _TimesOfDay(Clock):
    def check_sortable(self, times: Times, table: Table, column: Column) -> None:
        steps = np.diff(times)
        if times.max() < _DAY and np.abs(steps).max() > _HOUR:
            rows, at = table.read(), int(steps.argmin()) + 1
            raise rows.error(
                at,
                f"{rows.cell(column, at)!r} follows {rows.cell(column, at - 1)!r}, so it could be "
                "on the next day or out of order. Add the dates, or sort the rows if they are all "
                "of one day",
            )


class _UnixTimes(Clock):
    dated = True

    def __init__(self, first: float, in_a_second: float) -> None:
        super().__init__()
        self._first, self._in_a_second = first, in_a_second

    def times(self, rows: Rows, column: Column) -> Times:
        numbers = rows.numbers(column)
        alike = _is_unix(numbers / self._in_a_second)
        rows.require(column, alike, "is not Unix time in the unit of the first row")
        return (numbers - self._first) / self._in_a_second


class _Dates(Clock):
    dated = True

    def __init__(self, first: str) -> None:
        super().__init__()
        self._calendar = Calendar(first)
        self._assumed = self._calendar.formats[:1]

    def times(self, rows: Rows, column: Column) -> Times:
        return self._calendar.seconds(rows, column)

    def must_reread(self) -> bool:
        self._calendar.check_certain()
        return self._calendar.formats[:1] != self._assumed


def find_clock(rows: Rows, start: Column, length: Column, end: Column) -> Clock:
    """From a table's first rows. It has a `start`, and either a `length` or an `end`."""
    first, other = rows.cell(start, 0), length if length in rows.table else end
    counted = first.isdecimal() and rows.table.found[start].unit in start.units
    if is_date(first) and not (counted and _has_unit(rows, start)):
        return _Dates(first)
    if ":" in first:
        return _TimesOfDay()
    headers = " and ".join(quote(rows.table.found[column].header) for column in (start, other))
    needs_units = rows.table.error(f"give both {headers} a unit, or neither")
    if not _has_unit(rows, start):
        return _bare_clock(rows, start, other, other is end, needs_units)
    if not _has_unit(rows, other) and rows.table.factor(start) != 1:
        raise needs_units
    return Clock()


def _bare_clock(
    rows: Rows, start: Column, other: Column, other_is_end: bool, needs_units: InputError
) -> Clock:
    """For starts that are numbers with no unit."""
    first, header = rows.cell(start, 0), rows.table.found[start].header
    number, timed = float(rows.numbers(start)[0]), _has_unit(rows, other)

    def doubtful(cause: str) -> InputError:
        fix = "Write times as 2025-03-14 09:00:00, or state the unit of both columns of times"
        return rows.error(0, f"{quote(first)} under {quote(header)} {cause}. {fix}")

    for pattern, cause in _DOUBTFUL.items():
        if re.fullmatch(pattern, first):
            raise doubtful(cause)
    if _is_unix(number):
        # A log's arrivals may be this large too, and must read back as they are.
        return _UnixTimes(number, 1) if timed or number.is_integer() else Clock()
    for unit, in_a_second in _UNIX_FRACTIONS.items():
        if _is_unix(number / in_a_second) and (timed or number.is_integer()):
            if timed == other_is_end:
                raise doubtful(f"looks like Unix time in {unit}, which the other times may not be")
            note(f"{rows.table.sheet.where}: read {quote(header)} as Unix time in {unit}.")
            return _UnixTimes(number, in_a_second)
    if not timed:
        return Clock(in_seconds=False)
    if number >= _UNIX_SECONDS[1]:
        raise doubtful("is too large to be seconds")
    # Bare numbers beside seconds are seconds, unless they look like a spreadsheet's day numbers.
    in_seconds = ":" in rows.cell(other, 0) or rows.table.factor(other) == 1
    if not in_seconds or 30_000 <= number < 60_000:
        raise needs_units
    return Clock()


def _has_unit(rows: Rows, column: Column) -> bool:
    stated = rows.table.found[column].unit not in ("", "utc", "timeunits")
    return stated or ":" in rows.cell(column, 0)


def _is_unix(seconds: Times | float) -> NDArray[np.bool_]:
    return np.asarray((seconds >= _UNIX_SECONDS[0]) & (seconds < _UNIX_SECONDS[1]))
