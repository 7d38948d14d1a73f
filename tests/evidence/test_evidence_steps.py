"""The steps behind the evidence, on policies whose true behaviour is known."""

import numpy as np
import pytest
from scipy.optimize import brentq
from scipy.stats import poisson

from support.networks import random_agent, topology_of
from xrlcore.attribution.dataset import collect_decisions, sample_decisions
from xrlcore.errors import InputError
from xrlcore.pipeline.evidence.blocking import carried_load
from xrlcore.pipeline.evidence.rule_texts import conditions
from xrlcore.pipeline.methods import CHECKPOINT_FOREST
from xrlcore.pipeline.steps.checks import against_direct, deletion_curve
from xrlcore.pipeline.steps.loads import load_curve
from xrlcore.pipeline.steps.maturity import study_checkpoint
from xrlcore.pipeline.steps.rules import covered, fit_rules
from xrlcore.pipeline.steps.score import score_of
from xrlcore.policies.heuristics import Heuristic
from xrlcore.policies.neural import AgentSettings, NeuralPolicy
from xrlcore.policies.rules import RulePolicy
from xrlcore.progress import silent
from xrlcore.sim.features import FeatureTable
from xrlcore.sim.presets import load_scenario
from xrlcore.sim.scenario import Scenario

COLUMNS = FeatureTable(3)
SCENARIO = load_scenario("deeprmsa", slots=40, load=40, k=3)
FREE = COLUMNS.names.index("free_sl_path_0")


def ksp_ff(scenario):
    return Heuristic("ksp-ff", scenario)


def by_free_slots(crowded):
    """Looks at one feature: takes `crowded` when route 1 has at most 20 free slots."""
    return RulePolicy("known", SCENARIO, [{"when": [[FREE, None, 20.5]], "action": crowded}])


def one_link(load, slots=40):
    """Each request takes two slots."""
    link = topology_of((0, 1, 100))
    return Scenario(topology=link, slots=slots, load=load, k=1, bit_rates=((50, 1),))


@pytest.mark.parametrize("load", [0.5, 12, 300])
def test_the_carried_load_is_erlang_b_s_wherever_the_scenario_starts(load):
    exact = brentq(lambda a: poisson.pmf(20, a) / poisson.cdf(20, a) - 0.01, 1, 40)
    curve = load_curve(ksp_ff(one_link(load)), streams=8, requests=10_000)
    carried = carried_load([curve])
    assert carried.low <= exact <= carried.high
    assert carried.high / carried.low < 1.08
    assert load in [rung.load for rung in curve]


def test_a_network_that_blocks_everything_has_no_carried_load():
    assert carried_load([load_curve(ksp_ff(one_link(5, slots=1)), 3, 100)]) is None


def test_policies_meet_the_same_traffic_on_a_rung():
    curves = [
        load_curve(policy, 3, 1_000)
        for policy in (ksp_ff(SCENARIO), RulePolicy("none", SCENARIO, []))
    ]
    assert curves[0] == curves[1]  # no rules are KSP-FF


def test_rules_recover_a_policy_that_is_one_rule():
    policy = by_free_slots(crowded=3)
    rules = fit_rules(collect_decisions(policy, 6_000), leaves=2)
    assert [(conditions(rule, SCENARIO, COLUMNS), rule["action"]) for rule in rules] == [
        ("Route 1: free slots at most 20", 3),
        ("Route 1: free slots at least 21", 0),
    ]
    assert score_of(RulePolicy("found", SCENARIO, rules), 5_000) == score_of(policy, 5_000)


def test_exactly_one_rule_holds_and_the_kernel_follows_it():
    rules = fit_rules(collect_decisions(random_agent(SCENARIO), 3_000), leaves=16)
    assert len(rules) > 3
    rows = collect_decisions(RulePolicy("found", SCENARIO, rules), 1_500)
    holding = np.array([covered(rule, rows.features) for rule in rules])
    assert (holding.sum(axis=0) == 1).all()
    wanted = np.array([rule["action"] for rule in rules])[holding.argmax(axis=0)]
    masks = COLUMNS.masks(rows.features)
    expected = np.where(masks[np.arange(len(rows)), wanted], wanted, masks.argmax(axis=1))
    np.testing.assert_array_equal(rows.action, expected)
    np.testing.assert_array_equal(rows.probabilities.argmax(axis=1), expected)


