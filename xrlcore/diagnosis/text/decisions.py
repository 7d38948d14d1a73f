"""Many decisions at once."""

from __future__ import annotations

import numpy as np
import pandas as pd

from xrlcore.diagnosis.text.labels import words
from xrlcore.sim.features import action_labels
from xrlcore.sim.network import Network
from xrlcore.text import percent, plural


def table_sentence(table: pd.DataFrame) -> str:
    rejected = table[table["verdict"] != "accepted"]
    if rejected.empty:
        return f"None of these {plural(len(table), 'request')} was rejected."

    def counts(column: str) -> str:
        return ", ".join(
            f"{n:,} {words(name)}" for name, n in rejected[column].value_counts().items()
        )

    return (
        f"Rejected: {len(rejected):,} of {len(table):,} ({percent(len(rejected) / len(table))}). "
        f"By verdict: {counts('verdict')}. By cause: {counts('cause')}."
    )


def readable(network: Network, table: pd.DataFrame) -> pd.DataFrame:
    """The table with names in place of positions and codes."""
    topology = network.topology
    links = [*topology.link_labels, ""]  # the last is for -1
    return pd.DataFrame(
        {
            "Request": table["request"],
            "From": np.take(topology.labels, table["src"]),
            "To": np.take(topology.labels, table["dst"]),
            "Gb/s": table["bit_rate"],
            "Verdict": table["verdict"].map(words),
            "Action": np.take(action_labels(network.k), table["action"]),
            "Cause": table["cause"].map(words),
            "Bottleneck link": np.take(links, table["link"]),
        }
    )
