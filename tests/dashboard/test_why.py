"""The Why page. No test depends on the shipped agents' exact figures."""

import pytest

from support.pages import finish, text_of
from xrlcore.diagnosis import forks
from xrlcore.diagnosis.conduct import long_run
from xrlcore.diagnosis.diagnosis import Diagnosis
from xrlcore.pipeline.runs import Run
from xrlcore.report.why import DETAILS

RUN = Run("operator", "masked")


@pytest.fixture(autouse=True)
def few_futures(monkeypatch):
    monkeypatch.setattr(forks, "affordable_requests", lambda policy: 50_000)
    monkeypatch.setattr(long_run, "affordable_in_one_stream", lambda policy: 50_000)


@pytest.fixture(scope="module")
def rejection():
    replay, number = RUN.replay(), RUN.replay().warm_up
    while True:
        diagnosis = Diagnosis(RUN, number := replay.find(number + 1))
        if diagnosis.moment.verdict == "no_room" and len(diagnosis.nearest.blockers) == 1:
            return diagnosis


def press(app, label, which=0):
    return finish([button for button in app.button if button.label == label][which].click().run())


def test_a_rejection_is_answered_first_and_its_details_are_folded(page, rejection):
    app = page("why", request=rejection.moment.number)
    text = text_of(app)
    parts = [
        rejection.verdict.detail,
        "Was the policy to blame?",
        "the best other policy",
        "Removing 1 lightpath would open",
        "Move lightpaths",
    ]
    assert all(part in text for part in parts)
    assert "In this exact state" not in text

    app = page("why", request=rejection.moment.number, unfolded=list(DETAILS), surrogate="on")
    for part in ("together keep the request out", "same traffic from the start", "The surrogate"):
        assert part in text_of(app)


def test_releasing_the_blocker_and_undoing_it_and_opening_its_request(page, rejection):
    number, blocker = rejection.moment.number, rejection.nearest.blockers[0].request
    app = press(page("why", request=number), "Release")
    assert f"What if the lightpath of request {blocker:,} is released?" in text_of(app)
    assert "Rejected: no route had room" not in text_of(app)
    assert app.session_state.place.run.command("why").endswith(f"--do release:{number}:{blocker}")

    app = press(app, "Undo")
    assert app.session_state.place.run == RUN
    app = press(app, "Open")
    assert app.session_state.place.request == blocker
    assert "Accepted on Route" in text_of(app)

    taken = RUN.replay().moment(blocker).action
    contrast = next(box for box in app.selectbox if box.label == "and not")
    assert f"Route {taken + 1} leads Reject" in text_of(finish(contrast.select(5).run()))


def test_cutting_a_link_from_the_what_if_panel(page, rejection):
    app = page("why", request=rejection.moment.number, unfolded="reasons", surrogate="on")
    app.session_state.what_if = True
    app.run()
    app.session_state.what_if = True  # AppTest does not keep a popover open
    app = press(app, "Cut")
    assert "is cut? Without that, it was rejected" in text_of(app)
    assert "unlike those it was fitted on" in text_of(app)

    app = press(app, "Next rejection")
    assert "This run includes 1 intervention" in text_of(app)
    assert press(app, "Undo").session_state.place.run == RUN


def test_a_policy_that_decides_by_cost_shows_its_costs(page):
    app = page("why", scenario="deeprmsa", policy="mscl", request=20, set=["load=20", "slots=12"])
    assert "What each option cost" in text_of(app)
    assert "The surrogate" not in text_of(app)


def test_the_table_filters_and_leads_to_an_early_agent(page):
    app = page("why", view="all-decisions")
    rows = app.dataframe[0].value
    assert "accepted" not in set(rows["Verdict"])
    app = finish(app.multiselect(key="cause").select("contiguity").run())
    assert len(app.dataframe[0].value) == (rows["Cause"] == "contiguity").sum() > 0

    app = press(app, "See an early agent that picks a full route")
    assert "checkpoint" in text_of(app)
    assert "wrong route" in set(app.dataframe[0].value["Verdict"])


@pytest.mark.parametrize(
    ("setting", "says"), [("load=1", "None of these 20,000 requests"), ("max_km=1", "20,000")]
)
def test_no_rejection_and_only_rejections(page, setting, says):
    app = page("why", policy="ksp-ff", view="all-decisions", set=[setting])
    assert not app.error
    assert says in text_of(app)


@pytest.mark.parametrize(
    ("query", "named"),
    [
        ({"request": 10**12}, "There is no request"),
        ({"policy": "maskd"}, "maskd"),
        ({"view": "nope"}, "nope"),
        ({"do": "cut:5:1:14"}, "No link joins"),
    ],
)
def test_a_bad_address_gets_a_message(page, query, named):
    assert named in text_of(page("why", **query))
