"""Routes' GSNR against GNPy's own end-to-end figures. `make gnpy` runs this with GNPy."""

import random
from itertools import pairwise, permutations
from pathlib import Path

import networkx as nx
import numpy as np
import pytest

from xrlcore import load_scenario
from xrlcore.errors import InputError
from xrlcore.network.readers.gnpy_equipment import design

gnpy = pytest.importorskip("gnpy")
EXAMPLES = Path(gnpy.__file__).parent / "example-data"


@pytest.mark.parametrize(
    ("network", "library"),
    [
        ("Sweden_OpenROADMv5_example_network.json", "eqpt_config_openroadm_ver5.json"),
        ("Sweden_OpenROADMv4_example_network.json", "eqpt_config_openroadm_ver4.json"),
        ("CORONET_CONUS_Topology.json", "eqpt_config.json"),
        ("meshTopologyExampleV2.json", "eqpt_config.json"),
    ],
)
def test_a_route_is_within_the_added_margin_of_gnpys_figure(network, library):
    from gnpy.core.elements import Roadm, Transceiver

    scenario = load_scenario(EXAMPLES / network, equipment=EXAMPLES / library, load=0)
    topology, theirs = scenario.topology, design(EXAMPLES / library, EXAMPLES / network)
    roadms = {element.uid: element for element in theirs.network if isinstance(element, Roadm)}

    def transceiver(node):
        neighbours = theirs.network.successors(roadms[topology.nodes[node].id])
        return next(element for element in neighbours if isinstance(element, Transceiver))

    def end_to_end(path):
        return theirs.receiver(path).snr_01nm.min()

    differences = []
    pairs = list(permutations(range(len(topology.nodes)), 2))
    for src, dst in random.Random(0).sample(pairs, min(len(pairs), 60)):
        there = nx.shortest_path(theirs.network, transceiver(src), transceiver(dst), "weight")
        stops = [element for element in there if isinstance(element, Roadm)]
        back = [there[-1], stops[-1]]
        for here, onward in pairwise(reversed(stops)):
            line = theirs.network.subgraph(
                set(theirs.network) - {*roadms.values()} | {here, onward}
            )
            back += nx.shortest_path(line, here, onward)[1:]
        worse = min(end_to_end(there), end_to_end([*back, there[0]]))

        links = [topology.links[topology.link(a.uid, b.uid)] for a, b in pairwise(stops)]
        terms = np.array([scenario.add_drop_gsnr_db, *(link.gsnr_db for link in links)])
        differences.append(-10 * np.log10((10 ** (-terms / 10)).sum()) - worse)

    print(f"{network}: {min(differences):+.2f} to {max(differences):+.2f} dB")
    assert max(map(abs, differences)) <= 0.4
    assert scenario.margin_db == theirs.library["SI"]["default"].sys_margins + 0.4


def test_a_workbook_gives_what_its_json_does():
    def gsnrs(name):
        library = EXAMPLES / "eqpt_config.json"
        topology = load_scenario(EXAMPLES / name, equipment=library, load=0).topology
        ends = [frozenset(topology.labels[n] for n in (e.a, e.b)) for e in topology.links]
        return dict(zip(ends, (link.gsnr_db for link in topology.links), strict=True))

    expected = gsnrs("meshTopologyExampleV2.json")
    assert gsnrs("meshTopologyExampleV2.xls") == pytest.approx(expected, abs=0.01)


def test_the_users_own_keys_stand():
    network, library = EXAMPLES / "edfa_example_network.json", EXAMPLES / "eqpt_config.json"
    scenario = load_scenario(network, equipment=library, load=0, margin_db=1)
    mode = scenario.transceivers[-2]
    assert (mode.name, mode.gbps, mode.ghz, mode.gsnr_db) == ("Voyager mode 2", 400, 75, 21)
    assert (scenario.margin_db, scenario.guard_slots) == (1, 0)


@pytest.mark.parametrize(
    ("network", "library", "cause"),
    [
        ("raman_edfa_example_network.json", "eqpt_config.json", "Raman"),
        ("Sweden_OpenROADMv5_example_network.json", "sim_params.json", "sim_params.json"),
    ],
)
def test_what_gnpy_cannot_design(network, library, cause):
    with pytest.raises(InputError, match=cause):
        load_scenario(EXAMPLES / network, equipment=EXAMPLES / library, load=0)
