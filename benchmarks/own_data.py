"""Time route finding and trace reading, and print the table in docs/own-data.md."""

import os
import time
from collections.abc import Callable
from functools import partial
from itertools import islice, product
from pathlib import Path
from tempfile import TemporaryDirectory

import networkx as nx
import pyarrow as pa
import topohub
from pyarrow import csv

from xrlcore.limits import MAX_TRACE_ROWS
from xrlcore.network.inventory import LitLightpath
from xrlcore.network.readers import read_topology
from xrlcore.network.routes import find_routes
from xrlcore.network.tables.lightpaths import lightpaths_csv
from xrlcore.sim.presets import load_scenario
from xrlcore.sim.traces import read_trace
from xrlcore.sim.traffic import PoissonTraffic


def row(job: str, work: Callable[[], object]) -> None:
    started = time.process_time()
    work()
    print(f"| {job} | {time.process_time() - started:.2g} s |", flush=True)


def gabriel(nodes: int) -> nx.Graph:
    """A random planar graph, much like a backbone."""
    return nx.node_link_graph(topohub.get(f"gabriel/{nodes}/0"), edges="edges")


def main(folder: Path) -> None:
    os.environ["XRL_CACHE"] = str(folder)  # so that no route table is found ready
    for name, graph, k in (
        ("a 100-node Gabriel graph", gabriel(100), 5),
        ("a 100-node Gabriel graph", gabriel(100), 50),
        ("a 10 × 10 grid of equal links", nx.grid_2d_graph(10, 10), 5),
        ("a 500-node Gabriel graph", gabriel(500), 5),
        ("a 22 × 22 grid of equal links", nx.grid_2d_graph(22, 22), 5),
    ):
        topology = read_topology(graph, default_km=80)
        row(f"Routes of {name}, k = {k}", partial(find_routes, topology, k, "km"))

    topology = read_topology(gabriel(100), default_km=80)
    places = product(topology.links, range(0, 320, 4))
    lit = [
        LitLightpath(name=f"LP {number}", nodes=(link.a, link.b), first_slot=slot, slots=4)
        for number, (link, slot) in enumerate(islice(places, 10_000))
    ]
    inventory = folder / "lightpaths.csv"
    inventory.write_bytes(lightpaths_csv(topology, lit))
    keys = {"topology": topology, "traffic": "uniform", "lightpaths": inventory}
    row(f"Reading and checking {len(lit):,} lit lightpaths", partial(load_scenario, **keys))

    scenario, path = load_scenario("operator"), folder / "trace.csv"
    traffic = PoissonTraffic(scenario)
    with path.open("wb") as file:
        for chunk in range(100):
            requests = traffic.take(MAX_TRACE_ROWS // 100)[0]
            columns = {name: requests[name] for name in ("arrival", "holding", "bit_rate")}
            columns |= {name: requests[name] + 1 for name in ("src", "dst")}
            csv.write_csv(pa.table(columns), file, csv.WriteOptions(include_header=not chunk))
    row(f"Reading a trace of {MAX_TRACE_ROWS:,} rows", partial(read_trace, path, scenario.topology))


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        main(Path(scratch))
