"""The paper's Fig. 1, 2 and 3 by its own method: Random Forests on the `action` target."""

from __future__ import annotations

from collections.abc import Iterator

import pandas as pd

from xrlcore.attribution.results import Fidelity
from xrlcore.pipeline.evidence.importance import of_largest
from xrlcore.pipeline.evidence.measurements import Measurements
from xrlcore.pipeline.evidence.paper.agents import FOREST, Stage, final_stage
from xrlcore.pipeline.evidence.paper.claims import fold_values
from xrlcore.pipeline.evidence.paper.verdicts import span
from xrlcore.plots.compare import Measure, grouped_bars
from xrlcore.progress import Progress
from xrlcore.report.parts import Chart, Table

_MEASURES = {"macro_f1": "F1 score", "accuracy": "Accuracy", "reject": "Precision, Reject"}


def paper_figures(measured: Measurements, progress: Progress) -> Iterator[Chart | Table]:
    stage = final_stage(measured)
    yield from _fidelity(stage)
    yield from _importance(stage)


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
