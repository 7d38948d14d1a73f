import csv
import json
from pathlib import Path

import networkx as nx
import pytest

from xrlcore.errors import InputError
from xrlcore.network.builtin import NSFNET
from xrlcore.network.readers import NAMES, read_topology
from xrlcore.network.tables.demands import read_traffic

PUBLIC = Path(__file__).parents[3] / "shared" / "topologies"
MANIFEST = PUBLIC / "MANIFEST.tsv"
LINES = MANIFEST.read_text().splitlines() if MANIFEST.exists() else []
ENTRIES = list(csv.DictReader(LINES, delimiter="\t"))

SNDLIB = """?SNDlib native format; type: network; version: 1.0
NODES (
  A ( {} )  # a remark
  B ( {} )
)
LINKS (
  L1 ( A B ) 0.00 0.00 0.00 9.00 ( 155.00 9.00 )
  L2 ( B A ) 0.00 0.00 0.00 9.00 ( )
)
DEMANDS (
  D1 ( A B ) 1 195.00 UNLIMITED
)
ADMISSIBLE_PATHS (
  D1 (
    P_0 ( L1 )
  )
)
"""


@pytest.mark.parametrize("entry", ENTRIES, ids=lambda e: e["file"])
def test_public_files_match_their_manifest(entry, xrl, xrl_json):
    arguments = ["topology", PUBLIC / entry["file"]]
    km = entry["total_km"] or entry["great_circle_km"]
    if not km:
        code, _, message = xrl(*arguments)
        assert (code, "default_km" in message) == (2, True)
        arguments += ["--set", "default_km=100"]
    found = xrl_json(*arguments)
    for key in ("nodes", "links", "components"):
        assert found[key] == int(entry[key])
    assert len(set(found["labels"])) == found["nodes"]
    assert found["geographic"] == ("lon/lat" in entry["coordinates"])
    if km:
        assert found["total_km"] == pytest.approx(float(km), abs=0.06)
        assert any("great-circle" in note for note in found["notes"]) != bool(entry["total_km"])


def test_every_offered_name_has_plausible_lengths():
    for name in NAMES:
        topology = read_topology(name)
        assert topology.geographic
        assert 10 < topology.total_km / len(topology.links) < 2000


WRITERS = {
    "gml": lambda graph: "\n".join(nx.generate_gml(graph)),
    "graphml": lambda graph: "\n".join(nx.generate_graphml(graph)),
    "json": lambda graph: json.dumps(nx.node_link_data(graph, edges="edges")),
    "JSON": lambda graph: json.dumps(nx.node_link_data(graph.to_directed(), edges="links")),
}


@pytest.mark.parametrize("suffix", WRITERS)
def test_what_networkx_writes(save, suffix):
    graph = nx.Graph()
    for node in NSFNET.nodes:
        graph.add_node(node.id, name=node.label, Longitude=node.x, lat=node.y)
    graph.add_edges_from((str(e.a + 1), str(e.b + 1), {"distance": e.km}) for e in NSFNET.links)
    for source in (graph, save(WRITERS[suffix](graph), f"network.{suffix}")):
        topology = read_topology(source)
        assert (topology.nodes, topology.links) == (NSFNET.nodes, NSFNET.links)


def test_each_repair_is_noted():
    graph = nx.MultiDiGraph()
    graph.add_nodes_from("abcde", label="Same")
    edges = [("a", "b", 5), ("a", "b", 3), ("b", "a", 5), ("b", "b", 1), ("c", "d", 0)]
    edges.append(("d", "c", 2))
    graph.add_weighted_edges_from(edges, weight="length")
    topology = read_topology(graph)
    links = [(link.a, link.b, link.km, link.fibres) for link in topology.links]
    assert links == [(0, 1, 5, 2), (2, 3, 0, 1)]
    assert topology.labels[:2] == ("Same (a)", "Same (b)")
    for word in (
        "repeated label",
        "self-loop",
        "two-way",
        "parallel",
        "shortest",
        "0 km",
        "2, 2, 1",
    ):
        assert word in " ".join(topology.notes)


def test_a_label_is_never_taken_for_another_nodes_id(save):
    graph = nx.Graph([(1, 2, {"km": 5}), (2, 3, {"km": 6})])  # GML numbers them 0, 1, 2
    assert read_topology(save(WRITERS["gml"](graph), "a.gml")).position("1") == 0


def test_no_length_is_invented():
    graph = nx.Graph([("A", "B", {"weight": 9}), ("B", "C", {"km": 7})])
    nx.set_node_attributes(graph, {"A": (0.1, 0.2), "B": (0.9, 0.5), "C": (0.3, 0.3)}, "pos")
    with pytest.raises(InputError, match=r"A, B are pixels.*'weight'.*default_km"):
        read_topology(graph)
    assert read_topology(graph, default_km=50).total_km == 57


def test_sndlib_native(save):
    path = save(SNDLIB.format("10.5 0.0", "11.5 0.0"), "two.txt")
    topology = read_topology(path)
    assert topology.total_km == pytest.approx(111.195)
    assert topology.demands == read_traffic(path, topology) == ((0, 1, 195), (1, 0, 195))
    for pixels in (("283.5 248", "451 201"), ("0.00 28.00", "28.00 23.00")):
        with pytest.raises(InputError, match="A, B are pixels"):
            read_topology(save(SNDLIB.format(*pixels), "two.txt"))


def test_sndlib_xml_that_declares_pixels(save):
    node = '<node id="{}"><coordinates><x>{}</x><y>2.5</y></coordinates></node>'
    text = f"""<network xmlns="http://sndlib.zib.de/network"><networkStructure>
        <nodes coordinatesType="pixel">{node.format("A", 1)}{node.format("B", 3)}</nodes>
        <links><link><source>A</source><target>B</target></link></links>
        </networkStructure></network>"""
    with pytest.raises(InputError, match="pixels"):
        read_topology(save(text, "a.xml"))
    assert read_topology(save(text.replace("pixel", "geographical"), "a.xml")).geographic


def test_gnpy_sums_spans_in_their_units(save):
    chain = [
        {"uid": "trx A", "type": "Transceiver"},
        {"uid": "roadm A", "type": "Roadm"},
        {"uid": "f1", "type": "Fiber", "params": {"length": 80_000, "length_units": "m"}},
        {"uid": "amp", "type": "Edfa"},
        {"uid": "f2", "type": "RamanFiber", "params": {"length": 45.5, "length_units": "km"}},
        {"uid": "roadm B", "type": "Roadm"},
    ]
    wires = [{"from_node": chain[at]["uid"], "to_node": chain[at + 1]["uid"]} for at in range(5)]
    topology = read_topology(save(json.dumps({"elements": chain, "connections": wires}), "a.json"))
    assert (topology.labels, topology.total_km) == (("A", "B"), 125.5)
    misspelt = json.dumps({"elements": chain, "connections": wires}).replace('"Fiber"', '"Fibre"')
    with pytest.raises(InputError, match="element 'f1': Unknown type 'Fibre'"):
        read_topology(save(misspelt, "a.json"))
    wires[-1]["to_node"] = "f1"
    with pytest.raises(InputError, match="loops"):
        read_topology(save(json.dumps({"elements": chain, "connections": wires}), "a.json"))


def test_optical_rl_gym_text(save):
    assert read_topology(save("# remark\n3\n2\n1 2 10\n2 3 20.5", "a.txt")).total_km == 30.5
    with pytest.raises(InputError, match="announces 3 links, and lists 2"):
        read_topology(save("3\n3\n1 2 10\n2 3 20", "a.txt"))
