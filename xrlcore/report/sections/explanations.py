"""For the report only: what the dashboard's Explain page shows of a study's agents."""

from __future__ import annotations

from dataclasses import replace

from xrlcore.attribution import captions as readings
from xrlcore.attribution.imitation import SurrogateExplanations
from xrlcore.pipeline.evidence.measurements import Measurements
from xrlcore.pipeline.explained import stored_explanations
from xrlcore.plots import curves
from xrlcore.plots.summary import beeswarm
from xrlcore.policies.cost.priced import Priced
from xrlcore.report.parts import Chart, Section
from xrlcore.sim.features import action_labels

_HOW_TO_READ = (
    "A dot is one decision. To the right, the feature pushed towards this outcome; its colour is "
    "the feature's value."
)


def _summary_plots(name: str, found: SurrogateExplanations, nodes: tuple[str, ...]) -> Section:
    answers, parts = [], []
    for action in (found.k, 0):
        label = action_labels(found.k)[action]
        if absence := readings.absence(found, action):
            answers.append(absence)
            continue
        answers.append(f"For “{label}”, {readings.main_driver(found, action)}")
        caption = f"{_HOW_TO_READ} {readings.trust(found)}"
        if readings.limits_note(found, action):
            caption += " Nearly always no route had room, so this shows the network's limits."
        parts.append(Chart(f"shap-{action}", beeswarm(found, action, nodes), caption))
    return Section(f"What drives {name}", " ".join(dict.fromkeys(answers)), parts)


def explanations(measured: Measurements) -> list[Section]:
    """SHAP summary plots (the paper's Fig. 3) of each first seed, and what `priced` learned."""
    if not (study := measured.study):
        return []
    sections = []
    for subject in study.subjects("explain"):
        if not subject.seed and (
            found := stored_explanations(replace(measured.run, policy=subject.name))
        ):
            sections.append(_summary_plots(subject.name, found, study.scenario.topology.labels))
    if "priced" in study.agent_names() and isinstance(agent := study.policy("priced"), Priced):
        charts = [
            Chart(curve.name, curve.chart, f"{curve.title}. {curve.caption}")
            for curve in curves.curve_charts(agent)
        ]
        sections.append(Section("What priced has learned", curves.summary(agent), charts))
    return sections
