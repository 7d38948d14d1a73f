"""The Studies page."""

import shutil

import pytest

from support.pages import text_of
from support.studies import files_of, until
from xrlcore.pipeline.execution import jobs, proposal
from xrlcore.pipeline.execution.status import Journal, Status
from xrlcore.pipeline.settings import OPTIONS, QUICK, StudySettings
from xrlcore.pipeline.storage import store
from xrlcore.pipeline.storage.manifest import MANIFEST
from xrlcore.pipeline.study import Study


@pytest.fixture(autouse=True)
def on_loopback(monkeypatch):
    monkeypatch.setattr("ui.state.is_loopback", lambda address: True)


@pytest.fixture
def started(monkeypatch):
    """The folders whose jobs the page would have started."""
    folders = []
    monkeypatch.setattr(proposal, "resume", folders.append)
    return folders


def click(app, key):
    app.button(key=key).click().run()
    assert not app.exception, app.exception[0].stack_trace
    return app


def test_the_form_has_every_setting_and_starts_what_it_shows(page, home, started):
    app = page("studies", scenario="deeprmsa", set="load=300", policy="ksp-ff")
    keys = {getattr(element, "key", None) or "" for element in app.main}
    for name in OPTIONS:
        assert any(key.startswith(f"study_{name}_") for key in keys), name
    app.session_state.budget = "Quick"
    app.number_input(key="study_seeds_").set_value(2).run()
    folder = home / "my-deeprmsa"
    assert app.code[0].value == f"xrl run deeprmsa --set load=300 --quick --seeds 2 --out {folder}"
    click(app, "start_study")
    assert started == [folder]
    assert Study(folder).settings == StudySettings(**QUICK, seeds=2)
    assert Study(folder).scenario.load == 300
    assert "my-deeprmsa-2" in text_of(app)


def test_a_saved_network_is_trained_with_one_click(tiny, page, home, started):
    saved = store.create_study(home / "ours", tiny.scenario)
    click(page("studies", scenario="ours"), "start_study")
    assert started == [saved.folder]


def test_a_study_resumes_as_a_job_and_opens_elsewhere(tiny, copy, page):
    shutil.rmtree(Study(copy).finished()["masked-0/loads"])
    app = page("studies", scenario="mine")
    assert "Unfinished" in text_of(app)
    click(app, "resume_mine")
    assert "Running" in text_of(app)
    until(lambda: jobs.look(copy).state != "running")
    assert files_of(Study(copy)) == files_of(tiny)
    app = click(page("studies", policy="ksp-ff"), "open_mine_live")
    assert (app.session_state.place.run.scenario, app.session_state.place.run.policy) == (
        "mine",
        "masked",
    )


def test_a_running_study_shows_progress_and_curves_and_can_be_cancelled(copy, page, monkeypatch):
    app = page("studies", scenario="mine")
    journal = Journal(copy)
    journal._written = -9
    journal.update(Status(1, 4, 0.25, 300, {"masked-0/fit": (0.5, [])}))
    app.run()
    assert "25%**, about 5 min left" in app.get("progress")[0].proto.text
    assert app.get("vega_lite_chart")
    cancelled = []
    monkeypatch.setattr(jobs, "cancel", cancelled.append)
    click(app.run(), "cancel_mine")
    assert cancelled == [copy]
    shutil.rmtree(copy / ".xrl-progress")


def test_unreadable_studies_are_listed_and_the_others_stay_usable(copy, page, home):
    for name, content in (("torn", '{"format": 1, "se'), ("future", '{"format": 9}')):
        (home / name).mkdir()
        (home / name / MANIFEST).write_text(content)
    app = page("studies", scenario="mine")
    assert "The study is damaged" in text_of(app)
    assert "Upgrade xrlcore" in text_of(app)
    app.selectbox(key="study_scenario_mine").select("torn").run()
    assert not app.exception
    assert "damaged" in app.error[0].value
    assert app.button(key="open_mine_live")


def test_beyond_loopback_nothing_can_be_started(copy, page, monkeypatch):
    shutil.rmtree(Study(copy).finished()["mscl/score"])
    monkeypatch.setattr("ui.state.is_loopback", lambda address: False)
    app = page("studies", scenario="mine")
    assert "view-only" in text_of(app)
    assert all(button.key.startswith("open_") for button in app.button)
    assert str(copy.parent) not in app.code[0].value
    monkeypatch.setenv("XRL_SERVED", '{"allow_jobs": true}')
    assert {"start_study", "resume_mine"} <= {button.key for button in app.run().button}


def test_without_the_train_extra_the_page_says_how_to_add_it(page, home, monkeypatch):
    monkeypatch.setattr("ui.studies.form.can_train", lambda: False)
    app = page("studies", policy="ksp-ff")
    assert 'pip install ".[train]"' in text_of(app)
    assert app.button(key="start_study").disabled
    app.session_state.study_variants_ = ["priced"]
    assert not app.run().button(key="start_study").disabled


def test_a_scenario_with_no_load_is_asked_for_one(page, home):
    app = page("studies", scenario="deeprmsa", set="load=0", policy="ksp-ff")
    assert "has no load" in text_of(app)
    app.number_input(key="study_load_deeprmsa_0.0").set_value(80).run()
    assert app.code[0].value.startswith("xrl run deeprmsa --set load=80 ")