@pytest.mark.parametrize("rule", [{"when": [[18, 0, 1]], "action": 0}, {"when": [], "action": -1}])
def test_a_rule_out_of_range_never_reaches_the_kernel(rule):
    with pytest.raises(InputError, match="'k' = 3 lacks"):
        RulePolicy("bad", SCENARIO, [rule])


@pytest.mark.parametrize(
    ("condition", "text"),
    [
        ([3, None, -0.5], "Route 1 is full"),
        ([8, -0.5, None], "Route 2 has room"),
        ([3, None, 9.5], "Route 1: first slot that fits at most 9 (or it is full)"),
        ([3, -0.5, 9.5], "Route 1: first slot that fits 0 to 9"),
        ([1, None, 1.5], "Source is one of Seattle, Palo Alto"),
        ([2, 0.5, None], "Destination is not Seattle"),
        ([0, 37.5, None], "Bit rate over 37.5 Gb/s"),
    ],
)
def test_a_condition_reads_as_it_acts(condition, text):
    assert conditions({"when": [condition]}, SCENARIO, COLUMNS) == text


def test_the_checks_pass_a_true_explanation_and_fail_a_false_one():
    policy = by_free_slots(crowded=3)
    rows = collect_decisions(policy, 3_000)[::10]
    true, false = (np.tile(np.eye(18)[feature], (len(rows), 1)) for feature in (FREE, 0))
    good = deletion_curve(policy, rows.features, true, "action")
    assert good.gain[1] > 0
    assert good.top[1] > 5 * good.random[1]
    assert good.top[0] == 0
    assert good.top[-1] == good.random[-1] == good.bottom[-1]
    assert deletion_curve(policy, rows.features, false, "action").gain[1] < 0

    rejections = rows[rows.action == 3][:5]
    direct = [
        against_direct(policy, rejections, pushes[:5], rows.features[::20], silent)
        for pushes in (true, false)
    ]
    assert np.argmax(direct[0].policy) == FREE
    assert direct[0].same_top == 1 > direct[1].same_top


def test_a_checkpoint_s_reasons_for_rejecting_are_found_or_said_to_be_absent():
    reject = study_checkpoint(by_free_slots(crowded=3), 3_000, 60, CHECKPOINT_FOREST).reject
    assert not reject.drawn
    assert reject.follows > 0.9
    assert reject.spare > 0.5
    assert np.argmax(reject.importance) == FREE
    assert reject.low[FREE] > 0 > reject.high[FREE]
    assert (
        study_checkpoint(ksp_ff(SCENARIO.replace(load=1)), 1_000, 20, CHECKPOINT_FOREST).reject
        is None
    )


def test_a_rare_reject_action_is_still_explained():
    """One request in 500 is rejected by a draw, mostly when route 1 is crowded."""
    weights, biases = np.zeros((len(COLUMNS), 4)), np.array([0, 0, 0, -3.5])
    weights[FREE, 3] = -0.08
    settings = AgentSettings(activation="relu", coding="raw", masked=False, sampled=True)
    policy = NeuralPolicy("seldom", SCENARIO, [(weights, biases)], settings)
    reject = study_checkpoint(policy, 3_000, 100, CHECKPOINT_FOREST).reject
    assert reject.share * 3_000 < 15
    assert not reject.drawn
    assert reject.low[FREE] > reject.high[FREE]

    decisions = collect_decisions(policy, 15_000)
    picked, weights = sample_decisions(decisions, 800)
    assert (decisions.action[picked] == 3).sum() == (decisions.action == 3).sum() > 0
    assert (len(picked), weights.sum()) == (800, pytest.approx(15_000))
