"""What a caller passes to the library works as meant, or raises InputError."""

import numpy as np
import pytest

import xrlcore as xrl
from xrlcore.diagnosis.decisions import decision_table, search
from xrlcore.diagnosis.forks import fork
from xrlcore.diagnosis.hotspots import rank_links
from xrlcore.errors import whole_number
from xrlcore.sim.replay import Replay
from xrlcore.sim.traffic import PoissonTraffic

RUN = xrl.Run("deeprmsa", "ksp-ff")


@pytest.mark.parametrize("value", [3, 3.0, np.int8(3), np.float32(3)])
def test_a_whole_number_may_be_of_any_numeric_type(value):
    assert repr(whole_number("n", value, 3, 3)) == "3"


@pytest.mark.parametrize("value", [1.7, -1, 10, True, "3", None, np.nan, np.inf, np.ones(2)])
def test_anything_else_is_refused_by_name(value):
    with pytest.raises(xrl.InputError, match="'n': it should be a whole number, 0 to 9"):
        whole_number("n", value, 0, 9)


def test_floats_name_the_same_traffic_and_the_same_requests():
    policy = RUN.open_policy()
    assert (
        xrl.evaluate(policy, 1e3, 1.0, threads=2.0).summary()
        == xrl.evaluate(policy, 1000, 1).summary()
    )
    cut = xrl.Intervention("cut", 40.0, [1, 2])
    run = xrl.Run("deeprmsa", "ksp-ff", 1.0, ["load=300"], interventions=[cut])
    assert run.command("why").endswith("--seed 1 --do cut:40:1:2")
    assert xrl.Diagnosis(run, 4e1).moment.before.down == {0}


@pytest.mark.parametrize(
    ("call", "says"),
    [
        (lambda: xrl.evaluate(RUN.open_policy(), threads=0), "'threads'"),
        (lambda: xrl.evaluate(RUN.open_policy(), seed=1.5), "'seed'"),
        (lambda: xrl.evaluate("ksp-ff"), "'policy'"),
        (lambda: xrl.Heuristic("ksp_ff", RUN.open_scenario()), "Did you mean 'ksp-ff'"),
        (lambda: xrl.Heuristic("ksp-ff", "operator"), "load_scenario"),
        (lambda: xrl.FunctionPolicy("mine", RUN.open_scenario(), 3), "should be a function"),
        (lambda: xrl.Intervention("boom", 3), "Unknown intervention"),
        (lambda: xrl.Intervention("cut", 3, ("1",)), "takes 2 nodes"),
        (lambda: xrl.Intervention("cut", 3, "12"), "takes 2 nodes"),
        (lambda: xrl.Intervention("release", 3, placed_by=0.5), "'placed_by'"),
        (lambda: xrl.Run(overrides="load=3"), "'overrides'"),
        (lambda: xrl.Diagnosis("operator", 3), "should be a Run"),
        (lambda: xrl.explanations("operator"), "should be a Run"),
        (lambda: xrl.assess(RUN.open_policy()), "should be a Run"),
        (lambda: xrl.plan("operator"), "should be a Run"),
        (lambda: xrl.study_results(3), "name or folder"),
        (lambda: xrl.StudySettings(seeds=True), "'seeds'"),
        (lambda: xrl.StudySettings(variants=[["masked"]]), "Unknown variant"),
        (lambda: xrl.run_study("deeprmsa", "unused", {"seeds": 2}), "'settings'"),
        (lambda: xrl.run_study("deeprmsa", "unused", workers=0), "'workers'"),
        (lambda: RUN.replay().moment(2.5), "'request'"),
        (lambda: fork(RUN.replay(), RUN.replay().moment(3), futures=0), "'futures'"),
        (lambda: rank_links(RUN.replay(), links=[99]), "'links'"),
        (lambda: search(decision_table(RUN.replay(), 0, 9), causes=["contguity"]), "'contiguity'"),
    ],
)
def test_a_bad_value_is_named(call, says):
    with pytest.raises(xrl.InputError, match=says):
        call()


@pytest.mark.parametrize("other", ["polska", "germany50"])
def test_traffic_of_another_network_is_refused(other):
    traffic = PoissonTraffic(xrl.load_scenario("deeprmsa", topology=other))
    with pytest.raises(xrl.InputError, match="one scenario"):
        xrl.evaluate(RUN.open_policy(), 100, traffic=traffic)
    with pytest.raises(xrl.InputError, match="one scenario"):
        Replay(RUN.open_policy(), traffic)


def test_one_traffic_object_gives_every_policy_the_same_requests():
    traffic = RUN.traffic()
    first, second = (xrl.evaluate(RUN.open_policy(), 500, traffic=traffic) for _ in range(2))
    assert first.summary() == second.summary()


def test_a_study_may_go_by_name():
    assert xrl.study_results("deeprmsa") == xrl.study_results(xrl.Study("deeprmsa"))
