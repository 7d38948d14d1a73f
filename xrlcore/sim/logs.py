"""Decisions as tables, and logs that stream to disk."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pyarrow as pa
from pyarrow import csv

from xrlcore.files import replacing
from xrlcore.sim.evaluate import Recorder
from xrlcore.sim.policy import Policy
from xrlcore.sim.records import VERDICTS
from xrlcore.sim.simulator import Log
from xrlcore.text import escape_cell


def log_table(policy: Policy, log: Log, first: int, warm_up: int) -> pa.Table:
    """One stream's log, from request `first` on. Its first five columns are a trace."""
    requests, decisions, accepted = log.requests, log.decisions, ~log.rejected
    ids = policy.scenario.topology.ids
    cells = pa.array([escape_cell(name) for name in ids])
    routes, which = np.unique(decisions["route"], return_inverse=True)
    paths = (policy.network.table.path(route) if route >= 0 else () for route in routes)
    nodes = pa.array([escape_cell("|".join(ids[node] for node in path)) for path in paths])
    numbers = first + np.arange(len(requests))
    columns = {
        "arrival": requests["arrival"],
        "holding": requests["holding"],
        "src": cells.take(requests["src"]),
        "dst": cells.take(requests["dst"]),
        "bit_rate": requests["bit_rate"],
        "request": numbers,
        "warm_up": (numbers < warm_up).astype(np.int8),
        "action": decisions["action"],
        "accepted": accepted.astype(np.int8),
        "verdict": pa.array(VERDICTS).take(decisions["verdict"]),
        "route": np.where(decisions["route"] >= 0, decisions["action"], -1),
        "first_slot": decisions["slot"],
        "nodes": nodes.take(which),
    }
    features = dict(zip(policy.columns.names, log.features.T, strict=True))
    del features["bit_rate"]  # the trace's own column has it at full precision
    return pa.table(columns | features)


@contextmanager
def log_file(path: Path, policy: Policy, warm_up: int) -> Iterator[Recorder]:
    """A recorder for `evaluate` that writes CSV. The file appears only when it is whole."""
    with replacing(path) as partial, partial.open("wb") as file:

        def record(first: int, log: Log) -> None:
            table = log_table(policy, log, first, warm_up)
            if first == 0:
                file.write(",".join(table.column_names).encode() + b"\n")
            csv.write_csv(table, file, csv.WriteOptions(include_header=False))

        yield record
