"""The paper's Fig. 1, 2 and 3 by its own method: Random Forests on the `action` target."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import pandas as pd

from xrlcore.attribution.captions import absence
from xrlcore.attribution.results import Fidelity
from xrlcore.pipeline.evidence.importance import of_largest
from xrlcore.pipeline.evidence.measurements import Measurements
from xrlcore.pipeline.evidence.paper.agents import FOREST, Agent, Stage, final_stage
from xrlcore.pipeline.evidence.paper.claims import fold_values
from xrlcore.pipeline.run_explanations import ON_DEMAND, explanations
from xrlcore.plots.charts.compare import Measure, grouped_bars
from xrlcore.plots.summary import beeswarm
from xrlcore.policies.registry import PolicyName
from xrlcore.progress import Progress, part
from xrlcore.report.parts import Chart, Table
from xrlcore.text import span

_MEASURES = {"macro_f1": "F1 score", "accuracy": "Accuracy", "reject": "Precision, Reject"}
_ENOUGH_REJECTS = 150  # among the decisions that a forest is fitted on


def paper_figures(measured: Measurements, progress: Progress) -> Iterator[Chart | Table]:
    stage = final_stage(measured)
    yield from _fidelity(stage)
    yield from _importance(stage)
    first_seeds = [agent for agent in stage.agents if agent.subject.seed == 0 and agent.fit]
    for index, agent in enumerate(first_seeds):
        yield from _reject(measured, agent, part(progress, index, len(first_seeds)))


def _fidelity(stage: Stage) -> Iterator[Table]:
    folds: dict[str, list[Fidelity]] = {}
    for agent in stage.agents:
        if agent.fit:
            folds.setdefault(agent.subject.name, []).extend(agent.fit.families[FOREST].folds)
    if not folds:
        return
    rows = [
        {"Measure": label}
        | {
            variant: span(values) if (values := fold_values(own, measure)) else "too rare"
            for variant, own in folds.items()
        }
        for measure, label in _MEASURES.items()
    ]
    caption = "The Random Forest's lowest and highest figures, over the folds of every seed."
    yield Table("fig1-fidelity", rows, caption)


def _importance(stage: Stage) -> Iterator[Chart]:
    rows = pd.DataFrame(
        {"label": str(index), "feature": name, "policy": agent.subject.name}
        | {"seed": agent.subject.seed, "importance": of_largest(agent.importance)[index]}
        for agent in stage.agents
        if agent.importance is not None
        for index, name in enumerate(stage.columns.names)
    )
    if len(rows):
        chart = grouped_bars(
            rows, Measure("importance", "Normalised importance", ".1f"), "Feature index"
        )
        yield Chart("fig2-importance", chart.properties(height=220), "")


def _reject(measured: Measurements, agent: Agent, progress: Progress) -> Iterator[Chart]:
    """From the latest checkpoint that chooses Reject often enough, which its title names."""
    rejecting = [
        at.step
        for at in agent.checkpoints
        if at.reject and not at.reject.drawn and at.reject.share * ON_DEMAND.rows >= _ENOUGH_REJECTS
    ]
    if not any(rejecting):  # step 0 is random weights
        return
    name, step = agent.subject.name, rejecting[-1]
    run = replace(measured.run, policy=str(PolicyName(name, 0, step)))
    found = explanations(run, "action", progress, family=FOREST)
    if not absence(found, found.k):
        chart = beeswarm(found, found.k, measured.scenario.topology.labels)
        title = f"{name}, after {step:,} of {agent.checkpoints[-1].step:,} steps"
        yield Chart(f"fig3-reject-{name}", chart.properties(title=title, height=300), "")
