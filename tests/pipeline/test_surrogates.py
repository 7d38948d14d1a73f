import numpy as np
import pytest

from support.studies import grid_search
from xrlcore.attribution.dataset import (
    TEST_SEEDS,
    Decisions,
    collect_decisions,
    from_parquet,
    sample_rows,
    to_parquet,
)
from xrlcore.attribution.fidelity import fidelity
from xrlcore.attribution.surrogates import fit_surrogate, load_surrogate
from xrlcore.pipeline import run_explanations
from xrlcore.pipeline.run_explanations import explanations, stored_explanations
from xrlcore.pipeline.runs import Run
from xrlcore.pipeline.steps import fit
from xrlcore.progress import silent

SMALL = {"random_forest": {"n_estimators": 5}, "xgboost": {"rounds": 8}, "lightgbm": {"rounds": 8}}
FEATURES = np.random.default_rng(0).integers(0, 40, size=(600, 8)).astype(np.float32)


@pytest.mark.parametrize("family", SMALL)
@pytest.mark.parametrize("classes", [[5], [0, 5], [0, 1, 2, 5]])
def test_shap_adds_up_for_any_set_of_classes(family, classes):
    labels = np.array(classes)[(FEATURES[:, 3] * len(classes) // 40).astype(int)]
    model = load_surrogate(fit_surrogate(family, FEATURES, labels, **SMALL[family]).to_bytes())
    assert np.mean(model.predict(FEATURES) == labels) > 0.97
    values, base, output = model.shap(FEATURES[:50])
    assert values.shape == (50, 8, len(classes))
    np.testing.assert_allclose(values.sum(axis=1) + base, output, atol=1e-4)
    np.testing.assert_allclose(model.probabilities(output).sum(axis=1), 1, atol=1e-6)
    assert len(classes) == 1 or np.abs(values).sum(axis=(0, 2)).argmax() == 3


def test_a_saved_forest_is_scikit_learn_s():
    from sklearn.ensemble import RandomForestClassifier

    labels = (FEATURES[:, :3].sum(axis=1) // 30).astype(int)
    theirs = RandomForestClassifier(7, max_samples=600, random_state=0).fit(FEATURES, labels)
    ours = fit_surrogate("random_forest", FEATURES, labels, n_estimators=7)
    np.testing.assert_allclose(ours.output(FEATURES + 0.5), theirs.predict_proba(FEATURES + 0.5))


@pytest.mark.parametrize("family", ["xgboost", "lightgbm"])
def test_the_boosters_own_tree_shap_is_shap_s(family):
    import shap

    model = fit_surrogate(
        family, FEATURES, (FEATURES[:, :3].sum(axis=1) // 40).astype(int), rounds=5
    )
    theirs = shap.TreeExplainer(model._booster).shap_values(FEATURES[:20])
    np.testing.assert_allclose(model.shap(FEATURES[:20])[0], theirs, atol=1e-5)


def test_macro_f1_leaves_out_rare_classes_and_names_them():
    labels = np.repeat([0, 1, 3], [100, 50, 49])
    figures = fidelity(labels, np.where(labels == 3, 0, labels), k=3)
    assert (figures.rare, figures.absent) == ([3], [2])
    assert figures.macro_f1 == pytest.approx((200 / 249 + 1) / 2)
    assert figures.precision[2:] == [None, None]
    assert figures.confusion[3] == [49, 0, 0, 0]


@pytest.mark.parametrize(
    ("rejections", "rows", "taken"),
    [
        (800, 2000, 500),
        (120, 2000, 120),
        (0, 2000, 0),
        (30_000, 2000, 1500),
        (40_000, 2000, 2000),
        (800, 0, 800),
    ],
)
def test_the_sample_holds_rejections_and_its_weights_undo_that(rejections, rows, taken):
    rejected = np.arange(40_000) < rejections
    picked, weights = sample_rows(rejected, rows)
    assert (len(picked), rejected[picked].sum()) == (rows or 40_000, taken)
    assert np.average(rejected[picked], weights=weights) == pytest.approx(rejected.mean())


def test_collected_rows_reopen_as_decisions_and_split_by_run():
    run = Run("deeprmsa", "ff-ksp")
    rows = collect_decisions(run.open_policy(), 1500)
    rows = Decisions.from_table(from_parquet(to_parquet(rows.table())))
    train, test = rows.split()
    assert (len(train), len(test)) == (1200, 300)
    assert set(train.seed).isdisjoint(test.seed)
    moment = Run("deeprmsa", "ff-ksp", int(rows.seed[777])).replay().moment(int(rows.request[777]))
    np.testing.assert_array_equal(moment.features, rows.features[777])
    assert moment.action == rows.action[777]


def test_the_test_split_has_no_say_in_the_choice():
    grids = {
        "random_forest": {"n_estimators": [3], "max_depth": [1, 8]},
        "lightgbm": {"rounds": [1, 9]},
    }
    rows = collect_decisions(Run("paper", "ff-ksp").open_policy(), 1500)
    honest, _ = fit.fit_target(rows, "action", grid_search(**grids), silent)
    rows.action[np.isin(rows.seed, TEST_SEEDS)] = 4
    spoilt, _ = fit.fit_target(rows, "action", grid_search(**grids), silent)
    assert honest.families["random_forest"].parameters["max_depth"] == 8
    untested = {"families": {"__all__": {"test"}}}
    assert honest.model_dump(exclude=untested) == spoilt.model_dump(exclude=untested)


def test_a_surrogate_is_fitted_on_demand_once(monkeypatch, tmp_path):
    monkeypatch.setattr("xrlcore.cache.cache_folder", lambda: tmp_path)
    monkeypatch.setattr(
        run_explanations, "ON_DEMAND", run_explanations.ON_DEMAND.replace(rows=3000)
    )
    run, steps = Run("deeprmsa", "sp-ff"), []
    assert stored_explanations(run) is None
    found = explanations(run, progress=steps.append)
    assert steps == sorted(steps)
    assert steps[-1] == pytest.approx(1)
    assert stored_explanations(run) is found
    assert found.classes == [0, 5]
    assert found.importance(5).argmax() in (3, 5)  # only the first route's block matters
    attribution = found.of(run.replay().moment(run.replay().find(2000)))
    assert (attribution.label, attribution.agrees) == (5, True)
