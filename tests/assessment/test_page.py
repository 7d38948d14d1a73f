"""The Assess page, and the runs that its links open."""

import pytest

from support.networks import topology_of
from support.pages import finish, text_of
from xrlcore.assessment.budget import Budget
from xrlcore.pipeline.storage import store
from xrlcore.sim.scenario import Scenario


@pytest.fixture(autouse=True)
def line(tmp_path, monkeypatch):
    monkeypatch.setenv("XRL_HOME", str(tmp_path))
    for name in ("USUAL_TRAFFIC", "EACH_CONDITION"):
        monkeypatch.setattr(f"xrlcore.assessment.assessment.{name}", Budget(1, 5_000))
    topology = topology_of((0, 1, 100), (1, 2, 200), labels=["*A*", "B", "C"])
    scenario = Scenario(topology=topology, load=10, slots=20, traffic=((0, 1, 1),))
    store.create_study(tmp_path / "studies" / "line", scenario)


def test_the_findings_follow_the_target_and_each_has_its_evidence(page):
    app = page("assess", scenario="line", blocking=90)
    assert "within the target of 90%" in text_of(app)
    assert "*A* – B, which splits the network: 100.0%" in text_of(app)
    assert len(app.get("page_link")) == 6
    assert "over the target of 2%" in text_of(
        finish(app.number_input("blocking").set_value(2.0).run())
    )
    for view in ("who-is-refused", "cuts", "traffic", "policy-or-fibre"):
        assert page("assess", scenario="line", view=view).get("vega_lite_chart")


def test_one_click_opens_the_upgraded_network(page):
    app = page("assess", scenario="line", view="what-to-buy", blocking=5)
    assert "Add 2 fibres, at a cost of 200 km: *A* – B (2 fibres)" in text_of(app)
    (watch,) = (button for button in app.button if "upgraded" in button.label)
    assert "Changed network: 3 fibres on *A* – B." in text_of(finish(watch.click().run()))


def test_a_link_may_list_fibres_but_not_name_a_file(page):
    assert "A link cannot set 'fibres'" in text_of(page("live", set=["fibres=mine.csv"]))
