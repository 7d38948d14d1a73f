"""Plans, against exhaustive search on small networks."""

from itertools import product

import numpy as np
import pytest

from support.networks import topology_of
from xrlcore import Heuristic, InputError, Run, evaluate, plan
from xrlcore.assessment.assessment import Rivals
from xrlcore.assessment.budget import Budget
from xrlcore.assessment.stored import runner_of
from xrlcore.assessment.trials import Tally
from xrlcore.assessment.upgrades import plan as planning
from xrlcore.assessment.upgrades.text import alternatives_sentence, plan_sentence
from xrlcore.sim.scenario import Scenario


@pytest.fixture(autouse=True)
def brief(monkeypatch):
    monkeypatch.setattr("xrlcore.assessment.assessment.USUAL_TRAFFIC", Budget(1, 20_000))


def network(*links, **changes):
    one_slot_each = {"slots": 4, "k": 2, "guard_slots": 0, "bit_rates": ((10, 1),)}
    return Scenario(topology=topology_of(*links), **one_slot_each | changes)


@pytest.mark.parametrize("seed", range(3))
def test_no_cheaper_set_of_fibres_reaches_the_target(seed):
    rng = np.random.default_rng(seed)
    ends = (0, 1), (1, 2), (2, 3), (3, 0), (0, 2)
    scenario = network(*((*pair, int(rng.integers(50, 300))) for pair in ends), load=16)
    target, km = 0.08, [link.km for link in scenario.topology.links]
    found = plan(Run(scenario, "ksp-ff"), target)

    def blocking(extra):
        topology = scenario.topology.with_fibres({at: 1 + more for at, more in enumerate(extra)})
        return evaluate(
            Heuristic("ksp-ff", scenario.replace(topology=topology)), 20_000, 9
        ).blocking

    links = [upgrade.link for upgrade in found.upgrades]
    assert found.reached
    assert blocking(np.bincount(links, minlength=5).tolist()) < 1.1 * target
    cost = sum(upgrade.cost for upgrade in found.upgrades)
    cheaper = [extra for extra in product(range(4), repeat=5) if np.dot(extra, km) < cost]
    assert min(map(blocking, cheaper)) > 0.9 * target


def test_links_that_pay_only_together_are_bought_together():
    line = network((0, 1, 90), (1, 2, 80), (2, 3, 70), (3, 4, 1), load=4, traffic=((0, 3, 1),))
    found = plan(Run(line, "sp-ff"), 0.05)
    assert found.condition.upgrades == (0, 1, 2)
    first, second, third = (upgrade.tally.blocking for upgrade in found.upgrades)
    assert found.before.blocking == first == second > 0.3 > 0.05 > third


@pytest.mark.parametrize("name", ["ksp-ff-hops", "mscl"])
def test_a_policy_given_as_an_object_gets_the_plan_of_its_name(name):
    triangle = network((0, 1, 300), (1, 2, 80), (2, 0, 70), k=1, load=9)
    named = Run(triangle, name)
    by_name, by_object = plan(named, "5%"), plan(Run(policy=named.open_policy()), 0.05)
    assert by_name.upgrades
    assert by_object.upgrades == by_name.upgrades


def test_a_table_of_costs_decides_and_its_set_applies_the_plan(tmp_path, xrl_json):
    (tmp_path / "net.csv").write_text("source,target,km\nA,B,10\nB,C,20\nC,A,20\n")
    (tmp_path / "costs.csv").write_text("From;To;Cost (EUR)\nA;B;900\nC;B;100,5\nA;C;200\n")
    keys = "slots=4", "load=4", "guard_slots=0", "bit_rates=10", 'traffic=[["A","B",1]]'
    options = tmp_path / "net.csv", "--policy", "ksp-ff", *(f"--set={key}" for key in keys)
    by_km = xrl_json("plan", *options, "--target", "2%")
    assert [upgrade["link"] for upgrade in by_km["upgrades"]] == [["A", "B"]]
    by_table = xrl_json("plan", *options, "--target", "2%", "--costs", tmp_path / "costs.csv")
    assert sorted(upgrade["cost"] for upgrade in by_table["upgrades"]) == [100.5, 200]
    assert xrl_json("simulate", *options, "--set", by_table["set"])["blocking"] < 0.002


def test_it_says_when_nothing_is_needed_and_when_nothing_helps():
    assert "Buy nothing" in plan_sentence(plan(Run(network((0, 1, 9), load=0.5), "ksp-ff"), 0.05))
    beyond_reach = network((0, 1, 9), (1, 2, 900), load=1, max_km=100)
    found = plan(Run(beyond_reach, "ksp-ff"), 0.05)
    assert (found.reached, found.upgrades) == (False, [])
    assert "out of reach" in plan_sentence(found)


def test_another_policy_may_reach_the_target_for_nothing():
    ring = network((0, 1, 9), (1, 2, 9), (2, 0, 9), load=4, traffic=((0, 1, 1),))
    found = plan(Run(ring, "sp-ff"), 0.05)
    assert found.condition.upgrades == (0,)
    free = planning.meeting_target(planning.free_alternatives(found.runner, "sp-ff"), 0.05)
    assert "ksp-ff" in free


@pytest.mark.parametrize(
    ("rows", "says"),
    [
        ([["n0", "n2", 1]], "No link joins"),
        ([["n0", "n1", -1]], "should be 0 to"),
        ([["n0", "n1", 1], ["n1", "n0", 2]], "different costs"),
    ],
)
def test_bad_costs_are_named(rows, says):
    with pytest.raises(InputError, match=says):
        plan(Run(network((0, 1, 9), (1, 2, 9), load=1), "ksp-ff"), costs=rows)


def test_a_plan_is_told_when_every_other_policy_is_too_slow_to_try(monkeypatch):
    monkeypatch.setattr("xrlcore.assessment.assessment.SLOWEST_RIVAL_SECONDS", 0)
    runner = runner_of(Run(network((0, 1, 10), load=1), "ksp-ff"))
    rivals = planning.free_alternatives(runner, "ksp-ff")
    assert alternatives_sentence(rivals, 0.01, network((0, 1, 9), load=1)).startswith(
        "No other policy was tried"
    )


def test_a_heuristic_that_leaves_the_listed_routes_is_recommended_as_such():
    rivals = Rivals({"ksp-ff-hops": Tally(offered=[10_000] * 2, lost=[0, 1])}, [])
    shortest = network((0, 1, 9), load=1)
    assert "listed" not in alternatives_sentence(rivals, 0.01, shortest)
    listed = shortest.replace(routes=((0, 1),))
    assert alternatives_sentence(rivals, 0.01, listed).endswith("not those that you listed.")
