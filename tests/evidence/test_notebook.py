"""What a notebook shows, and the hand-over to shap."""

import numpy as np
import pytest
from markupsafe import Markup

import xrlcore as xrl
from xrlcore.attribution.dataset import TEST_SEEDS, collect_decisions
from xrlcore.diagnosis.link_summary import link_summary
from xrlcore.plots.miss import stacked_spectra
from xrlcore.plots.summary import link_swarm
from xrlcore.text import percent

NAME = "<script>'A'"


def test_a_plain_mean_of_to_shap_undoes_the_oversampling_of_rejections():
    run = xrl.Run("operator", "masked")
    found = xrl.explanations(run)
    handed = found.to_shap(5)
    assert handed.feature_names == found.columns.names
    assert handed.abs.mean(0).values == pytest.approx(found.importance(5), rel=0.02, abs=1e-3)
    assert np.abs(found.values(5)).mean(axis=0).max() > 1.4 * found.importance(5).max()
    blocking = collect_decisions(run.open_policy(), 48_000, seeds=TEST_SEEDS).rejected.mean()
    no_room = ~found.columns.masks(handed.data)[:, :5].any(axis=1)
    assert no_room.mean() == pytest.approx(blocking, rel=0.01)
    assert handed[0].base_values + handed[0].values.sum() == pytest.approx(
        found.table["output_5"][0].as_py(), abs=1e-3
    )


def test_a_diagnosis_and_its_pictures_show_themselves_and_names_stay_text(tmp_path):
    links = tmp_path / "links.csv"
    links.write_text(f"source,target,km\n{NAME},B,100\nB,C,100\nC,{NAME},100\n")
    scenario = xrl.load_scenario("deeprmsa", topology=str(links), k=2, load=200)
    run = xrl.Run(scenario, "ksp-ff")
    diagnosis = xrl.Diagnosis(run, run.replay().find(scenario.warm_up))
    assert diagnosis.verdict[0] in diagnosis._repr_html_()
    chart = link_swarm(link_summary(run, 5))._repr_mimebundle_()["image/svg+xml"]
    for shown in diagnosis._repr_html_(), stacked_spectra(diagnosis, 1)._repr_html_(), chart:
        assert "<svg" in shown
        assert "<script>" not in shown
        assert NAME in Markup(shown).unescape()


def test_an_evaluation_and_a_study_show_their_blocking():
    result = xrl.evaluate(xrl.Heuristic("ksp-ff", xrl.load_scenario("deeprmsa")), 2_000)
    assert f"{percent(result.blocking)} of 2,000 requests" in result._repr_html_()
    study = xrl.Study("deeprmsa")
    stored = next(r for r in xrl.study_results(study)["blocking"] if r["policy"] == "ksp-ff")
    assert percent(stored["blocking"]) in study._repr_html_()
