"""A study written in format version 1 keeps opening, and keeps its meaning."""

import lzma
import pickle
import shutil

import numpy as np
import pytest
from safetensors.numpy import load

from support.studies import FORMAT_1, InlineWorkers, files_of
from xrlcore.attribution.dataset import collect_decisions
from xrlcore.attribution.surrogates import load_surrogate, model_file
from xrlcore.pipeline.evidence.records import blocking_records, curve_records, surrogate_records
from xrlcore.pipeline.evidence.summary import evidence
from xrlcore.pipeline.execution import jobs
from xrlcore.pipeline.execution.run_study import run_study
from xrlcore.pipeline.run_explanations import stored_explanations
from xrlcore.pipeline.runs import Run
from xrlcore.pipeline.steps.collect import collected
from xrlcore.pipeline.steps.score import SCORE_SEED
from xrlcore.pipeline.study import Study
from xrlcore.pipeline.subjects import checkpoint_file
from xrlcore.pipeline.task import Subject
from xrlcore.sim.evaluate import evaluate

MASKED = Subject("masked", 0)


@pytest.fixture(scope="module")
def study():
    return Study(FORMAT_1)


def test_it_opens_whole(study):
    assert (study.manifest.format, jobs.look(FORMAT_1).state) == (1, "finished")
    steps = {name.partition("/")[2] for name in files_of(study)}
    assert steps == {
        *("train", "score", "collect", "fit", "explain"),
        *("loads", "checks", "rules", "maturity"),
    }
    assert {record["variant"] for record in curve_records(study)} == {"masked", "priced"}
    found = evidence(study)
    scored = {record["policy"]: record["blocking"] for record in blocking_records(study)}
    assert {one["policy"]: one["blocking"].mean for one in found["policies"]} == scored
    assert [test["policy"] for test in found["explanation_tests"]] == ["masked"]


def test_it_resumes_without_redoing_anything(study, tmp_path):
    folder, workers = shutil.copytree(FORMAT_1, tmp_path / "old"), InlineWorkers()
    resumed = run_study(folder, folder, workers=workers)
    assert study.finished().keys().isdisjoint(workers.ran)
    assert files_of(study).items() <= files_of(resumed).items()
    assert resumed.settings.recipe.learning_rate == 2e-3


def test_its_agents_still_decide_as_they_did(study):
    recorded = {record["policy"]: record["blocking"] for record in blocking_records(study)}
    for name in study.agent_names():
        assert evaluate(study.policy(name), 1000, SCORE_SEED).blocking == pytest.approx(
            recorded[name]
        )
        for step in study.checkpoints(Subject(name, 0)):
            saved = study.result(Subject(name, 0), "train")[checkpoint_file(step)]
            again = load(study.policy(f"{name}@0:{step}").to_bytes())
            for key, weights in load(saved).items():
                assert key == "settings" or np.array_equal(again[key], weights)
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
    assert len(stored_explanations(Run(str(FORMAT_1), "masked")).rows) == 20


def test_nothing_that_a_study_writes_is_a_pickle(tiny):
    for files in files_of(tiny).values():
        for name, data in files.items():
            content = lzma.decompress(data).partition(b"\n")[2] if name.endswith(".xz") else data
            is_pickle = content.startswith(pickle.PROTO) and content.endswith(pickle.STOP)
            assert not is_pickle, name
