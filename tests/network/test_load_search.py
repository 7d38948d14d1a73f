from functools import partial

import networkx as nx
import pytest
from scipy.stats import poisson

from xrlcore.errors import InputError
from xrlcore.pipeline.own_data.preview import preview
from xrlcore.policies.heuristics import Heuristic
from xrlcore.sim.evaluate import evaluate
from xrlcore.sim.load_search import find_load
from xrlcore.sim.presets import load_scenario

KSP_FF = partial(Heuristic, "ksp-ff")


@pytest.mark.parametrize("target", [0.01, 0.4])
def test_the_load_of_one_link_follows_erlang_b(target):
    keys = {"default_km": 1, "traffic": None, "slots": 20, "bit_rates": 10, "guard_slots": 0}
    load = find_load(KSP_FF, load_scenario(topology=nx.path_graph(2), **keys), target).load
    assert poisson.pmf(20, load) / poisson.cdf(20, load) == pytest.approx(target, rel=0.1)


def test_a_topology_is_a_scenario_at_one_percent_for_its_best_heuristic(tmp_path, xrl_json, caplog):
    path = tmp_path / "ring.csv"
    path.write_text("from,to,km\nA,B,100\nB,C,100\nC,D,100\nD,A,350\n")
    scenario = load_scenario(path)
    names = "ksp-ff", "ff-ksp", "least-spectrum", "ksp-ff-hops"
    blocking = [evaluate(Heuristic(name, scenario), seed=3).blocking for name in names]
    assert min(blocking) == pytest.approx(0.01, rel=0.25)
    assert f"{scenario.load:g} Erlang" in caplog.text
    found = xrl_json("find-load", path, "--blocking", "1 %")["load"]
    assert load_scenario(path, load="1%").load == found < 0.95 * scenario.load


def test_the_dashboard_finds_the_load_that_the_command_line_does():
    scenario = load_scenario("nobel-us", slots=40, load="best 5%")
    found = preview(scenario.topology, {"slots": 40, "blocking": 0.05})
    assert found.scenario.load == scenario.load
    assert found.heuristic != "ksp-ff"
    assert evaluate(KSP_FF(scenario)).blocking > found.evaluation.interval.high


def test_blocking_that_no_load_gives():
    with pytest.raises(InputError, match="even an idle network"):
        find_load(KSP_FF, load_scenario(max_km=1000), 0.01, requests=2000)
    with pytest.raises(InputError, match="'blocking'"):
        find_load(KSP_FF, load_scenario(), 5)
