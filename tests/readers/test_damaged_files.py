import io
import json
import random
import zipfile
from contextlib import suppress
from functools import partial
from pathlib import Path

import networkx as nx
import pytest

from xrlcore.errors import InputError
from xrlcore.limits import MAX_FILE_BYTES, MAX_NODES
from xrlcore.network.readers import read_topology
from xrlcore.network.tables.demands import read_traffic
from xrlcore.network.tables.modulations import read_modulations
from xrlcore.network.tables.routes import read_routes
from xrlcore.network.tables.templates import TEMPLATES
from xrlcore.sim.presets import load_scenario
from xrlcore.sim.traces import read_trace

ENTITIES = '<!DOCTYPE g [<!ENTITY a "aaaa"><!ENTITY b "&a;&a;&a;">]><graphml>&b;</graphml>'
GRAPH = nx.Graph([("A", "B", {"km": 5}), ("B", "C", {"km": 7.5})])
nx.set_node_attributes(GRAPH, 3.5, "lat")
GNPY = {
    "elements": [
        {"uid": "A", "type": "Roadm", "metadata": {"location": {"latitude": 1, "longitude": 2}}},
        {"uid": "f", "type": "Fiber", "params": {"length": 8, "length_units": "km"}},
        {"uid": "B", "type": "Roadm"},
    ],
    "connections": [{"from_node": "A", "to_node": "f"}, {"from_node": "f", "to_node": "B"}],
}
SAMPLES = {
    "a.gml": "\n".join(nx.generate_gml(GRAPH)),
    "a.graphml": "\n".join(nx.generate_graphml(GRAPH)),
    "a.json": json.dumps(nx.node_link_data(GRAPH, edges="links")),
    "gnpy.json": json.dumps(GNPY),
    "a.n2p": (Path(__file__).parents[1] / "data" / "cases" / "two.n2p").read_text(),
    "gym.txt": "# x\n3\n2\n1 2 10\n2 3 20",
    "sndlib.txt": "NODES (\nA ( 1.5 2 )\nB ( 3 4 )\n)\nLINKS (\nL ( A B ) 0\n)\n"
    "DEMANDS (\nD ( A B ) 1 5 X\n)",
}


def scenario_with(key, path, topology):
    return load_scenario("deeprmsa", topology=topology, slots=320, **{key: path})


TABLES = {
    "topology.csv": lambda path, topology: read_topology(path),
    "traffic-matrix.csv": read_traffic,
    "demands.csv": read_traffic,
    "trace.csv": read_trace,
    "routes.csv": read_routes,
    "modulations.csv": lambda path, topology: read_modulations(path),
}
for key in ("transceivers", "fibres", "reserved", "lightpaths"):
    TABLES[f"{key}.csv"] = partial(scenario_with, key)
PIECES = [
    *(bytes([byte]) for byte in b',;\t\n\r"\0\xff ()[]{}<>|:.-/#09'),
    *(b"1e999", b"nan", b"9" * 30, b"null", b"true", b"[]", b"\n\n", b"\\ud800", "²٣".encode()),
]
MUTATIONS = 150


def mutations(data, seed):
    draw = random.Random(seed)
    for _ in range(MUTATIONS):
        changed = bytearray(data)
        for _ in range(draw.randint(1, 3)):
            at = draw.randrange(len(changed) + 1)
            changed[at : at + draw.choice([0, 1, 1, 4, 30, 999])] = draw.choice([b"", *PIECES])
        yield bytes(changed)


@pytest.mark.parametrize("name", [*SAMPLES, *TABLES])
def test_a_damaged_file_is_read_or_refused(save, name):
    topology = read_topology(save(TEMPLATES["topology.csv"]()))
    read = TABLES.get(name, TABLES["topology.csv"])
    data = TEMPLATES[name]() if name in TABLES else SAMPLES[name].encode()
    assert len(list(read(save(data, name), topology)))
    for changed in mutations(data, name):
        with suppress(InputError):
            read(save(changed, name), topology)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        *((f"a.{kind}", " \n", "empty") for kind in ("csv", "xlsx", "json", "gml", "xml")),
        ("a.json", '{"nodes":' * 100_000, "nested too deeply"),
        ("a.gml", "graph [ " + "a [ " * 5_000, "nested too deeply"),
        ("a.xml", "<graphml>" + "<a>" * 50_000 + "</a>" * 50_000 + "</graphml>", "one graph"),
        ("a.graphml", ENTITIES, "entities"),
        ("a.json", "[" + "[]," * 3_000_000, "brackets, the limit"),
        ("a.json", "[1, 2]", "neither"),
        ("a.txt", "999999999\n1\n1 2 3", f"more than {MAX_NODES:,} nodes"),
        ("a.csv", "from,to,km\n" + "".join(f"{n},x,1\n" for n in range(1001)), "1,000 nodes"),
        ("a.csv", "from,to,km\n" + "a,b,1\n" * 200_000, "rows, the limit"),
        ("a.csv", "x" * 300_000, "field limit"),
        ("a.csv", bytes(range(256)), "not text"),
        ("a.xlsx", b"PK\x03\x04 cut short", "zip"),
        ("a.xls", b"\xd0\xcf\x11\xe0" + bytes(99), "cannot be read as an xls workbook"),
    ],
    ids=lambda value: repr(value[:16]),
)
def test_refusals_name_the_file_and_the_cause(save, name, content, cause):
    with pytest.raises(InputError, match=f"{name}.*{cause}"):
        read_topology(save(content, name))


def workbook_with(sheet):
    original, data = zipfile.ZipFile(io.BytesIO(TEMPLATES["topology.xlsx"]())), io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name in original.namelist():
            archive.writestr(name, sheet if name.endswith("sheet2.xml") else original.read(name))
    return data.getvalue()


def test_a_workbook_that_expands_hugely(save):
    with pytest.raises(InputError, match="unpacks to"):
        read_topology(save(workbook_with(bytes(MAX_FILE_BYTES)), "a.xlsx"))


def test_a_workbook_with_entities(save):
    with pytest.raises(InputError, match=r"a\.xlsx: cannot be read"):
        read_topology(save(workbook_with(ENTITIES), "a.xlsx"))
