"""Home, Live, Explain and the shell around every page, under AppTest."""

import pytest

from support.networks import topology_of
from support.pages import finish, pictures, text_of
from xrlcore.errors import InputError
from xrlcore.pipeline import run_explanations
from xrlcore.pipeline.evidence.records import blocking_records
from xrlcore.pipeline.run_explanations import explained_run
from xrlcore.pipeline.runs import Run
from xrlcore.pipeline.storage import store
from xrlcore.pipeline.study import Study
from xrlcore.plots.pictures.route_table import Side, shown_routes
from xrlcore.serving import SERVED_VARIABLE, Place, Served, from_query, is_loopback, to_query
from xrlcore.sim.interventions import Intervention
from xrlcore.sim.scenario import Scenario
from xrlcore.text import percent


def test_home_shows_the_study_s_figures_and_leads_to_a_rejection(page):
    app = page("home")
    best = next(r for r in blocking_records(Study("operator")) if r["policy"] == "ksp-ff-hops")
    assert percent(best["blocking"]) in [metric.value for metric in app.metric]
    next(button for button in app.button if "rejection" in button.label).click().run()
    assert not Run().replay().moment(int(app.query_params["request"])).accepted


def test_home_headlines_the_agent_that_it_shows_and_names_the_load(page):
    app = page("home", set="load=700")
    assert app.metric[0].label.startswith("Agent masked rejects, mean of")
    for said in ("at 700 Erlang, decided just now by masked", "not for your changes"):
        assert said in text_of(app)
    assert page("home", policy="allowed").metric[0].label.startswith("Agent allowed")


def test_home_says_so_when_there_is_no_rejection_to_show(page):
    app = page("home", policy="ksp-ff", set="load=1")
    assert "No rejection in the next 10,000 requests" in text_of(app)
    next(button for button in app.button if "rejection" in button.label).click().run()
    assert app.toast[0].value.startswith("No rejection in the next")
    assert "request" not in app.query_params


def test_live_steps_rewinds_and_jumps(page):
    app = page("live", request=4000)
    before = pictures(app)
    assert pictures(app.button("step").click().run()) != before
    assert app.query_params["request"] == "4001"
    assert pictures(app.button("back").click().run()) == before
    next(button for button in app.button if button.label == "Next rejection").click().run()
    assert int(app.query_params["request"]) == Run().replay().find(4001)
    assert "Rejected" in text_of(app)


def test_live_changes_policy_checkpoint_and_load(page):
    app = page("live")
    app.selectbox("run_policy").select("allowed").run()
    assert app.selectbox("run_checkpoint").options[-1].startswith("Early")
    app.selectbox("run_checkpoint").select("allowed@0:32768").run()
    app.number_input("run_load").set_value(700.0).run()
    assert not app.exception
    assert app.query_params["policy"] == "allowed@0:32768"
    assert app.query_params["set"] == "load=700"


def test_live_cuts_a_link_and_rewind_undoes_it(page):
    app = page("live", request=4000)
    before = pictures(app)
    app.session_state["intervene"] = True
    next(button for button in app.run().button if button.label == "Cut").click().run()
    assert app.query_params["do"] == "cut:4001:1:2"
    assert "just dropped" in text_of(app)
    assert pictures(app.button("back").click().run()) == before


def test_live_finds_where_two_policies_disagree(page):
    app = page("live", policy="ksp-ff", versus="sp-ff")
    next(button for button in app.button if button.label == "Next disagreement").click().run()
    number = int(app.query_params["request"])
    assert (
        len({Run(policy=name).replay().moment(number).action for name in ("ksp-ff", "sp-ff")}) == 2
    )
    assert "sp-ff: " in text_of(app)


def test_side_by_side_a_route_has_one_row_and_one_colour():
    replays = [Run(policy=name).replay() for name in ("priced", "ksp-ff")]
    for number in range(3200, 3260):
        sides = [Side(replay, replay.moment(number)) for replay in replays]
        shown = shown_routes(sides)
        assert len({route.nodes for route, _ in shown}) == len({colour for _, colour in shown}) == 5
        assert all(side.picked[0] in [route for route, _ in shown] for side in sides if side.picked)


@pytest.mark.parametrize("versus", ["", "sp-ff"])
def test_live_shows_a_route_that_a_what_if_took_by_hand(page, versus):
    detour = "1:2:4:5:7:10:9:12:14:6:3"
    app = page("live", request=5, versus=versus, do=["inject:5:1:3:50", f"route:5:{detour}"])
    assert "<title>Placed by hand" in pictures(app)


def test_live_shows_link_prices(page):
    assert "×1.0" in pictures(page("live", policy="priced"))


