"""The Compare page, the report and `xrl results`, on whole, unfinished and odd studies."""

import html
import re
import shutil
from pathlib import Path

import pandas as pd
import pytest

from support.networks import topology_of
from support.pages import finish, text_of
from support.studies import InlineWorkers, grid_search
from xrlcore.pipeline.evidence.blocking import blocking_of
from xrlcore.pipeline.evidence.measurements import Measurements
from xrlcore.pipeline.execution.run_study import run_study
from xrlcore.pipeline.runs import Run
from xrlcore.pipeline.settings import StudySettings
from xrlcore.pipeline.steps.table import LOADS, SCORE
from xrlcore.pipeline.storage import store
from xrlcore.pipeline.study import Study
from xrlcore.plots.export import to_latex
from xrlcore.report.parts import Table
from xrlcore.report.study.choices import Choices
from xrlcore.report.study.headlines import loss_note
from xrlcore.report.study.page import chapters, study_page
from xrlcore.report.study.views import VIEWS, sections_of
from xrlcore.sim.scenario import Scenario
from xrlcore.text import percent

TINY = Path(__file__).parents[1] / "data" / "study-v1"
ODD_NAME = "<img src=x> [a](b) *c*"


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("XRL_HOME", str(tmp_path))
    monkeypatch.setattr("xrlcore.pipeline.evidence.measurements.SPOT_REQUESTS", 2_000)
    return tmp_path / "studies"


def triangle(**changes):
    topology = topology_of((0, 1, 100), (1, 2, 100), (0, 2, 100), labels=[ODD_NAME, "B", "C"])
    return Scenario(topology=topology, **{"load": 20, "slots": 30, "k": 2} | changes)


def with_newer_heuristics(run):
    """The study is older than ksp-ff-hops, which pages and reports measure on the spot."""
    measured = Measurements(run)
    for step in (SCORE, LOADS):
        assert measured.lacking(step) == ["ksp-ff-hops"]
        measured.add(step, measured.measure(step, ["ksp-ff-hops"]))
    return measured


def study_sections(measured):
    return [section for chapter in chapters(measured).values() for section in chapter]


def all_of(view, measured):
    return sections_of([*view.topics, *view.appendix], measured, Choices())


def words(sections):
    cells = (
        cell
        for section in sections
        for part in section.parts
        if isinstance(part, Table)
        for row in part.rows
        for cell in row.values()
    )
    return "\n".join([*(section.answer for section in sections), *cells])


@pytest.mark.parametrize("view", VIEWS)
def test_each_view_opens_with_its_answer(page, home, view):
    shutil.copytree(TINY, home / "tiny")
    sections = all_of(VIEWS[view], with_newer_heuristics(Run("tiny")))
    app = page("compare", scenario="tiny", view=view.lower(), appendix="on")
    assert not app.error
    assert sections
    assert all(one.answer in text_of(app) for one in sections)


@pytest.mark.parametrize("name", ["operator", "paper", "deeprmsa"])
def test_no_figure_of_a_shipped_study_is_undefined(name):
    said = words(study_sections(Measurements(Run(name))))
    assert not re.search(r"\b(nan|inf|None)\b", said)


def test_choices_change_the_view(page, home):
    shutil.copytree(TINY, home / "tiny")
    app = page("compare", scenario="tiny", view="features")
    finish(app.selectbox("family").select("xgboost").run())
    finish(app.selectbox("target").select("action").run())
    assert "from XGBoost, imitating what the policy chose" in text_of(app)
    assert "own probabilities" not in text_of(app)  # a study of format 1 has only surrogates


