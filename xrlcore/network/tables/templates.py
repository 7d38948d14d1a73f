"""Small example files to copy from. They describe one made-up network, and work together."""

from __future__ import annotations

import io
from collections.abc import Callable, Iterable, Sequence
from itertools import combinations

from xrlcore.network.modulation import DEFAULT_MODULATIONS

_NODES = [
    ("Node_ID", "Latitude", "Longitude", "Location Name"),
    (1, 52.37, 4.90, "Amsterdam"),
    (2, 50.11, 8.68, "Frankfurt"),
    (3, 48.86, 2.35, "Paris"),
    (4, 47.38, 8.54, "Zürich"),
    (5, 45.46, 9.19, "Milan"),
]
_CITIES = [str(node[3]) for node in _NODES[1:]]
_LINKS = [(0, 1, 450), (0, 2, 520), (1, 2, 590), (1, 3, 390), (2, 3, 620), (2, 4, 850), (3, 4, 280)]
_GSNRS = [24.6, 23.9, 23.4, 25.2, 23.2, 21.8, 26.7]  # of each link
_WEIGHTS = [(0, 8, 5, 1, 1), (8, 0, 6, 3, 2), (5, 6, 0, 2, 3), (1, 3, 2, 0, 2), (1, 2, 3, 2, 0)]

_SCENARIO = """\
# Try: xrl simulate scenario.toml --policy ksp-ff
topology = "topology.xlsx"       # a file, or a name such as "germany50"
traffic = "traffic-matrix.csv"   # or "uniform", or "demands" for an SNDlib file's own
load = "1%"                      # Erlang, or the blocking at which to find the load
slots = 320                      # of 12.5 GHz
spectrum = "shared"              # or "per-direction"
bit_rates = { 100 = 4, 200 = 3, 400 = 2, 800 = 1 }   # Gb/s = weight
modulations = "modulations.csv"
guard_slots = 1
k = 3
# routes = "routes.csv"          # in place of the k shortest
# max_km = 2000                  # no route may be longer
"""

_REAL_NETWORK = """\
# Try: xrl why real-network.toml --policy ksp-ff --demand Amsterdam Milan 400
topology = "topology.xlsx"         # with each link's GSNR
transceivers = "transceivers.csv"
margin_db = 2                      # over each mode's required GSNR
add_drop_gsnr_db = 36
fibres = "fibres.csv"              # where a link has more than one pair
reserved = "reserved.csv"
lightpaths = "lightpaths.csv"      # what is lit today
slots = 384
slot_ghz = 12.5
start_thz = 191.325                # the lower edge of slot 0
route_order = "hops"
k = 3
# To simulate traffic on top of what is lit:
bit_rates = { 100 = 4, 200 = 3, 400 = 2, 800 = 1 }
load = 150
"""

_TRANSCEIVERS = [
    ("100G", 100, 50, 4000, 12),
    ("200G", 200, 75, 2500, 14.5),
    ("400G long", 400, 100, 1500, 18),
    ("400G", 400, 75, 600, 21),
    ("800G", 800, 137.5, "", 23),
]
_LIGHTPATHS = [
    ("AMS-FRA-01", "Amsterdam|Frankfurt", 193.1, 75, 400),
    ("AMS-MIL-01", "Amsterdam|Frankfurt|Zürich|Milan", 193.2, 100, 400),
    ("PAR-ZRH-01", "Paris|Zürich", 193.1, 50, 100),
]

_TRACE = [
    ("2025-03-14 09:00:00", 3600, "Amsterdam", "Milan", 400),
    ("2025-03-14 09:00:40", 900, "Paris", "Frankfurt", 100),
    ("2025-03-14 09:02:15", 7200, "Zürich", "Amsterdam", 800),
]

TEMPLATES: dict[str, Callable[[], bytes]] = {
    "topology.csv": lambda: _csv("source,target,km,gsnr_db", _links(_CITIES)),
    "topology.xlsx": lambda: _workbook(),
    "traffic-matrix.csv": lambda: _csv(
        ",".join(["from/to", *_CITIES]),
        ((city, *row) for city, row in zip(_CITIES, _WEIGHTS, strict=True)),
    ),
    "demands.csv": lambda: _csv(
        "source,target,weight",
        [("Amsterdam", "Frankfurt", 8), ("Frankfurt", "Milan", 2), ("Paris", "Zürich", 3)],
    ),
    "trace.csv": lambda: _csv("arrival,holding (s),src,dst,bit_rate (Gb/s)", _TRACE),
    "modulations.csv": lambda: _csv(
        "name,bits,reach (km)",
        ((m.name, f"{m.bits:g}", int(m.reach_km or 0) or "") for m in DEFAULT_MODULATIONS),
    ),
    "routes.csv": lambda: _csv("route,nodes", _routes()),
    "transceivers.csv": lambda: _csv("name,gbps,ghz,reach_km,gsnr_db", _TRANSCEIVERS),
    "fibres.csv": lambda: _csv("source,target,fibres", [("Amsterdam", "Frankfurt", 2)]),
    "reserved.csv": lambda: _csv(
        "source,target,from_thz,to_thz",
        [("Paris", "Milan", 191.5, 191.9), ("", "", 195.25, 195.325)],
    ),
    "lightpaths.csv": lambda: _csv("name,nodes,centre_thz,ghz,bit_rate", _LIGHTPATHS),
    "scenario.toml": _SCENARIO.encode,
    "real-network.toml": _REAL_NETWORK.encode,
}
"""What makes each file's content, by the file's name."""


def _csv(header: str, rows: Iterable[Sequence[object]]) -> bytes:
    lines = [header, *(",".join(map(str, row)) for row in rows), ""]
    return "\n".join(lines).encode("utf-8-sig")  # the mark makes Excel show accents


def _links(names: Sequence[object]) -> list[tuple[object, ...]]:
    return [(names[a], names[b], km, gsnr) for (a, b, km), gsnr in zip(_LINKS, _GSNRS, strict=True)]


def _routes() -> list[tuple[int, str]]:
    import networkx as nx

    graph = nx.Graph((_CITIES[a], _CITIES[b], {"km": km}) for a, b, km in _LINKS)
    return [
        (rank, "|".join(path))
        for pair in combinations(_CITIES, 2)
        for rank, path in zip((1, 2), nx.shortest_simple_paths(graph, *pair, "km"), strict=False)
    ]


def _workbook() -> bytes:
    from openpyxl import Workbook

    edges = [("Source", "Destination", "Length (km)", "GSNR (dB)"), *_links(range(1, 6))]
    book, file = Workbook(write_only=True), io.BytesIO()
    for title, rows in (("Nodes", _NODES), ("Edges", edges)):
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()
