"""Recorded requests, from a table of `arrival, holding, src, dst, bit_rate`."""

from __future__ import annotations

import re
from pathlib import Path

import numpy as np

from xrlcore.errors import InputError
from xrlcore.inputs.columns import BIT_RATE, SECONDS, SOURCE, TARGET, Column
from xrlcore.inputs.sheets import open_sheets
from xrlcore.inputs.table import Rows, Table, find_table, require_table
from xrlcore.inputs.times import Calendar, durations, is_date
from xrlcore.limits import MAX_BIT_RATE, MAX_TRACE_ROWS
from xrlcore.network.topology import Topology
from xrlcore.sim.records import REQUEST, Array

_ARRIVAL = Column("arrival arrival_time start start_time timestamp time", SECONDS)
_HOLDING = Column("holding holding_time duration", SECONDS)
_DEPARTURE = Column("departure departure_time end end_time", SECONDS)


def read_trace(path: Path, topology: Topology) -> Array:
    """REQUEST records in order of arrival. Timestamps become seconds since the earliest.

    A `departure` column may stand in for `holding`.
    """
    sheets = open_sheets(Path(path), MAX_TRACE_ROWS)
    others, titles = (SOURCE, TARGET, BIT_RATE), "trace|request"
    table = (
        find_table(sheets, (_ARRIVAL, _HOLDING, *others), titles=titles)
        or find_table(sheets, (_ARRIVAL, _DEPARTURE, *others), titles=titles)
        or require_table(sheets, (_ARRIVAL, _HOLDING, *others))
    )
    first = next(table.batches()).cells[_ARRIVAL][0].as_py()
    calendar = Calendar(first) if is_date(first) else None
    if ":" not in first and not calendar:
        _check_units(table, first)

    formats = calendar.formats[:1] if calendar else []
    requests = _requests(table, topology, calendar)
    if calendar:
        calendar.check_certain()
        if calendar.formats[:1] != formats:  # a late row showed that the month comes first
            requests = _requests(table, topology, calendar)
        requests["arrival"] -= requests["arrival"].min()
    arrivals = requests["arrival"]
    if (arrivals[1:] < arrivals[:-1]).any():
        order = np.argsort(arrivals, kind="stable")
        for field in REQUEST.names or ():  # one at a time, so as not to hold two traces
            requests[field] = requests[field][order]
    return requests


def _check_units(table: Table, first: str) -> None:
    """Plain numbers may be in any unit of time, but both columns must agree on it."""
    columns = (_ARRIVAL, _HOLDING if _HOLDING in table else _DEPARTURE)
    arrival, other = (table.found[column] for column in columns)
    # Bare numbers beside seconds are seconds, unless they look like a spreadsheet's day numbers.
    in_seconds = {*map(table.factor, columns)} == {1} and not re.match(r"[345]\d{4}(\D|$)", first)
    if bool(arrival.unit) != bool(other.unit) and not in_seconds:
        raise table.sheet.error(
            table.header, f"give both {arrival.header!r} and {other.header!r} a unit, or neither"
        )


def _requests(table: Table, topology: Topology, calendar: Calendar | None) -> Array:
    # Pages of memory that no row reaches are never touched.
    requests, count = np.zeros(min(table.sheet.most_rows, MAX_TRACE_ROWS), dtype=REQUEST), 0
    for rows in table.batches():
        if count + len(rows) > len(requests):
            raise InputError(
                f"{table.sheet.where}: it has more than {MAX_TRACE_ROWS:,} rows, the limit."
            )
        _fill(requests[count : count + len(rows)], rows, topology, calendar)
        count += len(rows)
    return requests[:count]


def _fill(requests: Array, rows: Rows, topology: Topology, calendar: Calendar | None) -> None:
    times = calendar.seconds if calendar else durations
    requests["arrival"] = arrival = times(rows, _ARRIVAL)
    if _HOLDING in rows.table:
        requests["holding"] = holding = durations(rows, _HOLDING)
        rows.require(_HOLDING, holding >= 0, "is negative")
    else:
        requests["holding"] = holding = times(rows, _DEPARTURE) - arrival
        rows.require(_DEPARTURE, holding >= 0, "is before the arrival")
    requests["src"] = src = rows.nodes(SOURCE, topology)
    requests["dst"] = dst = rows.nodes(TARGET, topology)
    rows.require(TARGET, src != dst, "is also the source")
    requests["bit_rate"] = rate = rows.numbers(BIT_RATE)
    possible = (rate > 0) & (rate <= MAX_BIT_RATE)
    rows.require(BIT_RATE, possible, f"should be above 0 and at most {MAX_BIT_RATE:,.0f} Gb/s")
