"""Recorded requests, from a table of `arrival, holding, src, dst, bit_rate`."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from xrlcore.errors import InputError
from xrlcore.inputs.clocks import Clock, durations, find_clock
from xrlcore.inputs.columns import BIT_RATE, SECONDS, SOURCE, TARGET, Column
from xrlcore.inputs.headers import find_table, require_table
from xrlcore.inputs.notes import gathering
from xrlcore.inputs.sheets import open_sheets
from xrlcore.inputs.table import Rows, Table
from xrlcore.limits import MAX_BIT_RATE, MAX_TRACE_ROWS
from xrlcore.network.tables.nodes import node_positions
from xrlcore.network.topology import Topology
from xrlcore.sim.records import REQUEST, Array

_ARRIVAL = Column("arrival arrival_time start start_time timestamp time", SECONDS)
_HOLDING = Column("holding holding_time duration", SECONDS)
_DEPARTURE = Column("departure departure_time end end_time", SECONDS)
_IN_OUR_LOGS = {"request", "warm_up", "verdict"}


class Trace(NamedTuple):
    requests: Array  # REQUEST records in order of arrival
    in_seconds: bool  # otherwise the file states no unit of time
    notes: tuple[str, ...]


def read_trace(path: Path, topology: Topology) -> Trace:
    """Timestamps become seconds since the earliest. `departure` may stand in for `holding`."""
    sheets = open_sheets(Path(path), MAX_TRACE_ROWS)
    others, titles = (SOURCE, TARGET, BIT_RATE), "trace|request"
    table = (
        find_table(sheets, (_ARRIVAL, _HOLDING, *others), titles=titles)
        or find_table(sheets, (_ARRIVAL, _DEPARTURE, *others), titles=titles)
        or require_table(sheets, (_ARRIVAL, _HOLDING, *others))
    )
    if _IN_OUR_LOGS.issubset(table.skipped):  # a log's decisions are no surprise to its user
        table = replace(table, notes_skipped=False)
    with gathering() as notes:
        clock = find_clock(next(table.batches()), _ARRIVAL, _HOLDING, _DEPARTURE)
        requests = _requests(table, topology, clock)
        if clock.must_reread():
            requests = _requests(table, topology, clock)
    if clock.dated:
        requests["arrival"] -= requests["arrival"].min()
    arrivals = requests["arrival"]
    if (arrivals[1:] < arrivals[:-1]).any():
        clock.check_sortable(arrivals, table, _ARRIVAL)
        order = np.argsort(arrivals, kind="stable")
        for field in REQUEST.names or ():  # one at a time, so as not to hold two traces
            requests[field] = requests[field][order]
    return Trace(requests, clock.in_seconds, tuple(notes))


def _requests(table: Table, topology: Topology, clock: Clock) -> Array:
    # Pages of memory that no row reaches are never touched.
    requests, count = np.zeros(min(table.sheet.most_rows, MAX_TRACE_ROWS), dtype=REQUEST), 0
    for rows in table.batches():
        if count + len(rows) > len(requests):
            raise InputError(
                f"{table.sheet.where}: it has more than {MAX_TRACE_ROWS:,} rows, the limit."
            )
        _fill(requests[count : count + len(rows)], rows, topology, clock)
        count += len(rows)
    return requests[:count]


def _fill(requests: Array, rows: Rows, topology: Topology, clock: Clock) -> None:
    requests["arrival"] = arrival = clock.times(rows, _ARRIVAL)
    if _HOLDING in rows.table:
        requests["holding"] = holding = durations(rows, _HOLDING)
        rows.require(_HOLDING, holding >= 0, "is negative")
    else:
        requests["holding"] = holding = clock.times(rows, _DEPARTURE) - arrival
        rows.require(_DEPARTURE, holding >= 0, "is before the arrival")
    requests["src"] = src = node_positions(topology, rows, SOURCE)
    requests["dst"] = dst = node_positions(topology, rows, TARGET)
    rows.require(TARGET, src != dst, "is also the source")
    requests["bit_rate"] = rate = rows.numbers(BIT_RATE)
    possible = (rate > 0) & (rate <= MAX_BIT_RATE)
    rows.require(BIT_RATE, possible, f"should be above 0 and at most {MAX_BIT_RATE:,.0f} Gb/s")
