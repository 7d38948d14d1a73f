"""Shapley values against policies whose answer is known."""

from itertools import permutations

import numpy as np
import pytest

from xrlcore.attribution.shapley import feature_shapley, group_shapley, real_states
from xrlcore.diagnosis.diagnosis import Diagnosis
from xrlcore.diagnosis.reasons import by_group
from xrlcore.diagnosis.text.reasons import contrast
from xrlcore.pipeline.runs import Run
from xrlcore.policies.function import FunctionPolicy
from xrlcore.policies.heuristics import Heuristic
from xrlcore.sim.features import FeatureTable
from xrlcore.sim.presets import load_scenario

COLUMNS = FeatureTable(5)
SCENARIO = load_scenario("operator", load=900)
KSP = Heuristic("ksp-ff", SCENARIO)


@pytest.fixture(scope="module")
def states():
    return real_states(KSP, size=32)


def test_a_linear_policy_gets_weight_times_distance_from_the_mean(states):
    weights = np.zeros(28)
    weights[[0, COLUMNS.names.index("free_sl_path_1")]] = 0.002, 0.001

    def linear(features, masks):
        first = features @ weights
        return np.column_stack([first, np.zeros((len(first), 4)), 1 - first])

    policy, row = FunctionPolicy("linear", SCENARIO, linear), states[3]
    expected = weights * (row - states.mean(axis=0, dtype=float))
    _, values, errors = feature_shapley(policy, row, states).towards(0)
    assert values == pytest.approx(expected, abs=1e-6)
    assert errors.max() < 1e-6
    groups = group_shapley(policy, row, states)
    assert groups.exact
    assert groups.values[:, 0] == pytest.approx(np.bincount(COLUMNS.groups, expected), abs=1e-6)
    assert groups.towards(0, instead_of=5)[1] == pytest.approx(2 * groups.values[:, 0])


def by_definition(policy, row, background, players):
    """The mean marginal contribution over every order of some players, each a list of columns."""
    values = np.zeros((len(players), 6))
    orders = list(permutations(range(len(players))))
    for order in orders:
        mixed = background.copy()
        for player in order:
            values[player] -= policy.probabilities(mixed, COLUMNS.masks(mixed)).mean(axis=0)
            mixed[:, players[player]] = row[players[player]]
            values[player] += policy.probabilities(mixed, COLUMNS.masks(mixed)).mean(axis=0)
    return values / len(orders)


def test_ksp_ff_is_explained_through_its_recomputed_masks_alone(states):
    row = next(row for row in states if not COLUMNS.masks(row)[:-1].any())
    starts = [COLUMNS.names.index(f"init_index_{x}") for x in range(5)]
    expected = by_definition(KSP, row, states, starts)
    groups = group_shapley(KSP, row, states)
    assert groups.values[0] == pytest.approx(0, abs=1e-9)
    assert groups.values[1:] == pytest.approx(expected, abs=1e-9)

    sampled = feature_shapley(KSP, row, states)
    truth = np.zeros(28)
    truth[starts] = expected[:, 5]
    base, values, errors = sampled.towards(5)
    assert not sampled.exact
    assert base + values.sum() == pytest.approx(1)
    assert 0 < errors.max() < 0.03
    assert np.mean(np.abs(values - truth) <= errors) >= 0.85


def test_sampling_repeats_exactly_and_leaves_the_global_generator_alone(states):
    before = np.random.get_state()[1].copy()  # noqa: NPY002
    first, again = (feature_shapley(KSP, states[5], states, repeats=2) for _ in range(2))
    assert np.array_equal(first.estimates, again.estimates)
    assert np.array_equal(np.random.get_state()[1], before)  # noqa: NPY002


@pytest.mark.parametrize(("k", "exact"), [(1, True), (10, True), (12, False)])
def test_values_add_up_for_any_number_of_routes(k, exact):
    policy = Heuristic("ff-ksp", load_scenario("deeprmsa", k=k))
    states = real_states(policy, size=8)
    values = group_shapley(policy, states[0], states)
    assert values.exact == exact
    expected = policy.probabilities(states[:1], policy.columns.masks(states[:1]))[0]
    assert values.base + values.values.sum(axis=0) == pytest.approx(expected)


def test_route_2_and_not_route_1_is_put_down_to_route_1_being_full():
    run = Run("operator", "ksp-ff")
    diagnosis = Diagnosis(run, run.replay().find(4000, lambda log: log.decisions["action"] == 1))
    sentence = contrast(diagnosis.moment, by_group(diagnosis))
    assert "Route 2 leads Route 1 by 100 points" in sentence
    assert "most for it: Route 1 (no room)" in sentence
