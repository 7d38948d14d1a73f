"""A network's routes and links as tables."""

from collections.abc import Sequence

import pandas as pd

from xrlcore.diagnosis.text.labels import mode_label, path_label
from xrlcore.network.topology import Topology
from xrlcore.sim.features import route_label
from xrlcore.sim.route import Route
from xrlcore.sim.scenario import Scenario

GSNR_COLUMN = "GSNR (dB)"


def route_table(scenario: Scenario, routes: Sequence[Route], bit_rate: float) -> pd.DataFrame:
    def row(x: int, route: Route) -> dict[str, object]:
        name = mode_label(route, bit_rate) or "out of reach"
        gsnr = {} if route.gsnr_db is None else {GSNR_COLUMN: round(route.gsnr_db, 2)}
        return {
            "Route": route_label(x),
            "Length (km)": round(route.km, 1),
            "Hops": route.hops,
            **gsnr,
            "Mode" if scenario.transceivers else "Modulation": name,
            "Slots needed": route.slots_needed(bit_rate) or None,
            "Through": path_label(scenario.network(), route),
        }

    return pd.DataFrame(row(x, route) for x, route in enumerate(routes))


def link_table(topology: Topology) -> pd.DataFrame:
    """An edge list, which `read_topology` reads back."""
    labels, links = topology.labels, topology.links
    table = pd.DataFrame(
        {"Source": labels[link.a], "Target": labels[link.b], "Length (km)": link.km}
        for link in links
    )
    if any(link.fibres > 1 for link in links):
        table["Fibres"] = [link.fibres for link in links]
    if any(link.gsnr_db is not None for link in links):
        table[GSNR_COLUMN] = [link.gsnr_db for link in links]
    return table
