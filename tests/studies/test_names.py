"""A name means one study, or is refused; and a run touches only its own files."""

import shutil

import pytest

from support.studies import BUDGET, SCENARIO
from xrlcore.pipeline.study import Study


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    (tmp_path / "here").mkdir()
    monkeypatch.chdir(tmp_path / "here")
    return tmp_path / "here"


@pytest.mark.parametrize("name", ["paper", "deeprmsa-cost239", "mine"])
def test_a_folder_never_hides_or_is_hidden_by_another_of_its_name(copy, here, xrl, xrl_json, name):
    shutil.copytree(copy, here / name)
    for command in (("results", name), ("simulate", name, "--policy", "ksp-ff")):
        code, _, error = xrl(*command)
        assert code == 2
        assert "ambiguous" in error
        assert f"./{name}" in error
    assert xrl_json("results", f"./{name}")["settings"]["steps"] == 2000


def test_a_run_into_a_folder_named_after_its_preset_resumes(tiny, here, xrl_json, inline):
    for tasks in (len(tiny.manifest.steps), 0):
        workers = inline(tiny)
        xrl_json("run", *SCENARIO, *BUDGET, "--variants", "masked", "--out", "deeprmsa")
        assert len(workers.ran) == tasks
    assert Study(here / "deeprmsa").scenario.slots == 24


def test_out_takes_a_saved_study_by_its_name(tiny, copy, here, xrl_json, inline):
    workers = inline(tiny)
    figures = xrl_json("run", "mine", "--requests", 2000, "--out", "mine")
    assert figures["settings"]["steps"] == 2000
    assert "masked-0/train" not in workers.ran
    assert Study(copy).settings.requests == 2000
    assert not list(here.iterdir())


def test_a_run_leaves_the_user_s_own_files_alone(tiny, here, rerun):
    own = [".progress/log.txt", ".progress/status.json", ".partial-notes", ".partial-a/b", ".lock"]
    for name in own:
        (here / name).parent.mkdir(exist_ok=True)
        (here / name).write_text("mine")
    rerun(here)
    assert {(here / name).read_text() for name in own} == {"mine"}
