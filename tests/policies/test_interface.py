"""Heuristics, networks and functions say the same in the loop as on rows of features."""

import numpy as np
import pytest

from support.networks import random_agent, topology_of
from xrlcore.errors import InputError
from xrlcore.policies.function import FunctionPolicy
from xrlcore.policies.heuristics import Heuristic
from xrlcore.policies.neural import AgentSettings, NeuralPolicy
from xrlcore.sim.features import FeatureTable
from xrlcore.sim.presets import load_scenario
from xrlcore.sim.records import NO_ROOM
from xrlcore.sim.scenario import Scenario
from xrlcore.sim.simulator import Simulator
from xrlcore.sim.traffic import PoissonTraffic

COLUMNS = FeatureTable(5)
SCENARIO = load_scenario("deeprmsa")


def log_of(policy, count=3000):
    requests = PoissonTraffic(policy.scenario).take(count)
    return Simulator.for_policy(policy).run(policy, requests, features=True).select(0)


@pytest.mark.parametrize(
    "policy",
    [
        *(Heuristic(name, SCENARIO) for name in ("sp-ff", "ksp-ff", "ff-ksp", "least-spectrum")),
        random_agent(SCENARIO),
        random_agent(SCENARIO, masked=False, activation="tanh"),
    ],
    ids=lambda policy: policy.name,
)
def test_the_loop_and_the_rows_agree(policy):
    log = log_of(policy)
    actions = policy.actions(log.features, COLUMNS.masks(log.features))
    np.testing.assert_array_equal(actions, log.decisions["action"])
    stepped = log_of(FunctionPolicy("mine", SCENARIO, policy.probabilities), 600)
    np.testing.assert_array_equal(stepped.decisions, log.decisions[:600])


@pytest.mark.parametrize("masked", [True, False])
def test_a_sampled_agent_draws_from_its_probabilities(masked):
    agent = random_agent(SCENARIO, masked, "rational-tanh", sampled=True)
    log = log_of(agent, 20_000)
    masks, actions = COLUMNS.masks(log.features), log.decisions["action"]
    probabilities = agent.probabilities(log.features, masks)
    assert (actions != probabilities.argmax(axis=1)).mean() > 0.2
    np.testing.assert_allclose(np.bincount(actions) / 20_000, probabilities.mean(axis=0), atol=0.01)
    np.testing.assert_array_equal(agent.choose(log.features, masks, log.requests["draw"]), actions)
    assert masks[np.arange(len(masks)), actions].all() == masked


def test_the_rational_tanh_is_tanh_in_a_wide_network():
    rng, rows = np.random.default_rng(0), log_of(Heuristic("ksp-ff", SCENARIO), 300).features
    layers = [
        (rng.normal(size=shape) / 30, rng.normal(size=shape[1]))
        for shape in [(28, 130), (130, 70), (70, 6)]
    ]
    expected = rows @ layers[0][0] + layers[0][1]
    for weights, biases in layers[1:]:
        expected = np.tanh(expected) @ weights + biases
    settings = AgentSettings(activation="rational-tanh", coding="raw", masked=False)
    logits = NeuralPolicy("wide", SCENARIO, layers, settings).logits(rows, COLUMNS.masks(rows))
    np.testing.assert_allclose(logits, expected, atol=5e-6)


def test_random_picks_evenly_among_routes_that_fit():
    log = log_of(Heuristic("random", SCENARIO), 60_000)
    masks, actions = COLUMNS.masks(log.features), log.decisions["action"]
    assert masks[np.arange(len(masks)), actions].all()
    assert (log.decisions["verdict"][actions == 5] == NO_ROOM).all()
    np.testing.assert_allclose(
        np.bincount(actions[masks.all(axis=1)]) / masks.all(axis=1).sum(), 0.2, atol=0.015
    )


def test_an_agent_survives_saving_and_ignores_its_batch():
    agent = random_agent(SCENARIO)
    rows = log_of(agent, 200).features
    loaded = NeuralPolicy.from_bytes(agent.to_bytes(), "again", SCENARIO)
    singly = [loaded.probabilities(row[None], COLUMNS.masks(row[None]))[0] for row in rows]
    np.testing.assert_array_equal(singly, agent.probabilities(rows, COLUMNS.masks(rows)))


def test_an_agent_refuses_a_scenario_or_rows_of_another_shape():
    agent = random_agent(SCENARIO)
    with pytest.raises(InputError, match="'k' = 3"):
        NeuralPolicy.from_bytes(agent.to_bytes(), "agent", SCENARIO.replace(k=3))
    with pytest.raises(InputError, match="src_node"):
        agent.probabilities(np.full((1, 28), 99.0), np.ones((1, 6), bool))


@pytest.mark.parametrize("answer", [[9], [0.5], [[np.nan] * 6], [[0] * 6], [[1, 0]], None])
def test_a_function_s_bad_answer_is_an_error(answer):
    with pytest.raises(InputError, match="must return"):
        log_of(FunctionPolicy("mine", SCENARIO, lambda features, masks: answer), 1)


def test_missing_and_unreachable_routes_never_fit():
    triangle = topology_of((0, 1, 100), (1, 2, 100), (0, 2, 5000))
    scenario = Scenario(topology=triangle, load=1, max_km=1000)
    log = log_of(Heuristic("random", scenario), 200)
    assert (COLUMNS.masks(log.features) == [True, False, False, False, False, True]).all()
    np.testing.assert_array_equal(log.features[0, 13:18], [-1, 0, 0, 0, 0])
