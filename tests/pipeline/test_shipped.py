"""What the docs promise of the studies in `artifacts/`."""

from itertools import product

import numpy as np
import pytest

from xrlcore.locations import shipped
from xrlcore.pipeline.evidence.records import blocking_records, surrogate_records
from xrlcore.pipeline.execution.plan import plan
from xrlcore.pipeline.run_explanations import stored_explanations
from xrlcore.pipeline.runs import Run
from xrlcore.pipeline.steps.score import SCORE_SEED
from xrlcore.pipeline.study import Study
from xrlcore.policies.registry import VARIANTS, first_fit_heuristics
from xrlcore.sim.evaluate import evaluate
from xrlcore.sim.presets import load_scenario

AGENTS = [f"{variant}@{seed}" for variant, seed in product(VARIANTS, range(3))]


def blocking(scenario, policy, requests=300_000):
    return evaluate(Run(scenario, policy).open_policy(), requests, seed=77).blocking


def test_agents_beat_the_best_heuristic_on_their_routes_on_operator():
    names = set(first_fit_heuristics()) - {"ksp-ff-hops"}
    best = min(blocking("operator", name) for name in names)
    assert max(blocking("operator", agent) for agent in AGENTS) <= 0.95 * best


def test_on_paper_only_unmasked_agents_pick_full_routes_and_none_stays_idle():
    for record in blocking_records(Study("paper")):
        if record["policy"] in VARIANTS:
            assert record["blocking"] < 0.41
            assert (record["verdicts"]["wrong_route"] > 0.01) == (record["policy"] != "masked")


def test_agents_beat_the_best_heuristic_on_carrier():
    assert blocking("carrier", "masked") < 0.9 * blocking("carrier", "ff-ksp")


def test_the_benchmark_agents_reach_their_marks():
    assert blocking("deeprmsa", "masked", 1_000_000) <= 0.035
    assert blocking("deeprmsa", "priced", 500_000) <= 0.0085


@pytest.mark.parametrize("name", ["operator", "paper", "deeprmsa", "carrier"])
def test_a_study_is_finished_and_is_what_today_s_code_plans(name):
    study = Study(name)
    tasks = plan(load_scenario(name), study.settings)
    assert {task.name: task.key for task in tasks} == study.manifest.steps
    for task in tasks:
        assert dict(study.result(task.subject, task.step)) != {}
    stored = next(record for record in blocking_records(study) if record["policy"] == "masked")
    again = evaluate(study.policy("masked"), study.settings.requests, SCORE_SEED)
    assert again.blocking == pytest.approx(stored["blocking"], abs=5e-4)


def test_chosen_surrogates_are_faithful_on_operator():
    chosen = [
        r for r in surrogate_records(Study("operator")) if r["chosen"] and r["target"] == "outcome"
    ]
    assert len(chosen) == len(AGENTS)
    assert min(record["accuracy"] for record in chosen) >= 0.97
    assert min(record["macro_f1"] for record in chosen) >= 0.93


@pytest.mark.parametrize(("name", "variant"), list(product(["operator", "paper"], VARIANTS)))
def test_stored_shap_rows_are_the_surrogate_s_on_real_decisions(name, variant):
    found = stored_explanations(Run(name, variant))
    assert len(found.rows) == 2000
    assert found.rows.rejected.sum() >= 500
    row = int(found.rows.rejected.argmax())
    moment = (
        Run(name, variant, int(found.rows.seed[row])).replay().moment(int(found.rows.request[row]))
    )
    base, values = found.of(moment).towards(5)
    np.testing.assert_allclose(found.values(5)[row], values, atol=1e-4)
    np.testing.assert_allclose(
        base + found.values(5).sum(axis=1), found.table["output_5"], atol=1e-3
    )


def test_they_are_small_and_hold_no_pickle():
    files = [path for path in shipped("artifacts").rglob("[!.]*") if path.is_file()]
    assert sum(path.stat().st_size for path in files) <= 40e6
    assert {path.suffix for path in files} <= {
        ".json",
        ".parquet",
        ".safetensors",
        ".xz",
        ".md",
        "",
    }
