"""The policy's own Shapley values, against policies whose answer is known, and against shap."""

from itertools import permutations

import numpy as np
import pytest

from xrlcore import InputError, explanations
from xrlcore.attribution.dataset import TEST_SEEDS, collect_decisions
from xrlcore.attribution.shapley import Explainer, explainer_of, real_states
from xrlcore.diagnosis.conduct.reasons import by_feature, by_group
from xrlcore.diagnosis.diagnosis import Diagnosis
from xrlcore.diagnosis.text.reasons import contrast
from xrlcore.pipeline import run_explanations
from xrlcore.pipeline.runs import Run
from xrlcore.policies.function import FunctionPolicy
from xrlcore.policies.heuristics import Heuristic
from xrlcore.sim.features import FeatureTable
from xrlcore.sim.presets import load_scenario

COLUMNS = FeatureTable(5)
SCENARIO = load_scenario("operator", load=900)
KSP = Heuristic("ksp-ff", SCENARIO)
YOUNG = "allowed@0:32768"  # it still picks full routes


@pytest.fixture(scope="module")
def states():
    return real_states(KSP, size=32)


def test_a_linear_policy_gets_weight_times_distance_from_the_mean(states):
    weights = np.zeros(28)
    weights[[0, COLUMNS.names.index("free_sl_path_1")]] = 0.002, 0.001

    def linear(features, masks):
        first = features @ weights
        return np.column_stack([first, np.zeros((len(first), 4)), 1 - first])

    explainer, row = Explainer(FunctionPolicy("linear", SCENARIO, linear), states), states[3]
    expected = weights * (row - states.mean(axis=0, dtype=float))
    assert explainer.by_feature(row).values[:, 0] == pytest.approx(expected, abs=1e-6)
    groups = explainer.by_group(row)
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
    expected, explainer = by_definition(KSP, row, states, starts), Explainer(KSP, states)
    groups = explainer.by_group(row)
    assert groups.values[0] == pytest.approx(0, abs=1e-9)
    assert groups.values[1:] == pytest.approx(expected, abs=1e-9)

    base, values, errors = explainer.by_feature(row).towards(5)
    assert base + values.sum() == pytest.approx(1)
    assert not np.delete(values, starts).any()
    assert 0 < errors.max() < 0.1
    assert (np.abs(values[starts] - expected[:, 5]) <= errors[starts]).all()


def test_an_agents_values_match_shaps_own_estimator_on_other_states():
    from benchmarks.shapley import cosines_with_shap

    cosines = cosines_with_shap(Run("operator", "allowed").open_policy(), 5, 400, 600)
    assert np.median(cosines) >= 0.98


@pytest.mark.parametrize(("k", "exact"), [(1, True), (10, True), (12, False)])
def test_values_add_up_for_any_number_of_routes(k, exact):
    policy = Heuristic("ff-ksp", load_scenario("deeprmsa", k=k))
    states = real_states(policy, size=8)
    explainer = Explainer(policy, states)
    expected = policy.probabilities(states[:1], policy.columns.masks(states[:1]))[0]
    assert explainer.by_group(states[0]).exact == exact
    for values in explainer.by_group(states[0]), explainer.by_feature(states[0]):
        assert values.base + values.values.sum(axis=0) == pytest.approx(expected)


def test_a_state_equal_to_its_whole_background_gets_no_push(states):
    assert not Explainer(KSP, states[:1]).by_feature(states[0]).values.any()


def test_the_background_rejects_as_often_as_the_policy_does():
    blocking = collect_decisions(KSP, 30_000, seeds=TEST_SEEDS).rejected.mean()
    assert explainer_of(KSP).base[5] == pytest.approx(blocking, abs=0.015)


def test_route_2_and_not_route_1_is_put_down_to_route_1_being_full():
    run = Run("operator", "ksp-ff")
    diagnosis = Diagnosis(run, run.replay().find(4000, lambda log: log.decisions["action"] == 1))
    sentence = contrast(diagnosis.moment, by_group(diagnosis))
    assert "Route 2 leads Route 1 by 100 points" in sentence
    assert "most for it: Route 1 (no room)" in sentence


@pytest.fixture
def few_rows(monkeypatch):
    monkeypatch.setattr(
        run_explanations, "ON_DEMAND", run_explanations.ON_DEMAND.replace(explained_rows=40)
    )


@pytest.mark.usefixtures("few_rows")
def test_a_row_adds_up_and_is_what_its_own_decision_gets_at_any_load_and_checkpoint():
    run = Run("operator", YOUNG).at_load(700)
    found, outcome = (explanations(run, target, source="policy") for target in (None, "outcome"))
    assert len(found.rows) == 40
    masks = COLUMNS.masks(found.rows.features)
    lost = 1 - (found.rows.probabilities * masks)[:, :5].sum(axis=1)
    for of, action, expected in (found, 1, found.rows.probabilities[:, 1]), (outcome, 5, lost):
        total = of.summary.base[action] + of.values(action).sum(axis=1)
        assert total == pytest.approx(expected, abs=2e-5)

    row = int(np.argmax(found.rows.verdict))
    seed, request = int(found.rows.seed[row]), int(found.rows.request[row])
    diagnosis = Diagnosis(run_explanations.explained_run(run, seed, "policy"), request)
    assert by_feature(diagnosis).values[:, 1] == pytest.approx(found.values(1)[row], abs=4e-5)
    pushes = outcome.of(diagnosis.moment).towards(5)[1]
    assert pushes == pytest.approx(outcome.values(5)[row], abs=4e-5)


@pytest.mark.parametrize(
    ("asked", "named"),
    [
        ({"source": "polcy"}, "'policy'"),
        ({"target": "boom"}, "target"),
        ({"target": "boom", "source": "policy"}, "target"),
        ({"family": "xgbost"}, "'xgboost'"),
        ({"family": "xgboost", "source": "policy"}, "Only a surrogate"),
    ],
)
def test_a_bad_method_is_named(asked, named):
    with pytest.raises(InputError, match=named):
        explanations(Run(), **asked)
