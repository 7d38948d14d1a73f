from functools import partial

import networkx as nx
import pytest
from scipy.stats import poisson

from xrlcore.errors import InputError
from xrlcore.policies.heuristics import Heuristic
from xrlcore.sim.evaluate import evaluate
from xrlcore.sim.load_search import Yardstick, find_load
from xrlcore.sim.presets import load_scenario

KSP_FF = partial(Heuristic, "ksp-ff")


@pytest.mark.parametrize("target", [0.01, 0.4])
def test_the_load_of_one_link_follows_erlang_b(target):
    keys = {"default_km": 1, "traffic": None, "slots": 20, "bit_rates": 10, "guard_slots": 0}
    load = find_load(KSP_FF, load_scenario(topology=nx.path_graph(2), **keys), target).load
    assert poisson.pmf(20, load) / poisson.cdf(20, load) == pytest.approx(target, rel=0.1)


def test_the_yardstick_is_ksp_ff():
    scenario = load_scenario("deeprmsa")
    ours, theirs = (evaluate(make(scenario), 20_000) for make in (Yardstick, KSP_FF))
    assert ours.summary() == theirs.summary()


def test_a_topology_file_is_a_scenario_at_one_percent(tmp_path, xrl_json, caplog):
    path = tmp_path / "ring.csv"
    path.write_text("from,to,km\nA,B,100\nB,C,700\nC,A,300\n")
    result = xrl_json("simulate", path, "--policy", "ksp-ff", "--seed", 3)
    assert result["blocking"] == pytest.approx(0.01, rel=0.25)
    assert f"{result['load']:g} Erlang" in caplog.text
    assert xrl_json("find-load", path, "--blocking", "1 %")["load"] == result["load"]


def test_blocking_that_no_load_gives():
    with pytest.raises(InputError, match="even an idle network"):
        find_load(KSP_FF, load_scenario(max_km=1000), 0.01, requests=2000)
    with pytest.raises(InputError, match="'blocking'"):
        find_load(KSP_FF, load_scenario(), 5)
