import sys

import networkx as nx
import numpy as np
import pytest

from xrlcore.errors import InputError
from xrlcore.network.builtin import DEEPRMSA_DEMANDS
from xrlcore.sim.presets import load_scenario, parse_overrides
from xrlcore.sim.traffic import PoissonTraffic, pair_weights


@pytest.fixture
def triangle():
    graph = nx.Graph()
    graph.add_edges_from([("A", "B"), ("B", "C"), ("A", "C")], km=400)
    return lambda **keys: load_scenario("deeprmsa", topology=graph, **keys)


@pytest.fixture
def folder(xrl, tmp_path):
    assert xrl("templates", tmp_path)[0] == 0
    return tmp_path


def test_the_templates_work_together_from_any_folder(folder, xrl_json):
    scenario = load_scenario(folder / "scenario.toml", load=100)
    assert scenario.topology.labels[3] == "Zürich"
    assert (0, 1, 8.0) in scenario.traffic
    assert scenario.modulations == load_scenario("operator").modulations
    others = {key: folder / f"{key}.csv" for key in ("topology", "routes")}
    listed = load_scenario(scenario, traffic=folder / "demands.csv", **others)
    assert [route.nodes for route in listed.network().candidates(0, 1)] == [(0, 1), (0, 2, 1)]
    arguments = "--set", "load=1", "--policy", "ksp-ff", "--trace", folder / "trace.csv"
    assert xrl_json("simulate", folder / "scenario.toml", *arguments)["requests"] == 3


def test_a_policy_from_the_working_folder(tmp_path, monkeypatch, xrl_json):
    (tmp_path / "own_rules.py").write_text("def never(rows, masks): return [5] * len(rows)")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [*sys.path])
    arguments = "--policy", "own_rules:never", "--set", "load=1", "--requests", 50
    assert xrl_json("simulate", "operator", *arguments)["blocking"] == 1


def test_templates_overwrite_nothing(folder, xrl):
    (folder / "topology.csv").write_text("mine")
    assert xrl("templates", folder)[0] == 2
    assert (folder / "topology.csv").read_text() == "mine"


@pytest.mark.parametrize(
    ("value", "mix"),
    [
        ("100/200", ((100, 1), (200, 1))),
        ("100G, 400 Gb/s", ((100, 1), (400, 1))),
        ("12,5:3/400:1", ((12.5, 3), (400, 1))),
        ("25..27", ((25, 1), (26, 1), (27, 1))),
        (400, ((400, 1),)),
        ([100, 800], ((100, 1), (800, 1))),
        ([[100, 0.7], [800, 0.3]], ((100, 0.7), (800, 0.3))),
        ({"100": 3, "200": 0, "400": 1}, ((100, 3), (400, 1))),
    ],
)
def test_bit_rate_spellings(value, mix):
    assert load_scenario(bit_rates=value).bit_rates == mix


def test_a_request_may_need_more_than_64_slots():
    network = load_scenario(bit_rates=800).network()
    assert network.candidates(0, 13)[0].slots_needed(800) == 65


def test_inline_traffic_modulations_and_routes(triangle):
    by_matrix = triangle(traffic=np.array([[9, 1, 0], [0, 0, 3], [0, 0, 0]]))
    assert by_matrix.traffic == triangle(traffic=[["A", "B", 1], ["b", "c", 3]]).traffic
    assert pair_weights(by_matrix)[1, 2] == 0.75

    scenario = triangle(
        modulations=[["dense", 6, 500], {"name": "far", "bits": 2, "reach_km": float("inf")}],
        routes=["A|C|B", ["A", "B"], "B-C", "C>A"],
        guard_slots=0,
    )
    routes = scenario.network().candidates(1, 0)
    assert [(r.nodes, r.slots_needed(150)) for r in routes] == [((1, 2, 0), 6), ((1, 0), 2)]
    assert load_scenario(scenario, max_km=500).network().candidates(0, 1)[0].modes == ()


@pytest.mark.parametrize(
    ("routes", "cause"),
    [
        (["A|B", "B|C"], "no route between 'A' and 'C'"),
        (["A|B", "B|C|A"], "opposite direction"),
        (["A|B|A"], "none twice"),
        (["A|D"], "Unknown node 'D'"),
        (7, "'routes'"),
    ],
)
def test_bad_routes(triangle, routes, cause):
    with pytest.raises(InputError, match=cause):
        triangle(routes=routes)


