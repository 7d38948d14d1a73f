"""What another fibre costs on each link."""

from __future__ import annotations

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from xrlcore.inputs.columns import SOURCE, TARGET, Column
from xrlcore.inputs.given import given_sheets
from xrlcore.inputs.headers import require_table
from xrlcore.inputs.notes import note
from xrlcore.limits import MAX_LINKS
from xrlcore.network.tables.nodes import row_of_each_link
from xrlcore.network.topology import Topology
from xrlcore.text import some

_COST = Column("cost price capex upgrade_cost")
_MOST = 1e15


class FibreCosts(NamedTuple):
    by_link: dict[int, float]  # a link that is missing cannot be upgraded
    are_km: bool

    def of(self, upgrades: tuple[int, ...]) -> float:
        return sum(self.by_link[link] for link in upgrades)


def read_costs(value: Any, topology: Topology) -> FibreCosts:
    """From a file or inline rows of `source`, `target` and `cost`. With None, the links' km."""
    if value is None:
        return FibreCosts({at: link.km for at, link in enumerate(topology.links)}, are_km=True)
    value = Path(value) if isinstance(value, str) else value
    columns = (SOURCE, TARGET, _COST)
    sheets = given_sheets("costs", value, columns, (), 2 * MAX_LINKS)
    rows = require_table(sheets, columns, (), "cost").read()
    costs = rows.numbers(_COST)
    rows.require(_COST, np.asarray((costs >= 0) & (costs <= _MOST)), f"should be 0 to {_MOST:g}")
    listed = row_of_each_link(rows, topology, costs, "costs")
    missing = [label for at, label in enumerate(topology.link_labels) if at not in listed]
    if missing:
        note(f"These links have no cost, so they will not be upgraded: {some(missing)}.")
    return FibreCosts({link: float(costs[at]) for link, at in sorted(listed.items())}, are_km=False)
