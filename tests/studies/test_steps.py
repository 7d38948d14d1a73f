"""Steps alone, resuming, and changed settings."""

import shutil

import pytest

from support.studies import BUDGET, SCENARIO, InlineWorkers, files_of, grid_search
from xrlcore.errors import InputError, StudyError
from xrlcore.pipeline.evidence.records import study_results
from xrlcore.pipeline.execution.run_study import run_study
from xrlcore.pipeline.methods import TUNED
from xrlcore.pipeline.storage import store
from xrlcore.pipeline.storage.manifest import MANIFEST
from xrlcore.pipeline.study import Study
from xrlcore.policies.registry import VARIANTS

MASKED = VARIANTS["masked"]


def of_masked(*steps):
    return {f"masked-0/{step}" for step in steps}


def test_a_finished_study_needs_nothing_and_is_left_untouched(copy):
    stamp, workers = (copy / MANIFEST).stat().st_mtime_ns, InlineWorkers()
    run_study("mine", copy, workers=workers)  # its scenario has been through JSON
    assert workers.ran == []
    assert (copy / MANIFEST).stat().st_mtime_ns == stamp
    assert {path.name for path in copy.iterdir()} <= {".xrl-lock", MANIFEST, "results"}


def test_the_steps_alone_add_up_to_the_study(tiny, tmp_path, xrl_json, inline):
    workers = inline(tiny)
    xrl_json("train", *SCENARIO, *BUDGET, "--variants", "masked", "--out", tmp_path)
    assert {name.partition("/")[2] for name in workers.ran} == {"train", "score"}
    for command, *others in ["collect"], ["fit"], ["explain", "shapley"]:
        workers = inline(tiny)
        xrl_json(command, *SCENARIO, "--out", tmp_path)  # it remembers the settings
        assert set(workers.ran) == of_masked(command, *others)
    xrl_json("run", tmp_path, "--out", tmp_path)
    assert Study(tmp_path).manifest.steps == tiny.manifest.steps
    assert files_of(Study(tmp_path)) == files_of(tiny)
    assert not (tmp_path / "earlier").exists()


@pytest.mark.parametrize("change", [("--steps", "3000"), ("--set", "load=41")])
def test_a_later_step_never_uses_an_agent_of_other_settings(copy, xrl, change):
    before = (copy / MANIFEST).read_bytes()
    code, _, error = xrl("explain", "mine", *change, "--out", copy)
    assert code == 2
    assert "Run `xrl train` first" in error
    assert (copy / MANIFEST).read_bytes() == before


@pytest.mark.parametrize(
    ("change", "redone", "kept"),
    [
        ({"steps": 3000}, ("train", "score", "collect", "fit", "explain"), ()),
        ({"rows": 1500}, ("collect", "fit", "explain"), ("train", "score")),
        ({"explained_rows": 30}, ("explain",), ("train", "score", "collect", "fit")),
        ({"requests": 2000}, ("score",), ("train", "collect", "fit", "explain")),
    ],
)
def test_a_changed_setting_redoes_just_what_depends_on_it(copy, rerun, change, redone, kept):
    ran = rerun(copy, **change)
    assert ran >= of_masked(*redone)
    assert not ran & of_masked(*kept)
    assert rerun(copy) == set()  # going back costs nothing


def _changed(method, **changes):
    return method.model_copy(update=changes)


@pytest.mark.parametrize(
    ("change", "redone", "kept"),
    [
        ({"recipe": _changed(TUNED, learning_rate=1e-3)}, "train", None),
        ({"variants": [_changed(MASKED, reward=MASKED.reward | {"no_room": -2})]}, "train", None),
        ({"grid_search": grid_search(lightgbm={"rounds": [3]})}, "fit", "collect"),
        ({"rule_counts": (2, 3)}, "rules", "fit"),
        ({"checkpoint_forest": {"n_estimators": 2}}, "maturity", "fit"),
    ],
)
def test_a_changed_method_is_recorded_and_redoes_its_step(tiny, copy, rerun, change, redone, kept):
    ran = rerun(copy, **change)
    assert f"masked-0/{redone}" in ran
    assert f"masked-0/{kept}" not in ran
    assert Study(copy).settings == tiny.settings.replace(**change) != tiny.settings


def test_results_of_old_settings_are_not_shown_for_new_ones(copy, rerun):
    rerun(copy, only=["train"], rows=1500)
    assert Study(copy).subjects("train")
    assert study_results(Study(copy))["surrogates"] == []


def test_another_study_in_the_folder_keeps_the_first_at_hand(tiny, copy, xrl, inline, caplog):
    workers = inline(tiny)
    assert (
        xrl("run", *SCENARIO, *BUDGET, "--set", "load=50", "--variants", "masked", "--out", copy)[0]
        == 0
    )
    assert set(workers.ran) == set(tiny.manifest.steps)
    assert str(copy / "earlier" / "1") in caplog.text
    earlier = Study(copy / "earlier" / "1")
    assert (earlier.scenario.load, Study(copy).scenario.load) == (40, 50)
    assert files_of(earlier) == files_of(tiny)
    assert earlier.policy("masked").name == "masked"
    assert "earlier settings" in xrl("run", "paper", "--out", earlier.folder)[2]


