"""The simulator against Optical RL-Gym's measurements, independent simulators, and theory."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from support.networks import topology_of
from xrlcore.policies.heuristics import Heuristic
from xrlcore.sim.evaluate import evaluate
from xrlcore.sim.presets import load_scenario
from xrlcore.sim.scenario import Scenario

DATA = Path(__file__).parents[1] / "data"


@pytest.mark.parametrize(("slots", "policy"), [(320, "ksp-ff"), (100, "sp-ff")])
def test_every_decision_and_feature_matches_optical_rl_gym(xrl_json, tmp_path, slots, policy):
    name, log = f"nsfnet-{slots}-{policy}", tmp_path / "log.csv"
    trace = DATA / f"{name}.trace.csv"
    options = "--set", f"slots={slots}", "--policy", policy, "--trace", trace, "--log", log
    figures = xrl_json("simulate", "paper", *options)
    expected = pd.read_csv(DATA / f"{name}.expected.csv")
    # The reference gives mean block sizes to three decimals.
    np.testing.assert_allclose(pd.read_csv(log)[expected.columns], expected, rtol=0, atol=6e-4)
    assert figures["requests"] == len(expected)
    assert figures["blocking"] == pytest.approx(1 - expected["accepted"].mean())


def test_route_table_matches_in_both_directions():
    network = load_scenario("paper").network()
    for row in pd.read_csv(DATA / "nsfnet-routes.csv").itertuples():
        route = network.candidates(row.src - 1, row.dst - 1)[row.route]
        assert "-".join(str(node + 1) for node in route.nodes) == row.nodes
        assert (route.km, route.modes[0].name) == (row.km, row.modulation)
        assert network.candidates(row.dst - 1, row.src - 1)[row.route].nodes == route.nodes[::-1]


@pytest.mark.parametrize(
    ("name", "changes", "blocking"),
    [
        ("operator", {}, 0.038),
        ("paper", {}, 0.379),
        ("deeprmsa", {}, 0.050),
        ("deeprmsa", {"route_order": "hops"}, 0.032),
        ("deeprmsa-cost239", {}, 0.069),
    ],
)
def test_ksp_ff_blocks_as_in_independent_simulators(name, changes, blocking):
    result = evaluate(Heuristic("ksp-ff", load_scenario(name, **changes)), 2_000_000)
    assert result.blocking == pytest.approx(blocking, abs=0.0015)


@pytest.mark.parametrize(("channels", "load"), [(10, 7), (32, 30), (33, 40)])
@pytest.mark.parametrize("truncated", [False, True])
def test_one_link_with_equal_requests_follows_erlang_b(channels, load, truncated):
    scenario = Scenario(
        topology=topology_of((0, 1, 100)),
        slots=2 * channels,
        load=load,
        bit_rates=[(50, 1)],
        truncate_holding=truncated,
    )
    erlang_b = 1.0
    for servers in range(1, channels + 1):
        erlang_b = scenario.real_load * erlang_b / (servers + scenario.real_load * erlang_b)
    result = evaluate(Heuristic("ksp-ff", scenario), 1_000_000)
    assert result.blocking == pytest.approx(erlang_b, abs=0.002)
