"""For the report only: what the dashboard's Explain page shows of a study's agents."""

from __future__ import annotations

from xrlcore.attribution import captions
from xrlcore.attribution.choices import TARGETS
from xrlcore.attribution.explanations import Explanations
from xrlcore.diagnosis.link_summary import link_summary
from xrlcore.diagnosis.text import link_summary as link_text
from xrlcore.errors import InputError
from xrlcore.pipeline.evidence.measurements import Measurements
from xrlcore.pipeline.run_explanations import of_subject
from xrlcore.pipeline.runs import Run
from xrlcore.pipeline.study import Study, subjects_of
from xrlcore.plots.charts import curves
from xrlcore.plots.summary import beeswarm, link_swarm
from xrlcore.policies.cost.priced import Priced
from xrlcore.report.parts import Chart, Section
from xrlcore.sim.features import action_labels

_REJECTIONS = 200
_MANY_WITH_ROOM = 20  # explained rows


def _by_link(run: Run) -> tuple[str, Chart | None]:
    found = link_summary(run, _REJECTIONS)
    if not len(found.table.requests):
        return link_text.leading_link(found), None
    caption = f"{link_text.HOW_TO_READ} {link_text.coverage(found)}"
    answer = f"Where no route had room, {link_text.leading_link(found)}"
    return answer, Chart("shap-links", link_swarm(found), caption)


def _by_feature(
    found: Explanations, action: int, nodes: tuple[str, ...], with_room: bool = False
) -> tuple[str, Chart | None]:
    if absence := captions.absence(found, action):
        return absence, None
    about = "rejections that had room" if with_room else f"“{action_labels(found.k)[action]}”"
    caption = (
        "A dot is one decision. To the right, the feature pushed towards "
        f"“{action_labels(found.k)[action]}”; its colour is the feature's value. "
        f"{captions.trust(found)}"
    )
    if action == found.k:
        caption += f" {captions.rejections(found, with_room)}"
    chart = Chart(f"shap-{action}", beeswarm(found, action, nodes, with_room=with_room), caption)
    return f"For {about}, {captions.main_driver(found, action, with_room=with_room)}", chart


def shap_plots(measured: Measurements) -> list[Section]:
    """Summary plots of each first seed, and what `priced` learned."""
    if not (study := measured.study):
        return []
    sections, nodes = [], study.scenario.topology.labels
    for subject in subjects_of(study.settings):
        outcome, chosen = (of_subject(study, subject, target) for target in TARGETS)
        if subject.seed or not outcome or not chosen:
            continue
        plots, left_out = [], ""
        if subject.name in measured.run.policy_names():  # a report imports no function policy
            try:
                plots.append(_by_link(measured.run.vary(policy=subject.name)))
            except InputError as error:  # as for an agent whose features' code was not named
                left_out = f" There is no plot by link. {error}"
        with_room = bool(outcome.rows.had_room.sum() >= _MANY_WITH_ROOM)
        if with_room or not plots:
            plots.append(_by_feature(outcome, outcome.k, nodes, with_room))
        plots.append(_by_feature(chosen, 0, nodes))
        answer = " ".join(dict.fromkeys(answer for answer, _ in plots)) + left_out
        charts = [chart for _, chart in plots if chart]
        sections.append(Section(f"What drives {subject.name}", answer, charts))
    for name in study.agent_names():
        if measured.kind_of(name).training == "search":
            sections.append(_learned(study, name))
    return sections


def _learned(study: Study, name: str) -> Section:
    agent = study.policy(name)
    assert isinstance(agent, Priced)
    charts = [
        Chart(curve.name, curve.chart, f"{curve.title}. {curve.caption}")
        for curve in curves.curve_charts(agent)
    ]
    return Section(f"What {name} has learned", curves.summary(agent), charts)
