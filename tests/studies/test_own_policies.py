"""Functions, heuristics and imported agents go through the same steps as trained agents."""

import sys

import numpy as np
import pytest

from support.studies import InlineWorkers, grid_search
from xrlcore.errors import InputError
from xrlcore.pipeline.evidence.measurements import Measurements
from xrlcore.pipeline.evidence.records import blocking_records
from xrlcore.pipeline.execution.run_study import run_study
from xrlcore.pipeline.settings import StudySettings
from xrlcore.pipeline.steps import fit
from xrlcore.pipeline.steps.collect import collected
from xrlcore.pipeline.steps.table import EXPLAIN
from xrlcore.pipeline.study import Study
from xrlcore.pipeline.task import Subject
from xrlcore.report.study.choices import Choices
from xrlcore.report.study.sections import behaviour, performance

MODULE = """
def first(features, masks):
    print("thinking")
    return masks.argmax(axis=1)
"""


@pytest.fixture(autouse=True)
def one_small_family(monkeypatch):
    whole, small = fit.fit_target, grid_search(random_forest={"n_estimators": [5]})
    monkeypatch.setattr(
        fit, "fit_target", lambda rows, target, _, progress: whole(rows, target, small, progress)
    )


def first(features, masks):
    return masks.argmax(axis=1)


def blocking(study):
    return {record["policy"]: record["blocking"] for record in blocking_records(study)}


def test_a_function_is_explained_and_an_edit_is_noticed(tiny, copy):
    def run(functions, steps=None):
        workers = InlineWorkers()
        return run_study(
            "mine", copy, functions=functions, steps=steps, workers=workers
        ), workers.ran

    study, _ = run({"My policy": first})
    assert blocking(study)["My policy"] == blocking(tiny)["ksp-ff"]
    assert study.read(EXPLAIN)[Subject("My policy")]["outcome"].rows == 20
    assert run({"My policy": first})[1] == []
    study, _ = run({"My policy": lambda features, masks: np.zeros(len(masks))}, ["score"])
    assert blocking(study)["My policy"] == blocking(tiny)["sp-ff"]
    assert Subject("My policy") not in study.read(EXPLAIN)
    with pytest.raises(InputError, match="Pass it again"):
        run(None)


@pytest.mark.parametrize(
    ("functions", "message"),
    [
        ({"priced": first}, "is taken"),
        ({"ksp-ff": first}, "is taken"),
        ({"odd": 3}, "should be a function"),
        ({"odd": lambda features, masks: 1 / 0}, "'odd' failed. ZeroDivisionError"),
        ({"odd": lambda features, masks: [9]}, "must return"),
    ],
)
def test_a_bad_function_changes_nothing(tiny, copy, functions, message):
    with pytest.raises(InputError, match=message):
        run_study("mine", copy, functions=functions)
    assert Study(copy).manifest == tiny.manifest


def test_a_module_a_heuristic_and_an_imported_agent_from_the_command_line(
    tiny, copy, tmp_path, monkeypatch, xrl_json, inline
):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [*sys.path])
    (tmp_path / "chatty.py").write_text(MODULE)
    (copy / "imported").mkdir()
    (copy / "imported" / "theirs.safetensors").write_bytes(tiny.policy("masked").to_bytes())
    inline()
    options = ("--variants", "none", "--rows", 1000, "--explained-rows", 20)
    policies = "chatty:first", "ksp-ff", "theirs"
    figures = xrl_json(
        "explain", "mine", *options, "--policies", ",".join(policies), "--out", "new"
    )
    assert {record["variant"] for record in figures["surrogates"]} == set(policies)
    study = Study(tmp_path / "new")
    assert set(study.read(EXPLAIN)) == set(map(Subject, policies))

    def actions(study, *subject):
        return collected(study.result(Subject(*subject), "collect")).action.tolist()

    assert actions(study, "chatty:first") == actions(study, "ksp-ff")
    assert actions(study, "theirs") == actions(tiny, "masked", 0)


def test_a_study_of_ones_own_policy_speaks_of_it(tiny, tmp_path):
    def picky(features, masks):
        return np.where(features[:, 0] < 30, masks.argmax(axis=1), masks.shape[1] - 1)

    settings = StudySettings(variants=(), requests=1_000)
    options = {"functions": {"picky": picky}, "steps": ["score"], "workers": InlineWorkers()}
    measured = Measurements(run_study(tiny.scenario, tmp_path / "own", settings, **options))
    (section,) = performance.blocking(measured, Choices())
    assert "times as much as" in section.answer
    assert "No agent is trained" not in str(section.parts)
    assert "picky" in behaviour.decisions(measured, Choices())[1].answer