def test_a_saved_network_survives_a_run_of_another(tiny, home, rerun):
    saved = store.create_study(home / "saved", tiny.scenario.replace(slots=77))
    rerun(saved.folder)
    assert Study(saved.folder / "earlier" / "1").scenario.slots == 77


def test_lean_keeps_the_figures_and_a_full_run_brings_back_the_rest(tiny, copy, rerun):
    assert rerun(copy, lean=True) == set()
    lean = Study(copy)
    assert not [*copy.glob("results/*/collect*/*.parquet"), *copy.glob("results/*/fit*/*.xz")]
    assert study_results(lean)["surrogates"] == study_results(tiny)["surrogates"]
    assert files_of(lean)["masked-0/explain"] == files_of(tiny)["masked-0/explain"]
    assert rerun(copy, lean=True) == set()
    assert rerun(copy) == of_masked("collect", "fit")
    assert files_of(Study(copy)) == files_of(tiny)


def test_a_lean_study_rebuilds_what_a_new_step_needs(copy, rerun):
    rerun(copy, lean=True)
    assert rerun(copy, lean=True, explained_rows=30) >= of_masked("collect", "fit", "explain")
    assert not list(copy.glob("results/*/collect*/*.parquet"))


def test_nothing_built_on_a_lost_agent_outlives_its_retraining(copy, rerun):
    shutil.rmtree(Study(copy).finished()["masked-0/train"])
    assert rerun(copy, only=["train"]) == of_masked("train")
    assert {name for name in Study(copy).finished() if "masked" in name} == of_masked("train")


def test_a_failed_step_holds_up_only_what_needs_it(tiny, tmp_path, rerun):
    with pytest.raises(StudyError, match=r"'masked-0/fit' failed\. ZeroDivisionError: oops"):
        rerun(tmp_path, fail={"masked-0/fit": ZeroDivisionError("oops")})
    assert "oops" in (tmp_path / ".xrl-progress" / "traceback.txt").read_text()
    assert rerun(tmp_path) == of_masked("fit", "explain", "checks")
    assert files_of(Study(tmp_path)) == files_of(tiny)


def test_agents_train_first_and_the_slow_baseline_comes_last(tiny, tmp_path):
    workers = InlineWorkers(tiny)
    workers.capacity = 1
    run_study(tiny.scenario, tmp_path, tiny.settings.replace(requests=10**9), workers=workers)
    assert workers.ran[0] == "masked-0/train"
    assert set(workers.ran[-2:]) == {"mscl/score", "mscl/loads"}


def test_progress_runs_from_nothing_to_all(tiny, tmp_path):
    seen = []
    workers = InlineWorkers(tiny)
    run_study(tiny.scenario, tmp_path, tiny.settings, workers=workers, on_status=seen.append)
    fractions = [status.fraction for status in seen]
    assert fractions == sorted(fractions)
    assert 0 < fractions[0] < 1
    assert seen[0].seconds_left > 0
    assert (seen[-1].done, fractions[-1], seen[-1].seconds_left) == (len(workers.ran), 1, 0)


@pytest.mark.parametrize(
    ("options", "named"),
    [
        (("--seeds", "0"), "'seeds'"),
        (("--steps", "-5"), "'steps'"),
        (("--rows", str(10**12)), "'rows'"),
        (("--variants", "maskd"), "'maskd'"),
        (("--policies", "ksp_ff"), "'ksp-ff'"),
        (("--policies", "masked"), "'variants'"),
        (("--policies", "nowhere:policy"), "'nowhere:policy'"),
        (("--scheduler", "somewhere"), "no host and port"),
    ],
)
def test_bad_options_are_named(tmp_path, xrl, options, named):
    code, out, error = xrl("run", *SCENARIO, *options, "--out", tmp_path)
    assert (code, out) == (2, "")
    assert named in error
    assert not (tmp_path / MANIFEST).exists()


def test_training_without_the_extra_says_how_to_add_it(tmp_path, monkeypatch):
    monkeypatch.setattr("xrlcore.pipeline.execution.run_study.can_train", lambda: False)
    with pytest.raises(InputError, match=r'pip install "\.\[train\]"'):
        run_study("operator", tmp_path)


def test_a_file_is_not_overwritten_by_a_study(tmp_path, xrl):
    for path, out in ((tmp_path / "notes", tmp_path / "notes"), (tmp_path / MANIFEST, tmp_path)):
        path.write_text('{"name": "something else"}')
        assert xrl("run", "operator", "--out", out)[0] == 2
        assert "something else" in path.read_text()
