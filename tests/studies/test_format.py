"""A study written in format version 1 keeps opening, and keeps its meaning."""

from pathlib import Path

import numpy as np
import pytest

from support.studies import files_of
from xrlcore.attribution.dataset import collect_decisions
from xrlcore.attribution.surrogates import load_surrogate, model_file
from xrlcore.pipeline.evidence.records import blocking_records, curve_records, surrogate_records
from xrlcore.pipeline.evidence.summary import evidence
from xrlcore.pipeline.execution import jobs
from xrlcore.pipeline.explained import stored_explanations
from xrlcore.pipeline.runs import Run
from xrlcore.pipeline.steps.collect import collected
from xrlcore.pipeline.steps.score import SCORE_SEED
from xrlcore.pipeline.study import Study
from xrlcore.pipeline.task import Subject
from xrlcore.sim.evaluate import evaluate

V1 = Path(__file__).parents[1] / "data" / "study-v1"
MASKED = Subject("masked", 0)


@pytest.fixture(scope="module")
def study():
    return Study(V1)


def test_it_opens_whole(study):
    assert (study.manifest.format, jobs.look(V1).state) == (1, "finished")
    steps = {name.partition("/")[2] for name in files_of(study)}
    assert steps == {
        *("train", "score", "collect", "fit", "explain"),
        *("loads", "checks", "rules", "maturity"),
    }
    assert {record["variant"] for record in curve_records(study)} == {"masked", "priced"}
    assert evidence(study)


def test_its_agents_still_decide_as_they_did(study):
    recorded = {record["policy"]: record["blocking"] for record in blocking_records(study)}
    for name in study.agent_names():
        assert evaluate(study.policy(name), 1000, SCORE_SEED).blocking == pytest.approx(
            recorded[name]
        )
        for step in study.checkpoints(Subject(name, 0)):
            assert study.policy(f"{name}@0:{step}").scenario == study.scenario
    again = collect_decisions(study.policy("masked"), study.settings.rows)
    assert np.array_equal(again.action, collected(study.result(MASKED, "collect")).action)


def test_its_surrogates_still_predict_as_they_did(study):
    test, fitted = (
        collected(study.result(MASKED, "collect")).split()[1],
        study.result(MASKED, "fit"),
    )
    records = [record for record in surrogate_records(study) if record["target"] == "outcome"]
    assert len(records) == 3
    for record in records:
        predicted = load_surrogate(fitted[model_file("outcome", record["family"])]).predict(
            test.features
        )
        accuracy = np.mean(predicted == test.labels("outcome"))
        assert accuracy == pytest.approx(record["accuracy"], abs=1e-4)
    assert len(stored_explanations(Run(str(V1), "masked")).rows) == 20


def test_nothing_in_it_is_a_pickle():
    kinds = {path.suffix for path in V1.rglob("[!.]*") if path.is_file()}
    assert kinds == {".json", ".safetensors", ".parquet", ".xz"}
