"""How many fibres some links have, in place of what the topology says."""

from __future__ import annotations

from typing import Any

import numpy as np

from xrlcore.inputs.columns import FIBRES, SOURCE, TARGET
from xrlcore.inputs.given import given_sheets
from xrlcore.inputs.headers import require_table
from xrlcore.limits import MAX_FIBRES, MAX_LINKS
from xrlcore.network.tables.nodes import row_of_each_link
from xrlcore.network.topology import Topology


def with_listed_fibres(value: Any, topology: Topology) -> Topology:
    """From a file or inline rows of `source`, `target` and `fibres`."""
    columns = (SOURCE, TARGET, FIBRES)
    sheets = given_sheets("fibres", value, columns, (), 2 * MAX_LINKS)
    rows = require_table(sheets, columns, (), "fib").read()
    counts = rows.numbers(FIBRES)
    possible = np.isin(counts, range(1, MAX_FIBRES + 1))
    rows.require(FIBRES, possible, f"should be a whole number from 1 to {MAX_FIBRES}")
    listed = row_of_each_link(rows, topology, counts, "numbers of fibres")
    return topology.with_fibres({link: int(counts[at]) for link, at in listed.items()})
