"""The Explain page: whose values it shows, of which run, and what it says of them."""

import re

import pyarrow as pa
import pytest

from support.pages import finish, text_of
from xrlcore import Run, explanations
from xrlcore.diagnosis.link_summary import link_summary
from xrlcore.pipeline import run_explanations

YOUNG = "allowed@0:0"  # untrained: most of its rejections had room


@pytest.fixture(autouse=True)
def few_rows(monkeypatch):
    monkeypatch.setattr(
        run_explanations, "ON_DEMAND", run_explanations.ON_DEMAND.replace(explained_rows=24)
    )
    monkeypatch.setattr(run_explanations, "_FIRST_LOOK", 1)
    monkeypatch.setattr("xrlcore.attribution.imitation._COMPARED_ROWS", 10)
    monkeypatch.setattr("ui.explain.summary.sample_sizes", lambda run: (10, 30))


def charts(app):
    """The largest table of each chart."""
    tables = (
        [pa.ipc.open_stream(one.data.data).read_pandas() for one in chart.proto.datasets]
        for chart in app.get("vega_lite_chart")
    )
    return [max(own, key=len) for own in tables]


def test_reject_opens_by_link_with_the_variants_side_by_side(page):
    app = page("explain", set="load=700", do="cut:3900:9:12")
    run = app.session_state["place"].run
    expected = link_summary(run, 30)
    assert len(charts(app)) == 3
    assert set(charts(app)[2]["request"]) == set(expected.table.requests)
    said = text_of(app)
    assert f"**masked**: {expected.links[expected.mean_shares.argmax()]} has the largest" in said
    assert "Changed run" in said


def test_feature_plots_are_the_policys_own_at_the_load_on_screen(page):
    app = page("explain", policy="ff-ksp", set="load=700", action=1, do="cut:3900:9:12")
    found = explanations(Run("operator", "ff-ksp").at_load(700), source="policy")
    strongest = found.importance(1).argmax()
    dots = charts(app)[0].query(f"feature == '{found.columns.names[strongest]}'")
    assert dots["shap"].tolist() == found.values(1)[:, strongest].tolist()
    for said in ("The policy's own values", "at 700 Erlang", "runs without any change"):
        assert said in text_of(app)


def test_features_lead_where_rejections_had_room_and_the_page_says_how_many(page):
    app = page("explain", policy=YOUNG)
    assert "Accepted" not in set(charts(app)[0]["verdict"])
    assert float(re.search(r"([\d.]+)% of its rejections had room", text_of(app))[1]) > 50
    request = Run("operator", YOUNG).replay().find(4000)
    assert len(charts(page("explain", policy=YOUNG, view="one-decision", request=request))) == 2


def test_the_papers_method_is_one_switch_away_with_its_agreement(page):
    app = page("explain", view="dependence", policy="allowed", surrogate="on")
    assert "surrogate" in charts(app)[0]
    assert "Its strongest feature is the policy's own in" in text_of(app)
    finish(app.selectbox("target").select("action").run())
    assert "“Reject” is absent" in text_of(app)
    asked = {"view": "one-decision", "surrogate": "on", "request": 4000, "by": "feature"}
    assert "unlike those it was fitted on" in text_of(page("explain", **asked, do="cut:3900:9:12"))


def test_a_rejection_opens_by_link_and_adds_up_by_feature(page):
    app = page("explain", view="one-decision", request=3235)
    assert sorted(charts(app)[0]["push"].round(2)) == [0.03] * 4 + [0.22] * 4
    app = page("explain", view="one-decision", request=3235, by="feature")
    assert charts(app)[1]["end"][0] == pytest.approx(1)


@pytest.mark.parametrize("policy", ["priced", "mscl"])
def test_policies_that_read_no_features_are_explained_by_link(page, policy):
    app = page("explain", policy=policy, set="load=900", view="dependence")
    assert charts(app)[0]["share"].between(0, 1).all()
    assert "has the largest share" in text_of(app)