@pytest.mark.parametrize(
    ("setting", "sentence"), [("load=1", "Accepted"), ("slots=1", "Rejected: no route had room")]
)
def test_runs_with_one_verdict_are_told_truly(page, monkeypatch, tmp_path, setting, sentence):
    monkeypatch.setattr("xrlcore.cache.cache_folder", lambda: tmp_path)
    monkeypatch.setattr(
        run_explanations, "ON_DEMAND", run_explanations.ON_DEMAND.replace(explained_rows=20)
    )
    for name in ("home", "live"):
        assert sentence in text_of(page(name, policy="ksp-ff", set=setting))
    said = text_of(page("explain", policy="ksp-ff", set=setting, plot="feature"))
    assert ("is absent" if sentence == "Accepted" else "Every decision was “Reject”") in said
    said = text_of(page("explain", policy="ksp-ff", set=setting))
    assert ("No rejection in" if sentence == "Accepted" else "even in an empty network") in said


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ({"polcy": "masked"}, "Did you mean 'policy'"),
        ({"policy": "maskd"}, "Did you mean 'masked'"),
        ({"policy": "json:loads"}, "Unknown policy"),
        ({"versus": "json:loads"}, "Unknown policy"),
        ({"scenario": "pyproject.toml"}, "Unknown scenario"),
        ({"study": "artifacts/paper"}, "Unknown study"),
        ({"trace": "README.md"}, "Unknown trace"),
        ({"set": "topology=README.md"}, "cannot set 'topology'"),
        ({"set": "load=nan"}, "for 'load'"),
        ({"request": "-4"}, "whole number"),
        ({"request": "99999999999"}, "There is no request"),
        ({"seed": "99999999999"}, "for 'seed'"),
        ({"do": "cut:5:1:14"}, "No link"),
    ],
)
def test_a_bad_url_gets_a_message_and_a_way_out(page, query, message):
    app = page("live", **query)
    assert message in text_of(app)
    assert not app.button[-1].click().run().error


def test_a_url_spells_the_whole_run():
    event = Intervention("inject", 9, ("Palo Alto", "3"), 12.5)
    place = Place(
        Run("paper", "masked@1", 7, ("load=900", "slots=300"), "operator", None, (event,)), 12
    )
    assert from_query(to_query(place)) == place
    with pytest.raises(InputError, match="whole number"):
        from_query({"seed": ["1e3"]})


def test_only_loopback_counts_as_local():
    addresses = ["127.0.0.1", "::1", "localhost", "0.0.0.0", "::", "", None]
    assert [is_loopback(address) for address in addresses] == [True] * 3 + [False] * 4


def test_names_stay_text(page):
    labels = ["<img src=x onerror=alert(1)>", "[click](http://localhost) *bold*", "$x$ :red[a]"]
    topology = topology_of((0, 1, 100), (1, 2, 100), (0, 2, 100), labels=labels)
    folder = store.new_study_folder("odd names")
    store.create_study(folder, Scenario(topology=topology, load=40, slots=30))
    app = page("live", scenario=folder.name)
    assert "&lt;img" in pictures(app)
    assert "<img" not in pictures(app)
    assert not any(label in element.value for element in app.markdown for label in labels)
    assert any(label in text_of(app) for label in labels)


def test_a_button_that_meets_bad_input_shows_a_message(page, tmp_path, monkeypatch):
    def jump(app):
        return next(button for button in app.button if button.label == "Next rejection").click()

    rows = [f"{at},1,1,2,{999 if at == 1500 else 50}" for at in range(1501)]
    trace = tmp_path / "trace.csv"
    trace.write_text("\n".join(["arrival,holding,src,dst,bit_rate", *rows]))
    (tmp_path / "picky.py").write_text("def f(rows, masks): return [{50: 0}[rows[0, 0]]]")
    monkeypatch.syspath_prepend(tmp_path)
    served = Served(policies=("picky:f",), trace=str(trace))
    monkeypatch.setenv(SERVED_VARIABLE, served.model_dump_json())

    assert "KeyError" in finish(jump(page("live")).run()).toast[0].value
    app = page("live", policy="ksp-ff", request=1500)
    assert finish(jump(app).run()).toast[0].value == "This is the last request."
    trace.unlink()
    assert "no file" in text_of(finish(app.button("back").click().run()))


@pytest.mark.parametrize(("rival", "kept"), [("allowed", ""), ("sp-ff", "sp-ff")])
def test_another_study_opens_whoever_the_rival_was(page, rival, kept):
    app = page("live", versus=rival).selectbox("run_scenario").select("deeprmsa-cost239").run()
    assert not finish(app).error
    assert app.selectbox("versus").value == kept


def test_a_served_file_and_study_keep_their_names_at_any_load(page, tmp_path, monkeypatch):
    file, study = tmp_path / "no-load.toml", str(Study("operator").folder)
    file.write_text('topology = "nsfnet"\ntraffic = "deeprmsa"\n')
    served = Served(scenario=str(file), overrides=("load=500",), study=study)
    monkeypatch.setenv(SERVED_VARIABLE, served.model_dump_json())
    app = finish(page("live").number_input("run_load").set_value(700.0).run())
    assert app.query_params["set"] == "load=700"
    # A dot on Explain opens the run that it was collected in, by a URL that survives a reload.
    dot = Place(explained_run(app.session_state["place"].run, 1013, "policy"), 4000)
    assert dot.run.open_scenario().load == 700
    assert from_query(to_query(dot)) == dot