def test_the_report_is_offline_and_says_what_the_page_says(xrl, xrl_json, tmp_path):
    out = tmp_path / "new" / "report.html"
    assert xrl("report", "deeprmsa", "--study", TINY, "--out", out)[0] == 0
    source = out.read_text(encoding="utf-8")
    assert not re.search(r'<script|<link[^>]*http|(src|href)="(?!#|data:)', source)
    text = html.unescape(source)
    figures = with_newer_heuristics(Run(str(TINY)))
    assert "unfinished" not in text
    for view in VIEWS.values():
        assert all(section.answer in text for section in all_of(view, figures))
    assert "What drives masked" in text
    assert "What priced has learned" in text

    results = xrl_json("results", "deeprmsa", "--study", TINY)
    policies = {found["policy"]: found for found in results["evidence"]["policies"]}
    for record in results["blocking"]:
        expected = [record["blocking"], *record["ci95"]]
        assert policies[record["policy"]]["blocking"] == pytest.approx(expected)
        assert percent(record["blocking"]) in text
    assert len(results["evidence"]["paper"]) == 13


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["operator"], "--figures DIR"),
        (["operator", "--out", "mine.toml"], "end its name in .html"),
        (["operator", "--set", "load=9", "--out", "r.html"], "not made with 'load=9'"),
        (["operator", "--study", "nowhere", "--out", "r.html"], "Unknown study"),
    ],
)
def test_a_bad_report_request_writes_nothing(xrl, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    code, _, error = xrl("report", *arguments)
    assert code == 2
    assert message in error
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("step", ["train", "score", "loads", "fit", "explain", "checks", "*"])
def test_an_unfinished_study_shows_what_it_has(home, step):
    folder = shutil.copytree(TINY, home / "tiny")
    for result in list(folder.glob(f"results/*/{step}-*")):
        shutil.rmtree(result)
    figures = Measurements(Run("tiny"))
    said = words([section for view in VIEWS.values() for section in all_of(view, figures)])
    assert "xrl run" in said


def test_without_results_the_heuristics_are_still_compared(page, home):
    store.create_study(home / "bare", triangle())
    app = page("compare", scenario="bare")
    assert "With first fit" in text_of(app)
    assert len(app.table[0].value) == 7
    assert "carries" in text_of(page("compare", scenario="bare", view="load"))
    assert "no SHAP values yet. Train" in text_of(page("compare", scenario="bare", view="features"))


@pytest.mark.parametrize(
    ("changes", "sentences"),
    [
        ({"load": 0.01}, ["No policy blocks a single request"]),
        ({"slots": 1, "k": 1}, ["No load gives any policy 1%", "No policy carries any request"]),
    ],
)
def test_one_verdict_alone_is_told_truly(home, changes, sentences):
    study = explained(home, triangle(**changes), lambda _, masks: masks.argmax(axis=1))
    said = words([one for view in VIEWS.values() for one in all_of(view, Measurements(study))])
    assert all(
        sentence in said for sentence in [*sentences, "no feature matters", "nothing to test"]
    )


def explained(home, scenario, function):
    few = {"rounds": [5]}
    search = grid_search(random_forest={"n_estimators": [3]}, xgboost=few, lightgbm=few)
    settings = StudySettings(
        variants=(), rows=1_000, explained_rows=20, requests=1_000, grid_search=search
    )
    functions = {ODD_NAME: function}
    run_study(scenario, home / "own", settings, functions=functions, workers=InlineWorkers())
    return Study("own")


def test_a_user_s_policy_gets_its_evidence_and_names_stay_text(page, home):
    explained(home, triangle(), lambda features, _: (features[:, 1] == 0) * 1)
    app = page("compare", scenario="own", view="features", appendix="on")
    assert f"the decisions of {ODD_NAME}" in text_of(app)
    shown = [*(element.value for element in app.markdown), app.table[0].value.to_csv()]
    assert not any(ODD_NAME in text for text in shown)
    assert "each policy's own probabilities" in text_of(app)
    assert "by the paper's method" in text_of(finish(app.toggle("surrogate").set_value(True).run()))
    source = study_page(Measurements(Run("own")))
    assert "<img" not in source
    assert f"Source is {ODD_NAME}" in html.unescape(source)


@pytest.mark.parametrize("name", ["live", "why"])
def test_a_page_about_a_beaten_agent_says_so_first(page, xrl, name):
    scores = Measurements(Run("paper")).by_policy(SCORE)
    theirs, ours = percent(scores["ff-ksp"][0].blocking), blocking_of(scores["allowed"]).mean
    note = f"ff-ksp ({theirs}) rejects fewer requests than allowed ({percent(ours)})"
    text = text_of(page(name, scenario="paper", policy="allowed", request=3))
    assert note in text.partition("Accepted")[0]
    assert note in " ".join(xrl("why", "paper", "--policy", "allowed", "--request", 3)[1].split())
    for run in Run("paper", "priced"), Run("paper", "sp-ff"), Run("operator", "masked"):
        assert not loss_note(run)


def test_the_first_view_says_whether_the_variants_differ():
    first = sections_of(
        next(iter(VIEWS.values())).topics, Measurements(Run("operator")), Choices()
    )[0]
    assert first.title == "Do the variants really differ?"
    assert [row["In"] for row in first.parts[0].rows] == ["blocking", "route use", "importance"]


def test_figures_are_a_column_wide_and_replace_only_figures(xrl, xrl_json, tmp_path):
    folder = tmp_path / "figures"
    names = {Path(path).name for path in xrl_json("report", TINY, "--figures", folder)["figures"]}
    assert {"fig1-fidelity.tex", "fig2-importance.pdf", "blocking.svg", "load.csv"} <= names
    assert 'width="252pt"' in (folder / "blocking.svg").read_text(encoding="utf-8")[:400]
    assert re.search(rb"MediaBox ?\[0 0 252 ", (folder / "fig2-importance.pdf").read_bytes())
    importance = pd.read_csv(folder / "fig2-importance.csv")
    assert (importance["feature"][6], importance["importance"].max()) == ("free_sl_path_0", 1)

    (folder / "load.csv").write_text("my own measurements")
    code, _, error = xrl("report", TINY, "--figures", folder)
    assert (code, (folder / "load.csv").read_text()) == (2, "my own measurements")
    assert "load.csv" in error


def test_a_cell_never_becomes_a_latex_command():
    table = to_latex(pd.DataFrame({"a_b": [r"\input{x} 5% & $"]}), "50%")
    assert r"\textbackslash{}input\{x\} 5\% \& \$" in table
    assert r"a\_b" in table
    assert r"\caption{50\%}" in table