def test_traffic_does_not_pass_to_another_topology():
    ring = nx.cycle_graph(14)  # as many nodes as NSFNET
    for source in ("operator", load_scenario("operator")):
        with pytest.raises(InputError, match="traffic=uniform"):
            load_scenario(source, topology=ring, default_km=100)
        assert load_scenario(source, topology="polska", traffic="demands").traffic[0] == (0, 1, 195)
    relengthened = load_scenario().topology.graph()
    relengthened.edges[0, 1]["km"] = 1
    assert load_scenario("operator", topology=relengthened).traffic == DEEPRMSA_DEMANDS


def test_traffic_runs_only_within_connected_parts():
    scenario = load_scenario("deeprmsa", topology=nx.Graph([(1, 2), (3, 4)]), default_km=5)
    assert np.argwhere(pair_weights(scenario)).tolist() == [[0, 1], [1, 0], [2, 3], [3, 2]]


@pytest.mark.parametrize(
    ("pair", "cause"),
    [
        ("defualt_km=3", "Did you mean 'default_km'"),
        ("topology=germny50", "Did you mean 'germany50'"),
        ("topology=sndlib/india35", "not offered"),
        ("topology=gone.csv", "gone.csv"),
        ("topology=7", "'topology'"),
        (f"topology={'x' * 5000}", "Unknown topology"),
        ("traffic=unifrom", "Did you mean 'uniform'"),
        ("traffic=demands", "lists none"),
        ("traffic=[[0, 1], [1, 0]]", "14 rows"),
        ("traffic=[]", "no demand"),
        ("traffic=true", "'traffic'"),
        ('modulations=[{name="x", bits=2, reach=5}]', "Did you mean 'reach_km'"),
        ('modulations=[["x", 0, 5]]', "modulations.0.bits"),
        ("load=0%", "'load'"),
        ("load=x%", "'load'"),
        ("slots=1000000000", "'slots'"),
        ("guard_slots=-1", "'guard_slots'"),
        ("bit_rates=1..999999999", "limit"),
        ("bit_rates=1e9", "bit_rates"),
        *(
            (f"{key}={value}", f"'{key}'")
            for key in ("default_km", "bit_rates", "max_km", "load")
            for value in ("0", "-1", "nan", "inf", "true", "soon", "[]", "9" * 400)
            if (key, value) != ("load", "0")  # that is a scenario without traffic
        ),
    ],
    ids=lambda text: text[:30],
)
def test_bad_values_are_named(pair, cause):
    with pytest.raises(InputError, match=cause):
        load_scenario("operator", **parse_overrides([pair]))


@pytest.mark.parametrize(("bits", "bit_rate"), [(2.3, 115), (4.1, 205), (4.6, 230)])
def test_a_rate_that_fills_its_slots_exactly_takes_no_more(triangle, bits, bit_rate):
    network = triangle(modulations=[["shaped", bits]], guard_slots=0).network()
    assert network.route(0).slots_needed(bit_rate) == 4
    assert network.widths(np.arange(2), [bit_rate]).tolist() == [[4], [4]]


def test_a_what_if_does_not_move_a_load_that_is_given_as_blocking(triangle):
    usual = triangle(load="20%", slots=10)
    for change in ({"fibres": [["A", "B", 2]]}, {"surge": "A"}):
        changed = triangle(load="20%", slots=10, **change)
        assert changed.load == usual.load
        assert changed.fingerprint != usual.fingerprint


def test_a_surge_doubles_one_node_s_requests_and_no_others(triangle):
    def rates(scenario):
        requests = PoissonTraffic(scenario).take(200_000)[0]
        pairs = np.bincount(requests["src"] + requests["dst"])[1:]  # A-B, A-C and B-C
        return pairs / requests["arrival"][-1]

    np.testing.assert_allclose(rates(triangle(surge="A")) / rates(triangle()), [2, 2, 1], rtol=0.02)
    with pytest.raises(InputError, match="Unknown node"):
        triangle(surge="Z")
